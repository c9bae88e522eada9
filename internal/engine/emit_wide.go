package engine

import (
	"math"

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
		if !isNarrow(in.Typ) || flags == noSignedWrap {
			return false
		}
		if flags != 0 {
			c.requireZero(c.arg(0, 1))
		}
		c.emit(op{code: opTrunc, flags: flags, dst: low, a: c.arg(0, 0), b: c.arg(0, 0), x: lowBits(in.Typ.Bits)})
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		o := op{code: intOpcode(in.Op, false), x: -bit(in.Flags&ir.Disjoint != 0)}
		for k, dst := range [...]register{low, high} {
			o.dst, o.a, o.b = dst, c.arg(0, k), c.arg(1, k)
			c.emit(o)
		}
	case ir.OpShl, ir.OpLShr:
		return c.shiftByWord(in)
	case ir.OpAdd:
		c.emit(op{code: opAddWide, flags: flags, dst: low, a: c.arg(0, 0), b: c.arg(1, 0)})
	case ir.OpMul:
		c.emit(op{code: opMulWide, flags: flags, dst: low, a: c.arg(0, 0), b: c.arg(1, 0)})
	default:
		return false
	}
	return true
}

// copyPlain copies a word that must be plain and at most limit.
func (c *compiler) copyPlain(dst, src register, limit uint64) {
	c.emit(op{code: opZExt, dst: dst, a: src, b: src, x: limit})
}

func (c *compiler) requireZero(r register) { c.copyPlain(registerAt(c.temporary), r, 0) }

func (c *compiler) extendToWide(in *ir.Inst) {
	width, low, high := in.Args[0].Type().Bits, c.result(0), c.result(1)
	if in.Op == ir.OpZExt {
		c.copyPlain(low, c.arg(0, 0), lowBits(width)>>bit(in.Flags&ir.NonNeg != 0))
		c.move(high, c.zero())
		return
	}
	c.emit(op{code: opSExt, shift: uint8(64 - width), dst: low, a: c.arg(0, 0), b: c.arg(0, 0), x: math.MaxUint64})
	c.emit(op{code: opAShr, size: 64, dst: high, a: low, b: registerAt(c.constant(Value{Bits: 63}).slot), x: math.MaxUint64})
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
	c.copyPlain(c.result(lost), c.arg(0, kept), math.MaxUint64>>(flags&noSignedWrap))
	c.move(c.result(kept), c.zero())
	return true
}
