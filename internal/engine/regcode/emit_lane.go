package regcode

import (
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
)

// laneOp returns the op, without registers, for one lane of an arithmetic instruction, and whether
// it takes the operands in reverse. The op is Slow if there is none.
func (c *compiler) laneOp(in *ir.Inst) (o Op, swap bool) {
	from, to := in.Args[0].Type().Lane(), in.Typ.Lane()
	if !from.IsScalar() || !to.IsScalar() || in.Args[0].Type().Lanes() != in.Typ.Lanes() {
		return Op{}, false
	}
	fromBits, toBits := c.config.Layout.Bits(from), c.config.Layout.Bits(to)
	if fromBits > 64 || toBits > 64 {
		return Op{}, false
	}
	o = Op{Shift: uint8(64 - fromBits), Size: uint8(fromBits), Flags: flagsOf(in), X: shape.Mask(toBits)}
	if o.Flags == Exact && c.isSpeculated(in) {
		o.Flags = 0
	}
	switch {
	case in.Op == ir.OpICmp:
		return compareOp(in, o)
	case from.Kind == ir.FloatKind || to.Kind == ir.FloatKind:
		return c.floatOp(in, o, from, to), false
	}
	o.Code = intOpcode(in.Op, o.Flags != 0)
	switch {
	case in.Op == ir.OpOr && in.Flags&ir.Disjoint == 0:
		o.X = 0
	case in.Op == ir.OpZExt && in.Flags&ir.NonNeg != 0:
		o.X = shape.Mask(fromBits) >> 1
	}
	return o, false
}

// isSpeculated reports whether in only feeds selects. The optimizer hoists `n / 2` out of a test for
// evenness with its `exact` intact, so half its results are poison that is never chosen. Ignoring
// the flag gives a value in place of that poison, and spares a trip along the general path.
func (c *compiler) isSpeculated(in *ir.Inst) bool {
	users := c.Graph.Users(in)
	return len(users) > 0 && !slices.ContainsFunc(users, func(user *ir.Inst) bool { return user.Op != ir.OpSelect })
}

func intOpcode(operator ir.Op, flagged bool) Opcode {
	codes := [ir.OpSExt + 1]Opcode{
		ir.OpAdd: Add, ir.OpSub: Sub, ir.OpMul: Mul,
		ir.OpUDiv: UDiv, ir.OpSDiv: SDiv, ir.OpURem: URem, ir.OpSRem: SRem,
		ir.OpShl: Shl, ir.OpLShr: LShr, ir.OpAShr: AShr, ir.OpAnd: And, ir.OpOr: Or, ir.OpXor: Xor,
		ir.OpTrunc: Trunc, ir.OpZExt: ZExt, ir.OpSExt: SExt,
	}
	if flagged {
		codes[ir.OpAdd], codes[ir.OpSub], codes[ir.OpMul] = AddChecked, SubChecked, MulChecked
	}
	switch {
	case operator == ir.OpFreeze:
		return Trunc // plain bits pass, and the rest take the general path
	case operator > ir.OpSExt:
		return Slow
	}
	return codes[operator]
}

// compareOp reduces the ten predicates to three, by swapping the operands and negating the result.
func compareOp(in *ir.Inst, o Op) (_ Op, swap bool) {
	sign, sameSign := uint64(1)<<(63-o.Shift), in.Flags&ir.SameSign != 0
	switch in.Pred {
	case ir.EQ, ir.NE:
		o.Code = Equal
	case ir.ULT, ir.ULE, ir.UGT, ir.UGE:
		o.Code, o.X = Less, sign*bit(sameSign)
		sameSign = false
	default:
		o.Code, o.X = LessSigned, sign
	}
	if sameSign {
		return Op{}, false
	}
	p := in.Pred
	o.Size = uint8(bit(p == ir.NE || p == ir.ULE || p == ir.UGE || p == ir.SLE || p == ir.SGE))
	return o, p == ir.UGT || p == ir.ULE || p == ir.SGT || p == ir.SLE
}

func (c *compiler) floatOp(in *ir.Inst, o Op, from, to *ir.Type) Op {
	if !c.config.Target.IsPlainIEEE() || c.config.SlowRelaxed && c.config.Target.MayRoundOtherwise(in, c.Global.Attrs) {
		return Op{}
	}
	isDouble, isSingle := from.Equal(ir.Double), from.Equal(ir.Float)
	toDouble, toSingle := to.Equal(ir.Double), to.Equal(ir.Float)
	precision := Opcode(bit(isSingle || toSingle)) // 1 for singles, whose opcode follows that for doubles
	switch {
	case (in.Op == ir.OpSIToFP || in.Op == ir.OpUIToFP) && (toDouble || toSingle):
		if o.Code, o.X = IntToDouble+precision, 0; in.Op == ir.OpUIToFP {
			o.Shift, o.X = 0, 1<<63
		}
		return o
	case !isDouble && !isSingle:
		return Op{}
	case in.Op == ir.OpFPToSI || in.Op == ir.OpFPToUI:
		o.Code, o.Size = DoubleToInt+precision, uint8(bit(in.Op == ir.OpFPToUI))
		return o
	}
	if o.X = Infinity + 1; in.Flags&(ir.NoNaNs|ir.NoInfs) != 0 {
		o.X, o.Flags = Infinity, Finite
	}
	if c.config.Target.LinkMayFlush {
		o.Flags |= Normal
	}
	arithmetic := Add64 + precision*(Add32-Add64)
	switch {
	case in.Op >= ir.OpFAdd && in.Op <= ir.OpFDiv:
		o.Code = arithmetic + Opcode(in.Op-ir.OpFAdd)
	case in.Op == ir.OpFNeg: // a product with -1 differs only for a NaN, which takes the general path
		o.Code = arithmetic + Mul64 - Add64
	case in.Op == ir.OpFCmp:
		o.Code, o.Size = Compare64+precision, uint8(in.Pred)
	case in.Op == ir.OpFPExt && toDouble:
		o.Code = SingleToDouble
	case in.Op == ir.OpFPTrunc && toSingle:
		o.Code, o.X = DoubleToSingle, Infinity // Go does not say what a conversion that overflows gives
	}
	return o
}

func (c *compiler) minusOne(t *ir.Type) Register {
	bits := math.Float64bits(-1)
	if t.Bits == 32 {
		bits = uint64(math.Float32bits(-1))
	}
	return RegisterAt(c.constant(Value{Bits: bits}).Slot)
}
