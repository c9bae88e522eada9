package goruntime

import (
	"unicode/utf8"

	"github.com/globalopt/globalopt/internal/engine"
)

const runeSize = 4

// text returns the bytes of argument i, a string or a slice of bytes.
func text(c *engine.Call, i int) []byte {
	s := sliceArg(c, i)
	return c.Read(s.data, s.length)
}

func newBytes(c *engine.Call, data []byte) value {
	p := allocate(c, uint64(len(data)))
	c.Write(p, data)
	return p
}

func returnString(c *engine.Call, data []byte) {
	if len(data) == 0 {
		c.Return(value{}, value{})
	} else {
		c.Return(newBytes(c, data), value{Bits: uint64(len(data))})
	}
}

func substring(c *engine.Call) {
	s, n := sliceArg(c, 0), counts(c, 1)
	low, high := n[0], n[1]
	require(c, low <= high && high <= s.length)
	if low < s.length {
		s.data = advance(c, s.data, low)
	}
	c.Return(s.data, value{Bits: high - low})
}

// nonEmptyText is text for a conversion to a slice. Whether an empty one is nil is the runtime's affair.
func nonEmptyText(c *engine.Call) []byte {
	data := text(c, 0)
	if len(data) == 0 {
		c.Refuse(engine.ExternalCall, "@%s on an empty string", c.Func.Name)
	}
	return data
}

func stringToBytes(c *engine.Call) {
	data := nonEmptyText(c)
	returnSlice(c, slice{newBytes(c, data), uint64(len(data)), uint64(len(data))})
}

func stringToRunes(c *engine.Call) {
	runes := []rune(string(nonEmptyText(c)))
	n := uint64(len(runes))
	p := allocate(c, n*runeSize)
	for i, r := range runes {
		c.StoreUint(p.Add(uint64(i)*runeSize), runeSize, uint64(r))
	}
	returnSlice(c, slice{p, n, n})
}

func stringFromRunes(c *engine.Call) {
	s := sliceArg(c, 0)
	var data []byte
	for i := range s.length {
		data = utf8.AppendRune(data, rune(c.LoadUint(s.data.Add(i*runeSize), runeSize)))
	}
	returnString(c, data)
}

// newStringIterator returns the state of a range loop: the string, then the position.
func newStringIterator(c *engine.Call) {
	word := c.PointerSize()
	p := allocate(c, 3*word)
	c.StoreTyped(p, c.ArgType(0), c.Words(0))
	c.Return(p)
}

func nextRune(c *engine.Call) {
	p, word := c.Arg(0), c.PointerSize()
	length, at := c.LoadUint(p.Add(word), word), c.LoadUint(p.Add(2*word), word)
	if at >= length {
		c.Return(value{}, value{}, value{})
		return
	}
	r, size := utf8.DecodeRune(c.Read(c.LoadPointer(p).Add(at), min(length-at, utf8.UTFMax)))
	c.StoreUint(p.Add(2*word), word, at+uint64(size))
	c.Return(value{Bits: 1}, value{Bits: at}, value{Bits: uint64(r)})
}
