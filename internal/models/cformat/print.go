package cformat

import (
	"bytes"
	"math/big"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/fold"
)

// AppendText appends text, padded to the width.
func (d *Directive) AppendText(dst, text []byte) []byte { return d.pad(dst, "", text, false) }

// pad appends a prefix and a body in a field; zeros, where they are allowed, go between the two.
func (d *Directive) pad(dst []byte, prefix string, body []byte, zeros bool) []byte {
	gap := max(d.Width-len(prefix)-len(body), 0)
	switch {
	case d.Left:
		return repeat(append(append(dst, prefix...), body...), ' ', gap)
	case d.Zero && zeros:
		return append(repeat(append(dst, prefix...), '0', gap), body...)
	}
	return append(append(repeat(dst, ' ', gap), prefix...), body...)
}

func repeat(dst []byte, b byte, n int) []byte {
	for range n {
		dst = append(dst, b)
	}
	return dst
}

func (d *Directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.Plus:
		return "+"
	case d.Space:
		return " "
	}
	return ""
}

// AppendInt appends the integer that the low width bits of v hold. For %p it is an address.
func (d *Directive) AppendInt(dst []byte, v uint64, width int) []byte {
	spare := 64 - width
	magnitude, prefix, base := v<<spare>>spare, "", 10
	switch d.Verb {
	case 'd', 'i':
		n := int64(v<<spare) >> spare
		magnitude, prefix = uint64(max(n, -n)), d.sign(n < 0)
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; d.Alternate && magnitude != 0 {
			prefix = "0" + string(d.Verb)
		}
	case 'p':
		if magnitude == 0 {
			return d.AppendText(dst, []byte("(nil)"))
		}
		base, prefix = 16, d.sign(false)+"0x"
	}
	var digits string
	if magnitude != 0 || d.Precision != 0 {
		digits = strconv.FormatUint(magnitude, base)
	}
	if d.Verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	zeros := d.Precision - len(digits)
	if d.Verb == 'o' && d.Alternate && digits != "0" {
		zeros = max(zeros, 1)
	}
	return d.pad(dst, prefix, append(repeat(nil, '0', zeros), digits...), d.Precision < 0)
}

// AppendFloat appends x, correctly rounded.
func (d *Directive) AppendFloat(dst []byte, x fold.Float) []byte {
	prefix, precision := d.sign(x.Negative()), d.Precision
	if precision < 0 {
		precision = 6
	}
	var body string
	switch verb := ToLower(d.Verb); {
	case x.Is(fold.NaN):
		body = "nan"
	case x.Is(fold.Inf):
		body = "inf"
	case verb == 'a':
		prefix, body = prefix+"0x", d.hexadecimal(x.Abs())
	case verb == 'g':
		body = d.general(x.Abs(), max(precision, 1))
	default:
		body = decimal(x.Abs(), verb, precision)
	}
	if d.Alternate && x.Is(fold.Finite) && !strings.Contains(body, ".") {
		mantissa, exponent := d.split(body)
		body = mantissa + "." + exponent
	}
	text := []byte(body)
	if d.Verb != ToLower(d.Verb) {
		prefix, text = strings.ToUpper(prefix), bytes.ToUpper(text)
	}
	return d.pad(dst, prefix, text, x.Is(fold.Finite))
}

func (d *Directive) split(number string) (mantissa, exponent string) {
	mark := "e"
	if ToLower(d.Verb) == 'a' {
		mark = "p"
	}
	if i := strings.Index(number, mark); i >= 0 {
		return number[:i], number[i:]
	}
	return number, ""
}

func decimal(x fold.Float, verb byte, precision int) string {
	if x.Format().Width() <= 64 {
		return strconv.FormatFloat(x.Float64(), verb, precision, 64)
	}
	return x.Big().Text(verb, precision)
}

func (d *Directive) general(x fold.Float, digits int) string {
	mantissa, exponent := d.split(decimal(x, 'e', digits-1))
	if power, err := strconv.Atoi(exponent[1:]); err == nil && -4 <= power && power < digits {
		mantissa, exponent = decimal(x, 'f', digits-1-power), ""
	}
	if !d.Alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	return mantissa + exponent
}

// hexadecimal spells x as glibc does: the fraction is a whole number of digits, and the leading
// digit holds what is left of the significand, which is four bits on the x87 and one elsewhere.
func (d *Directive) hexadecimal(x fold.Float) string {
	format := x.Format()
	places, leadingBits := (format.Precision()-1)/4, (format.Precision()-1)%4+1
	significand, exponent := new(big.Int), 0
	if !x.Is(fold.Zero) {
		exponent = max(x.Big().MantExp(nil), 2-format.MaxExp()) - leadingBits
		new(big.Float).SetMantExp(x.Big(), 4*places-exponent).Int(significand)
	}
	if 0 <= d.Precision && d.Precision < places {
		shiftRounding(significand, 4*(places-d.Precision))
		places = d.Precision
	}
	digits := significand.Text(16)
	if len(digits) > places+1 {
		digits, exponent = digits[:places+1], exponent+4
	}
	digits = strings.Repeat("0", places+1-len(digits)) + digits
	fraction := strings.TrimRight(digits[1:], "0")
	fraction += strings.Repeat("0", max(d.Precision-len(fraction), 0))
	if fraction != "" {
		fraction = "." + fraction
	}
	if exponent >= 0 {
		return digits[:1] + fraction + "p+" + strconv.Itoa(exponent)
	}
	return digits[:1] + fraction + "p" + strconv.Itoa(exponent)
}

// shiftRounding divides n by 2^bits, rounding to nearest, ties to even.
func shiftRounding(n *big.Int, bits int) {
	up := n.Bit(bits-1) == 1 && (n.Bit(bits) == 1 || n.TrailingZeroBits() < uint(bits-1))
	if n.Rsh(n, uint(bits)); up {
		n.Add(n, big.NewInt(1))
	}
}
