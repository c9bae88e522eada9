package libcxx

import (
	"strings"
	"unicode"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

const asciiChars = 128

// A classTable gives the bit of each class of characters, as std::ctype_base does.
type classTable struct {
	space, print, cntrl, upper, lower, alpha, digit, punct, xdigit, blank uint64
	word                                                                  uint64 // only std::regex has it
	alnum, graph                                                          uint64 // only the C library has them
	isShort                                                               bool   // a mask is a short, and not a long
}

// classesOf returns nil for a target whose classes are not known.
func classesOf(m *ir.Module) *classTable {
	switch has := func(part string) bool { return strings.Contains(m.Triple, part) }; {
	case has("-wasi"): // the library's own
		return &classTable{
			space: 1 << 0, print: 1 << 1, cntrl: 1 << 2, upper: 1 << 3, lower: 1 << 4, alpha: 1 << 5,
			digit: 1 << 6, punct: 1 << 7, xdigit: 1 << 8, blank: 1 << 9, word: 1 << 10,
		}
	case has("-linux-gnu") && !has("mips"):
		return &classTable{
			blank: 1 << 0, cntrl: 1 << 1, punct: 1 << 2, alnum: 1 << 3, word: 1 << 7, upper: 1 << 8, lower: 1 << 9,
			alpha: 1 << 10, digit: 1 << 11, xdigit: 1 << 12, space: 1 << 13, print: 1 << 14, graph: 1 << 15, isShort: true,
		}
	}
	return nil
}

func (t *classTable) maskSize(c *engine.Call) uint64 {
	if t.isShort {
		return 2
	}
	return c.PointerSize()
}

// fill stores the classic locale's mask for each character of ASCII.
func (t *classTable) fill(c *engine.Call, masks engine.Value) {
	size := t.maskSize(c)
	for char := range rune(asciiChars) {
		c.StoreUint(masks.Add(uint64(char)*size), size, t.of(char))
	}
	withholdFrom(asciiChars*size)(c, masks)
}

func (t *classTable) of(char rune) (mask uint64) {
	switch visible := t.print | t.graph; {
	case unicode.IsControl(char):
		mask = t.cntrl
	case char == ' ':
		mask = t.print
	case unicode.IsDigit(char):
		mask = visible | t.alnum | t.digit
	case unicode.IsUpper(char):
		mask = visible | t.alnum | t.alpha | t.upper
	case unicode.IsLower(char):
		mask = visible | t.alnum | t.alpha | t.lower
	default:
		mask = visible | t.punct
	}
	for members, bit := range map[string]uint64{" \t": t.blank, " \t\n\v\f\r": t.space, "0123456789abcdefABCDEF": t.xdigit} {
		if strings.ContainsRune(members, char) {
			mask |= bit
		}
	}
	return mask
}

// named returns the mask that a regular expression means by a name, or 0.
func (t *classTable) named(name string, ignoresCase bool) uint64 {
	alnum := t.alpha | t.digit
	mask := map[string]uint64{
		"alnum": alnum, "alpha": t.alpha, "blank": t.blank, "cntrl": t.cntrl, "d": t.digit, "digit": t.digit,
		"graph": alnum | t.punct, "lower": t.lower, "print": t.print, "punct": t.punct, "s": t.space, "space": t.space,
		"upper": t.upper, "w": t.word | alnum | t.upper | t.lower, "xdigit": t.xdigit,
	}[name]
	if ignoresCase && mask&(t.upper|t.lower) != 0 {
		mask |= t.alpha
	}
	return mask
}
