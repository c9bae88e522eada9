package rust

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/memory"
)

// slice returns the bytes that argument i points to and the next one counts.
func slice(c *engine.Call, i int) []byte { return c.Read(c.Arg(i), c.Uint(i+1)) }

func textFunction(path string) func(*engine.Call) {
	switch path {
	case "core::slice::memchr::memchr_aligned":
		return func(c *engine.Call) {
			index := uint64(len(c.ReadUntil(c.Arg(1), byte(c.Uint(0)), c.Uint(2))))
			c.Return(memory.Bits(min(c.Uint(2)-index, 1)), memory.Bits(index))
		}
	case "core::slice::memchr::memrchr":
		return func(c *engine.Call) {
			index := bytes.LastIndexByte(slice(c, 1), byte(c.Uint(0)))
			c.Return(memory.Bits(uint64(min(index+1, 1))), memory.Bits(uint64(index)))
		}
	case "<[u8]>::starts_with":
		return func(c *engine.Call) { c.ReturnBool(bytes.HasPrefix(slice(c, 0), slice(c, 2))) }
	case "<[u8]>::ends_with":
		return func(c *engine.Call) { c.ReturnBool(bytes.HasSuffix(slice(c, 0), slice(c, 2))) }
	case "core::str::count::do_count_chars", "core::str::count::char_count_general_case":
		return func(c *engine.Call) { c.ReturnInt(int64(utf8.RuneCount(slice(c, 0)))) }
	case "core::str::converts::from_utf8":
		return fromUTF8
	case "<str>::to_uppercase":
		return func(c *engine.Call) { changeCase(c, bytes.ToUpper) }
	case "<str>::to_lowercase":
		return func(c *engine.Call) { changeCase(c, bytes.ToLower) }
	case "core::unicode::unicode_data::conversions::to_upper":
		return func(c *engine.Call) { changeCharCase(c, unicode.ToUpper) }
	case "core::unicode::unicode_data::conversions::to_lower":
		return func(c *engine.Call) { changeCharCase(c, unicode.ToLower) }
	case "core::unicode::unicode_data::white_space::WHITESPACE_MAP":
		return fillWhiteSpace
	case "<str>::trim_start_matches::<&str>":
		return trimStart
	case "<f64 as core::str::traits::FromStr>::from_str":
		return parseFloat
	case "<alloc::string::String as core::clone::Clone>::clone":
		return func(c *engine.Call) {
			s := byteVec(c, c.Arg(1))
			newString(c, c.Arg(0), s.length()).push(c.Read(s.data(), s.length()))
		}
	case "<core::str::pattern::StrSearcher>::new":
		return newSearcher
	}
	if typ, ok := strings.CutSuffix(path, ">::_fmt"); ok && integerSize(typ[1:]) != 0 {
		return writeDigits
	}
	return nil
}

func storeWords(c *engine.Call, p engine.Value, words ...engine.Value) {
	for i, v := range words {
		c.StorePointer(p.Add(uint64(i)*word), v)
	}
}

func fromUTF8(c *engine.Call) {
	if !utf8.Valid(slice(c, 1)) {
		c.Refuse(engine.ExternalCall, "@%s of text that is not UTF-8", c.Func.Name)
	}
	storeWords(c, c.Arg(0), engine.Value{}, c.Arg(1), c.Arg(2))
}

func needASCII(c *engine.Call, char uint64) {
	if char > unicode.MaxASCII {
		c.Refuse(engine.ExternalCall, "@%s beyond ASCII, which depends on the library's Unicode tables", c.Func.Name)
	}
}

func changeCase(c *engine.Call, change func([]byte) []byte) {
	text := slice(c, 1)
	for _, b := range text {
		needASCII(c, uint64(b))
	}
	newString(c, c.Arg(0), uint64(len(text))).push(change(text))
}

// changeCharCase returns three characters, of which the unused are zero.
func changeCharCase(c *engine.Call, change func(rune) rune) {
	needASCII(c, c.Uint(1))
	c.Fill(c.Arg(0), 0, 3*4)
	c.StoreUint(c.Arg(0), 4, uint64(change(rune(c.Uint(1)))))
}

