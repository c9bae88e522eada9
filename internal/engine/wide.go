package engine

import (
	"math/bits"
	"unsafe"
)

// A pair is the two registers of an i128, low word first.
type pair [2]Value

func (r register) pairIn(regs unsafe.Pointer) *pair { return (*pair)(unsafe.Pointer(r.in(regs))) }

// tryWide does an opAddWide or an opMulWide. With flags, it covers only terms without a sign bit
// and factors of one word, which cannot wrap unless the result's sign bit shows it.
func (o *op) tryWide(regs unsafe.Pointer) bool {
	a, b := o.a.pairIn(regs), o.b.pairIn(regs)
	var low, high, suspect uint64
	if o.code == opAddWide {
		low, high = bits.Add64(a[0].Bits, b[0].Bits, 0)
		high += a[1].Bits + b[1].Bits
		suspect = (a[1].Bits|b[1].Bits)>>63 | high>>63&uint64(o.flags&noSignedWrap)
	} else {
		high, low = bits.Mul64(a[0].Bits, b[0].Bits)
		high += a[0].Bits*b[1].Bits + a[1].Bits*b[0].Bits
		suspect = a[1].Bits | b[1].Bits | high>>63&uint64(o.flags&noSignedWrap)
	}
	if !plain(&a[0], &b[0]) || !plain(&a[1], &b[1]) || o.flags != 0 && suspect != 0 {
		return false
	}
	*o.dst.pairIn(regs) = pair{{Bits: low}, {Bits: high}}
	return true
}
