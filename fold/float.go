package fold

import (
	"fmt"
	"math"
	"math/big"
)

// A Float is an encoding in a [Format]. Two are == when they have the same format and bits.
type Float struct {
	format Format
	bits   uint128
}

// A Class is a kind of float. The values are the bits of llvm.is.fpclass's mask.
type Class uint16

// The classes, and their unions over both signs.
const (
	SignalingNaN Class = 1 << iota
	QuietNaN
	NegInf
	NegNormal
	NegSubnormal
	NegZero
	PosZero
	PosSubnormal
	PosNormal
	PosInf

	NaN       = SignalingNaN | QuietNaN
	Inf       = NegInf | PosInf
	Normal    = NegNormal | PosNormal
	Subnormal = NegSubnormal | PosSubnormal
	Zero      = NegZero | PosZero
	Finite    = Normal | Subnormal | Zero
)

// Format returns x's format.
func (x Float) Format() Format { return x.format }

// Bits returns x's encoding.
func (x Float) Bits() Int { return Int{width: x.format.Width(), small: x.bits} }

// String spells x with its type and its encoding in hexadecimal, as in "float 0x3f800000".
func (x Float) String() string {
	return fmt.Sprintf("%v 0x%0*x", x.format, x.format.Width()/4, x.bits.big())
}

// Float64 returns the nearest float64. A NaN becomes quiet.
func (x Float) Float64() float64 {
	z, _ := x.convert(Double)
	return math.Float64frombits(z.bits.lo)
}

// Big returns the exact value as a new [big.Float], or nil for a NaN.
func (x Float) Big() *big.Float {
	switch {
	case x.Is(NaN):
		return nil
	case x.Is(Inf):
		return new(big.Float).SetInf(x.Negative())
	}
	n := x.unpack()
	v := new(big.Float).SetInt(n.mant.big())
	if n.negative {
		v.Neg(v)
	}
	return v.SetMantExp(v, n.exp)
}

// Negative reports whether the sign bit is set.
func (x Float) Negative() bool { return x.bits.bit(x.format.Width() - 1) }

// Neg flips the sign bit, of a NaN too.
func (x Float) Neg() Float { return Float{x.format, x.bits.xor(powerOfTwo(x.format.Width() - 1))} }

// Abs clears the sign bit.
func (x Float) Abs() Float { return x.withSign(false) }

// CopySign returns x with the sign bit of y, which may have any format.
func (x Float) CopySign(y Float) Float { return x.withSign(y.Negative()) }

func (x Float) withSign(negative bool) Float {
	if x.Negative() != negative {
		return x.Neg()
	}
	return x
}

// Canonical reports whether arithmetic can produce x's encoding. Only [X87] has others, whose
// leading bit contradicts their exponent. They count as signaling NaNs, and make results [Unknown].
func (x Float) Canonical() bool { return x.format != X87 || x.bits.bit(63) == (x.field() != 0) }

// Is reports whether x belongs to any of a set of classes.
func (x Float) Is(classes Class) bool { return x.Class()&classes != 0 }

// Class returns the one class that x belongs to.
func (x Float) Class() Class {
	positive, negative := PosNormal, NegNormal
	switch field := x.field(); {
	case !x.Canonical():
		return SignalingNaN
	case field == 0 && x.fraction().isZero():
		positive, negative = PosZero, NegZero
	case field == 0:
		positive, negative = PosSubnormal, NegSubnormal
	case field != x.format.specialField():
	case x.fraction().isZero():
		positive, negative = PosInf, NegInf
	case x == x.quiet():
		return QuietNaN
	default:
		return SignalingNaN
	}
	if x.Negative() {
		return negative
	}
	return positive
}

// Compare orders x and y. The two zeros are equal.
func (x Float) Compare(y Float) Order {
	switch classes := classesOf(x, y); {
	case classes&NaN != 0:
		return Unordered
	case classes&^Zero == 0:
		return Equal
	case x.Negative() || y.Negative():
		return orderOf(y.bits.cmp(x.bits))
	}
	return orderOf(x.bits.cmp(y.bits))
}