// fillWhiteSpace stores a table with a bit for U+00xx and one for U+20xx.
func fillWhiteSpace(c *engine.Call) {
	var table [256]byte
	for low := range table {
		for bit, high := range []rune{0, 0x2000} {
			if unicode.Is(unicode.White_Space, high+rune(low)) {
				table[low] |= 1 << bit
			}
		}
	}
	c.Write(c.Arg(0), table[:])
}

func trimStart(c *engine.Call) {
	rest, prefix := slice(c, 0), slice(c, 2)
	for len(prefix) > 0 && bytes.HasPrefix(rest, prefix) {
		rest = rest[len(prefix):]
	}
	c.Return(c.Arg(0).Add(c.Uint(1)-uint64(len(rest))), memory.Bits(uint64(len(rest))))
}

func parseFloat(c *engine.Call) {
	const longest = 1 << 15 // so that no digits make up for an exponent that the library cuts short
	c.NeedRounding()
	c.NeedUnreadFlags()
	text := slice(c, 1)
	x := cformat.ParseFloat(text, fold.Double)
	c.Exert(x.Effort)
	if x.End == 0 || x.End < len(text) || len(text) > longest || len(bytes.Trim(text, "0123456789+-.eE")) > 0 {
		c.Refuse(engine.ExternalCall, "@%s of text that is not a decimal number, or is very long", c.Func.Name)
	}
	storeWords(c, c.Arg(0), engine.Value{}, memory.Bits(x.Value.Bits().Uint64()))
}

// writeDigits puts a number at the end of a buffer and returns that part.
func writeDigits(c *engine.Call) {
	digits := strconv.AppendUint(nil, c.Uint(0), 10)
	start := c.Arg(1).Add(c.Uint(2) - uint64(len(digits)))
	c.Write(start, digits)
	c.Return(start, memory.Bits(uint64(len(digits))))
}

// newSearcher prepares the two-way search of Crochemore and Perrin, which inlined code then runs.
func newSearcher(c *engine.Call) {
	const twoWay, longestNeedle, noMemory = 1, 256, -1
	needle := slice(c, 3)
	if len(needle) == 0 || len(needle) > longestNeedle {
		c.Refuse(engine.ExternalCall, "@%s with a needle of %d bytes", c.Func.Name, len(needle))
	}
	split := criticalPosition(needle)
	period, backSplit, memoryAhead, memoryBack := periodOf(needle[split:]), split, noMemory, noMemory
	if bytes.HasPrefix(needle[period:], needle[:split]) {
		reversed := slices.Clone(needle)
		slices.Reverse(reversed)
		backSplit, memoryAhead, memoryBack = len(needle)-criticalPosition(reversed), 0, len(needle)
	} else {
		period = max(split, len(needle)-split) + 1
	}
	var present uint64
	for _, b := range needle {
		present |= 1 << (b % 64)
	}
	number := func(n int) engine.Value { return memory.Bits(uint64(n)) }
	storeWords(c, c.Arg(0), number(twoWay), number(split), number(backSplit), number(period), memory.Bits(present),
		number(0), c.Arg(2), number(memoryAhead), number(memoryBack), c.Arg(1), c.Arg(2), c.Arg(3), c.Arg(4))
}

// criticalPosition returns the later start of the greatest suffix under the two orders of bytes.
func criticalPosition(text []byte) int {
	inverted := slices.Clone(text)
	for i := range inverted {
		inverted[i] ^= 0xff
	}
	return max(greatestSuffix(text), greatestSuffix(inverted))
}

func greatestSuffix(text []byte) (start int) {
	for i := range text {
		if bytes.Compare(text[i:], text[start:]) > 0 {
			start = i
		}
	}
	return start
}

func periodOf(text []byte) int {
	period := 1
	for !bytes.HasPrefix(text, text[period:]) {
		period++
	}
	return period
}
