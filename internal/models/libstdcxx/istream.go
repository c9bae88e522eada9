package libstdcxx

import (
	"math"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/iosbase"
)

// A reader is a stream during one input operation.
type reader struct {
	ios
	in    stringbuf
	count engine.Value // the field that gcount returns
}

const unlimited = math.MaxUint64

// input returns the function of a name whose first argument is an istream, or nil.
func input(name string, params []string) func(*engine.Call) {
	operand := strings.Join(params, ", ")
	if run := manipulate(operand); run != nil {
		return run
	}
	read, formatted := unformattedInput(name+"("+operand+")"), name == "operator>>" || name == "_M_extract"
	if formatted {
		read = extractor(operand)
	}
	if read == nil {
		return nil
	}
	return func(c *engine.Call) {
		s := iosOf(c, c.Arg(0))
		if r := (reader{s, s.buffer(), word.from(c, c.Arg(0))}); !formatted || r.ready(s.flags()&iosbase.SkipWS != 0) {
			read(c, r)
		}
	}
}

// ready is the sentry: it may skip white space, and fails the stream unless input can go on.
func (r reader) ready(skip bool) bool {
	if r.state() == 0 && skip {
		r.while(cformat.IsSpace)
	}
	if r.state() != 0 {
		r.addState(iosbase.FailBit)
	}
	return r.state() == 0
}

// runs consumes at most limit characters while accept holds, passing on each run that lies in one
// get area. It sets eofbit if it meets the end, and returns how many it consumed.
func (r reader) runs(limit uint64, accept func(byte) bool, each func([]byte)) (n uint64) {
	for n < limit {
		run := r.in.take(limit-n, accept)
		if len(run) == 0 {
			r.peek()
			break
		}
		each(run)
		n += uint64(len(run))
	}
	return n
}

func (r reader) while(accept func(byte) bool) (text []byte) {
	r.runs(unlimited, accept, func(run []byte) { text = append(text, run...) })
	return text
}

// peek returns the next character, or sets eofbit.
func (r reader) peek() int64 {
	char := r.in.peek()
	if char == endOfFile {
		r.addState(iosbase.EOFBit)
	}
	return char
}

func (r reader) next() int64 {
	r.peek()
	return r.in.next()
}

// accept consumes and returns the next character if it is in set.
func (r reader) accept(set string) string { return string(r.in.take(1, oneOf(set))) }

func oneOf(set string) func(byte) bool {
	return func(char byte) bool { return strings.IndexByte(set, char) >= 0 }
}

// single reads one character, counts it for gcount, and adds atEnd to the state if there is none.
func (r reader) single(atEnd uint64) int64 {
	char := int64(endOfFile)
	if r.ready(false) {
		if char = r.next(); char == endOfFile {
			r.addState(atEnd)
		}
	}
	r.c.StoreUint(r.count, r.c.PointerSize(), bit(char != endOfFile))
	return char
}

func unformattedInput(member string) func(*engine.Call, reader) {
	switch member {
	case "gcount()":
		return func(c *engine.Call, r reader) { c.Return(c.Load(r.count, r.c.PointerSize())) }
	case "get()":
		return func(c *engine.Call, r reader) { c.ReturnInt(r.single(iosbase.FailBit)) }
	case "get(char&)":
		return func(c *engine.Call, r reader) {
			if char := r.single(iosbase.FailBit); char != endOfFile {
				c.StoreUint(c.Arg(1), 1, uint64(char))
			}
		}
	case "ignore()":
		return func(_ *engine.Call, r reader) { r.single(0) }
	case "peek()":
		return func(c *engine.Call, r reader) {
			c.StoreUint(r.count, r.c.PointerSize(), 0)
			if c.ReturnInt(endOfFile); r.ready(false) {
				c.ReturnInt(r.peek())
			}
		}
	case "ws()":
		return func(c *engine.Call, r reader) {
			if r.state() != 0 {
				refuseByRelease(c, "on a stream that is not good")
			}
			r.while(cformat.IsSpace)
		}
	case "getline(string&)":
		return func(c *engine.Call, r reader) { r.line(c.Arg(1), '\n') }
	case "getline(string&, char)":
		return func(c *engine.Call, r reader) { r.line(c.Arg(1), byte(c.Uint(2))) }
	}
	return positioner(member)
}

