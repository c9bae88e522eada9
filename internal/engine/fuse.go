package engine

import (
	"math"

	"github.com/globalopt/globalopt/internal/ir"
)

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
	if o, ok := c.fusedOp(c.code[n-2], c.code[n-1]); ok {
		c.code[n-2] = o
		c.code, c.insts = c.code[:n-1], c.insts[:n-1]
		c.fused = append(c.fused, fusion{first, c.current})
	}
}

func (c *compiler) fusedOp(first, second op) (op, bool) {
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
	case first.code == opAnd && second.code == opEqual && second.a == first.dst && second.b == c.zero():
		second.code, second.a, second.b = opClear, first.a, first.b
	case (second.code == opSelect || second.code == opBranch) && second.a == first.dst:
		return decide(first, second)
	default:
		return op{}, false
	}
	return second, true
}

func (c *compiler) zero() register { return registerAt(c.constant(Value{}).slot) }

// decide merges a comparison into the select or branch that it feeds. The result's size is 1 if a
// branch's targets must be swapped.
func decide(compare, user op) (op, bool) {
	var branches opcode
	selects := opSelectLess
	switch compare.code {
	case opEqual:
		selects, branches = opSelectEqual, opBranchEqual
	case opClear:
		selects, branches = opSelectClear, opBranchClear
	case opLess:
		if branches = opBranchLess; user.code == opSelect {
			compare.x = 0 // ignoring samesign refines its poison
		}
	case opLessSigned:
		branches = opBranchLessSigned
	default:
		return op{}, false
	}
	compare.code, compare.dst, compare.t, compare.f = branches, user.dst, user.t, user.f
	if user.code == opSelect {
		if compare.code = selects; compare.size != 0 {
			compare.t, compare.f = user.f, user.t
		}
	}
	return compare, true
}

// tightenLoops replaces a jump to a loop's test with a copy of the test, and joins the add before
// a test to it. Together they take a counted loop's overhead from three dispatches to one.
func (c *compiler) tightenLoops() {
	for i := range c.code {
		if o := &c.code[i]; o.code == opJump {
			c.copyTest(int32(i), int32(i)+o.t/opSize)
		}
	}
	for i := range c.code[1:] {
		o, next := &c.code[i], c.code[i+1]
		isTest := opBranchEqual <= next.code && next.code <= opBranchLessSigned
		if (o.code == opAdd || o.code == opAddChecked) && isTest && addsCounter(c.insts[i], *o, next) {
			o.code = opCountEqual + next.code - opBranchEqual
		}
		if o.code == opMove && next.code == opJump {
			o.code = opMoveAndJump
		}
		c.scale(o, c.insts[i])
	}
}

// addsCounter reports whether an add looks like a loop counter's step, which stays clear of the sign bit.
func addsCounter(in *ir.Inst, add, test op) bool {
	step, isConstant := in.Args[1].(*ir.Scalar)
	return in.Op == ir.OpAdd && in.Typ.Bits >= 32 && add.dst == add.a && (test.a == add.dst || test.b == add.dst) &&
		(!isConstant || step.Int64() > 0)
}

func (c *compiler) copyTest(jump, target int32) {
	test, cost := c.code[target], c.code[jump].x
	if test.code < opBranch || test.code > opBranchClear || cost+uint64(max(test.dst&0xffff, test.dst>>16)) > math.MaxUint16 {
		return
	}
	test.dst += register(cost | cost<<16)
	test.t, test.f = test.t+(target-jump)*opSize, test.f+(target-jump)*opSize
	c.code[jump], c.insts[jump] = test, c.insts[target]
}
