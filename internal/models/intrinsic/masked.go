package intrinsic

import (
	"iter"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A spacing says where in memory the lanes of a masked access lie.
type spacing uint8

const (
	inPlace   spacing = iota // at their own positions
	packed                   // the active ones side by side
	scattered                // each at its own pointer
)

// maskedModel finds the mask from the end of the arguments, because before LLVM 22 an alignment
// came ahead of it.
func maskedModel(name string) *engine.Model {
	var eval func(*engine.Call)
	switch name {
	case "masked.load":
		eval = inPlace.load
	case "masked.expandload":
		eval = packed.load
	case "masked.gather":
		eval = scattered.load
	case "masked.store":
		eval = inPlace.store
	case "masked.compressstore":
		eval = packed.store
	case "masked.scatter":
		eval = scattered.store
	default:
		return nil
	}
	return &engine.Model{Eval: eval, Effects: engine.Effects{Known: true}}
}

// addresses yields each active lane of a vector type with its address.
func (s spacing) addresses(c *engine.Call, t *ir.Type, pointers []engine.Value, set []bool) iter.Seq2[int, engine.Value] {
	bits := c.Machine.Layout.Bits(t.Lane())
	if t.Kind != ir.VectorKind || bits%8 != 0 || len(pointers) == 0 {
		c.Refuse(engine.Unsupported, "@%s on %s, not a vector of whole bytes", c.Func.Name, t)
	}
	requireLanes(c, len(set), t.Lanes())
	if s == scattered {
		requireLanes(c, len(pointers), t.Lanes())
	}
	return func(yield func(int, engine.Value) bool) {
		position := 0
		for lane, active := range set {
			p := pointers[0].Add(uint64(position * bits / 8))
			if s == scattered {
				p = pointers[lane]
			}
			if active && !yield(lane, p) {
				return
			}
			if active || s == inPlace {
				position++
			}
		}
	}
}

func (s spacing) load(c *engine.Call) {
	last, t := max(c.NumArgs()-1, 2), c.ResultType()
	result := lanes(c, last)
	requireLanes(c, len(result), t.Lanes())
	for lane, p := range s.addresses(c, t, c.Words(0), mask(c, last-1)) {
		result[lane] = c.LoadTyped(p, t.Lane())
	}
	c.Return(slices.Concat(result...)...)
}

func (s spacing) store(c *engine.Call) {
	data, t := lanes(c, 0), c.ArgType(0)
	for lane, p := range s.addresses(c, t, c.Words(1), mask(c, c.NumArgs()-1)) {
		c.StoreTyped(p, t.Lane(), data[lane])
	}
}