// readString replaces a string's contents. It grows once for each run.
func (r reader) readString(target engine.Value, limit uint64, accept func(byte) bool) uint64 {
	s := narrow.Open(r.c, target)
	s.SetLength(0)
	return r.runs(limit, accept, func(run []byte) { s.Append(cxxstring.Bytes(run)) })
}

func (r reader) line(target engine.Value, delimiter byte) {
	if !r.ready(false) {
		return
	}
	n := r.readString(target, unlimited, func(char byte) bool { return char != delimiter })
	if r.next() == endOfFile && n == 0 {
		r.addState(iosbase.FailBit)
	}
}

func extractor(operand string) func(*engine.Call, reader) {
	switch operand {
	case "char&", "signed char&", "unsigned char&":
		return func(c *engine.Call, r reader) {
			if char := r.next(); char == endOfFile {
				r.addState(iosbase.FailBit)
			} else {
				c.StoreUint(c.Arg(1), 1, uint64(char))
			}
		}
	case "string&":
		return func(c *engine.Call, r reader) {
			limit := uint64(unlimited)
			if width := r.takeWidth(); width > 0 {
				limit = uint64(width)
			}
			if r.readString(c.Arg(1), limit, func(char byte) bool { return !cformat.IsSpace(char) }) == 0 {
				r.addState(iosbase.FailBit)
			}
			r.in.readable() // the library looks at one more character, even at the limit
		}
	case "bool&":
		return func(c *engine.Call, r reader) { c.StoreUint(c.Arg(1), 1, r.boolean()) }
	case "float&":
		return func(c *engine.Call, r reader) { r.float(c.Arg(1), ir.Float) }
	case "double&":
		return func(c *engine.Call, r reader) { r.float(c.Arg(1), ir.Double) }
	}
	if size, signed, ok := integerType(strings.TrimSuffix(operand, "&")); ok {
		return func(c *engine.Call, r reader) {
			c.StoreUint(c.Arg(1), size.bytes(c), r.integer(8*int(size.bytes(c)), signed))
		}
	}
	return nil
}

func (r reader) boolean() uint64 {
	if r.flags()&iosbase.BoolAlpha != 0 {
		r.c.Refuse(engine.ExternalCall, "@%s with boolalpha", r.c.Func.Name)
	}
	v := r.integer(64, true)
	if v > 1 {
		r.addState(iosbase.FailBit)
	}
	return min(v, 1)
}

const decimalDigits = "0123456789"

// integer reads a number. One that is missing gives zero and one that is too large is clamped.
func (r reader) integer(width int, signed bool) uint64 {
	sign, flags := r.accept("+-"), r.flags()&iosbase.BaseFlags
	base, digits, zero := 10, decimalDigits, r.accept("0")
	switch {
	case (flags == iosbase.Hexadecimal || flags == 0) && zero != "" && r.accept("xX") != "":
		zero = ""
		fallthrough
	case flags == iosbase.Hexadecimal:
		base, digits = 16, decimalDigits+"abcdefABCDEF"
	case flags == iosbase.Octal, flags == 0 && zero != "":
		base, digits = 8, decimalDigits[:8]
	}
	text := zero + string(r.while(oneOf(digits)))
	v, err := strconv.ParseUint(text, base, width)
	switch {
	case signed:
		var n int64
		n, err = strconv.ParseInt(sign+text, base, width)
		v = uint64(n)
	case sign == "-" && err == nil:
		v = -v
	}
	if err != nil {
		r.addState(iosbase.FailBit)
	}
	return v
}

func (r reader) float(target engine.Value, typ *ir.Type) {
	digits := func() string { return string(r.while(oneOf(decimalDigits))) }
	text := r.accept("+-") + digits() + r.accept(".") + digits()
	if strings.ContainsAny(text, decimalDigits) && r.accept("eE") != "" {
		text += "e" + r.accept("+-") + digits()
	}
	value, end := cxxstring.ParseFloat(r.c, []byte(text), typ)
	if end == 0 || end < len(text) {
		r.addState(iosbase.FailBit)
		value = make([]engine.Value, 1)
	}
	r.c.StoreTyped(target, typ, value)
}
