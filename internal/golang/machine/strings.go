package machine

import (
	"bytes"
	"go/types"
	"hash/crc32"
	"unicode/utf8"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
)

const runeSize = 4

func (m *Machine) stringModel(in lower.Intrinsic) func(*engine.Call) {
	switch in.Op {
	case lower.Concat:
		return m.concat
	case lower.Compare:
		return func(c *engine.Call) { c.ReturnInt(int64(bytes.Compare(text(c, 0), text(c, 1)))) }
	case lower.Index:
		return func(c *engine.Call) { c.ReturnInt(index(c, text(c, 1))) }
	case lower.IndexByte:
		return func(c *engine.Call) { c.ReturnInt(index(c, []byte{byte(c.Uint(1))})) }
	case lower.CountByte:
		return func(c *engine.Call) { c.ReturnInt(int64(bytes.Count(text(c, 0), []byte{byte(c.Uint(1))}))) }
	case lower.ChecksumIEEE:
		return func(c *engine.Call) {
			c.ReturnUint(uint64(crc32.Update(uint32(c.Uint(1)), crc32.IEEETable, text(c, 0))))
		}
	case lower.DecodeRune:
		return decodeRune
	case lower.EncodeRune:
		return func(c *engine.Call) { m.returnString(c, utf8.AppendRune(nil, rune(min(c.Uint(0), utf8.MaxRune+1)))) }
	case lower.EncodeRunes:
		return m.encodeRunes
	case lower.DecodeRunes:
		runes := &Allocation{Elem: types.Typ[types.Rune]}
		return func(c *engine.Call) { m.decodeRunes(c, runes) }
	}
	return nil
}

func read(c *engine.Call, p memory.Value, n uint64) []byte {
	if n == 0 {
		return nil
	}
	return c.Read(p, n)
}

// text returns the bytes of a string argument.
func text(c *engine.Call, i int) []byte { return read(c, c.Words(i)[0], c.Plain(c.Words(i)[1])) }

// index searches the first argument in growing windows, so that an early match is cheap.
func index(c *engine.Call, needle []byte) int64 {
	base, length := c.Words(0)[0], c.Plain(c.Words(0)[1])
	for window := uint64(64 + len(needle)); ; window *= 4 {
		if at := bytes.Index(read(c, base, min(window, length)), needle); at >= 0 || window >= length {
			return int64(at)
		}
	}
}

func (m *Machine) returnString(c *engine.Call, data []byte) {
	p := m.allocate(c, m.bytes, uint64(len(data)))
	if len(data) > 0 {
		c.Write(p, data)
	}
	c.Return(p, memory.Bits(uint64(len(data))))
}

func (m *Machine) concat(c *engine.Call) {
	switch left, right := c.Words(0), c.Words(1); {
	case c.Plain(left[1]) == 0:
		c.Return(right...)
	case c.Plain(right[1]) == 0:
		c.Return(left...)
	default:
		m.returnString(c, append(text(c, 0), text(c, 1)...))
	}
}

func decodeRune(c *engine.Call) {
	at := c.Uint(1)
	r, size := utf8.DecodeRune(read(c, c.Words(0)[0].Add(at), min(c.Plain(c.Words(0)[1])-at, utf8.UTFMax)))
	c.Return(memory.Bits(uint64(r)), memory.Bits(at+uint64(size)))
}

func (m *Machine) encodeRunes(c *engine.Call) {
	var data []byte
	for i := range c.Plain(c.Words(0)[1]) {
		data = utf8.AppendRune(data, rune(c.LoadUint(c.Words(0)[0].Add(i*runeSize), runeSize)))
	}
	m.returnString(c, data)
}

func (m *Machine) decodeRunes(c *engine.Call, a *Allocation) {
	runes := bytes.Runes(text(c, 0))
	p := m.allocate(c, a, uint64(len(runes)))
	for i, r := range runes {
		c.StoreUint(p.Add(uint64(i)*runeSize), runeSize, uint64(r))
	}
	c.Return(p, memory.Bits(uint64(len(runes))))
}
