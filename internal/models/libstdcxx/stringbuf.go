package libstdcxx

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/mangled"
	"github.com/globalopt/globalopt/memory"
)

// A stringbuf is a get area and a put area within the capacity of a string.
type stringbuf struct {
	c  *engine.Call
	at engine.Value
}

// The fields of basic_stringbuf.
const (
	getField          = word
	putField          = 4 * word
	bufferLocaleField = 7 * word
	modeField         = 8 * word
	stringField       = 9 * word
	stringbufSize     = 11*word + 16
)

// The open modes.
const (
	modeAppend = 1
	modeAtEnd  = 2
	modeIn     = 8
	modeOut    = 16
)

const stringbufTable = "_ZTVNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE"

func stringbufAt(c *engine.Call, at engine.Value) stringbuf {
	if g := c.Machine.GlobalAt(cxxabi.Exact(c, c.LoadPointer(at))); g == nil || g.Name != stringbufTable {
		c.Refuse(engine.ExternalCall, "@%s on a stream that is not over a string", c.Func.Name)
	}
	return stringbuf{c, at}
}

func (b stringbuf) field(o offset) engine.Value { return o.from(b.c, b.at) }

// An area is three pointers: a start, and here as offsets from it, a position and an end.
type area struct {
	start    engine.Value
	pos, end uint64
}

func (b stringbuf) area(field offset) area {
	c, p := b.c, b.field(field)
	start := c.LoadPointer(p)
	return area{start, cxxabi.Distance(c, start, c.LoadPointer(word.from(c, p))), cxxabi.Distance(c, start, c.LoadPointer((2*word).from(c, p)))}
}

func (b stringbuf) setArea(field offset, a area) {
	for i, n := range []uint64{0, a.pos, a.end} {
		b.c.StorePointer(b.field(field+offset(i)*word), a.start.Add(n))
	}
}

func (b stringbuf) mode() uint64              { return b.c.LoadUint(b.field(modeField), 4) }
func (b stringbuf) string() *cxxstring.String { return narrow.Open(b.c, b.field(stringField)) }

// An initialText constructs a buffer's string. It is nil if the buffer starts without areas.
type initialText func(at engine.Value)

// bufferArguments returns the reader of a constructor's text and mode, or nil.
func bufferArguments(params []string) func(*engine.Call) (initialText, uint64) {
	switch strings.Join(params, ", ") {
	case "":
		return func(*engine.Call) (initialText, uint64) { return nil, modeIn | modeOut }
	case "std::_Ios_Openmode":
		return func(c *engine.Call) (initialText, uint64) { return nil, c.Uint(1) }
	case "string const&, std::_Ios_Openmode":
		return func(c *engine.Call) (initialText, uint64) {
			return func(at engine.Value) { narrow.Construct(c, at, narrow.Open(c, c.Arg(1)).Text()) }, c.Uint(2)
		}
	case "string&&, std::_Ios_Openmode":
		return func(c *engine.Call) (initialText, uint64) {
			return func(at engine.Value) { moveConstruct(narrow.Raw(c, at), c.Arg(1)) }, c.Uint(2)
		}
	}
	return nil
}

// fillStringbufTable stores the virtual functions that istreambuf_iterator calls.
func fillStringbufTable(c *engine.Call) {
	const underflowSlot, uflowSlot = 9, 10
	t := ir.FuncOf(ir.I32, cxxabi.PointerType(c))
	setVirtual(c, underflowSlot, "_ZN"+cxx11Class("stringbuf")+"9underflowEv", t)
	setVirtual(c, uflowSlot, "_ZNSt15basic_streambufIcSt11char_traitsIcEE5uflowEv", t)
}

func stringbufMember(sig mangled.Signature) func(*engine.Call) {
	switch sig.Member() {
	case "underflow()", "sgetc()":
		return func(c *engine.Call) { c.ReturnInt(stringbufAt(c, c.Arg(0)).peek()) }
	case "uflow()", "sbumpc()":
		return func(c *engine.Call) { c.ReturnInt(stringbufAt(c, c.Arg(0)).next()) }
	case "_M_sync(char*, unsigned long, unsigned long)", "_M_sync(char*, unsigned int, unsigned int)":
		return func(c *engine.Call) {
			b := stringbufAt(c, c.Arg(0))
			if c.Arg(1) != b.string().Data {
				c.Refuse(engine.ExternalCall, "@%s with a buffer of the program's", c.Func.Name)
			}
			b.sync(c.Uint(2), c.Uint(3))
		}
	}
	if read := bufferArguments(sig.Params); read != nil && sig.Name == "basic_stringbuf" {
		return func(c *engine.Call) { stringbuf{c, c.Arg(0)}.construct(read(c)) }
	}
	return textMember(sig.Member(), 0)
}

// textMember returns the members that get or set all the text, of an object with a stringbuf at an offset.
func textMember(member string, at offset) func(*engine.Call) {
	buffer := func(c *engine.Call, arg int) stringbuf { return stringbufAt(c, at.from(c, c.Arg(arg))) }
	switch member {
	case "str()":
		return func(c *engine.Call) {
			text := buffer(c, 1).text()
			narrow.Construct(c, c.Arg(0), cxxstring.Text{}).Assign(text)
		}
	case "str() &&":
		return func(c *engine.Call) {
			b := buffer(c, 1)
			b.string().SetLength(b.text().Length)
			moveConstruct(narrow.Raw(c, c.Arg(0)), b.string().At)
			b.sync(0, 0)
		}
	case "view()":
		return func(c *engine.Call) {
			text := buffer(c, 0).text()
			c.Return(memory.Bits(text.Length), text.At)
		}
	case "str(string const&)":
		return func(c *engine.Call) {
			b := buffer(c, 0)
			b.string().Assign(narrow.Open(c, c.Arg(1)).Text())
			b.rewind()
		}
	case "str(string&&)":
		return func(c *engine.Call) {
			b := buffer(c, 0)
			moveAssign(b.string(), c.Arg(1))
			b.rewind()
		}
	}
	return nil
}

