package engine

import "github.com/globalopt/globalopt/internal/ir"

// A fusion is two instructions that share one op. If the op falls back, the general path runs the
// first and then goes to an opSlow, placed after the body, for the second.
type fusion struct{ first, second *ir.Inst }

// feedsOnly reports whether def's one use is the present instruction.
func (c *compiler) feedsOnly(def *ir.Inst) bool {
	if def == nil {
		return false
	}
	users := c.graph.Users(def)
	return len(users) == 1 && users[0] == c.current
}

// fuse merges the latest op, the present instruction's, with the one before it, which is first's.
func (c *compiler) fuse(first *ir.Inst) {
	if !c.feedsOnly(first) {
		return
	}
	n := len(c.code)
	if o, ok := fused(c.code[n-2], c.code[n-1]); ok {
		c.code[n-2] = o
		c.code, c.insts = c.code[:n-1], c.insts[:n-1]
		c.fused = append(c.fused, fusion{first, c.current})
	}
}

func fused(first, second op) (op, bool) {
	accesses := (second.code == opLoad || second.code == opStore) && second.a == first.dst && second.t == 0
	switch {
	case first.code == opSExt && second.code == opIndex && second.b == first.dst:
		second.b, second.shift = first.a, first.shift
	case first.code == opZExt && second.code == opIndex && second.b == first.dst:
		second.b, second.shift = first.a, 0
	case first.code == opOffset && accesses:
		second.a, second.t = first.a, first.t
	case first.code == opIndex && accesses:
		second.code += opLoadIndex - opLoad
		second.a, second.b, second.t, second.f, second.shift = first.a, first.b, first.t, first.f, first.shift
	default:
		return op{}, false
	}
	return second, true
}
