// Package arith applies the arithmetic of package fold to instructions and plain words.
//
// It knows nothing of registers, vectors or pointers: the engine calls it once for each lane
// whose operands are known bits.
package arith

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/ir"
)

// An Outcome says what became of a lane.
type Outcome uint8

// The outcomes.
const (
	Exact       Outcome = iota
	Inexact             // the result would differ under another rounding mode
	Poison              // the result is poison
	Undefined           // the instruction is undefined behaviour
	Unsupported         // only the target knows the result
)

// OutcomeOf returns the gravest thing that a status says.
func OutcomeOf(status fold.Status) Outcome {
	switch {
	case status&fold.Undefined != 0:
		return Undefined
	case status&fold.Poison != 0:
		return Poison
	case status&fold.Unknown != 0:
		return Unsupported
	case status&fold.Inexact != 0:
		return Inexact
	}
	return Exact
}

// Lane computes one lane of in: an integer or float binary op, fneg, icmp, fcmp, trunc, zext,
// sext, fptrunc, fpext, fptoui, fptosi, uitofp or sitofp. from and to are the scalar types of
// the operands and of the result; pointers arrive as integer types. a, b and dst are
// little-endian words, one for each 64 bits, zero past the width; dst may overlap the others.
//
// After [Unsupported], dst holds a result that some target gives, unless a type is ppc_fp128.
func Lane(target Target, in *ir.Inst, from, to *ir.Type, dst, a, b []uint64) Outcome {
	z, status := Apply(target, in, from, to, a, b)
	if z.Width() == 0 {
		return Unsupported
	}
	if CancelledToZero(in.Op, z, a, b) {
		status |= fold.Inexact
	}
	z.PutWords(dst)
	if in.Op == ir.OpFPToUI || in.Op == ir.OpFPToSI {
		status &^= fold.Inexact // they truncate in every rounding mode
	}
	return OutcomeOf(status)
}

// Apply is [Lane] with the whole status. The result has no width if it cannot be computed at all.
func Apply(target Target, in *ir.Inst, from, to *ir.Type, a, b []uint64) (fold.Int, fold.Status) {
	if from.Kind == ir.FloatKind {
		format, ok := FormatOf(from)
		if !ok {
			return fold.Int{}, fold.Unknown
		}
		if len(in.Args) > 0 {
			target = target.For(in.Args[0].Type())
		}
		return onFloats(target, in, to, format.FromWords(a...), format.FromWords(b...))
	}
	x, flags := fold.IntFromWords(from.Bits, a...), intFlags(in.Flags)
	switch in.Op {
	case ir.OpTrunc:
		return x.Trunc(to.Bits, flags)
	case ir.OpZExt, ir.OpSExt:
		return x.Extend(to.Bits, in.Op == ir.OpSExt, flags)
	case ir.OpUIToFP, ir.OpSIToFP:
		return intToFloat(target, in, to, x)
	case ir.OpICmp:
		return compareInts(in.Pred, flags, x, fold.IntFromWords(from.Bits, b...))
	}
	return IntBinary(in.Op, flags, x, fold.IntFromWords(from.Bits, b...))
}

func intFlags(flags ir.Flags) fold.Flags {
	// The two packages give the integer flags the same low bits.
	return fold.Flags(flags & (ir.NSW | ir.NUW | ir.Exact | ir.Disjoint | ir.NonNeg | ir.SameSign))
}

// IntBinary computes an integer operator on two operands.
func IntBinary(op ir.Op, flags fold.Flags, x, y fold.Int) (fold.Int, fold.Status) {
	switch op {
	case ir.OpAdd:
		return x.Add(y, flags)
	case ir.OpSub:
		return x.Sub(y, flags)
	case ir.OpMul:
		return x.Mul(y, flags)
	case ir.OpUDiv, ir.OpSDiv:
		return x.Div(y, op == ir.OpSDiv, flags)
	case ir.OpURem, ir.OpSRem:
		return x.Rem(y, op == ir.OpSRem)
	case ir.OpShl:
		return x.Shl(y, flags)
	case ir.OpLShr, ir.OpAShr:
		return x.Shr(y, op == ir.OpAShr, flags)
	case ir.OpAnd:
		return x.And(y), 0
	case ir.OpOr:
		return x.Or(y, flags)
	case ir.OpXor:
		return x.Xor(y), 0
	}
	return fold.Int{}, fold.Unknown
}

// Bool returns an i1.
func Bool(b bool) fold.Int {
	if b {
		return fold.NewInt(1, 1)
	}
	return fold.NewInt(1, 0)
}

var intOrders = [...]fold.Order{
	ir.EQ: fold.Equal, ir.NE: fold.Less | fold.Greater,
	ir.UGT: fold.Greater, ir.UGE: fold.Greater | fold.Equal, ir.ULT: fold.Less, ir.ULE: fold.Less | fold.Equal,
	ir.SGT: fold.Greater, ir.SGE: fold.Greater | fold.Equal, ir.SLT: fold.Less, ir.SLE: fold.Less | fold.Equal,
}

func compareInts(pred ir.Pred, flags fold.Flags, x, y fold.Int) (fold.Int, fold.Status) {
	order, status := x.Compare(y, pred >= ir.SGT, flags)
	return Bool(order&intOrders[pred] != 0), status
}
