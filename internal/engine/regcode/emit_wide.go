package regcode

import (
	"math"

	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
)

func isWide(t *ir.Type) bool   { return t.Kind == ir.IntKind && t.Bits == 128 }
func isNarrow(t *ir.Type) bool { return t.Kind == ir.IntKind && t.Bits <= 64 }

// emitWide emits ops for the i128 arithmetic that hash functions and long multiplication are made of,
// and reports false for the rest. A result of two words shares no register with an operand.
func (c *compiler) emitWide(in *ir.Inst) bool {
	from, flags := in.Args[0].Type(), flagsOf(in)
	low, high := c.result(0), c.result(1)
	switch in.Op {
	case ir.OpZExt, ir.OpSExt:
		if !isNarrow(from) {
			return false
		}
		c.extendToWide(in)
	case ir.OpTrunc:
		if !isNarrow(in.Typ) || flags == NoSignedWrap {
			return false
		}
		if flags != 0 {
			c.requireZero(c.arg(0, 1))
		}
		c.emit(Op{Code: Trunc, Flags: flags, Dst: low, A: c.arg(0, 0), B: c.arg(0, 0), X: shape.Mask(in.Typ.Bits)})
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		o := Op{Code: intOpcode(in.Op, false), X: -bit(in.Flags&ir.Disjoint != 0)}
		for k, dst := range [...]Register{low, high} {
			o.Dst, o.A, o.B = dst, c.arg(0, k), c.arg(1, k)
			c.emit(o)
		}
	case ir.OpShl, ir.OpLShr:
		return c.shiftByWord(in)
	case ir.OpAdd:
		c.emit(Op{Code: AddWide, Flags: flags, Dst: low, A: c.arg(0, 0), B: c.arg(1, 0)})
	case ir.OpMul:
		c.emit(Op{Code: MulWide, Flags: flags, Dst: low, A: c.arg(0, 0), B: c.arg(1, 0)})
	default:
		return false
	}
	return true
}

// copyPlain copies a word that must be plain and at most limit.
func (c *compiler) copyPlain(dst, src Register, limit uint64) {
	c.emit(Op{Code: ZExt, Dst: dst, A: src, B: src, X: limit})
}

func (c *compiler) requireZero(r Register) { c.copyPlain(RegisterAt(c.temporary), r, 0) }

func (c *compiler) extendToWide(in *ir.Inst) {
	width, low, high := in.Args[0].Type().Bits, c.result(0), c.result(1)
	if in.Op == ir.OpZExt {
		c.copyPlain(low, c.arg(0, 0), shape.Mask(width)>>bit(in.Flags&ir.NonNeg != 0))
		c.move(high, c.zero())
		return
	}
	c.emit(Op{Code: SExt, Shift: uint8(64 - width), Dst: low, A: c.arg(0, 0), B: c.arg(0, 0), X: math.MaxUint64})
	c.emit(Op{Code: AShr, Size: 64, Dst: high, A: low, B: RegisterAt(c.constant(Value{Bits: 63}).Slot), X: math.MaxUint64})
}

// shiftByWord covers a shift by exactly 64.
func (c *compiler) shiftByWord(in *ir.Inst) bool {
	count, ok := in.Args[1].(*ir.Scalar)
	if !ok || count.Words[0] != 64 || count.Words[1] != 0 {
		return false
	}
	kept, lost, flags := 1, 0, flagsOf(in)
	if in.Op == ir.OpShl {
		kept, lost = 0, 1
	}
	if flags != 0 {
		c.requireZero(c.arg(0, lost))
	}
	c.copyPlain(c.result(lost), c.arg(0, kept), math.MaxUint64>>(flags&NoSignedWrap))
	c.move(c.result(kept), c.zero())
	return true
}
