package engine

import (
	"math/bits"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/regcode"
)

// A pair is the two registers of an i128, low word first.
type pair [2]Value

func pairIn(r regcode.Register, regs unsafe.Pointer) *pair {
	return (*pair)(unsafe.Pointer(r.In(regs)))
}

// tryWide does an regcode.AddWide or an regcode.MulWide. With flags, it covers only terms without a sign bit
// and factors of one word, which cannot wrap unless the result's sign bit shows it.
func (o *op) tryWide(regs unsafe.Pointer) bool {
	a, b := pairIn(o.A, regs), pairIn(o.B, regs)
	var low, high, suspect uint64
	if o.Code == regcode.AddWide {
		low, high = bits.Add64(a[0].Bits, b[0].Bits, 0)
		high += a[1].Bits + b[1].Bits
		suspect = (a[1].Bits|b[1].Bits)>>63 | high>>63&uint64(o.Flags&regcode.NoSignedWrap)
	} else {
		high, low = bits.Mul64(a[0].Bits, b[0].Bits)
		high += a[0].Bits*b[1].Bits + a[1].Bits*b[0].Bits
		suspect = a[1].Bits | b[1].Bits | high>>63&uint64(o.Flags&regcode.NoSignedWrap)
	}
	if !plain(&a[0], &b[0]) || !plain(&a[1], &b[1]) || o.Flags != 0 && suspect != 0 {
		return false
	}
	*pairIn(o.Dst, regs) = pair{{Bits: low}, {Bits: high}}
	return true
}
