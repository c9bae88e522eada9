package engine

import (
	"math/bits"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// An op is a [regcode.Op] with the methods that the dispatch loop runs it by.
type op regcode.Op

// plus returns the op that is n bytes on. The verifier has checked that there is one.
func (o *op) plus(n int32) *op { return (*op)(unsafe.Add(unsafe.Pointer(o), n)) }

func (o *op) signed(v uint64) int64 { return int64(v<<(o.Shift&63)) >> (o.Shift & 63) }

// addWraps reports whether r = a + b overflows in a way that the op's flags forbid.
// For a subtraction r = a - b, ask it of a = r + b.
func (o *op) addWraps(a, b, r uint64) bool {
	return a|b|r > o.X>>1 && (o.Flags&regcode.NoUnsignedWrap != 0 && r < a || o.Flags&regcode.NoSignedWrap != 0 && (a^r)&(b^r) > o.X>>1)
}

// checkedProduct returns a * b if they are plain and keep to the op's flags.
// It shifts a to the top of the word, so that a narrow product overflows just when a 64-bit one does.
func (o *op) checkedProduct(a, b Value) (product uint64, ok bool) {
	x, y := int64(a.Bits<<(o.Shift&63)), o.signed(b.Bits)
	unsignedHigh, _ := bits.Mul64(uint64(x), b.Bits)
	high, low := bits.Mul64(uint64(x), uint64(y))
	signedHigh := int64(high) - x>>63&y - y>>63&x
	wraps := o.Flags&regcode.NoUnsignedWrap != 0 && unsignedHigh != 0 || o.Flags&regcode.NoSignedWrap != 0 && signedHigh != int64(low)>>63
	return low >> (o.Shift & 63), plain(&a, &b) && !wraps
}

// truncates reports whether a keeps to the flags of a Trunc.
func (o *op) truncates(a uint64) bool {
	if o.Flags == regcode.NoSignedWrap {
		return uint64(o.signed(a))+o.X>>1+1 <= o.X
	}
	return o.Flags == 0 || a <= o.X>>(o.Flags&regcode.NoSignedWrap)
}

// counts reports whether a and b are plain, and their sum keeps to the op's flags.
func (o *op) counts(a, b *Value) bool {
	return plain(a, b) && !o.addWraps(a.Bits, b.Bits, (a.Bits+b.Bits)&o.X)
}

func (o *op) shlWraps(a, n, r uint64) bool {
	return o.Flags&regcode.NoUnsignedWrap != 0 && r>>(n&63) != a || o.Flags&regcode.NoSignedWrap != 0 && o.signed(r)>>(n&63) != o.signed(a)
}

// comparable reports whether a and b order as their bits do: both plain, or into one object.
func (o *op) comparable(a, b *Value) bool {
	return a.Tag == b.Tag && (a.Tag == 0 && (a.Bits^b.Bits)&o.X == 0 || a.Tag&7 == memlayout.PointerKind && o.signed(a.Bits|b.Bits) >= 0)
}

// equatable reports whether comparing the bits and tags of a and b tells if they are equal: both
// are plain, or point into one object, or b is null.
func equatable(a, b *Value) bool {
	return (a.Tag|b.Tag)&memlayout.NotAddress == 0 && (a.Tag == b.Tag || uint64(b.Tag)|b.Bits == 0)
}
