package regcode

import (
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// A fusion is two instructions that share one op. If the op falls back, the general path runs the
// first and then goes to an Slow, placed after the body, for the second.
type fusion struct{ first, second *ir.Inst }

// feedsOnly reports whether def's one use is the present instruction.
func (c *compiler) feedsOnly(def *ir.Inst) bool {
	if def == nil {
		return false
	}
	users := c.Graph.Users(def)
	return len(users) == 1 && users[0] == c.current
}

// fuse merges the latest op, the present instruction's, with the one before it, which is first's.
func (c *compiler) fuse(first *ir.Inst) {
	if !c.feedsOnly(first) {
		return
	}
	n := len(c.Code)
	if o, ok := c.fusedOp(c.Code[n-2], c.Code[n-1], comparesPointers(first)); ok {
		c.Code[n-2] = o
		c.Code, c.Insts = c.Code[:n-1], c.Insts[:n-1]
		c.fused = append(c.fused, fusion{first, c.current})
	}
}

func comparesPointers(in *ir.Inst) bool {
	return in.Op == ir.OpICmp && in.Args[0].Type().Lane().Kind == ir.PointerKind
}

func (c *compiler) fusedOp(first, second Op, onPointers bool) (Op, bool) {
	accesses := (second.Code == Load || second.Code == Store) && second.A == first.Dst && second.T == 0
	switch {
	case first.Code == SExt && second.Code == Index && second.B == first.Dst:
		second.B, second.Shift = first.A, first.Shift
	case first.Code == ZExt && second.Code == Index && second.B == first.Dst:
		second.B, second.Shift = first.A, 0
	case first.Code == Offset && accesses:
		second.A, second.T = first.A, first.T
	case first.Code == Index && accesses:
		second.Code += LoadIndex - Load
		second.A, second.B, second.T, second.F, second.Shift = first.A, first.B, first.T, first.F, first.Shift
	case first.Code == And && second.Code == Equal && second.A == first.Dst && second.B == c.zero():
		second.Code, second.A, second.B = Clear, first.A, first.B
	case second.Code == Select && onPointers: // a fused select takes only plain operands
		return Op{}, false
	case (second.Code == Select || second.Code == Branch) && second.A == first.Dst:
		return decide(first, second)
	default:
		return Op{}, false
	}
	return second, true
}

func (c *compiler) zero() Register { return RegisterAt(c.constant(Value{}).Slot) }

// decide merges a comparison into the select or branch that it feeds. The result's size is 1 if a
// branch's targets must be swapped.
func decide(compare, user Op) (Op, bool) {
	var branches Opcode
	selects := SelectLess
	switch compare.Code {
	case Equal:
		selects, branches = SelectEqual, BranchEqual
	case Clear:
		selects, branches = SelectClear, BranchClear
	case Less:
		if branches = BranchLess; user.Code == Select {
			compare.X = 0 // samesign is dropped: any result may stand in for its poison
		}
	case LessSigned:
		branches = BranchLessSigned
	default:
		return Op{}, false
	}
	compare.Code, compare.Dst, compare.T, compare.F = branches, user.Dst, user.T, user.F
	if user.Code == Select {
		if compare.Code = selects; compare.Size != 0 {
			compare.T, compare.F = user.F, user.T
		}
	}
	return compare, true
}

// accessByBase makes a load or store use the base of a constant offset that could not be fused,
// as that of n->count++ cannot. Machine code then sees that the accesses share an object.
func (c *compiler) accessByBase() {
	const window = 8
	for pc := range c.Code {
		o := &c.Code[pc]
		if o.Code != Load && o.Code != Store {
			continue
		}
		for at := pc - 1; at >= max(pc-window, int(c.Blocks[c.Insts[pc].Block.Index].Start)) && c.Code[at].isSimple(); at-- {
			def := c.Code[at]
			if !def.writes(o.A) {
				continue
			}
			sum := int64(def.T) + int64(o.T)
			if def.Code == Offset && sum == int64(int32(sum)) && !slices.ContainsFunc(c.Code[at:pc], func(o Op) bool { return o.writes(def.A) }) {
				o.A, o.T = def.A, int32(sum)
			}
			break
		}
	}
}

// isSimple reports whether an op, and its instruction on the general path, write no register but Dst.
func (o Op) isSimple() bool {
	return Move <= o.Code && o.Code <= DoubleToSingle && o.Code != AddWide && o.Code != MulWide
}

func (o Op) writes(r Register) bool { return o.Dst == r && o.WritesDst() }

// tightenLoops replaces a jump to a loop's test with a copy of the test, and joins the add before
// a test to it. Together they take a counted loop's overhead from three dispatches to one.
func (c *compiler) tightenLoops() {
	for i := range c.Code {
		if o := &c.Code[i]; o.Code == Jump {
			c.copyTest(int32(i), int32(i)+o.T/OpSize)
		}
	}
	for i := range c.Code[1:] {
		o, next := &c.Code[i], c.Code[i+1]
		isTest := BranchEqual <= next.Code && next.Code <= BranchLessSigned
		if (o.Code == Add || o.Code == AddChecked) && isTest && addsCounter(c.Insts[i], *o, next) {
			o.Code = CountEqual + next.Code - BranchEqual
		}
		if o.Code == Move && next.Code == Jump {
			o.Code = MoveAndJump
		}
		c.scale(o, c.Insts[i])
	}
}

// addsCounter reports whether an add looks like a loop counter's step, which stays clear of the sign bit.
func addsCounter(in *ir.Inst, add, test Op) bool {
	step, isConstant := in.Args[1].(*ir.Scalar)
	return in.Op == ir.OpAdd && in.Typ.Bits >= 32 && add.Dst == add.A && (test.A == add.Dst || test.B == add.Dst) &&
		(!isConstant || step.Int64() > 0)
}

func (c *compiler) copyTest(jump, target int32) {
	test, cost := c.Code[target], c.Code[jump].X
	if test.Code < Branch || test.Code > BranchClear || cost+uint64(max(test.Dst&0xffff, test.Dst>>16)) > math.MaxUint16 {
		return
	}
	test.Dst += Register(cost | cost<<16)
	test.T, test.F = test.T+(target-jump)*OpSize, test.F+(target-jump)*OpSize
	c.Code[jump], c.Insts[jump] = test, c.Insts[target]
}
