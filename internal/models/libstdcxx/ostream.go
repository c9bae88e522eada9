package libstdcxx

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/iosbase"
	"github.com/globalopt/globalopt/memory"
)

// A writer is a stream that is ready for output.
type writer struct {
	ios
	out stringbuf
}

// output returns the function of a name whose first argument is an ostream, or nil.
func output(name string, params []string) func(*engine.Call) {
	operand := strings.Join(params, ", ")
	if run := manipulate(operand); run != nil {
		return run
	}
	write := unformatted(name, operand)
	if name == "operator<<" || name == "_M_insert" || name == "__ostream_insert" {
		write = inserter(operand)
	}
	if write == nil {
		return nil
	}
	return func(c *engine.Call) {
		s := iosOf(c, c.Arg(0))
		w := writer{s, s.buffer()}
		if s.state() != 0 {
			refuseByRelease(c, "on a stream that is not good")
		}
		write(c, w)
	}
}

func unformatted(name, operand string) func(*engine.Call, writer) {
	switch name + "(" + operand + ")" {
	case "put(char)":
		return func(c *engine.Call, w writer) { w.out.write([]byte{byte(c.Uint(1))}) }
	case "write(char const*, long)", "write(char const*, int)":
		return func(c *engine.Call, w writer) { w.out.write(c.Read(c.Arg(1), c.Uint(2))) }
	case "endl()":
		return func(_ *engine.Call, w writer) { w.out.write([]byte{'\n'}) }
	case "ends()":
		return func(_ *engine.Call, w writer) { w.out.write([]byte{0}) }
	case "flush()":
		return func(*engine.Call, writer) {}
	case "tellp()":
		return func(c *engine.Call, w writer) {
			w.out.needMode(modeOut, "writing")
			w.out.catchUp()
			c.Return(memory.Bits(w.out.area(putField).pos), engine.Value{})
		}
	}
	return nil
}

func inserter(operand string) func(*engine.Call, writer) {
	switch operand {
	case "char", "signed char", "unsigned char":
		return func(c *engine.Call, w writer) { w.padded(nil, []byte{byte(c.Uint(1))}) }
	case "char const*", "signed char const*", "unsigned char const*":
		return func(c *engine.Call, w writer) { w.padded(nil, c.CString(c.Arg(1))) }
	case "char const*, long", "char const*, int":
		return func(c *engine.Call, w writer) { w.padded(nil, c.Read(c.Arg(1), c.Uint(2))) }
	case "string const&":
		return func(c *engine.Call, w writer) { w.padded(nil, narrow.Open(c, c.Arg(1)).Bytes()) }
	case "streambuf*":
		return func(c *engine.Call, w writer) {
			source := stringbufAt(c, c.Arg(1))
			if source == w.out {
				c.Refuse(engine.ExternalCall, "@%s copies a stream to itself", c.Func.Name)
			}
			if source.peek() == endOfFile {
				w.addState(iosbase.FailBit)
			}
			for source.peek() != endOfFile {
				w.out.write(source.take(unlimited, anyChar))
			}
		}
	case "bool":
		return func(c *engine.Call, w writer) {
			if v := c.Uint(1) & 1; w.flags()&iosbase.BoolAlpha != 0 {
				w.padded(nil, strconv.AppendBool(nil, v != 0))
			} else {
				w.integer(v, int64(v), true)
			}
		}
	case "float", "double", "long double":
		return func(_ *engine.Call, w writer) { w.float() }
	}
	if _, signed, ok := integerType(operand); ok {
		return func(c *engine.Call, w writer) { w.integer(c.Uint(1), c.Int(1), signed) }
	}
	return nil
}

// integerType returns the size of a type that streams treat as a number.
func integerType(name string) (size offset, signed, ok bool) {
	name, unsigned := strings.CutPrefix(name, "unsigned ")
	switch name {
	case "short":
		size = 2
	case "int":
		size = 4
	case "long":
		size = word
	case "long long":
		size = 8
	}
	return size, !unsigned, size != 0
}

// padded writes an item, padded to the stream's width. Internal padding follows the prefix.
func (w writer) padded(prefix, body []byte) {
	const widest = 1 << 20
	width := w.takeWidth()
	if width > widest {
		w.c.Refuse(engine.MemoryLimit, "a field of %d characters", width)
	}
	padding := bytes.Repeat([]byte{w.fill()}, max(int(max(width, 0))-len(prefix)-len(body), 0))
	switch w.flags() & (iosbase.PadLeft | iosbase.PadRight | iosbase.PadInternal) {
	case iosbase.PadLeft:
		w.out.write(slices.Concat(prefix, body, padding))
	case iosbase.PadInternal:
		w.out.write(slices.Concat(prefix, padding, body))
	default:
		w.out.write(slices.Concat(padding, prefix, body))
	}
}

// integer writes a number, given as its unsigned bits and as their signed reading.
func (w writer) integer(bits uint64, value int64, signed bool) {
	text, prefix := iosbase.Integer(w.flags(), bits, value, signed)
	w.padded(text[:prefix], text[prefix:])
}

func (w writer) float() {
	const mostDigits = 1 << 12
	c, flags := w.c, w.flags()
	precision := cxxabi.LoadOffset(c, w.field(precisionField))
	d := cformat.Directive{Verb: 'g', Precision: int(max(precision, -1)), Plus: flags&iosbase.ShowPos != 0, Alternate: flags&iosbase.ShowPoint != 0}
	switch {
	case flags&iosbase.Fixed != 0 && flags&iosbase.Scientific != 0, precision > mostDigits:
		c.Refuse(engine.ExternalCall, "@%s in hexadecimal or with a huge precision", c.Func.Name)
	case flags&iosbase.Fixed != 0:
		d.Verb = 'f'
	case flags&iosbase.Scientific != 0:
		d.Verb = 'e'
	}
	text := cxxstring.FormatFloat(c, 1, d)
	if flags&iosbase.Uppercase != 0 {
		text = bytes.ToUpper(text)
	}
	digits := bytes.TrimLeft(text, "+-")
	w.padded(text[:len(text)-len(digits)], digits)
}
