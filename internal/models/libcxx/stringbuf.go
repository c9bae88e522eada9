package libcxx

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
)

// The fields of a string buffer. Each area is three pointers: its start, its next byte and its end.
const (
	bufferLocaleField = 1 * word
	getField          = 2 * word
	putField          = 5 * word
	stringField       = 8 * word
	highField         = 11 * word // the end of what has been written
	modeField         = 12 * word
	stringbufSize     = 13 * word

	areaNext, areaEnd = word, 2 * word
)

// The bits of a mode.
const (
	modeAtEnd = 0x03 // app and ate
	modeIn    = 0x08
	modeOut   = 0x10
)

const endOfFile = -1

// A stringbuf is a basic_stringbuf. Its pointers lead into its string, whose size is its capacity if it can be written.
type stringbuf struct {
	c    *engine.Call
	at   engine.Value
	text *cxxstring.String
	mode uint64
}

const streambufClass = "St3__115basic_streambufIcNS_11char_traitsIcEEE"

func virtualTable(c *engine.Call, class string) engine.Value {
	const words = 16
	return c.Symbol("_ZTVN"+class+"E", ir.ArrayOf(words, cxxabi.PointerType(c))).Add(2 * word)
}

func (l localeLibrary) stringbufAt(c *engine.Call, p engine.Value) stringbuf {
	if c.IsNull(p) || c.LoadPointer(p) != virtualTable(c, l.mangledClass("stringbuf")) {
		c.Refuse(engine.ExternalCall, "@%s on a buffer other than a string's", c.Func.Name)
	}
	return stringbuf{c, p, l.strings.Open(c, p.Add(stringField)), c.LoadUint(p.Add(modeField), word)}
}

// fillStringbufTable stores the virtual functions that the headers call to read and write.
func (l localeLibrary) fillStringbufTable(c *engine.Call) {
	p, own, inherited := cxxabi.PointerType(c), "_ZN"+l.mangledClass("stringbuf"), "_ZN"+l.symbol(streambufClass)
	set := func(slot uint64, name string, params ...*ir.Type) {
		c.StorePointer(c.Arg(0).Add(slot*word), c.Symbol(name, ir.FuncOf(ir.I32, params...)))
	}
	set(11, own+"9underflowEv", p)
	set(12, inherited+"5uflowEv", p)
	set(14, inherited+"6xsputnEPKcl", p, p, ir.I32)
	set(15, own+"8overflowEi", p, ir.I32)
}

// offset returns how far into the string a field points. A null pointer counts as its start.
func (b stringbuf) offset(field uint64) uint64 {
	if p := b.c.LoadPointer(b.at.Add(field)); !b.c.IsNull(p) {
		return cxxabi.Distance(b.c, b.text.Data, p)
	}
	return 0
}

func (b stringbuf) point(field, offset uint64) {
	b.c.StorePointer(b.at.Add(field), b.text.Data.Add(offset))
}

func (b stringbuf) setArea(field, next, end uint64) {
	b.point(field, 0)
	b.point(field+areaNext, next)
	b.point(field+areaEnd, end)
}

// catchUp moves the mark past what has been written, and returns it.
func (b stringbuf) catchUp() uint64 {
	high := b.offset(highField)
	if next := b.offset(putField + areaNext); next > high {
		b.point(highField, next)
		return next
	}
	return high
}

func (b stringbuf) useCapacity() {
	b.text.Append(cxxstring.Repeat(engine.Value{}, b.text.Capacity-b.text.Length))
}

// restart sets the areas up for a new string.
func (b stringbuf) restart() {
	length := b.text.Length
	if b.c.StoreUint(b.at.Add(highField), word, 0); b.mode&(modeIn|modeOut) != 0 {
		b.point(highField, length)
	}
	if b.mode&modeIn != 0 {
		b.setArea(getField, 0, length)
	}
	if b.mode&modeOut != 0 {
		b.useCapacity()
		if b.mode&modeAtEnd == 0 {
			length = 0
		}
		b.setArea(putField, length, b.text.Length)
	}
}

func (b stringbuf) contents() cxxstring.Text {
	switch {
	case b.mode&modeOut != 0:
		return b.text.Slice(0, b.catchUp())
	case b.mode&modeIn != 0:
		return b.text.Slice(0, b.offset(getField+areaEnd))
	}
	return cxxstring.Text{}
}

