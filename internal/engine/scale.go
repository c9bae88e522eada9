package engine

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A scaling is the operand of opScale, and fills two registers. With a constant operand, the inputs
// that keep to an instruction's nsw and nuw flags are one range, and one comparison checks them all.
type scaling struct{ factor, offset, low, span uint64 }

// scale turns a checked add, sub, mul or shl by a constant into an opScale.
func (c *compiler) scale(o *op, in *ir.Inst) {
	if o.flags == 0 || o.code != opAddChecked && o.code != opSubChecked && o.code != opMulChecked && o.code != opShl {
		return
	}
	constant, ok := in.Args[1].(*ir.Scalar)
	if !ok {
		return
	}
	n, greatest := constant.Int64(), int64(o.x>>1)
	factor, offset := int64(1), int64(0)
	switch {
	case n > 1<<31 || n < -1<<31 || o.code == opShl && uint64(n) >= uint64(min(o.size-1, 31)):
		return
	case o.code == opAddChecked:
		offset = n
	case o.code == opSubChecked:
		offset = -n
	case o.code == opMulChecked:
		factor = n
	default:
		factor = 1 << n
	}
	if factor == 0 || o.flags&noUnsignedWrap != 0 && (n < 0 || o.flags&noSignedWrap == 0) {
		return
	}
	// The range errs on the narrow side: what lies outside it takes the general path.
	high := (greatest - max(offset, -offset)) / max(factor, -factor)
	low := -high
	if o.flags&noUnsignedWrap != 0 {
		low = max(-offset, 0)
	}
	if low > high {
		return
	}
	o.code, o.b = opScale, registerAt(c.constant(
		Value{Bits: uint64(factor), Tag: memory.Tag(offset)},
		Value{Bits: uint64(low), Tag: memory.Tag(high) - memory.Tag(low)},
	).slot)
}
