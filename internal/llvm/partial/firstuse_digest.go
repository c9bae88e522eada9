package partial

import (
	"crypto/sha256"
	"fmt"
	"hash"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// A digest is the same for two evaluations of a first use that read the same and do the same.
type digest [sha256.Size]byte

type digester struct {
	hash.Hash
	numbers map[any]int // of what has no name, in the order in which it was met
}

func digestOf(p *plan.Plan, is *inputs) digest {
	d := digester{sha256.New(), map[any]int{}}
	d.add(is.rounds)
	for _, inner := range is.order {
		d.add(inner.Variable.Name, is.all.results[inner].digest)
	}
	for _, in := range is.list {
		d.value(in.address)
		if in.global != nil {
			d.value(in.global)
		}
		for _, cell := range in.given {
			if d.add(cell.Offset, cell.Size); cell.Value.Kind() != memory.Runtime {
				d.add(cell.Value.Bits)
			}
			if g := is.m.GlobalAt(cell.Value); g != nil {
				d.value(g)
			}
		}
	}
	for _, b := range p.Blocks {
		d.value(b.Symbol)
		d.add(b.Align, b.Allocator)
		d.image(b.Image)
	}
	for _, added := range p.Added {
		d.value(added.Global)
		d.image(added.Image)
	}
	c := p.Constructors[0]
	d.value(c.Result)
	for _, b := range c.Residual.Blocks {
		for _, in := range b.Insts {
			d.add(in.Op)
			d.value(in)
			for _, arg := range in.Args {
				d.value(arg)
			}
		}
	}
	return digest(d.Sum(nil))
}

func (d digester) add(parts ...any) { _, _ = fmt.Fprintln(d, parts...) } // a hash takes any write

func (d digester) image(image *plan.Image) {
	d.add(image.Size)
	for _, chunk := range image.Chunks {
		d.add(chunk.Offset, len(chunk.Bytes))
		_, _ = d.Write(chunk.Bytes)
	}
	for _, r := range image.Relocs {
		d.add(r.Offset, r.Addend, r.Label)
		d.value(r.Target)
	}
}

func (d digester) value(v ir.Value) {
	switch v := v.(type) {
	case *ir.Scalar:
		d.add(v.Typ, v.Words)
	case *ir.Zero:
		d.add(v.Typ)
	case *ir.Expr:
		d.add(v.Inst.Op, v.Inst.Elem)
		for _, arg := range v.Inst.Args {
			d.value(arg)
		}
	case *ir.Address:
		d.add(v.Offset)
		d.value(v.Base)
	default:
		if _, isMet := d.numbers[v]; !isMet {
			d.numbers[v] = len(d.numbers)
		}
		d.add(d.numbers[v])
		ir.VisitGlobals(v, func(g *ir.Global) { d.add(g.Name) })
	}
}
