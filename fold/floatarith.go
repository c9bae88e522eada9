package fold

import "math"

// Add returns x+y.
func (u FPU) Add(x, y Float) (Float, Status) {
	if z, status, ok := hostAdd(x, y); ok {
		return z, status
	}
	switch classes := classesOf(x, y); {
	case classes&NaN != 0:
		return u.propagate(x, y, swappable)
	case classes == Inf:
		return u.invalid(x.format, swappable)
	case classes&Inf != 0:
		return x.format.Inf().withSign(classes&NegInf != 0), 0
	}
	return x.format.round(x.unpack().add(y.unpack()))
}

// Sub returns x-y.
func (u FPU) Sub(x, y Float) (Float, Status) {
	if z, status, ok := hostAdd(x, y.Neg()); ok {
		return z, status
	}
	if classesOf(x, y)&NaN == 0 {
		return u.Add(x, y.Neg())
	}
	z, status := u.propagate(x, y, ordered)
	// Some libraries negate y first, even if it is a NaN.
	return z, status | Unknown.when(x.format == Quad && y.Is(NaN))
}

// Mul returns x·y.
func (u FPU) Mul(x, y Float) (Float, Status) {
	if z, status, ok := hostMul(x, y); ok {
		return z, status
	}
	switch classes := classesOf(x, y); {
	case classes&NaN != 0:
		return u.propagate(x, y, swappable)
	case classes&Inf != 0 && classes&Zero != 0:
		return u.invalid(x.format, swappable)
	case classes&Inf != 0:
		return x.format.Inf().withSign(x.Negative() != y.Negative()), 0
	}
	return x.format.round(x.unpack().mul(y.unpack()))
}

// Div returns x/y.
func (u FPU) Div(x, y Float) (Float, Status) {
	if z, status, ok := hostDiv(x, y); ok {
		return z, status
	}
	f, negative := x.format, x.Negative() != y.Negative()
	switch classes := classesOf(x, y); {
	case classes&(NaN|Inf|Zero) == 0:
		return f.round(x.unpack().div(y.unpack(), f.Precision()))
	case classes&NaN != 0:
		return u.propagate(x, y, ordered)
	case classes&^Inf == 0 || classes&^Zero == 0:
		return u.invalid(f, ordered)
	case x.Is(Inf) || y.Is(Zero):
		return f.Inf().withSign(negative), DivideByZero.when(x.Is(Finite))
	}
	return f.Zero().withSign(negative), 0
}

// FMA returns x·y+z, rounded once. Any NaN result is [Unknown], because the code generator
// moves negations and operands among the forms of the instruction.
func (u FPU) FMA(x, y, z Float) (Float, Status) {
	factors := classesOf(x, y)
	if factors&(NaN|Inf|Zero) == 0 && !z.Is(NaN) {
		switch {
		case z.Is(Inf):
			return z, 0
		case z.Is(Zero):
			return u.Mul(x, y)
		}
		return z.format.round(x.unpack().mulAdd(y.unpack(), z.unpack()))
	}
	product, first := u.Mul(x, y) // exact, or of no consequence
	sum, second := u.Add(product, z)
	return sum, first&Invalid | second | Unknown.when(sum.Is(NaN))
}

// Sqrt returns the square root of x.
func (u FPU) Sqrt(x Float) (Float, Status) {
	switch class := x.Class(); {
	case class&NaN != 0:
		return u.propagate(x, x, ordered)
	case class&(Zero|PosInf) != 0:
		return x, 0
	case x.Negative():
		return u.invalid(x.format, ordered)
	case x.format.Width() > 64:
		return x.format.round(x.unpack().sqrt())
	}
	root, _ := x.format.FromFloat64(math.Sqrt(x.Float64()))
	square, status := u.Mul(root, root)
	return root, Inexact.when(square != x || status != 0)
}

// Mod returns x less the whole multiple of y that leaves x's sign, as frem and fmod.
func (u FPU) Mod(x, y Float) (Float, Status) {
	if z, status, ok := u.trivialRemainder(x, y); ok {
		return z, status
	}
	rem, _ := x.unpack().mod(y.unpack())
	return x.format.round(rem)
}

// Remainder returns x less the nearest multiple of y, as IEEE 754 defines it, and the low 64
// bits of that multiple's magnitude.
func (u FPU) Remainder(x, y Float) (rem Float, quo uint64, status Status) {
	if z, status, ok := u.trivialRemainder(x, y); ok {
		return z, 0, status
	}
	below, quo := x.unpack().mod(y.unpack())
	rem, _ = x.format.round(below)
	twice, _ := u.Ldexp(rem.Abs(), 1)
	if order := twice.Compare(y.Abs()); order == Greater || order == Equal && quo&1 != 0 {
		rem, _ = u.Sub(rem, y.CopySign(x))
		quo++
	}
	return rem, quo, 0
}

func (u FPU) trivialRemainder(x, y Float) (z Float, status Status, ok bool) {
	switch {
	case classesOf(x, y)&NaN != 0:
		z, status = u.propagate(x, y, library)
	case x.Is(Inf) || y.Is(Zero):
		z, status = u.invalid(x.format, library)
	default:
		return x, 0, x.Is(Zero) || y.Is(Inf)
	}
	return z, status, true
}

// Round rounds x to an integer in the same format. The status is [Inexact] if that changes it.
func (u FPU) Round(x Float, mode Rounding) (Float, Status) {
	if !x.Is(Finite) {
		return u.passThrough(x)
	}
	n := x.unpack()
	n, inexact := n.roundTo(max(n.exp, 0), mode)
	z, _ := x.format.round(n)
	return z, Inexact.when(inexact)
}

// Ldexp returns x·2^exp.
func (u FPU) Ldexp(x Float, exp int) (Float, Status) {
	if !x.Is(Finite) {
		return u.passThrough(x)
	}
	n := x.unpack()
	n.exp += min(max(exp, -farExp), farExp)
	return x.format.round(n)
}

// passThrough is the result of a library function that leaves infinities and NaNs alone.
// Libraries differ on whether a signaling NaN becomes quiet.
func (u FPU) passThrough(x Float) (Float, Status) {
	if x.Is(Inf) {
		return x, 0
	}
	z, status := u.propagate(x, x, library)
	return z, status | Unknown.when(x.Is(SignalingNaN))
}

// Convert rounds x to another format, as fptrunc or fpext.
func (u FPU) Convert(x Float, to Format) (Float, Status) {
	if !x.Is(NaN) {
		return x.convert(to)
	}
	quiet, status := u.propagate(x, x, ordered)
	z, _ := quiet.convert(to)
	// Where a library or a shift does the work, a signaling NaN may stay one.
	native := x.format != Quad && to != Quad && min(x.format.Width(), to.Width()) > 16
	return z, status | Unknown.when(x.Is(SignalingNaN) && !native)
}

// Minimum returns the lesser of x and y, with -0 below +0. If either is a NaN so is the result,
// and it is [Unknown] unless that NaN is quiet and the only one.
func (u FPU) Minimum(x, y Float) (Float, Status) { return u.extreme(x, y, Less) }

// Maximum is the counterpart of [FPU.Minimum].
func (u FPU) Maximum(x, y Float) (Float, Status) { return u.extreme(x, y, Greater) }

func (u FPU) extreme(x, y Float, wanted Order) (Float, Status) {
	switch order := x.Compare(y); {
	case order == Unordered:
		z, status := u.propagate(x, y, library)
		return z, status | Unknown.when(status&Invalid != 0)
	case order == wanted, order == Equal && x.Negative() == (wanted == Less):
		return x, 0
	}
	return y, 0
}
