package rewrite

import (
	"slices"

	"github.com/globalopt/globalopt/internal/encode"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/plan"
)

// BytesAdded charges each variable for leaving .bss, and for the new objects that it leads to first.
func BytesAdded(p *plan.Plan) map[*ir.Global]int64 {
	uncharged := make(map[*ir.Global]*plan.Image, len(p.Blocks)+len(p.Added))
	for _, b := range p.Blocks {
		uncharged[b.Symbol] = b.Image
	}
	for _, d := range p.Added {
		uncharged[d.Global] = d.Image
	}
	added := make(map[*ir.Global]int64, len(p.Data))
	for _, d := range p.Data {
		if d.Image == nil {
			continue
		}
		var total int64
		if init, err := d.Global.Init(); err == nil && isZero(init) && d.Global.Section == "" {
			total = fileSize(d.Image)
		}
		for work := []*plan.Image{d.Image}; len(work) > 0; {
			image := work[len(work)-1]
			work = work[:len(work)-1]
			for _, reloc := range image.Relocs {
				if target := uncharged[reloc.Target]; target != nil {
					delete(uncharged, reloc.Target)
					total += fileSize(target)
					work = append(work, target)
				}
			}
		}
		added[d.Global] = total
	}
	return added
}

func fileSize(image *plan.Image) int64 {
	if (encode.Reader{Image: image}).IsZero(0, image.Size) {
		return 0
	}
	return int64(image.Size)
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
