package rounded

import "math/big"

func (c calc) exp(x *big.Float) *big.Float {
	if exponent(x) > 16 {
		return scale(one, x.Sign()<<16) // as far outside every format as the true value
	}
	k := nearest(calc(64).quo(x, c.ln2())).Int64()
	r := c.sub(x, c.mul(integer(k), c.ln2()))
	return scale(c.series(r, func(k int64) (int64, int64) { return 1, k }), int(k))
}

func (c calc) expm1(x *big.Float) *big.Float {
	if exponent(x) >= 0 {
		return c.sub(c.exp(x), one)
	}
	return c.mul(x, c.series(x, func(k int64) (int64, int64) { return 1, k + 1 }))
}

func (c calc) log(x *big.Float) *big.Float {
	m := new(big.Float)
	k := x.MantExp(m)
	if m.Cmp(big.NewFloat(0.7)) < 0 {
		m, k = scale(m, 1), k-1
	}
	return c.add(c.logNearOne(c.sub(m, one)), c.mul(integer(int64(k)), c.ln2()))
}

func (c calc) log1p(x *big.Float) *big.Float {
	if exponent(x) < -1 {
		return c.logNearOne(x)
	}
	return c.log(c.add(x, one))
}

// logNearOne returns log(1+x) for a small x.
func (c calc) logNearOne(x *big.Float) *big.Float {
	return scale(c.oddPowers(c.quo(x, c.add(x, two)), false), 1)
}

// hyperbolic takes a positive x. Its forms subtract no two numbers that are close and inexact.
func (c calc) hyperbolic(fn Func, x *big.Float) *big.Float {
	switch fn {
	case Sinh:
		e := c.expm1(x)
		return scale(c.add(e, c.quo(e, c.add(e, one))), -1)
	case Cosh:
		e := c.exp(x)
		return scale(c.add(e, c.quo(one, e)), -1)
	case Tanh:
		e := c.expm1(scale(x, 1))
		return c.quo(e, c.add(e, two))
	case Asinh:
		square := c.mul(x, x)
		return c.log1p(c.add(x, c.quo(square, c.add(one, c.sqrt(c.add(square, one))))))
	case Acosh:
		t := c.sub(x, one)
		return c.log1p(c.add(t, c.sqrt(c.mul(t, c.add(t, two)))))
	}
	return scale(c.log1p(c.quo(scale(x, 1), c.sub(one, x))), -1)
}

// sin returns the sine of x plus a number of right angles.
func (c calc) sin(x *big.Float, quadrant uint) *big.Float {
	r := x
	if exponent(x) >= 0 {
		var turns *big.Int
		r = c.despiteCancellation(exponent(x), func(c calc) *big.Float {
			right := scale(c.pi(), -1)
			turns = nearest(c.quo(x, right))
			return c.sub(x, c.mul(new(big.Float).SetInt(turns), right))
		})
		quadrant += turns.Bit(0) + 2*turns.Bit(1)
	}
	t := withSign(c.mul(r, r), true)
	var v *big.Float
	if quadrant&1 == 0 {
		v = c.mul(r, c.series(t, func(k int64) (int64, int64) { return 1, 2 * k * (2*k + 1) }))
	} else {
		v = c.series(t, func(k int64) (int64, int64) { return 1, 2 * k * (2*k - 1) })
	}
	return withSign(v, v.Signbit() != (quadrant&2 != 0))
}

// otherLeg returns √(1-x²).
func (c calc) otherLeg(x *big.Float) *big.Float { return c.sqrt(c.mul(c.sub(one, x), c.add(one, x))) }

// atan2 also takes zeros and infinities, but not two zeros with a positive x.
func (c calc) atan2(y, x *big.Float) *big.Float {
	var angle *big.Float
	switch rise, run := abs(y), abs(x); {
	case y.Sign() == 0:
		angle = rise
	case rise.Cmp(run) == 0:
		angle = scale(c.pi(), -2)
	case rise.Cmp(run) < 0:
		angle = c.atanBelowOne(c.quo(rise, run))
	default:
		angle = c.sub(scale(c.pi(), -1), c.atanBelowOne(c.quo(run, rise)))
	}
	if x.Signbit() {
		angle = c.sub(c.pi(), angle)
	}
	return withSign(angle, y.Signbit())
}

func (c calc) atanBelowOne(x *big.Float) *big.Float {
	if x.Cmp(big.NewFloat(0.42)) < 0 {
		return c.oddPowers(x, true)
	}
	return c.add(scale(c.pi(), -2), c.oddPowers(c.quo(c.sub(x, one), c.add(x, one)), true))
}