func (b stringbuf) construct(start initialText, mode uint64) {
	const tableWords = 16
	c := b.c
	c.Fill(b.at, 0, stringField.bytes(c))
	c.StorePointer(b.at, c.Symbol(stringbufTable, ir.ArrayOf(tableWords, cxxabi.PointerType(c))).Add(2*c.PointerSize()))
	constructLocale(c, b.field(bufferLocaleField))
	c.StoreUint(b.field(modeField), 4, mode)
	if start == nil {
		narrow.Construct(c, b.field(stringField), cxxstring.Text{})
		return
	}
	start(b.field(stringField))
	b.rewind()
}

func (b stringbuf) destroy() {
	needClassic(b.c, b.field(bufferLocaleField))
	b.string().Dispose()
}

func (b stringbuf) rewind() {
	if b.mode()&(modeAppend|modeAtEnd) != 0 {
		b.sync(0, b.string().Length)
	} else {
		b.sync(0, 0)
	}
}

// sync lays the areas over the string. Without a get area, its pointers mark the end of the text.
func (b stringbuf) sync(get, put uint64) {
	s, mode := b.string(), b.mode()
	if mode&modeOut != 0 {
		b.setArea(putField, area{s.Data, put, s.Capacity})
		b.setArea(getField, area{start: s.Char(s.Length)})
	}
	if mode&modeIn != 0 {
		b.setArea(getField, area{s.Data, get, s.Length})
	}
}

// text returns all that the buffer holds, which may go past the length of its string.
func (b stringbuf) text() cxxstring.Text {
	c, text := b.c, b.string().Text()
	if get, put := b.area(getField), b.area(putField); !put.start.IsNull() {
		text = cxxstring.Text{At: put.start, Length: put.pos}
		if !get.start.IsNull() {
			text.Length = max(put.pos, cxxabi.Distance(c, put.start, get.start.Add(get.end)))
		}
	}
	return text
}

func (b stringbuf) needMode(mode uint64, purpose string) {
	if b.mode()&mode == 0 {
		b.c.Refuse(engine.ExternalCall, "@%s on a stream that is not open for %s", b.c.Func.Name, purpose)
	}
}

func (b stringbuf) write(text []byte) {
	b.needMode(modeOut, "writing")
	for len(text) > 0 {
		put := b.area(putField)
		if put.pos >= put.end {
			b.overflow(put, text[0])
			text = text[1:]
			continue
		}
		n := min(put.end-put.pos, uint64(len(text)))
		b.c.Write(put.start.Add(put.pos), text[:n])
		put.pos, text = put.pos+n, text[n:]
		b.setArea(putField, put)
	}
}

// overflow writes one character when the put area is full.
func (b stringbuf) overflow(put area, char byte) {
	const smallestGrowth = 512
	s, get := b.string(), b.area(getField)
	if put.end < s.Capacity { // the first use of the string's own room
		b.c.StoreUint(s.Char(put.pos), 1, uint64(char))
		b.setArea(putField, area{s.Data, put.pos + 1, s.Capacity})
		if b.mode()&modeIn != 0 {
			b.setArea(getField, area{s.Data, get.pos, get.end + 1})
		}
		return
	}
	s.Length = put.end
	s.Regrow(max(2*s.Capacity, smallestGrowth), 0, put.end, 0, cxxstring.Bytes([]byte{char}))
	s.SetLength(put.end + 1)
	b.sync(get.pos, put.pos+1)
}

// catchUp extends the get area over what has been written, as the library does on each seek or
// underflow. The moment matters: in_avail and readsome see only the get area.
func (b stringbuf) catchUp() {
	get, put := b.area(getField), b.area(putField)
	switch {
	case put.start.IsNull():
	case b.mode()&modeIn == 0:
		b.setArea(getField, area{start: put.start.Add(b.text().Length)})
	case put.pos > get.end:
		get.end = put.pos
		b.setArea(getField, get)
	}
}

// readable returns the get area, after an underflow if it is used up.
func (b stringbuf) readable() area {
	if get := b.area(getField); get.pos < get.end || b.mode()&modeIn == 0 {
		return get
	}
	b.catchUp()
	return b.area(getField)
}

const endOfFile = -1

// peek returns the next character, or endOfFile.
func (b stringbuf) peek() int64 {
	get := b.readable()
	if get.pos >= get.end {
		return endOfFile
	}
	return int64(b.c.LoadUint(get.start.Add(get.pos), 1))
}

func (b stringbuf) next() int64 {
	char := b.peek()
	b.take(1, anyChar)
	return char
}

func anyChar(byte) bool { return true }

// take consumes and returns at most limit characters of the get area, while accept holds.
func (b stringbuf) take(limit uint64, accept func(byte) bool) (run []byte) {
	get := b.readable()
	for ; get.pos < get.end && uint64(len(run)) < limit; get.pos++ {
		char := byte(b.c.LoadUint(get.start.Add(get.pos), 1))
		if !accept(char) {
			break
		}
		run = append(run, char)
	}
	b.setArea(getField, get)
	return run
}
