package fold

import (
	"encoding/binary"
	"fmt"
	"math/big"
)

const smallWidth = 128

// An Int is an integer of a fixed width, which is at least 1. Compare two with [Int.Equal].
type Int struct {
	width int
	small uint128  // the bits, up to smallWidth
	large *big.Int // the bits past that width: never negative and never modified
}

// IntFromWords returns the integer whose bits are words, least significant first.
// Missing words are zero, and bits past the width are dropped.
func IntFromWords(width int, words ...uint64) Int {
	if width <= smallWidth {
		var v uint128
		if len(words) > 0 {
			v.lo = words[0]
		}
		if len(words) > 1 {
			v.hi = words[1]
		}
		return smallInt(width, v)
	}
	buf := make([]byte, 8*len(words))
	for i, word := range words {
		binary.BigEndian.PutUint64(buf[len(buf)-8*(i+1):], word)
	}
	return IntFromBig(width, new(big.Int).SetBytes(buf))
}

// NewInt returns v, sign-extended or cut to a width.
func NewInt(width int, v int64) Int {
	if width <= smallWidth {
		return smallInt(width, uint128{uint64(v), uint64(v >> 63)})
	}
	return IntFromBig(width, big.NewInt(v))
}

// IntFromBig returns v modulo 2 to the width.
func IntFromBig(width int, v *big.Int) Int {
	if width <= smallWidth {
		x := smallInt(width, low128(v))
		return x.negIf(v.Sign() < 0)
	}
	mask := new(big.Int).Lsh(big.NewInt(1), uint(width))
	mask.Sub(mask, big.NewInt(1))
	return Int{width: width, large: mask.And(mask, v)}
}

// MinInt returns the least integer of a width.
func MinInt(width int, s Signedness) Int {
	if s == Signed {
		return NewInt(width, 1).shl(width - 1)
	}
	return NewInt(width, 0)
}

// MaxInt returns the greatest integer of a width.
func MaxInt(width int, s Signedness) Int { return MinInt(width, s).Not() }

func smallInt(width int, v uint128) Int { return Int{width: width, small: v.and(lowBits(width))} }

// Width returns the number of bits.
func (x Int) Width() int { return x.width }

// Uint64 returns the low 64 bits, zero-extended from the width.
func (x Int) Uint64() uint64 { return x.resize(64).small.lo }

// Int64 returns the low 64 bits, sign-extended from the width.
func (x Int) Int64() int64 {
	shift := max(64-x.width, 0)
	return int64(x.Uint64()<<shift) >> shift
}

// Big returns the value as a new [big.Int].
func (x Int) Big(s Signedness) *big.Int {
	switch {
	case s == Signed && x.Negative():
		v := x.neg().Big(Unsigned)
		return v.Neg(v)
	case x.large != nil:
		return new(big.Int).Set(x.large)
	}
	return x.small.big()
}

// PutWords writes the bits to dst, least significant first. It takes one word for each 64 bits
// of the width.
func (x Int) PutWords(dst []uint64) {
	if x.large == nil {
		dst[0] = x.small.lo
		if x.width > 64 {
			dst[1] = x.small.hi
		}
		return
	}
	buf := x.large.FillBytes(make([]byte, (x.width+63)/64*8))
	for i := range len(buf) / 8 {
		dst[i] = binary.BigEndian.Uint64(buf[len(buf)-8*(i+1):])
	}
}

// String spells x with its type and as a signed number, as in "i8 -1".
func (x Int) String() string { return fmt.Sprintf("i%d %d", x.width, x.Big(Signed)) }

// IsZero reports whether no bit is set.
func (x Int) IsZero() bool { return x.bitLen() == 0 }

// Negative reports whether the top bit is set.
func (x Int) Negative() bool { return x.bitLen() == x.width }

// Equal reports whether x and y have the same width and bits.
func (x Int) Equal(y Int) bool { return x.width == y.width && x.cmp(y) == 0 }

// Everything else in the package is built on the wrapping primitives below, so only they need
// to know the two representations.

func (x Int) isSmallLike(y Int) bool {
	if x.width != y.width {
		panic("fold: the operands differ in width")
	}
	return x.large == nil
}

func (x Int) viaBig(op func(z, x, y *big.Int) *big.Int, y Int) Int {
	return IntFromBig(x.width, op(new(big.Int), x.large, y.large))
}

func (x Int) bitLen() int {
	if x.large != nil {
		return x.large.BitLen()
	}
	return x.small.bitLen()
}

func (x Int) cmp(y Int) int {
	if x.isSmallLike(y) {
		return x.small.cmp(y.small)
	}
	return x.large.Cmp(y.large)
}

// resize truncates or zero-extends.
func (x Int) resize(width int) Int {
	switch {
	case x.large != nil:
		return IntFromBig(width, x.large)
	case width > smallWidth:
		return Int{width: width, large: x.small.big()}
	}
	return smallInt(width, x.small)
}

func (x Int) add(y Int) Int {
	if x.isSmallLike(y) {
		return smallInt(x.width, x.small.add(y.small))
	}
	return x.viaBig((*big.Int).Add, y)
}

func (x Int) sub(y Int) Int {
	if x.isSmallLike(y) {
		return smallInt(x.width, x.small.sub(y.small))
	}
	return x.viaBig((*big.Int).Sub, y)
}

func (x Int) mul(y Int) Int {
	if x.isSmallLike(y) {
		return smallInt(x.width, x.small.mul(y.small))
	}
	return x.viaBig((*big.Int).Mul, y)
}

func (x Int) divMod(y Int) (quo, rem Int) {
	quo.width, rem.width = x.width, x.width
	if x.isSmallLike(y) {
		quo.small, rem.small = x.small.divMod(y.small)
	} else {
		quo.large, rem.large = new(big.Int).QuoRem(x.large, y.large, new(big.Int))
	}
	return quo, rem
}

func (x Int) shl(n int) Int {
	if x.large == nil {
		return smallInt(x.width, x.small.shl(n))
	}
	return IntFromBig(x.width, new(big.Int).Lsh(x.large, uint(n)))
}

func (x Int) shr(n int) Int {
	if x.large == nil {
		return Int{width: x.width, small: x.small.shr(n)}
	}
	return Int{width: x.width, large: new(big.Int).Rsh(x.large, uint(n))}
}

// And returns the bits set in both x and y.
func (x Int) And(y Int) Int {
	if x.isSmallLike(y) {
		return Int{width: x.width, small: x.small.and(y.small)}
	}
	return x.viaBig((*big.Int).And, y)
}

// Xor returns the bits in which x and y differ.
func (x Int) Xor(y Int) Int {
	if x.isSmallLike(y) {
		return Int{width: x.width, small: x.small.xor(y.small)}
	}
	return x.viaBig((*big.Int).Xor, y)
}

// Not returns x with every bit flipped.
func (x Int) Not() Int { return x.Xor(NewInt(x.width, -1)) }

func (x Int) neg() Int { return NewInt(x.width, 0).sub(x) }

func (x Int) negIf(condition bool) Int {
	if condition {
		return x.neg()
	}
	return x
}
