package rounded

import (
	"math/big"
	"sync/atomic"
)

// A calc is a working precision in bits. Its methods never modify their operands, and err by a
// few units in the last place of the result.
type calc uint

var one, two = integer(1), integer(2)

func integer(n int64) *big.Float { return new(big.Float).SetInt64(n) }

func (c calc) float() *big.Float              { return new(big.Float).SetPrec(uint(c)) }
func (c calc) mul(x, y *big.Float) *big.Float { return c.float().Mul(x, y) }
func (c calc) quo(x, y *big.Float) *big.Float { return c.float().Quo(x, y) }
func (c calc) sub(x, y *big.Float) *big.Float { return c.add(x, new(big.Float).Neg(y)) }
func (c calc) sqrt(x *big.Float) *big.Float   { return c.float().Sqrt(x) }

func (c calc) add(x, y *big.Float) *big.Float {
	// big.Float would write out every bit between the two.
	if x.Sign() != 0 && y.Sign() != 0 {
		if gap := exponent(x) - exponent(y); gap > int(c)+2 {
			return c.float().Set(x)
		} else if -gap > int(c)+2 {
			return c.float().Set(y)
		}
	}
	return c.float().Add(x, y)
}

func abs(x *big.Float) *big.Float          { return new(big.Float).Abs(x) }
func scale(x *big.Float, n int) *big.Float { return new(big.Float).SetMantExp(x, n) }

// exponent returns the n for which |x| is in [2ⁿ⁻¹, 2ⁿ).
func exponent(x *big.Float) int { return x.MantExp(nil) }

func withSign(x *big.Float, negative bool) *big.Float {
	if x.Signbit() != negative {
		return new(big.Float).Neg(x)
	}
	return x
}

func isOdd(x *big.Float) bool { return x.Sign() != 0 && x.IsInt() && exponent(x) == int(x.MinPrec()) }

// nearest rounds x to an integer.
func nearest(x *big.Float) *big.Int {
	n, _ := scale(x, 1).Int(nil)
	if n.Sign() > 0 {
		n.Add(n, big.NewInt(1))
	}
	return n.Rsh(n, 1)
}

// series sums 1 + r(1)·t + r(1)·r(2)·t² + … in fixed point, until a term vanishes.
// The sum must not be much below 1.
func (c calc) series(t *big.Float, ratio func(k int64) (num, den int64)) *big.Float {
	point := uint(c)
	fixed, _ := scale(t, int(point)).Int(nil)
	var term, sum, product, factor, rem big.Int
	sum.Set(term.SetBit(&term, int(point), 1))
	for k := int64(1); term.BitLen() > 1; k++ {
		num, den := ratio(k)
		product.Mul(&term, fixed)
		if num != 1 {
			product.Set(term.Mul(&product, factor.SetInt64(num)))
		}
		term.QuoRem(product.Rsh(&product, point), factor.SetInt64(den), &rem)
		sum.Add(&sum, &term)
	}
	result := c.float().SetInt(&sum)
	return result.SetMantExp(result, -int(point))
}

// oddPowers returns z + z³/3 + z⁵/5 + …, which is atanh; with alternating signs it is atan.
func (c calc) oddPowers(z *big.Float, alternate bool) *big.Float {
	t := withSign(c.mul(z, z), alternate)
	return c.mul(z, c.series(t, func(k int64) (int64, int64) { return 2*k - 1, 2*k + 1 }))
}

// despiteCancellation gives full relative precision to a nonzero difference of terms near 2^size.
func (c calc) despiteCancellation(size int, difference func(calc) *big.Float) *big.Float {
	for extra := 16; ; extra *= 4 {
		v := difference(c + calc(max(size, 0)+extra))
		if v.Sign() != 0 && exponent(v) > -extra {
			return v
		}
	}
}

// A constant remembers a number at each precision that is a power of two. Picking by the
// precision asked for, not by what happens to be there, keeps results reproducible.
type constant [32]atomic.Pointer[big.Float]

var pi, ln2, ln10 constant

func (k *constant) at(c calc, compute func(calc) *big.Float) *big.Float {
	level := 8
	for 1<<level < c+32 {
		level++
	}
	v := k[level].Load()
	if v == nil {
		v = compute(1 << level)
		k[level].Store(v)
	}
	return v
}

// pi uses Machin's formula.
func (c calc) pi() *big.Float {
	return pi.at(c, func(c calc) *big.Float {
		atanOfInverse := func(n int64) *big.Float { return c.oddPowers(c.quo(one, integer(n)), true) }
		return c.sub(scale(atanOfInverse(5), 4), scale(atanOfInverse(239), 2))
	})
}

func (c calc) ln2() *big.Float {
	return ln2.at(c, func(c calc) *big.Float { return scale(c.oddPowers(c.quo(one, integer(3)), false), 1) })
}

func (c calc) ln10() *big.Float {
	return ln10.at(c, func(c calc) *big.Float { return c.log(integer(10)) })
}
