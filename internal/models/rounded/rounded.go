// Package rounded computes sin, exp, pow and their kin, correctly rounded on every host.
//
// It follows Ziv's strategy: approximate with a known error, and try again with more bits until
// both ends of the error interval round to the same float. That ends unless the true value lies
// exactly between two floats, so rational results are found first, by integer arithmetic.
package rounded

import (
	"math/big"

	"github.com/globalopt/globalopt/fold"
)

// A Func is a function of C's <math.h>, by its name for double.
type Func string

// The functions. The last three take two operands.
const (
	Sin    Func = "sin"
	Cos    Func = "cos"
	Tan    Func = "tan"
	Asin   Func = "asin"
	Acos   Func = "acos"
	Atan   Func = "atan"
	Sinh   Func = "sinh"
	Cosh   Func = "cosh"
	Tanh   Func = "tanh"
	Asinh  Func = "asinh"
	Acosh  Func = "acosh"
	Atanh  Func = "atanh"
	Exp    Func = "exp"
	Exp2   Func = "exp2"
	Exp10  Func = "exp10"
	Expm1  Func = "expm1"
	Log    Func = "log"
	Log2   Func = "log2"
	Log10  Func = "log10"
	Log1p  Func = "log1p"
	Cbrt   Func = "cbrt"
	Erf    Func = "erf"
	Erfc   Func = "erfc"
	Tgamma Func = "tgamma"
	Lgamma Func = "lgamma"
	Atan2  Func = "atan2"
	Hypot  Func = "hypot"
	Pow    Func = "pow"
)

// Funcs lists every function.
var Funcs = [...]Func{
	Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Exp, Exp2, Exp10, Expm1,
	Log, Log2, Log10, Log1p, Cbrt, Erf, Erfc, Tgamma, Lgamma, Atan2, Hypot, Pow,
}

// Operands returns how many operands fn takes.
func (fn Func) Operands() int {
	if fn == Atan2 || fn == Hypot || fn == Pow {
		return 2
	}
	return 1
}

const (
	// guardBits is how many low bits of an approximation may be wrong. The largest loss is in
	// exp, which turns the absolute error of an operand up to 2¹⁶ into a relative one.
	guardBits = 36
	// maxPrecision covers the closest call there is: atan2 of a quotient that is a tie between
	// two subnormal long doubles.
	maxPrecision = 1 << 16
)

// Rounded returns fn(x) or fn(x, y). A function of one operand ignores y.
// Every NaN result is [fold.Unknown], since libraries differ on its bits.
func (fn Func) Rounded(fpu fold.FPU, x, y fold.Float, meter Meter) (fold.Float, fold.Status) {
	if z, status, ok := fn.Special(fpu, x, y); ok {
		return z, status
	}
	meter(exactEffort)
	format, a, b := x.Format(), x.Big(), y.Big()
	if exact := fn.rational(a, b); exact != nil {
		return format.FromRat(exact)
	}
	for c := calc(max(128, format.Precision()+64)); ; c *= 2 {
		meter(c.effort(fn, x))
		v := c.approximate(fn, a, b)
		slack := scale(v, guardBits-int(c))
		low, _ := format.FromBig(c.sub(v, slack))
		high, _ := format.FromBig(c.add(v, slack))
		if status := inexact(low); low == high {
			return low, status
		} else if c >= maxPrecision {
			return low, status | fold.Unknown
		}
	}
}

// Exact returns fn's value if that is a normal float. The operands are none of the special cases.
func (fn Func) Exact(x, y fold.Float, meter Meter) (z fold.Float, ok bool) {
	meter(exactEffort)
	exact := fn.rational(x.Big(), y.Big())
	if exact == nil {
		return z, false
	}
	z, status := x.Format().FromRat(exact)
	return z, status == 0 && z.Is(fold.Normal)
}

// inexact returns the status of a result that is known not to be exact.
func inexact(z fold.Float) fold.Status {
	switch {
	case z.Is(fold.Inf):
		return fold.Inexact | fold.Overflow
	case z.Is(fold.Zero | fold.Subnormal):
		return fold.Inexact | fold.Underflow
	}
	return fold.Inexact
}

// approximate returns fn's value with a relative error below 2^(guardBits-c).
// The operands are none of the special cases.
func (c calc) approximate(fn Func, x, y *big.Float) *big.Float {
	switch fn {
	case Sin:
		return c.sin(x, 0)
	case Cos:
		return c.sin(x, 1)
	case Tan:
		return c.quo(c.sin(x, 0), c.sin(x, 1))
	case Asin:
		return c.atan2(x, c.otherLeg(x))
	case Acos:
		return c.atan2(c.otherLeg(x), x)
	case Atan:
		return c.atan2(x, one)
	case Atan2:
		return c.atan2(x, y)
	case Sinh, Cosh, Tanh, Asinh, Acosh, Atanh:
		return withSign(c.hyperbolic(fn, abs(x)), fn != Cosh && x.Signbit())
	case Exp:
		return c.exp(x)
	case Exp2:
		return c.exp(c.mul(x, c.ln2()))
	case Exp10:
		return c.exp(c.mul(x, c.ln10()))
	case Expm1:
		return c.expm1(x)
	case Log:
		return c.log(x)
	case Log2:
		return c.quo(c.log(x), c.ln2())
	case Log10:
		return c.quo(c.log(x), c.ln10())
	case Log1p:
		return c.log1p(x)
	case Pow:
		return withSign(c.exp(c.mul(y, c.log(abs(x)))), x.Signbit() && isOdd(y))
	case Cbrt:
		return withSign(c.exp(c.quo(c.log(abs(x)), integer(3))), x.Signbit())
	case Hypot:
		return c.sqrt(c.add(c.mul(x, x), c.mul(y, y)))
	case Erf:
		return withSign(c.erf(abs(x)), x.Signbit())
	case Erfc:
		return c.erfc(x)
	case Tgamma:
		return withSign(c.exp(c.lgamma(x)), GammaIsNegative(x))
	}
	return c.despiteCancellation(0, func(c calc) *big.Float { return c.lgamma(x) })
}