func (b stringbuf) write(text []byte) {
	if b.mode&modeOut == 0 {
		b.c.Refuse(engine.ExternalCall, "@%s on a buffer that is not open for writing", b.c.Func.Name)
	}
	for len(text) > 0 {
		next := b.offset(putField + areaNext)
		n := min(b.offset(putField+areaEnd)-next, uint64(len(text)))
		if n == 0 {
			b.overflow(text[0])
			text = text[1:]
			continue
		}
		b.c.Write(b.text.Data.Add(next), text[:n])
		b.point(putField+areaNext, next+n)
		text = text[n:]
	}
}

// overflow writes one byte, for which it makes room if need be.
func (b stringbuf) overflow(char byte) {
	read, next, high := b.offset(getField+areaNext), b.offset(putField+areaNext), b.offset(highField)
	if next == b.offset(putField+areaEnd) {
		b.text.Append(cxxstring.Bytes([]byte{0}))
		b.useCapacity()
		b.setArea(putField, next, b.text.Length)
	}
	high = max(high, next+1)
	if b.point(highField, high); b.mode&modeIn != 0 {
		b.setArea(getField, read, high)
	}
	b.c.StoreUint(b.text.Data.Add(next), 1, uint64(char))
	b.point(putField+areaNext, next+1)
}

// underflow lets reading reach all that has been written, and returns the next byte.
func (b stringbuf) underflow() int64 {
	high, next := b.catchUp(), b.offset(getField+areaNext)
	if b.mode&modeIn == 0 {
		return endOfFile
	}
	end := max(high, b.offset(getField+areaEnd))
	if b.setArea(getField, next, end); next >= end {
		return endOfFile
	}
	return int64(b.c.LoadUint(b.text.Data.Add(next), 1))
}

func (b stringbuf) peek() int64 {
	if next := b.offset(getField + areaNext); next != b.offset(getField+areaEnd) {
		return int64(b.c.LoadUint(b.text.Data.Add(next), 1))
	}
	return b.underflow()
}

// advance passes the byte that has been looked at.
func (b stringbuf) advance() { b.point(getField+areaNext, b.offset(getField+areaNext)+1) }

func (l localeLibrary) bufferMember(name string, params []string) func(*engine.Call) {
	on := func(run func(*engine.Call, stringbuf)) func(*engine.Call) {
		return func(c *engine.Call) { run(c, l.stringbufAt(c, c.Arg(0))) }
	}
	switch {
	case name == "streambuf" && len(params) == 0:
		return func(c *engine.Call) {
			c.NeedClassicLocale()
			c.Fill(c.Arg(0), 0, stringField)
			c.StorePointer(c.Arg(0), virtualTable(c, l.symbol(streambufClass)))
			c.StorePointer(c.Arg(0).Add(bufferLocaleField), l.contents(c))
			c.Return(c.Arg(0))
		}
	case name == "str" && len(params) == 0:
		return func(c *engine.Call) { l.strings.Construct(c, c.Arg(0), l.stringbufAt(c, c.Arg(1)).contents()) }
	case name == "str" && len(params) == 1 && params[0] == "string const&":
		return on(func(c *engine.Call, b stringbuf) {
			b.text.Assign(cxxstring.Bytes(l.strings.Open(c, c.Arg(1)).Bytes()))
			b.restart()
		})
	case name == "xsputn":
		return on(func(c *engine.Call, b stringbuf) {
			n := uint64(max(c.Int(2), 0))
			b.write(c.Read(c.Arg(1), n))
			c.ReturnUint(n)
		})
	case name == "overflow":
		return on(func(c *engine.Call, b stringbuf) {
			if c.Int(1) == endOfFile || b.mode&modeOut == 0 {
				c.Refuse(engine.ExternalCall, "@%s without a byte, or of a buffer that is not open for writing", c.Func.Name)
			}
			b.overflow(byte(c.Uint(1)))
			c.ReturnUint(uint64(byte(c.Uint(1))))
		})
	case name == "underflow", name == "uflow":
		return on(func(c *engine.Call, b stringbuf) {
			char := b.underflow()
			if c.ReturnInt(char); name == "uflow" && char != endOfFile {
				b.advance()
			}
		})
	}
	return nil
}
