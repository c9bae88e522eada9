package libc

import (
	"bytes"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
)

func numberFunctions() table {
	t := table{
		"atoi": {takes(reads), atoi}, "atol": {takes(reads), atoi}, "atoll": {takes(reads), atoi},
		"atof": {takes(reads), func(c call) { c.convertFloat(value{}) }},

		"__errno_location": {takes(), errnoLocation}, "__errno": {takes(), errnoLocation},
		"__error": {takes(), errnoLocation}, "_errno": {takes(), errnoLocation},
	}
	for suffix, sign := range map[string]fold.Signedness{
		"l": fold.Signed, "ll": fold.Signed, "imax": fold.Signed, "ul": fold.Unsigned, "ull": fold.Unsigned, "umax": fold.Unsigned,
	} {
		for prefix, c23 := range map[string]bool{"": false, "__isoc23_": true} {
			t[prefix+"strto"+suffix] = function{takes(escapes, escapes, ignores), strtol(sign, c23)}
			t[prefix+"wcsto"+suffix] = function{takes(escapes, escapes, ignores), wide(strtol(sign, c23))}
		}
	}
	for _, suffix := range []string{"f", "d", "ld"} {
		t["strto"+suffix], t["wcsto"+suffix] = function{takes(escapes, escapes), strtod}, function{takes(escapes, escapes), wide(strtod)}
	}
	return t
}

func errnoLocation(c call) { c.Return(c.Errno()) }

// numeral returns the start of the string at p: enough to hold any number that it starts with,
// and little more, so that parsing a long list takes linear time. An integer in ASCII reads the
// same in every locale.
func (c call) numeral(p value, float bool) (text []byte) {
	if float {
		c.NeedLocale()
	}
	for previous := byte(' '); ; {
		char := c.at(p, uint64(len(text)))
		b := byte(char)
		var wanted bool
		switch {
		case char > 0x7f:
			c.NeedLocale()
		case cformat.IsSpace(b):
			wanted = cformat.IsSpace(previous)
		case b == '+' || b == '-':
			wanted = cformat.IsSpace(previous) || float && (previous == 'e' || previous == 'p')
		case b == '.' || b == '(' || b == ')':
			wanted = float && bytes.IndexByte(text, b) < 0
		case b == '_':
			wanted = float
		default:
			wanted = classesOf(int64(b))&alnum != 0
		}
		if !wanted {
			return text
		}
		text, previous = append(text, b), cformat.ToLower(b)
	}
}

// storeEnd stores where a number ends, unless out is null.
func (c call) storeEnd(out value, end int) {
	if end == 0 {
		c.need(glibc, "whether errno is set when there is no number")
	}
	if !c.IsNull(out) {
		c.StorePointer(out, c.advance(c.Arg(0), uint64(end)))
	}
}

func (c call) resultBits() int {
	t := c.ResultType()
	if t.Kind != ir.IntKind || t.Bits > 64 {
		c.Refuse(engine.Unsupported, "@%s is declared with the unexpected result type %s", c.Func.Name, t)
	}
	return t.Bits
}

func (c call) clamp(n cformat.Int, width int, sign fold.Signedness) uint64 {
	bits, fits := n.Value(width, sign)
	if !fits {
		c.need(unix, "where errno is")
		c.SetErrno(outOfRange)
	}
	return bits
}

func strtol(sign fold.Signedness, c23 bool) func(call) {
	return func(c call) {
		base := c.Int(2)
		if base < 0 || base == 1 || base > 36 {
			if c.process == nil {
				c.Refuse(engine.Errno, "@%s with the base %d", c.Func.Name, base)
			}
			c.SetErrno(invalid)
			c.ReturnUint(0)
			return
		}
		if base > 'i'-'a'+10 { // that digit has another capital in Turkish
			c.NeedLocale()
		}
		n := cformat.ParseInt(c.numeral(c.Arg(0), false), int(base), c23)
		if n.Binary || n.Dangling {
			c.need(glibc, "how this prefix is read")
		}
		c.storeEnd(c.Arg(1), n.End)
		c.ReturnUint(c.clamp(n, c.resultBits(), sign))
	}
}

func atoi(c call) {
	n, width := cformat.ParseInt(c.numeral(c.Arg(0), false), 10, false), c.resultBits()
	if _, fits := n.Value(width, fold.Signed); !fits {
		c.need(glibc, "what a number out of range gives")
	}
	if n.End == 0 {
		c.need(glibc|musl|wasi, "whether errno is set when there is no number")
	}
	c.ReturnUint(c.clamp(n, max(width, 8*int(c.longSize)), fold.Signed))
}

func strtod(c call) { c.convertFloat(c.Arg(1)) }

func (c call) convertFloat(end value) {
	f := c.parseFloat(c.numeral(c.Arg(0), true), c.ResultType())
	c.storeEnd(end, f.End)
	c.Return(wordsOf(f.Value)...)
}

func (c call) formatOf(t *ir.Type) fold.Format {
	if t != nil {
		if format, ok := arith.FormatOf(t); ok {
			return format
		}
	}
	c.Refuse(engine.Unsupported, "@%s on a floating-point type that is not evaluated", c.Func.Name)
	return 0
}

// wideFloatSteps is the price of one conversion with big numbers.
const wideFloatSteps = 200

func (c call) parseFloat(text []byte, t *ir.Type) cformat.Float {
	c.need(unix, "how numbers are rounded")
	if t != nil && t.Bits > 64 {
		c.need(unix&^wasi, "whether long double is supported") // there the link chooses
	}
	c.Charge(wideFloatSteps)
	c.NeedUnreadFlags()
	f := cformat.ParseFloat(text, c.formatOf(t))
	if c.Machine.Target.MayFlush(f.Value) {
		c.need(glibc, "whether flush-to-zero affects a subnormal") // glibc works in integers
	}
	c.Exert(f.Effort)
	if f.Status&fold.Inexact != 0 {
		c.NeedRounding()
	}
	if f.Value.Is(fold.NaN|fold.Subnormal) || f.OutOfRange() {
		c.need(glibc, "what a NaN or a number out of range gives")
	}
	if f.Disputed {
		c.need(0, "what this number gives, and whether it sets errno")
	}
	if f.OutOfRange() {
		c.SetErrno(outOfRange)
	}
	return f
}

func wordsOf(x fold.Float) []value {
	var bits [2]uint64
	n := (x.Format().Width() + 63) / 64
	x.Bits().PutWords(bits[:n])
	return []value{{Bits: bits[0]}, {Bits: bits[1]}}[:n]
}
