package pass

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/encode"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// shares says who is charged for each heap block and made-up variable of a plan: of the variables
// that lead to it, the one that start-up sets first; if none does, the first residual code that does.
type shares struct {
	blocks     map[*ir.Global][]*plan.Block // by variable
	bytesAdded *ir.Table[int64]             // by variable: its blocks, its made-up data, and itself if it leaves .bss
	codeBytes  map[*plan.Constructor]int64  // the data that only residual code leads to
}

func shareOut(p *plan.Plan) *shares {
	s := &shares{
		blocks:     map[*ir.Global][]*plan.Block{},
		bytesAdded: ir.NewTable[int64](p.Module),
		codeBytes:  map[*plan.Constructor]int64{},
	}
	u, uncharged := newUnclaimed(p), imagesOf(p.Module, p.Data)
	charge := func(g *ir.Global, copies []*ir.Global) {
		image := uncharged.Get(g)
		if image == nil && copies == nil {
			return
		}
		uncharged.Set(g, nil)
		var own int64
		if image != nil {
			u.follow(image)
			if init, err := g.Init(); err == nil && isZero(init) && g.Section == "" {
				own = fileSize(image)
			}
		}
		for _, named := range copies {
			u.reach(named)
		}
		blocks, size := u.collect(fileSize)
		if blocks != nil {
			s.blocks[g] = blocks
		}
		s.bytesAdded.Set(g, own+size)
	}
	for _, v := range p.Variables {
		charge(v.Global, v.Copies)
	}
	for _, d := range p.Data {
		charge(d.Global, nil)
	}
	for _, c := range p.Constructors {
		if c.Outcome == plan.Split {
			u.followCode(c.Residual)
			_, s.codeBytes[c] = u.collect(plainBytes)
		}
	}
	return s
}

// unclaimed holds the heap blocks and made-up variables that nothing has led to yet.
type unclaimed struct {
	blocks *ir.Table[*plan.Block]
	added  *ir.Table[*plan.Image]

	reachedBlocks []*plan.Block // since the last collect
	reachedImages []*plan.Image
}

func newUnclaimed(p *plan.Plan) *unclaimed {
	u := &unclaimed{blocks: ir.NewTable[*plan.Block](p.Module), added: imagesOf(p.Module, p.Added)}
	for _, b := range p.Blocks {
		u.blocks.Set(b.Symbol, b)
	}
	return u
}

func imagesOf(m *ir.Module, data []*plan.Datum) *ir.Table[*plan.Image] {
	images := ir.NewTable[*plan.Image](m)
	for _, d := range data {
		images.Set(d.Global, d.Image)
	}
	return images
}

func (u *unclaimed) reach(g *ir.Global) {
	if b := u.blocks.Get(g); b != nil {
		u.blocks.Set(g, nil)
		u.reachedBlocks, u.reachedImages = append(u.reachedBlocks, b), append(u.reachedImages, b.Image)
	} else if image := u.added.Get(g); image != nil {
		u.added.Set(g, nil)
		u.reachedImages = append(u.reachedImages, image)
	}
}

func (u *unclaimed) follow(image *plan.Image) {
	for _, r := range image.Relocs {
		u.reach(r.Target)
	}
}

func (u *unclaimed) followCode(body *ir.Body) {
	reach := u.reach
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			for _, arg := range in.Args {
				ir.VisitGlobals(arg, reach)
			}
		}
	}
}

// collect claims what has been reached and all that it leads to. It returns the blocks among that,
// and the size of the whole by a measure.
func (u *unclaimed) collect(measure func(*plan.Image) int64) (blocks []*plan.Block, size int64) {
	for i := 0; i < len(u.reachedImages); i++ {
		size += measure(u.reachedImages[i])
		u.follow(u.reachedImages[i])
	}
	blocks, u.reachedBlocks, u.reachedImages = u.reachedBlocks, nil, u.reachedImages[:0]
	return blocks, size
}

// fileSize is the room that an image takes in an executable, which has none for one of all zeros.
func fileSize(image *plan.Image) int64 {
	if (encode.Reader{Image: image}).IsZero(0, image.Size) {
		return 0
	}
	return int64(image.Size)
}

func plainBytes(image *plan.Image) (size int64) {
	for _, chunk := range image.Chunks {
		size += int64(len(chunk.Bytes))
	}
	return size
}

func isZero(v ir.Value) bool {
	switch v := v.(type) {
	case *ir.Zero, *ir.Undef:
		return true
	case *ir.Scalar:
		return slices.Max(v.Words) == 0
	case *ir.Data:
		return len(v.Bytes) == 0 || slices.Max(v.Bytes) == 0
	case *ir.Aggregate:
		return !slices.ContainsFunc(v.Elems, func(e ir.Value) bool { return !isZero(e) })
	}
	return false
}
