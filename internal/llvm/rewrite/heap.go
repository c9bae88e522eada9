package rewrite

import (
	"fmt"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/encode"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// MaxSeparateBlocks is how many blocks may each have a variable, or code, of their own.
const MaxSeparateBlocks = 2000

// A block is a heap block and where it goes: into data, or into the start-up code that rebuilds it.
type block struct {
	*plan.Block

	base   *ir.Global // the variable that holds a static block
	offset uint64

	rebuiltBy *stageCode // nil for a static block
	address   ir.Value   // in that code; nil if a loop allocates the block
}

func (r *rewriter) placeBlocks() error {
	var constant, guarded, unfreed, freed, repeated []*block
	mayRepeat := map[*plan.Stage]bool{}
	for _, c := range r.plan.Constructors {
		for _, stage := range c.Stages {
			r.stages[stage] = &stageCode{rewriter: r, stage: stage, order: len(r.stages)}
			mayRepeat[stage] = c.Use != nil && c.Use.MayRepeat()
		}
	}
	all := make([]block, len(r.plan.Blocks))
	for i, b := range r.plan.Blocks {
		all[i].Block = b
		r.blocks.Set(b.Symbol, &all[i])
		switch {
		case b.Constant:
			constant, r.ramAdded = append(constant, &all[i]), r.ramAdded-int64(b.Image.Size)
		case b.Guarded:
			guarded = append(guarded, &all[i])
		case b.Static || b.Allocator.Family == engine.Collected:
			unfreed = append(unfreed, &all[i])
		case mayRepeat[b.Stage]:
			repeated = append(repeated, &all[i])
		default:
			freed = append(freed, &all[i])
		}
	}
	fill := r.placeUnfreed(constant)
	for _, a := range fill {
		a.global.Constant = true
	}
	fill = append(fill, r.placeUnfreed(unfreed)...)
	if len(guarded) > 0 {
		fill = append(fill, r.layOut("arrays", guarded))
		r.guardArrays(fill[len(fill)-1])
	}
	if style := hookStyleOf(r.module); r.options.StaticHeap && style != noHooks && len(freed) > 0 {
		arena := r.layOut("heap", freed)
		r.addHooks(style, arena, freed)
		fill, freed = append(fill, arena), nil
	} else if r.options.StaticHeap && style != noHooks && len(constant) > 0 {
		r.addSpareWrappers(style)
	}
	for _, b := range append(freed, repeated...) {
		if b.rebuiltBy = r.stages[b.Stage]; b.rebuiltBy == nil {
			return fmt.Errorf("a heap block of %d bytes has no constructor to build it", b.Image.Size)
		}
		b.rebuiltBy.blocks = append(b.rebuiltBy.blocks, b)
	}
	for _, a := range fill {
		r.setImage(a.global, a.image)
	}
	return nil
}

// An arena is a variable that holds static blocks.
type arena struct {
	global *ir.Global
	image  *plan.Image
}

// placeUnfreed prefers a variable for each block, which sanitizers and optimisers can tell apart.
func (r *rewriter) placeUnfreed(blocks []*block) (arenas []arena) {
	if len(blocks) > MaxSeparateBlocks {
		return []arena{r.layOut("blocks", blocks)}
	}
	for _, b := range blocks {
		b.Static, b.base = true, r.addData("block", max(b.Align, 1))
		image := *b.Image
		image.Size = max(image.Size, 1) // so that it has an address of its own
		arenas = append(arenas, arena{b.base, &image})
	}
	return arenas
}

// layOut puts blocks into one variable, each after a word that holds its size.
func (r *rewriter) layOut(stem string, blocks []*block) arena {
	layout := r.module.Layout
	word := layout.Size(r.sizeType)
	a := arena{r.addData(stem, layout.Align(r.sizeType)), &plan.Image{}}
	chunks, relocs := len(blocks), 0
	for _, b := range blocks {
		chunks, relocs = chunks+len(b.Image.Chunks), relocs+len(b.Image.Relocs)
	}
	a.image.Chunks, a.image.Relocs = make([]plan.Chunk, 0, chunks), make([]plan.Reloc, 0, relocs)
	for _, b := range blocks {
		align := max(b.Align, layout.Align(r.sizeType))
		a.global.Align = max(a.global.Align, align)
		b.Static, b.base, b.offset = true, a.global, ir.AlignUp(a.image.Size+word, align)
		size := irtext.AppendWord(nil, b.Image.Size, int(word), layout.BigEndian)
		a.image.Chunks = append(a.image.Chunks, plan.Chunk{Offset: b.offset - word, Bytes: size})
		appendImage(a.image, b.offset, b.Image, 0, b.Image.Size)
	}
	a.image.Size += word // keeps an empty last block inside
	return a
}

// appendImage copies a range of src to an offset at or past the end of dst.
func appendImage(dst *plan.Image, at uint64, src *plan.Image, from, to uint64) {
	reader := encode.Reader{Image: src}
	for offset, bytes := range reader.Chunks(from, to) {
		dst.Chunks = append(dst.Chunks, plan.Chunk{Offset: at + offset - from, Bytes: bytes})
	}
	for _, reloc := range reader.Relocs(from, to) {
		reloc.Offset += at - from
		dst.Relocs = append(dst.Relocs, reloc)
	}
	dst.Size = at + to - from
}

// link points an image's relocations at the static blocks' variables, and takes out those that
// must wait until their blocks are allocated.
func (r *rewriter) link(image *plan.Image) (linked *plan.Image, late []plan.Reloc) {
	if !slices.ContainsFunc(image.Relocs, func(reloc plan.Reloc) bool { return r.blocks.Get(reloc.Target) != nil }) {
		return image, nil
	}
	linked = &plan.Image{Size: image.Size, Chunks: image.Chunks, Relocs: make([]plan.Reloc, 0, len(image.Relocs))}
	for _, reloc := range image.Relocs {
		if b := r.blocks.Get(reloc.Target); b != nil && !b.Static {
			late = append(late, reloc)
			continue
		} else if b != nil {
			reloc.Target, reloc.Addend = b.base, reloc.Addend+int64(b.offset)
		}
		linked.Relocs = append(linked.Relocs, reloc)
	}
	return linked, late
}

// A slotTable is an array of addresses, for loops and for constructors other than the one that rebuilds a block.
type slotTable struct {
	global *ir.Global
	image  plan.Image
	index  map[*ir.Global]int // by block symbol or variable
}

// newSlot adds a slot for a block symbol or a variable, and returns its index.
func (r *rewriter) newSlot(g *ir.Global) int {
	t := &r.slots
	if t.global == nil {
		t.global, t.index = r.addData("slots", r.module.Layout.Align(r.bytePointer)), map[*ir.Global]int{}
	}
	size := r.module.Layout.PointerSize()
	if r.blocks.Get(g) == nil {
		t.image.Relocs = append(t.image.Relocs, plan.Reloc{Offset: t.image.Size, Size: size, Target: g})
	}
	t.index[g] = int(t.image.Size / size)
	t.image.Size += size
	return t.index[g]
}

// slot returns the index of the slot that holds g's address once g has been built.
func (r *rewriter) slot(g *ir.Global) int {
	i, ok := r.slots.index[g]
	if !ok {
		i = r.newSlot(g)
		if b := r.blocks.Get(g); b != nil {
			b.rebuiltBy.store(b.address, r.slotAddress(i), 0)
		}
	}
	return i
}

func (r *rewriter) slotAddress(i int) ir.Value {
	offset := int64(i) * int64(r.module.Layout.PointerSize())
	return &ir.Address{Typ: r.module.PointerTo(r.bytePointer, r.slots.global.Typ.AddrSpace), Base: r.slots.global, Offset: offset}
}

func (r *rewriter) finishSlots() {
	if t := &r.slots; t.global != nil {
		r.edit.SetInit(t.global, encode.Untyped(r.module, &t.image))
	}
}
