package fold

import "math/big"

// farExp is an exponent outside every format, to which larger ones can be clamped.
const farExp = 1 << 20

// A number is ±mant·2^exp: a finite float unpacked, or a result not yet rounded. An inexact
// result has at least two bits more than the precision, and the lowest is sticky.
type number struct {
	negative bool
	mant     uint128
	exp      int
}

// A Rounding is a direction in which to round to an integer.
type Rounding uint8

// The directions.
const (
	NearestEven Rounding = iota // rint, roundeven
	NearestAway                 // round
	TowardZero                  // trunc
	Downward                    // floor
	Upward                      // ceil
)

// roundTo returns n as a multiple of 2^unit, and whether that changed its value.
func (n number) roundTo(unit int, mode Rounding) (_ number, inexact bool) {
	drop := unit - n.exp
	if drop <= 0 {
		return number{n.negative, n.mant.shl(-drop), unit}, false
	}
	kept := n.mant.shr(drop)
	half, rest := n.mant.bit(drop-1), !n.mant.and(lowBits(drop-1)).isZero()
	var away bool
	switch mode {
	case NearestEven:
		away = half && (rest || kept.lo&1 != 0)
	case NearestAway:
		away = half
	case Downward, Upward:
		away = (half || rest) && n.negative == (mode == Downward)
	}
	if away {
		kept = kept.add(uint128{lo: 1})
	}
	return number{n.negative, kept, unit}, half || rest
}

// widen shifts the significand up to a length in bits.
func (n number) widen(length int) number {
	shift := length - n.mant.bitLen()
	return number{n.negative, n.mant.shl(shift), n.exp - shift}
}

// maxAddend is the longest significand that add takes.
const maxAddend = 120

func (n number) add(m number) number {
	switch {
	case m.mant.isZero():
		n.negative = n.negative && (m.negative || !n.mant.isZero())
		return n
	case n.mant.isZero():
		return m
	}
	// Bits are shifted out only when the exponents are so far apart that at most one cancels.
	n, m = n.widen(127), m.widen(127)
	if n.exp < m.exp || n.exp == m.exp && n.mant.cmp(m.mant) < 0 {
		n, m = m, n
	}
	aligned := m.mant.shrSticky(n.exp - m.exp)
	if n.negative == m.negative {
		return number{n.negative, n.mant.add(aligned), n.exp}
	}
	return number{n.negative && n.mant != aligned, n.mant.sub(aligned), n.exp}
}

func (n number) mul(m number) number {
	lo, hi := n.mant.mulFull(m.mant)
	excess := hi.bitLen()
	return number{n.negative != m.negative, lo.shrSticky(excess).or(hi.shl(128 - excess)), n.exp + m.exp + excess}
}

func (n number) div(m number, precision int) number {
	negative := n.negative != m.negative
	if 128-m.mant.bitLen() < precision+2 {
		return bigQuotient(negative, n.mant.big(), m.mant.big(), n.exp-m.exp)
	}
	n = n.widen(128)
	quo, rem := n.mant.divMod(m.mant)
	return number{negative, quo.sticky(!rem.isZero()), n.exp - m.exp}
}

// mulAdd returns n·m+addend. No operand is zero.
func (n number) mulAdd(m, addend number) number {
	if n.mant.bitLen()+m.mant.bitLen() <= maxAddend {
		return n.mul(m).add(addend)
	}
	product, other := n.signed(), addend.signed()
	product.Mul(product, m.signed())
	exp := min(n.exp+m.exp, addend.exp)
	product.Lsh(product, uint(n.exp+m.exp-exp)).Add(product, other.Lsh(other, uint(addend.exp-exp)))
	negative := product.Sign() < 0
	return narrow(negative, product.Abs(product), exp)
}

func (n number) sqrt() number {
	shift := 256 + n.exp&1
	square := n.mant.big()
	root := new(big.Int).Sqrt(square.Lsh(square, uint(shift)))
	result := narrow(false, root, (n.exp-shift)/2)
	result.mant = result.mant.sticky(root.Mul(root, root).Cmp(square) != 0)
	return result
}

// mod divides the magnitudes exactly. It returns the remainder, with n's sign, and the low bits
// of the quotient. Neither operand is zero.
func (n number) mod(m number) (rem number, quo uint64) {
	length := max(n.mant.bitLen(), m.mant.bitLen())
	n, m = n.widen(length), m.widen(length)
	for n.exp >= m.exp {
		step := min(n.exp-m.exp, 128-length)
		digits, rest := n.mant.shl(step).divMod(m.mant)
		quo, n.mant, n.exp = quo<<step+digits.lo, rest, n.exp-step
		if n.exp == m.exp {
			break
		}
	}
	return n, quo
}

func (n number) signed() *big.Int {
	v := n.mant.big()
	if n.negative {
		v.Neg(v)
	}
	return v
}

// narrow fits ±magnitude·2^exp in a number.
func narrow(negative bool, magnitude *big.Int, exp int) number {
	excess := max(magnitude.BitLen()-128, 0)
	mant := low128(new(big.Int).Rsh(magnitude, uint(excess)))
	return number{negative, mant.sticky(int(magnitude.TrailingZeroBits()) < excess), exp + excess}
}

// bigQuotient returns ±num/den·2^exp. It overwrites num.
func bigQuotient(negative bool, num, den *big.Int, exp int) number {
	shift := max(128+den.BitLen()-num.BitLen(), 0)
	quo, rem := num.QuoRem(num.Lsh(num, uint(shift)), den, new(big.Int))
	result := narrow(negative, quo, exp-shift)
	result.mant = result.mant.sticky(rem.Sign() != 0)
	return result
}
