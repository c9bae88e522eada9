package engine

import (
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// laneOp returns the op, without registers, for one lane of an arithmetic instruction, and whether
// it takes the operands in reverse. The op is opSlow if there is none.
func (c *compiler) laneOp(in *ir.Inst) (o op, swap bool) {
	from, to := in.Args[0].Type().Lane(), in.Typ.Lane()
	if !from.IsScalar() || !to.IsScalar() || in.Args[0].Type().Lanes() != in.Typ.Lanes() {
		return op{}, false
	}
	fromBits, toBits := c.m.Layout.Bits(from), c.m.Layout.Bits(to)
	if fromBits > 64 || toBits > 64 {
		return op{}, false
	}
	o = op{shift: uint8(64 - fromBits), size: uint8(fromBits), flags: flagsOf(in), x: lowBits(toBits)}
	if o.flags == exact && c.isSpeculated(in) {
		o.flags = 0
	}
	switch {
	case in.Op == ir.OpICmp:
		return compareOp(in, o)
	case from.Kind == ir.FloatKind || to.Kind == ir.FloatKind:
		return c.floatOp(in, o, from, to), false
	}
	o.code = intOpcode(in.Op, o.flags != 0)
	switch {
	case in.Op == ir.OpOr && in.Flags&ir.Disjoint == 0:
		o.x = 0
	case in.Op == ir.OpZExt && in.Flags&ir.NonNeg != 0:
		o.x = lowBits(fromBits) >> 1
	}
	return o, false
}

// isSpeculated reports whether in only feeds selects. The optimizer hoists `n / 2` out of a test for
// evenness with its `exact` intact, so half its results are poison that is never chosen. Ignoring
// the flag refines that poison, and spares a trip along the general path.
func (c *compiler) isSpeculated(in *ir.Inst) bool {
	users := c.graph.Users(in)
	return len(users) > 0 && !slices.ContainsFunc(users, func(user *ir.Inst) bool { return user.Op != ir.OpSelect })
}

func intOpcode(op ir.Op, flagged bool) opcode {
	codes := [ir.OpSExt + 1]opcode{
		ir.OpAdd: opAdd, ir.OpSub: opSub, ir.OpMul: opMul,
		ir.OpUDiv: opUDiv, ir.OpSDiv: opSDiv, ir.OpURem: opURem, ir.OpSRem: opSRem,
		ir.OpShl: opShl, ir.OpLShr: opLShr, ir.OpAShr: opAShr, ir.OpAnd: opAnd, ir.OpOr: opOr, ir.OpXor: opXor,
		ir.OpTrunc: opTrunc, ir.OpZExt: opZExt, ir.OpSExt: opSExt,
	}
	if flagged {
		codes[ir.OpAdd], codes[ir.OpSub], codes[ir.OpMul] = opAddChecked, opSubChecked, opMulChecked
	}
	switch {
	case op == ir.OpFreeze:
		return opTrunc // plain bits pass, and the rest take the general path
	case op > ir.OpSExt:
		return opSlow
	}
	return codes[op]
}

// compareOp reduces the ten predicates to three, by swapping the operands and negating the result.
func compareOp(in *ir.Inst, o op) (_ op, swap bool) {
	sign, sameSign := uint64(1)<<(63-o.shift), in.Flags&ir.SameSign != 0
	switch in.Pred {
	case ir.EQ, ir.NE:
		o.code = opEqual
	case ir.ULT, ir.ULE, ir.UGT, ir.UGE:
		o.code, o.x = opLess, sign*bit(sameSign)
		sameSign = false
	default:
		o.code, o.x = opLessSigned, sign
	}
	if sameSign {
		return op{}, false
	}
	p := in.Pred
	o.size = uint8(bit(p == ir.NE || p == ir.ULE || p == ir.UGE || p == ir.SLE || p == ir.SGE))
	return o, p == ir.UGT || p == ir.ULE || p == ir.SGT || p == ir.SLE
}

func (c *compiler) floatOp(in *ir.Inst, o op, from, to *ir.Type) op {
	if !c.m.Target.IsPlainIEEE() || c.m.Config.KeepRelaxed && c.m.Target.MayRoundOtherwise(in, c.global.Attrs) {
		return op{}
	}
	isDouble, isSingle := from.Equal(ir.Double), from.Equal(ir.Float)
	toDouble, toSingle := to.Equal(ir.Double), to.Equal(ir.Float)
	precision := opcode(bit(isSingle || toSingle)) // from a conversion or comparison on doubles to its twin
	switch {
	case (in.Op == ir.OpSIToFP || in.Op == ir.OpUIToFP) && (toDouble || toSingle):
		if o.code, o.x = opIntTo64+precision, 0; in.Op == ir.OpUIToFP {
			o.shift, o.x = 0, 1<<63
		}
		return o
	case !isDouble && !isSingle:
		return op{}
	case in.Op == ir.OpFPToSI || in.Op == ir.OpFPToUI:
		o.code, o.size = op64ToInt+precision, uint8(bit(in.Op == ir.OpFPToUI))
		return o
	}
	if o.x = infinity + 1; in.Flags&(ir.NoNaNs|ir.NoInfs) != 0 {
		o.x, o.flags = infinity, finite
	}
	if c.m.Target.LinkMayFlush {
		o.flags |= normal
	}
	arithmetic := opAdd64 + precision*(opAdd32-opAdd64)
	switch {
	case in.Op >= ir.OpFAdd && in.Op <= ir.OpFDiv:
		o.code = arithmetic + opcode(in.Op-ir.OpFAdd)
	case in.Op == ir.OpFNeg: // a product with -1 differs only for a NaN, which takes the general path
		o.code = arithmetic + opMul64 - opAdd64
	case in.Op == ir.OpFCmp:
		o.code, o.size = opCompare64+precision, uint8(in.Pred)
	case in.Op == ir.OpFPExt && toDouble:
		o.code = op32To64
	case in.Op == ir.OpFPTrunc && toSingle:
		o.code, o.x = op64To32, infinity // Go does not say what a conversion that overflows gives
	}
	return o
}

func (c *compiler) minusOne(t *ir.Type) register {
	bits := math.Float64bits(-1)
	if t.Bits == 32 {
		bits = uint64(math.Float32bits(-1))
	}
	return registerAt(c.constant(Value{Bits: bits}).slot)
}