// ToInt rounds x toward zero, as fptoui or fptosi. A value that does not fit gives [Poison] and
// [Invalid], with the result of the saturating conversion: the nearest integer, or 0 for a NaN.
func (x Float) ToInt(width int, s Signedness) (Int, Status) {
	const unfit = Poison | Invalid
	switch class := x.Class(); {
	case class&NaN != 0:
		return NewInt(width, 0), unfit | Unknown.when(!x.Canonical())
	case class&Inf != 0:
		return NewInt(width, 0).clamp(unfit, s, x.Negative()), unfit
	}
	n := x.unpack()
	n, inexact := n.roundTo(max(n.exp, 0), TowardZero)
	if n.mant.isZero() {
		return NewInt(width, 0), Inexact.when(inexact)
	}
	z := smallInt(smallWidth, n.mant).resize(width).shl(n.exp).negIf(n.negative)
	if n.mant.bitLen()+n.exp > width || z.isBelowZero(s) != n.negative {
		return z.clamp(unfit, s, n.negative), unfit
	}
	return z, Inexact.when(inexact)
}

// Frexp splits a finite x into a fraction of magnitude in [½, 1) and a power of two.
// A zero, an infinity or a NaN is returned as it is, with 0.
func (x Float) Frexp() (fraction Float, exp int) {
	if !x.Is(Normal | Subnormal) {
		return x, 0
	}
	n := x.unpack()
	fraction, _ = x.format.round(number{n.negative, n.mant, -n.mant.bitLen()})
	return fraction, n.exp + n.mant.bitLen()
}

// NextUp returns the least float above x. Positive infinity and NaNs are returned as they are.
func (x Float) NextUp() Float {
	f := x.format
	switch x.Class() {
	case PosInf, QuietNaN, SignalingNaN:
		return x
	case NegInf:
		return f.pack(true, f.specialField()-1, lowBits(f.Precision()))
	case NegZero, PosZero:
		return f.FromWords(1)
	}
	n := x.unpack()
	switch {
	case !n.negative:
		n.mant = n.mant.add(uint128{lo: 1})
	case n.mant == f.leadingBit() && n.exp > f.minUnit():
		n.mant, n.exp = lowBits(f.Precision()), n.exp-1 // the spacing halves below a power of two
	default:
		n.mant = n.mant.sub(uint128{lo: 1})
	}
	z, _ := f.round(n)
	return z
}

func classesOf(x, y Float) Class {
	if x.format != y.format {
		panic("fold: the operands differ in format")
	}
	return x.Class() | y.Class()
}

func (x Float) field() int {
	return int(x.bits.shr(x.format.storedBits()).lo) & x.format.specialField()
}

func (x Float) fraction() uint128 { return x.bits.and(lowBits(x.format.Precision() - 1)) }

func (x Float) quiet() Float { return Float{x.format, x.bits.or(x.format.quietBit())} }

// unpack returns the value of a finite x.
func (x Float) unpack() number {
	n := number{x.Negative(), x.fraction(), x.format.minUnit()}
	if field := x.field(); field != 0 {
		n.mant, n.exp = n.mant.or(x.format.leadingBit()), n.exp+field-1
	}
	return n
}

// convert changes the format. A NaN keeps its sign and the top of its payload.
func (x Float) convert(to Format) (Float, Status) {
	class := x.Class()
	if class&Finite != 0 {
		return to.round(x.unpack())
	}
	z := to.Inf().CopySign(x)
	if class&NaN != 0 {
		payload := x.fraction().shl(129 - x.format.Precision()).shr(129 - to.Precision())
		z = Float{to, z.bits.or(payload)}.quiet()
	}
	return z, Invalid.when(class == SignalingNaN)
}
