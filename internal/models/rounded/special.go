package rounded

import "github.com/globalopt/globalopt/fold"

// A verdict is a result that takes no computing.
type verdict uint8

const (
	compute verdict = iota
	same            // the first operand
	zero
	unit
	twice // the number two
	infinity
	pole // an infinity from finite operands
	invalid

	negated verdict = 1 << 7
)

func (v verdict) negatedIf(condition bool) verdict {
	if condition {
		return v | negated
	}
	return v
}

// Special returns fn's value where Annex F of the C standard fixes it exactly, and so every
// library agrees: at zeros, infinities and poles, and outside the domain.
func (fn Func) Special(fpu fold.FPU, x, y fold.Float) (_ fold.Float, _ fold.Status, ok bool) {
	if fn.Operands() == 1 {
		y = x
	}
	v := fn.despiteNaN(x, y)
	switch {
	case v != compute:
	case x.Is(fold.NaN) || y.Is(fold.NaN):
		z, status := fpu.Add(x, y)
		return z, status | fold.Unknown, true
	case fn == Hypot && (x.Is(fold.Zero) || y.Is(fold.Zero)):
		z, status := fpu.Add(x.Abs(), y.Abs())
		return z, status, true
	case fn == Pow:
		v = specialPow(x, y)
	case fn == Atan2 && !y.Negative() && (x.Is(fold.Zero) || y.Is(fold.Inf) && x.Is(fold.Finite)):
		v = zero.negatedIf(x.Negative())
	case fn.Operands() == 1:
		v = fn.specialUnary(x)
	}
	z, status := v.value(fpu, x)
	return z, status, v != compute
}

func (v verdict) value(fpu fold.FPU, x fold.Float) (z fold.Float, status fold.Status) {
	format := x.Format()
	switch v &^ negated {
	case compute, same:
		z = x
	case zero:
		z = format.Zero()
	case unit:
		z = small(format, 1)
	case twice:
		z = small(format, 2)
	case infinity:
		z = format.Inf()
	case pole:
		z, status = format.Inf(), fold.DivideByZero
	case invalid:
		z, status = fpu.Div(format.Zero(), format.Zero())
		status |= fold.Unknown
	}
	if v&negated != 0 {
		z = z.Neg()
	}
	return z, status
}

func small(format fold.Format, n int64) fold.Float {
	z, _ := format.FromInt(fold.NewInt(64, n), fold.Signed)
	return z
}

// despiteNaN finds the cases in which one operand decides, even if the other is a quiet NaN.
func (fn Func) despiteNaN(x, y fold.Float) verdict {
	switch {
	case x.Is(fold.SignalingNaN) || y.Is(fold.SignalingNaN):
	case fn == Pow && (y.Is(fold.Zero) || x == small(x.Format(), 1)):
		return unit
	case fn == Hypot && (x.Is(fold.Inf) || y.Is(fold.Inf)):
		return infinity
	}
	return compute
}

func specialPow(x, y fold.Float) verdict {
	size := x.Abs().Compare(small(x.Format(), 1))
	negative := x.Negative() && isOdd(y.Big())
	switch {
	case x.Is(fold.Zero) && y.Negative():
		return pole.negatedIf(negative) // for an infinite y, libraries may or may not call it one
	case y.Is(fold.Inf) && size == fold.Equal:
		return unit
	case y.Is(fold.Inf) || x.Is(fold.Zero|fold.Inf):
		if (size == fold.Greater) != y.Negative() {
			return infinity.negatedIf(negative)
		}
		return zero.negatedIf(negative)
	case x.Negative() && !y.Big().IsInt():
		return invalid
	case size == fold.Equal:
		return unit.negatedIf(negative)
	}
	return compute
}

// ends gives fn's value at -∞, at either zero and at +∞.
func (fn Func) ends() (below, origin, above verdict) {
	switch fn {
	case Sin, Tan, Asin, Atanh:
		return invalid, same, invalid
	case Cos:
		return invalid, unit, invalid
	case Acos:
		return invalid, compute, invalid
	case Atan:
		return compute, same, compute
	case Cosh:
		return infinity, unit, infinity
	case Tanh, Erf:
		return unit | negated, same, unit
	case Acosh:
		return invalid, invalid, same
	case Exp, Exp2, Exp10:
		return zero, unit, same
	case Expm1:
		return unit | negated, same, same
	case Log, Log2, Log10:
		return invalid, pole | negated, same
	case Log1p:
		return invalid, same, same
	case Erfc:
		return twice, unit, zero
	case Tgamma:
		return invalid, pole, same
	case Lgamma:
		return infinity, pole, same
	}
	return same, same, same
}

func (fn Func) specialUnary(x fold.Float) verdict {
	below, origin, above := fn.ends()
	switch x.Class() {
	case fold.NegInf:
		return below
	case fold.NegZero, fold.PosZero:
		return origin.negatedIf(fn == Tgamma && x.Negative())
	case fold.PosInf:
		return above
	}
	size, negative := x.Abs().Compare(small(x.Format(), 1)), x.Negative()
	isOne := size == fold.Equal && !negative
	logarithm := fn == Log || fn == Log2 || fn == Log10
	switch {
	case size == fold.Greater && (fn == Asin || fn == Acos || fn == Atanh || fn == Log1p && negative),
		negative && (logarithm || fn == Acosh || fn == Tgamma && x.Big().IsInt()),
		size == fold.Less && fn == Acosh:
		return invalid
	case size == fold.Equal && (fn == Atanh || fn == Log1p && negative):
		return pole.negatedIf(negative)
	case fn == Lgamma && negative && x.Big().IsInt():
		return pole
	case isOne && (logarithm || fn == Acos || fn == Acosh), fn == Lgamma && (isOne || x == small(x.Format(), 2)):
		return zero
	}
	return compute
}
