package irtext

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// integer reads an integer literal, cut to t's width as LLVM cuts it.
func (p *parser) integer(t *ir.Type) *ir.Scalar {
	text := p.token()
	if v, err := strconv.ParseInt(text, 10, 64); err == nil {
		p.next()
		return ir.ConstInt(t, v)
	}
	n, ok := parseBigInt(text)
	if !ok {
		p.unexpected("a constant of type " + t.String())
	}
	p.next()
	mask := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits))
	return scalarFromBig(t, n.And(n, mask.Sub(mask, big.NewInt(1))))
}

func parseBigInt(text string) (*big.Int, bool) {
	if len(text) > MaxIntBits/3 {
		return nil, false
	}
	if !isHexWord(text) || text[0] == 'f' {
		return new(big.Int).SetString(text, 10)
	}
	n, ok := new(big.Int).SetString(text[3:], 16)
	if ok && text[0] == 's' && n.Sign() != 0 {
		// The highest set bit is the sign.
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())))
	}
	return n, ok
}

func isHexWord(s string) bool {
	return len(s) > 3 && s[1:3] == "0x" && (s[0] == 'u' || s[0] == 's' || s[0] == 'f')
}

func scalarFromBig(t *ir.Type, n *big.Int) *ir.Scalar {
	c := ir.ConstInt(t, 0)
	bytes := n.Bytes()
	for i, b := range bytes {
		place := len(bytes) - 1 - i
		c.Words[place/8] |= uint64(b) << (place % 8 * 8)
	}
	return c
}

func (p *parser) float(t *ir.Type) *ir.Scalar {
	words, ok := floatWords(t, p.token())
	if !ok {
		p.unexpected("a constant that " + t.String() + " holds exactly")
	}
	p.next()
	return &ir.Scalar{Typ: t, Words: words}
}

// hexPrefix returns how the raw bits of a float are introduced.
func hexPrefix(t *ir.Type) string {
	switch t.Name {
	case "half":
		return "0xH"
	case "bfloat":
		return "0xR"
	case "x86_fp80":
		return "0xK"
	case "fp128":
		return "0xL"
	case "ppc_fp128":
		return "0xM"
	}
	return "0x"
}

func floatWords(t *ir.Type, text string) ([]uint64, bool) {
	if digits, ok := strings.CutPrefix(text, "f0x"); ok {
		n, ok := new(big.Int).SetString(digits, 16)
		if !ok || n.Sign() < 0 || n.BitLen() > t.Bits {
			return nil, false
		}
		return scalarFromBig(t, n).Words, true
	}
	if digits, ok := strings.CutPrefix(text, hexPrefix(t)); ok && t.Bits != 32 && t.Bits != 64 {
		return rawFloatWords(t, digits)
	}
	value, ok := narrowFloatBits(t, text)
	return []uint64{value}, ok
}

func rawFloatWords(t *ir.Type, digits string) ([]uint64, bool) {
	if t.Bits == 16 {
		value, err := strconv.ParseUint(digits, 16, 16)
		return []uint64{value}, err == nil
	}
	if len(digits) != t.Bits/4 {
		return nil, false
	}
	first, err1 := strconv.ParseUint(digits[:len(digits)-16], 16, 64)
	second, err2 := strconv.ParseUint(digits[len(digits)-16:], 16, 64)
	if t.Bits == 80 {
		first, second = second, first // the 128-bit spellings put the low word first
	}
	return []uint64{first, second}, err1 == nil && err2 == nil
}

// narrowFloatBits reads a literal that is spelled as a double, for a type of at most 64 bits.
func narrowFloatBits(t *ir.Type, text string) (uint64, bool) {
	double, ok := doubleBits(text)
	if !ok || t.Bits >= 64 {
		return double, ok && t.Bits == 64
	}
	format := formatOf(t)
	narrow := format.narrow(double)
	return narrow, format.widen(narrow) == double
}

func doubleBits(text string) (uint64, bool) {
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		value, err := strconv.ParseUint(digits, 16, 64)
		return value, err == nil
	}
	switch text {
	case "+qnan":
		return 0x7FF8 << 48, true
	case "-qnan":
		return 0xFFF8 << 48, true
	}
	if !strings.Contains(text, ".") && text != "+inf" && text != "-inf" {
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	return math.Float64bits(value), err == nil || math.IsInf(value, 0)
}

// A floatFormat is an IEEE format narrower than double. Its conversions work on bits, because
// the host's would change a signalling NaN.
type floatFormat struct{ exponentBits, fractionBits int }

const (
	doubleFractionBits = 52
	doubleBias         = 1023
	doubleMaxExponent  = 0x7FF
)

func formatOf(t *ir.Type) floatFormat {
	switch t.Name {
	case "half":
		return floatFormat{5, 10}
	case "bfloat":
		return floatFormat{8, 7}
	}
	return floatFormat{8, 23}
}

// narrow cuts a double down to the format. The result is exact if it widens to the same double.
func (f floatFormat) narrow(double uint64) uint64 {
	maxExponent := 1<<f.exponentBits - 1
	exponent, fraction := int(double>>doubleFractionBits&doubleMaxExponent), double&(1<<doubleFractionBits-1)
	shift := doubleFractionBits - f.fractionBits
	if exponent = min(exponent-doubleBias+maxExponent/2, maxExponent); exponent <= 0 {
		fraction |= 1 << doubleFractionBits
		shift, exponent = shift+1-exponent, 0
	}
	return double>>63<<(f.exponentBits+f.fractionBits) | uint64(exponent)<<f.fractionBits | fraction>>shift
}

func (f floatFormat) widen(value uint64) uint64 {
	maxExponent := 1<<f.exponentBits - 1
	sign := value >> (f.exponentBits + f.fractionBits) << 63
	exponent, fraction := int(value>>f.fractionBits)&maxExponent, value&(1<<f.fractionBits-1)
	switch {
	case exponent == maxExponent:
		exponent = doubleMaxExponent
	case exponent != 0:
		exponent += doubleBias - maxExponent/2
	case fraction != 0:
		shift := f.fractionBits + 1 - bits.Len64(fraction)
		fraction = fraction << shift & (1<<f.fractionBits - 1)
		exponent = doubleBias - maxExponent/2 + 1 - shift
	}
	return sign | uint64(exponent)<<doubleFractionBits | fraction<<(doubleFractionBits-f.fractionBits)
}
