package regcode

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A Scaling is the operand of Scale, and fills two registers. With a constant operand, the inputs
// that keep to an instruction's nsw and nuw flags are one range, and one comparison checks them all.
type Scaling struct{ Factor, Offset, Low, Span uint64 }

// scale turns a checked add, sub, mul or shl by a constant into an Scale.
func (c *compiler) scale(o *Op, in *ir.Inst) {
	if o.Flags == 0 || o.Code != AddChecked && o.Code != SubChecked && o.Code != MulChecked && o.Code != Shl {
		return
	}
	constant, ok := in.Args[1].(*ir.Scalar)
	if !ok {
		return
	}
	n, greatest := constant.Int64(), int64(o.X>>1)
	factor, offset := int64(1), int64(0)
	switch {
	case n > 1<<31 || n < -1<<31 || o.Code == Shl && uint64(n) >= uint64(min(o.Size-1, 31)):
		return
	case o.Code == AddChecked:
		offset = n
	case o.Code == SubChecked:
		offset = -n
	case o.Code == MulChecked:
		factor = n
	default:
		factor = 1 << n
	}
	if factor == 0 || o.Flags&NoUnsignedWrap != 0 && (n < 0 || o.Flags&NoSignedWrap == 0) {
		return
	}
	// The range errs on the narrow side: what lies outside it takes the general path.
	high := (greatest - max(offset, -offset)) / max(factor, -factor)
	low := -high
	if o.Flags&NoUnsignedWrap != 0 {
		low = max(-offset, 0)
	}
	if low > high {
		return
	}
	o.Code, o.B = Scale, RegisterAt(c.constant(
		Value{Bits: uint64(factor), Tag: memory.Tag(offset)},
		Value{Bits: uint64(low), Tag: memory.Tag(high) - memory.Tag(low)},
	).Slot)
}
