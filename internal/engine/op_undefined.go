package engine

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

const kindMask = 1<<memlayout.KindBits - 1

// tryUndefined does the ops that set, count and read a bit-field, on a word of which other bits are
// undefined. It gives what [calculator.undefinedScalar] does. Each operand is plain or undefined.
func (o *op) tryUndefined(regs unsafe.Pointer) bool {
	a, b := o.A.In(regs), o.B.In(regs)
	mask := ^uint64(0) >> (o.Shift & 63)
	ua, ub := a.UndefinedBits()&mask, b.UndefinedBits()&mask
	either := ua | ub
	var bits, undefined uint64
	switch isCount := b.Tag == 0 && b.Bits < uint64(o.Size); {
	case o.Size == 0: // half of a wide integer, whose undefined bits count as zero
		return false
	case o.Code == regcode.And:
		bits, undefined = a.Bits&b.Bits, either&(a.Bits|ua)&(b.Bits|ub)
	case o.Code == regcode.Or:
		bits, undefined = a.Bits|b.Bits, either&^(a.Bits|b.Bits)
	case o.Code == regcode.Xor:
		bits, undefined = a.Bits^b.Bits, either
	case o.Code == regcode.Add:
		bits, undefined = a.Bits+b.Bits, either|-either
	case o.Code == regcode.Sub:
		bits, undefined = a.Bits-b.Bits, either|-either
	case o.Code == regcode.LShr && isCount:
		bits, undefined = a.Bits>>b.Bits, ua>>b.Bits
	case o.Code == regcode.AShr && isCount:
		bits, undefined = uint64(o.signed(a.Bits)>>b.Bits), uint64(o.signed(ua)>>b.Bits)
	case o.Code == regcode.Shl && isCount:
		bits, undefined = a.Bits<<b.Bits, ua<<b.Bits
	case o.Code == regcode.Trunc && (*regcode.Op)(o).Narrows():
		bits, undefined, mask = a.Bits, ua, o.X
	case o.Code == regcode.ZExt:
		bits, undefined, mask = a.Bits, ua, ^uint64(0)
	default:
		return false
	}
	if undefined &= mask; undefined == mask {
		undefined = ^uint64(0)
	}
	o.set(regs, memory.PartlyDefined(bits&mask, undefined))
	return true
}

// picksDefined reports whether the bits of a that a plain b picks out are all defined.
func picksDefined(a, b *Value) bool {
	return plain(a, b) || b.Tag == 0 && a.Kind() == memory.Undefined && a.UndefinedBits()&b.Bits == 0
}
