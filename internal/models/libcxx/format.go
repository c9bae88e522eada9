package libcxx

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/iosbase"
)

// outputMember returns what a member of ostream or of its sentry does, or nil.
func (l localeLibrary) outputMember(name, operand string) func(*engine.Call) {
	writes := func(text func(c *engine.Call, s ios) []byte) func(*engine.Call) {
		return func(c *engine.Call) {
			s := l.iosOf(c, c.Arg(0))
			if b := s.buffer(); s.get(stateField) == 0 {
				b.write(text(c, s))
			}
		}
	}
	_, signed, isInteger := integerType(operand)
	switch {
	case name == "sentry":
		return func(c *engine.Call) {
			s := l.iosOf(c, c.Arg(1))
			s.buffer()
			c.StoreUint(c.Arg(0), 1, bit(s.get(stateField) == 0))
			c.StorePointer(c.Arg(0).Add(word), c.Arg(1))
		}
	case name == "~sentry":
		return func(c *engine.Call) { l.iosOf(c, c.LoadPointer(c.Arg(0).Add(word))).buffer() }
	case name == "flush":
		return func(c *engine.Call) { l.iosOf(c, c.Arg(0)).buffer() }
	case name == "put":
		return writes(func(c *engine.Call, _ ios) []byte { return []byte{byte(c.Uint(1))} })
	case name == "write":
		return writes(func(c *engine.Call, _ ios) []byte { return c.Read(c.Arg(1), c.Uint(2)) })
	case name != "operator<<":
	case operand == "bool":
		return writes(func(c *engine.Call, s ios) []byte { return s.boolean(c.Uint(1) & 1) })
	case operand == "float", operand == "double":
		return writes(func(_ *engine.Call, s ios) []byte { return s.float() })
	case isInteger:
		return writes(func(c *engine.Call, s ios) []byte { return s.integer(c.Uint(1), c.Int(1), signed) })
	}
	return nil
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// integerType returns the size of a type that streams treat as a number.
func integerType(name string) (size uint64, signed, ok bool) {
	name, unsigned := strings.CutPrefix(name, "unsigned ")
	size = map[string]uint64{"short": 2, "int": 4, "long": word, "long long": 8}[name]
	return size, !unsigned, size != 0
}

// fill returns the padding, which a stream sets when it first needs it.
func (s ios) fill() byte {
	if s.c.LoadUint(s.at.Add(fillIsSetField), 1) == 0 {
		s.set(fillField, ' ')
		s.c.StoreUint(s.at.Add(fillIsSetField), 1, 1)
	}
	return byte(s.get(fillField))
}

// padded returns an item at the stream's width, which serves once. Internal padding follows the first few bytes.
func (s ios) padded(item []byte, prefix int) []byte {
	const widest = 1 << 20
	width := int(int32(s.get(widthField)))
	if width > widest {
		s.c.Refuse(engine.MemoryLimit, "a field of %d characters", width)
	}
	s.set(widthField, 0)
	switch s.get(flagsField) & (iosbase.PadLeft | iosbase.PadRight | iosbase.PadInternal) {
	case iosbase.PadLeft:
		prefix = len(item)
	case iosbase.PadInternal:
	default:
		prefix = 0
	}
	return slices.Concat(item[:prefix], bytes.Repeat([]byte{s.fill()}, max(max(width, 0)-len(item), 0)), item[prefix:])
}

func (s ios) boolean(v uint64) []byte {
	if s.get(flagsField)&iosbase.BoolAlpha == 0 {
		return s.integer(v, int64(v), false)
	}
	if s.get(widthField) != 0 {
		s.c.Refuse(engine.ExternalCall, "@%s with a width, which the library does not apply to a word as the standard says", s.c.Func.Name)
	}
	return s.padded(strconv.AppendBool(nil, v != 0), 0)
}

// integer formats a number, given as its unsigned bits and as their signed reading.
func (s ios) integer(bits uint64, value int64, signed bool) []byte {
	return s.padded(iosbase.Integer(s.get(flagsField), bits, value, signed))
}

func (s ios) float() []byte {
	const mostDigits = 1 << 12
	flags, precision := s.get(flagsField), int(int32(s.get(precisionField)))
	d := cformat.Directive{Verb: 'g', Precision: max(precision, -1), Plus: flags&iosbase.ShowPos != 0, Alternate: flags&iosbase.ShowPoint != 0}
	switch {
	case flags&iosbase.Fixed != 0 && flags&iosbase.Scientific != 0, precision > mostDigits:
		s.c.Refuse(engine.ExternalCall, "@%s in hexadecimal or with a huge precision", s.c.Func.Name)
	case flags&iosbase.Fixed != 0:
		d.Verb = 'f'
	case flags&iosbase.Scientific != 0:
		d.Verb = 'e'
	}
	text := cxxstring.FormatFloat(s.c, 1, d)
	if flags&iosbase.Uppercase != 0 {
		text = bytes.ToUpper(text)
	}
	return s.padded(text, len(text)-len(bytes.TrimLeft(text, "+-")))
}

// inputMember returns what a member of istream or of its sentry does, or nil.
func (l localeLibrary) inputMember(name, operand string) func(*engine.Call) {
	if name == "sentry" {
		return func(c *engine.Call) {
			c.StoreUint(c.Arg(0), 1, bit(l.iosOf(c, c.Arg(1)).prepareInput(c.Uint(2)&1 == 0)))
		}
	}
	operand, isReference := strings.CutSuffix(operand, "&")
	size, signed, isInteger := integerType(operand)
	float := map[string]*ir.Type{"float": ir.Float, "double": ir.Double}[operand]
	if name != "operator>>" || !isReference || !isInteger && float == nil {
		return nil
	}
	return func(c *engine.Call) {
		switch s := l.iosOf(c, c.Arg(0)); {
		case !s.prepareInput(true):
		case isInteger:
			c.StoreUint(c.Arg(1), size, s.readInteger(8*int(size), signed))
		default:
			value, _ := cxxstring.ParseFloat(c, s.readNumber(plainFloat), float)
			c.StoreTyped(c.Arg(1), float, value)
		}
	}
}

// prepareInput does as a sentry does, and reports whether there may be something to read.
func (s ios) prepareInput(maySkip bool) bool {
	b := s.buffer()
	if s.get(stateField) != 0 {
		s.addState(iosbase.FailBit)
		return false
	}
	for maySkip && s.get(flagsField)&iosbase.SkipWS != 0 {
		char := b.peek()
		if char == endOfFile {
			s.addState(iosbase.FailBit | iosbase.EOFBit)
			return false
		}
		if char >= asciiChars || s.classes.of(rune(char))&s.classes.space == 0 {
			break
		}
		b.advance()
	}
	return true
}

// The numbers that every release reads alike. What follows one must not look like more of it.
var (
	plainInteger = regexp.MustCompile(`^[-+]?\d+$`)
	plainFloat   = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	mayBeNumber  = regexp.MustCompile(`[-+.0-9A-Za-z]`)
)

func (s ios) readNumber(form *regexp.Regexp) (text []byte) {
	b := s.buffer()
	char := b.peek()
	for ; char != endOfFile && mayBeNumber.Match([]byte{byte(char)}); char = b.peek() {
		text = append(text, byte(char))
		b.advance()
	}
	if !form.Match(text) || s.get(flagsField)&iosbase.BaseFlags != iosbase.Decimal {
		s.c.Refuse(engine.ExternalCall, "@%s of %.20q, which is not a plain decimal number", s.c.Func.Name, text)
	}
	if char == endOfFile {
		s.addState(iosbase.EOFBit)
	}
	return text
}

func (s ios) readInteger(bits int, signed bool) uint64 {
	text := strings.TrimPrefix(string(s.readNumber(plainInteger)), "+")
	value, err := strconv.ParseUint(text, 10, bits)
	if signed {
		var n int64
		n, err = strconv.ParseInt(text, 10, bits)
		value = uint64(n)
	}
	if err != nil {
		s.c.Refuse(engine.ExternalCall, "@%s of a number that is out of range", s.c.Func.Name)
	}
	return value
}
