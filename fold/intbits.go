package fold

import (
	"math/bits"
	"slices"
)

// OnesCount returns the number of set bits.
func (x Int) OnesCount() int {
	n := bits.OnesCount64(x.small.lo) + bits.OnesCount64(x.small.hi)
	if x.large != nil {
		for _, word := range x.large.Bits() {
			n += bits.OnesCount(uint(word))
		}
	}
	return n
}

// LeadingZeros returns the number of zeros above the highest set bit; the width if there is none.
func (x Int) LeadingZeros() int { return x.width - x.bitLen() }

// TrailingZeros returns the number of zeros below the lowest set bit; the width if there is none.
func (x Int) TrailingZeros() int { return x.add(NewInt(x.width, -1)).And(x.Not()).bitLen() }

// Reverse returns the bits of x in reverse order.
func (x Int) Reverse() Int { return x.mirror(bits.Reverse64) }

// ReverseBytes returns the bytes of x in reverse order. The width must be a multiple of 8.
func (x Int) ReverseBytes() Int { return x.mirror(bits.ReverseBytes64) }

func (x Int) mirror(mirrorWord func(uint64) uint64) Int {
	if x.large == nil {
		return Int{width: x.width, small: uint128{mirrorWord(x.small.hi), mirrorWord(x.small.lo)}.shr(smallWidth - x.width)}
	}
	words := make([]uint64, (x.width+63)/64)
	x.PutWords(words)
	slices.Reverse(words)
	for i, word := range words {
		words[i] = mirrorWord(word)
	}
	return IntFromWords(64*len(words), words...).shr(64*len(words) - x.width).resize(x.width)
}

// FunnelShl joins x above low, shifts them left by count modulo the width, and returns the upper
// half. With low equal to x it is a rotation.
func (x Int) FunnelShl(low, count Int) Int {
	n := count.modWidth()
	return x.shl(n).Xor(low.shr(x.width - n))
}

// FunnelShr joins x above low, shifts them right by count modulo the width, and returns the
// lower half.
func (x Int) FunnelShr(low, count Int) Int {
	n := count.modWidth()
	return x.shl(x.width - n).Xor(low.shr(n))
}

func (x Int) modWidth() int {
	_, rem := x.divMod(NewInt(x.width, int64(x.width)))
	return int(rem.Uint64())
}
