package cformat

import (
	"bytes"
	"math/big"
	"math/bits"
	"slices"

	"github.com/globalopt/globalopt/fold"
)

// An Int is what strtol finds at the start of a string.
type Int struct {
	End      int  // how many bytes it takes; 0 if there is no number
	Binary   bool // it starts with "0b", which only C23 reads as a prefix
	Dangling bool // it is "0x" and no digit; not every library then takes the zero

	magnitude uint64
	negative  bool
	huge      bool // the magnitude needs more than 64 bits
}

// ParseInt reads an integer in a base from 2 to 36, or in the one that its prefix gives if base is 0.
func ParseInt(text []byte, base int, c23 bool) Int {
	var n Int
	c := cursor{text: text}
	c.skipSpace()
	n.negative = c.sign()
	prefixed := func(letter byte, of int) bool {
		return (base == 0 || base == of) && c.peek(0) == '0' && ToLower(c.peek(1)) == letter
	}
	n.Binary = prefixed('b', 2) && digitValue(c.peek(2)) < 2
	n.Dangling = prefixed('x', 16) && digitValue(c.peek(2)) >= 16
	switch {
	case prefixed('x', 16) && !n.Dangling:
		base, c.at = 16, c.at+2
	case n.Binary && c23:
		base, c.at = 2, c.at+2
	case base == 0 && c.peek(0) == '0':
		base = 8
	case base == 0:
		base = 10
	}
	for _, b := range c.digits(base) {
		high, low := bits.Mul64(n.magnitude, uint64(base))
		sum, carry := bits.Add64(low, uint64(digitValue(b)), 0)
		n.magnitude, n.huge, n.End = sum, n.huge || high|carry != 0, c.at
	}
	return n
}

// Value returns the integer at a width, clamped as strtol or strtoul does if it does not fit.
func (n Int) Value(width int, s fold.Signedness) (value uint64, fits bool) {
	mask := ^uint64(0) >> (64 - width)
	limit := mask
	if s == fold.Signed {
		if limit >>= 1; n.negative {
			limit++
		}
	}
	switch {
	case n.huge || n.magnitude > limit:
		return limit, false
	case n.negative:
		return -n.magnitude & mask, true
	}
	return n.magnitude, true
}

// A Float is what strtod finds at the start of a string.
type Float struct {
	Value  fold.Float
	End    int         // how many bytes it takes; 0 if there is no number
	Status fold.Status // of the rounding
	// Disputed says that releases of glibc differ on the value or on errno.
	Disputed bool
	Effort   uint64 // the price of reading it, in the engine's units
}

// OutOfRange reports whether strtod sets ERANGE.
func (f Float) OutOfRange() bool { return f.Status&(fold.Underflow|fold.Overflow) != 0 }

// ParseFloat reads a decimal or hexadecimal number, an infinity or a NaN.
func ParseFloat(text []byte, format fold.Format) Float {
	c := cursor{text: text}
	c.skipSpace()
	negative := c.sign()
	var f Float
	switch {
	case c.acceptAnyCase("infinity"), c.acceptAnyCase("inf"):
		f.Value = format.Inf()
	case c.acceptAnyCase("nan"):
		f = c.nan(format)
	case c.peek(0) == '0' && ToLower(c.peek(1)) == 'x' && c.startsNumber(2, 16):
		c.at += 2
		f = c.number(16, "p").round(format)
	case c.startsNumber(0, 10):
		f = c.number(10, "e").round(format)
	default:
		return Float{Value: format.Zero()}
	}
	if f.End = c.at; negative {
		f.Value = f.Value.Neg()
	}
	return f
}

func (c *cursor) startsNumber(ahead, base int) bool {
	if c.peek(ahead) == '.' {
		ahead++
	}
	return digitValue(c.peek(ahead)) < base
}

func (c *cursor) nan(format fold.Format) Float {
	start := c.at
	if c.accept("(") {
		for digitValue(c.peek(0)) < 36 || c.peek(0) == '_' {
			c.at++
		}
		if text := c.text[start+1 : c.at]; c.accept(")") {
			n := ParseInt(text, 0, false)
			payload, fits := n.Value(64, fold.Unsigned)
			if n.End != len(text) {
				payload = 0
			}
			return Float{Value: format.NaN(payload), Disputed: !fits}
		}
	}
	c.at = start
	return Float{Value: format.NaN(0)}
}

// A number is digits × base^-places × radix^exponent, where the radix is 10, or 2 for base 16.
type number struct {
	digits                 []byte
	base, places, exponent int
}

func (c *cursor) number(base int, exponentMark string) number {
	n := number{digits: c.digits(base), base: base}
	if c.accept(".") {
		fraction := c.digits(base)
		n.digits, n.places = slices.Concat(n.digits, fraction), len(fraction)
	}
	if end := c.at; c.acceptAnyCase(exponentMark) {
		switch negative := c.sign(); {
		case digitValue(c.peek(0)) >= 10:
			c.at = end
		case negative:
			n.exponent = -c.count()
		default:
			n.exponent = c.count()
		}
	}
	return n
}

const (
	// No halfway point between two floats of any format has this many significant digits, so
	// those past it matter only in whether they are all zero.
	maxDigits = 12000
	// Past these powers of ten and of two, every format overflows or rounds to zero.
	maxDecimalScale = 5000
	maxBinaryScale  = 17000
)

func (n number) round(format fold.Format) Float {
	padded := bytes.TrimLeft(n.digits, "0")
	digits := string(bytes.TrimRight(padded, "0"))
	if digits == "" {
		return Float{Value: format.Zero()}
	}
	if len(digits) > maxDigits {
		digits = digits[:maxDigits] + "1"
	}
	radix, perDigit, bound := int64(10), 1, maxDecimalScale
	if n.base == 16 {
		radix, perDigit, bound = 2, 4, maxBinaryScale
	}
	scale := min(max(n.exponent+(len(padded)-n.places)*perDigit, -bound), bound)
	scale -= len(digits) * perDigit
	whole, _ := new(big.Int).SetString(digits, n.base)
	power := new(big.Int).Exp(big.NewInt(radix), big.NewInt(int64(max(scale, -scale))), nil)
	exact := new(big.Rat)
	if scale < 0 {
		exact.SetFrac(whole, power)
	} else {
		exact.SetInt(whole.Mul(whole, power))
	}
	value, status := format.FromRat(exact)
	// Older releases lose the last bit of a subnormal that is one bit longer than a normal number.
	binary := exact.Denom().TrailingZeroBits() == uint(exact.Denom().BitLen()-1)
	lossy := status&fold.Underflow != 0 && binary && exact.Num().BitLen() == format.Precision()+1
	// Whether a number that rounds up to the normal range has underflowed depends on the target.
	disputed := lossy || status&fold.Underflow != 0 && value.Is(fold.Normal)
	return Float{Value: value, Status: status, Disputed: disputed, Effort: parseEffort(len(digits) + max(scale, -scale))}
}
