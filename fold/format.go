package fold

import (
	"math"
	"math/big"
)

// A Format is a binary floating-point encoding.
type Format uint8

// The formats.
const (
	Half   Format = iota // IEEE binary16
	BFloat               // the upper half of a Single
	Single               // IEEE binary32: LLVM's float
	Double               // IEEE binary64
	X87                  // x86_fp80, which stores the significand's leading bit
	Quad                 // IEEE binary128: LLVM's fp128
)

var formats = [...]struct {
	name                       string
	width, precision, expWidth int
}{
	Half:   {"half", 16, 11, 5},
	BFloat: {"bfloat", 16, 8, 8},
	Single: {"float", 32, 24, 8},
	Double: {"double", 64, 53, 11},
	X87:    {"x86_fp80", 80, 64, 15},
	Quad:   {"fp128", 128, 113, 15},
}

// String returns the name of the LLVM type.
func (f Format) String() string { return formats[f].name }

// Width returns the number of bits in the encoding.
func (f Format) Width() int { return formats[f].width }

// Precision returns the number of bits in the significand, the leading one included.
func (f Format) Precision() int { return formats[f].precision }

// MaxExp returns the exponent of the greatest power of two in the format.
// That of the least normal number is 1-MaxExp.
func (f Format) MaxExp() int { return 1<<(formats[f].expWidth-1) - 1 }

// storedBits returns the number of bits below the exponent.
func (f Format) storedBits() int { return formats[f].width - 1 - formats[f].expWidth }

// specialField is the exponent field of infinities and NaNs.
func (f Format) specialField() int { return 1<<formats[f].expWidth - 1 }

// minUnit is the exponent of the least subnormal number.
func (f Format) minUnit() int { return 2 - f.MaxExp() - f.Precision() }

func (f Format) leadingBit() uint128 { return powerOfTwo(f.Precision() - 1) }
func (f Format) quietBit() uint128   { return powerOfTwo(f.Precision() - 2) }

// FromWords returns the float whose encoding is words, least significant first.
func (f Format) FromWords(words ...uint64) Float {
	return Float{f, IntFromWords(f.Width(), words...).small}
}

// FromBits returns the float whose encoding is x, which has the format's width.
func (f Format) FromBits(x Int) Float { return Float{f, x.resize(f.Width()).small} }

// Zero returns +0.
func (f Format) Zero() Float { return Float{format: f} }

// Inf returns positive infinity.
func (f Format) Inf() Float { return f.pack(false, f.specialField(), f.leadingBit()) }

// NaN returns the positive quiet NaN that has as many low bits of payload as fit.
func (f Format) NaN(payload uint64) Float {
	return Float{f, f.Inf().bits.or(uint128{lo: payload}.and(lowBits(f.Precision() - 2)))}.quiet()
}

// FromFloat64 rounds v to the format. A NaN becomes quiet.
func (f Format) FromFloat64(v float64) (Float, Status) {
	return Double.FromWords(math.Float64bits(v)).convert(f)
}

// FromInt rounds x to the format, as uitofp or sitofp.
func (f Format) FromInt(x Int, s Signedness) (Float, Status) {
	negative := x.isBelowZero(s)
	if x = x.negIf(negative); x.large != nil {
		return f.round(narrow(negative, x.large, 0))
	}
	return f.round(number{negative, x.small, 0})
}

// FromBig rounds v to the format.
func (f Format) FromBig(v *big.Float) (Float, Status) {
	if v.IsInf() {
		return f.Inf().withSign(v.Signbit()), 0
	}
	fraction, digits := new(big.Float), int(v.MinPrec())
	exp := min(max(v.MantExp(fraction), -farExp), farExp)
	whole, _ := fraction.SetMantExp(fraction, digits).Int(nil)
	return f.round(narrow(v.Signbit(), whole.Abs(whole), exp-digits))
}

// FromRat rounds v to the format.
func (f Format) FromRat(v *big.Rat) (Float, Status) {
	return f.round(bigQuotient(v.Sign() < 0, new(big.Int).Abs(v.Num()), v.Denom(), 0))
}

func (f Format) pack(negative bool, field int, significand uint128) Float {
	stored := f.storedBits()
	bits := significand.and(lowBits(stored)).or(uint128{lo: uint64(field)}.shl(stored))
	return Float{f, bits}.withSign(negative)
}

// round is the one place where results are rounded.
func (f Format) round(n number) (Float, Status) {
	if n.mant.isZero() {
		return f.Zero().withSign(n.negative), 0
	}
	precision := f.Precision()
	unit := n.exp + n.mant.bitLen() - precision
	tiny := unit < f.minUnit()
	n, inexact := n.roundTo(max(unit, f.minUnit()), NearestEven)
	if n.mant.bitLen() > precision {
		n.mant, n.exp = n.mant.shr(1), n.exp+1
	}
	field := 0
	if n.mant.bitLen() == precision {
		field = n.exp - f.minUnit() + 1
	}
	if field >= f.specialField() {
		return f.Inf().withSign(n.negative), Overflow | Inexact
	}
	return f.pack(n.negative, field, n.mant), Inexact.when(inexact) | Underflow.when(inexact && tiny)
}
