package fold

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"
)

// A uint128 holds a small integer or a significand. Its arithmetic wraps, and a shift by 128 or
// more gives zero.
type uint128 struct{ lo, hi uint64 }

// lowBits returns 2ⁿ-1, for n of at least 0.
func lowBits(n int) uint128 {
	if n <= 64 {
		return uint128{lo: 1<<uint(n) - 1}
	}
	return uint128{^uint64(0), 1<<uint(n-64) - 1}
}

func powerOfTwo(n int) uint128 { return uint128{lo: 1}.shl(n) }

// low128 returns the low bits of v's magnitude.
func low128(v *big.Int) (x uint128) {
	words := v.Bits()
	for i, word := range words[:min(len(words), 128/bits.UintSize)] {
		x = x.or(uint128{lo: uint64(word)}.shl(i * bits.UintSize))
	}
	return x
}

func (x uint128) big() *big.Int {
	var buf [16]byte
	binary.BigEndian.PutUint64(buf[:], x.hi)
	binary.BigEndian.PutUint64(buf[8:], x.lo)
	return new(big.Int).SetBytes(buf[:])
}

func (x uint128) isZero() bool          { return x.lo|x.hi == 0 }
func (x uint128) bit(n int) bool        { return x.shr(n).lo&1 != 0 }
func (x uint128) and(y uint128) uint128 { return uint128{x.lo & y.lo, x.hi & y.hi} }
func (x uint128) or(y uint128) uint128  { return uint128{x.lo | y.lo, x.hi | y.hi} }
func (x uint128) xor(y uint128) uint128 { return uint128{x.lo ^ y.lo, x.hi ^ y.hi} }

func (x uint128) cmp(y uint128) int {
	if x.hi != y.hi {
		return cmp.Compare(x.hi, y.hi)
	}
	return cmp.Compare(x.lo, y.lo)
}

func (x uint128) bitLen() int {
	if x.hi != 0 {
		return 64 + bits.Len64(x.hi)
	}
	return bits.Len64(x.lo)
}

func (x uint128) shl(n int) uint128 {
	if n >= 64 {
		return uint128{hi: x.lo << uint(n-64)}
	}
	return uint128{x.lo << uint(n), x.hi<<uint(n) | x.lo>>uint(64-n)}
}

func (x uint128) shr(n int) uint128 {
	if n >= 64 {
		return uint128{lo: x.hi >> uint(n-64)}
	}
	return uint128{x.lo>>uint(n) | x.hi<<uint(64-n), x.hi >> uint(n)}
}

// sticky sets the lowest bit if something was lost below it, which is all that rounding needs
// to know of the loss.
func (x uint128) sticky(lost bool) uint128 {
	if lost {
		x.lo |= 1
	}
	return x
}

func (x uint128) shrSticky(n int) uint128 { return x.shr(n).sticky(!x.and(lowBits(n)).isZero()) }

func (x uint128) add(y uint128) uint128 {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return uint128{lo, x.hi + y.hi + carry}
}

func (x uint128) sub(y uint128) uint128 {
	lo, borrow := bits.Sub64(x.lo, y.lo, 0)
	return uint128{lo, x.hi - y.hi - borrow}
}

func mul64(x, y uint64) uint128 {
	hi, lo := bits.Mul64(x, y)
	return uint128{lo, hi}
}

func (x uint128) mul(y uint128) uint128 {
	z := mul64(x.lo, y.lo)
	z.hi += x.hi*y.lo + x.lo*y.hi
	return z
}

// mulFull returns both halves of the product.
func (x uint128) mulFull(y uint128) (lo, hi uint128) {
	low := mul64(x.lo, y.lo)
	left := mul64(x.hi, y.lo).add(uint128{lo: low.hi})
	right := mul64(x.lo, y.hi).add(uint128{lo: left.lo})
	return uint128{low.lo, right.lo}, mul64(x.hi, y.hi).add(uint128{lo: left.hi}).add(uint128{lo: right.hi})
}

func (x uint128) divMod(y uint128) (quo, rem uint128) {
	if y.hi == 0 {
		quo.hi = x.hi / y.lo
		quo.lo, rem.lo = bits.Div64(x.hi%y.lo, x.lo, y.lo)
		return quo, rem
	}
	// Dividing by y's top 64 bits gives the quotient or one more; start one below that.
	shift, half := bits.LeadingZeros64(y.hi), x.shr(1)
	estimate, _ := bits.Div64(half.hi, half.lo, y.shl(shift).hi)
	quo.lo = max(estimate>>uint(63-shift), 1) - 1
	if rem = x.sub(quo.mul(y)); rem.cmp(y) >= 0 {
		quo.lo++
		rem = rem.sub(y)
	}
	return quo, rem
}
