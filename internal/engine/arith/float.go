package arith

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/ir"
)

// onFloats computes an instruction on float operands. y is zero if there is only one.
func onFloats(target Target, in *ir.Inst, to *ir.Type, x, y fold.Float) (fold.Int, fold.Status) {
	broken := FastMathStatus(in.Flags, x) | FastMathStatus(in.Flags, y)
	var z fold.Float
	var status fold.Status
	switch in.Op {
	case ir.OpFNeg:
		return x.Neg().Bits(), broken
	case ir.OpFCmp:
		if !x.Canonical() || !y.Canonical() {
			status = fold.Unknown
		}
		return Bool(x.Compare(y)&fold.Order(in.Pred) != 0), broken | target.Doubt(status, x, y)
	case ir.OpFPToUI, ir.OpFPToSI:
		n, status := x.ToInt(to.Bits, in.Op == ir.OpFPToSI)
		if target.FlagsRead {
			status = target.Doubt(status, x)
		}
		return n, status
	case ir.OpFPTrunc, ir.OpFPExt:
		format, ok := FormatOf(to)
		if !ok {
			return fold.Int{}, fold.Unknown
		}
		z, status = target.FPU.Convert(x, format)
	default:
		z, status = FloatBinary(target.FPU, in.Op, x, y)
	}
	return z.Bits(), broken | FastMathStatus(in.Flags, z) | target.Doubt(status, z, x, y)
}

// FloatBinary computes a float operator on two operands.
func FloatBinary(fpu fold.FPU, op ir.Op, x, y fold.Float) (fold.Float, fold.Status) {
	switch op {
	case ir.OpFAdd:
		return fpu.Add(x, y)
	case ir.OpFSub:
		return fpu.Sub(x, y)
	case ir.OpFMul:
		return fpu.Mul(x, y)
	case ir.OpFDiv:
		return fpu.Div(x, y)
	case ir.OpFRem:
		return fpu.Mod(x, y)
	}
	return x, fold.Unknown
}

// CancelledToZero reports whether z is the +0 of x-x, which is -0 when rounding downward.
func CancelledToZero(op ir.Op, z fold.Int, a, b []uint64) bool {
	if op != ir.OpFAdd && op != ir.OpFSub || !z.IsZero() {
		return false
	}
	x, y := fold.IntFromWords(z.Width(), a...), fold.IntFromWords(z.Width(), b...)
	return (x.Negative() == y.Negative()) == (op == ir.OpFSub)
}

// FastMathStatus returns [fold.Poison] if the flags nnan or ninf rule out x, an operand or result.
func FastMathStatus(flags ir.Flags, x fold.Float) fold.Status {
	if flags&ir.NoNaNs != 0 && x.Is(fold.NaN) || flags&ir.NoInfs != 0 && x.Is(fold.Inf) {
		return fold.Poison
	}
	return 0
}

func intToFloat(target Target, in *ir.Inst, to *ir.Type, x fold.Int) (fold.Int, fold.Status) {
	format, ok := FormatOf(to)
	if !ok {
		return fold.Int{}, fold.Unknown
	}
	signed := fold.Signedness(in.Op == ir.OpSIToFP)
	z, status := format.FromInt(x, signed)
	if in.Flags&ir.NonNeg != 0 && x.Negative() {
		status |= fold.Poison
	}
	if format == fold.BFloat {
		// Some code generators go through float, and so round twice.
		single, _ := fold.Single.FromInt(x, signed)
		if twice, _ := target.FPU.Convert(single, format); twice != z {
			status |= fold.Unknown
		}
	}
	return z.Bits(), target.Doubt(status, z)
}
