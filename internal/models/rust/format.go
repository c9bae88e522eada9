package rust

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// A writer is a &mut dyn fmt::Write. It is called as the library calls it, piece by piece,
// because that decides a String's capacity.
type writer struct {
	c           *engine.Call
	data, table engine.Value
}

// The methods in a writer's table.
const (
	writeStrSlot = 3 + iota
	writeCharSlot
	writeFmtSlot
)

// succeeds calls a function that returns a fmt::Result.
func succeeds(c *engine.Call, function engine.Value, args ...engine.Value) bool {
	result := c.Invoke(function, args...)
	if len(result) != 1 {
		c.Refuse(engine.Unsupported, "@%s calls a function of an unexpected type", c.Func.Name)
	}
	return c.Plain(result[0]) == 0
}

// finish returns a fmt::Result.
func finish(c *engine.Call, ok bool) { c.ReturnBool(!ok) }

func (w writer) method(slot uint64) engine.Value { return w.c.LoadPointer(w.table.Add(slot * word)) }

func (w writer) textAt(p engine.Value, length uint64) bool {
	return succeeds(w.c, w.method(writeStrSlot), w.data, p, memory.Bits(length))
}

func (w writer) text(text string) bool {
	p := scratch(w.c, uint64(len(text))+1)
	w.c.Write(p, []byte(text))
	ok := w.textAt(p, uint64(len(text)))
	w.c.Free(p, engine.Transient)
	return ok
}

func (w writer) repeat(char, n uint64) bool {
	for ; n > 0; n-- {
		if !succeeds(w.c, w.method(writeCharSlot), w.data, memory.Bits(char)) {
			return false
		}
	}
	return true
}

type options struct{ flags, width, precision uint64 }

// The flags. The fill character takes the low bits, and the alignment the high ones.
const (
	fillMask      = 1<<21 - 1
	plusFlag      = 1 << 21
	alternateFlag = 1 << 23
	zeroFlag      = 1 << 24
	widthFlag     = 1 << 27
	precisionFlag = 1 << 28
	alignShift    = 29
	defaultFlags  = ' ' | alignDefault<<alignShift
)

const (
	alignLeft = iota
	alignRight
	alignCenter
	alignDefault
)

// A formatter is a fmt::Formatter.
type formatter struct {
	writer
	options
}

const formatterSize = 24

func formatterAt(c *engine.Call, p engine.Value) formatter {
	return formatter{
		writer{c, c.LoadPointer(p), c.LoadPointer(p.Add(word))},
		options{c.LoadUint(p.Add(16), 4), c.LoadUint(p.Add(20), 2), c.LoadUint(p.Add(22), 2)},
	}
}

func (f formatter) store(p engine.Value) {
	storeWords(f.c, p, f.data, f.table, memory.Bits(f.flags|f.width<<32|f.precision<<48))
}

func formatFunction(path string) func(*engine.Call) {
	switch path {
	case "alloc::fmt::format::format_inner":
		return formatString
	case "core::fmt::write":
		return func(c *engine.Call) {
			all, _ := pieces(c, c.Arg(2), c.Arg(3))
			finish(c, writer{c, c.Arg(0), c.Arg(1)}.write(all))
		}
	case "<core::fmt::Formatter>::write_str", "<core::fmt::Formatter as core::fmt::Write>::write_str":
		return func(c *engine.Call) { finish(c, formatterAt(c, c.Arg(0)).textAt(c.Arg(1), c.Uint(2))) }
	case "<core::fmt::Formatter as core::fmt::Write>::write_char":
		return func(c *engine.Call) { finish(c, formatterAt(c, c.Arg(0)).repeat(c.Uint(1), 1)) }
	case "<core::fmt::Formatter>::pad":
		return func(c *engine.Call) { finish(c, formatterAt(c, c.Arg(0)).pad(string(slice(c, 1)))) }
	case "<str as core::fmt::Display>::fmt":
		return func(c *engine.Call) { finish(c, formatterAt(c, c.Arg(2)).pad(string(slice(c, 0)))) }
	case "<&str as core::fmt::Display>::fmt":
		return func(c *engine.Call) {
			text := c.Read(c.LoadPointer(c.Arg(0)), c.LoadUint(c.Arg(0).Add(word), word))
			finish(c, formatterAt(c, c.Arg(1)).pad(string(text)))
		}
	case "<bool as core::fmt::Display>::fmt":
		return func(c *engine.Call) {
			finish(c, formatterAt(c, c.Arg(1)).pad(strconv.FormatBool(c.LoadUint(c.Arg(0), 1) != 0)))
		}
	case "<char as core::fmt::Display>::fmt":
		return displayChar
	}
	typ, trait, _ := strings.Cut(strings.TrimPrefix(path, "<"), " as core::fmt::")
	return integerFormat(typ, strings.TrimSuffix(trait, ">::fmt"))
}

func displayChar(c *engine.Call) {
	f, char := formatterAt(c, c.Arg(1)), c.LoadUint(c.Arg(0), 4)
	if f.flags&(widthFlag|precisionFlag) == 0 {
		finish(c, f.repeat(char, 1))
	} else {
		finish(c, f.pad(string(rune(char))))
	}
}

// aligned writes body, which takes length characters, within the width.
func (f formatter) aligned(length int, usual uint64, body func() bool) bool {
	spare, align := f.width-min(f.width, uint64(length)), f.flags>>alignShift&3
	if align == alignDefault {
		align = usual
	}
	before := [...]uint64{alignLeft: 0, alignRight: spare, alignCenter: spare / 2}[align]
	return f.repeat(f.flags&fillMask, before) && body() && f.repeat(f.flags&fillMask, spare-before)
}

func (f formatter) pad(text string) bool {
	if chars := []rune(text); f.flags&precisionFlag != 0 && uint64(len(chars)) > f.precision {
		text = string(chars[:f.precision])
	}
	return f.aligned(utf8.RuneCountInString(text), alignLeft, func() bool { return f.text(text) })
}

// integerSize returns the size of an integer type of up to 64 bits, or 0.
func integerSize(typ string) uint64 {
	switch typ {
	case "u8", "i8":
		return 1
	case "u16", "i16":
		return 2
	case "u32", "i32":
		return 4
	case "u64", "i64", "usize", "isize":
		return 8
	}
	return 0
}

func integerFormat(typ, trait string) func(*engine.Call) {
	size := integerSize(typ)
	radix, ok := map[string]struct {
		base   int
		prefix string
	}{"Display": {10, ""}, "LowerHex": {16, "0x"}, "UpperHex": {16, "0x"}, "Octal": {8, "0o"}, "Binary": {2, "0b"}}[trait]
	if size == 0 || !ok {
		return nil
	}
	return func(c *engine.Call) {
		f, v := formatterAt(c, c.Arg(1)), c.LoadUint(c.Arg(0), size)
		var sign uint64
		if signed := engine.SignExtend(v, 8*int(size)); typ[0] == 'i' && radix.base == 10 && signed < 0 {
			sign, v = '-', -uint64(signed)
		} else if f.flags&plusFlag != 0 {
			sign = '+'
		}
		digits := strconv.FormatUint(v, radix.base)
		if trait == "UpperHex" {
			digits = strings.ToUpper(digits)
		}
		finish(c, f.padNumber(sign, radix.prefix, digits))
	}
}

// padNumber writes a number. sign is a character or zero; zeros go between the prefix and the digits.
func (f formatter) padNumber(sign uint64, prefix, digits string) bool {
	signs, marked := min(sign, 1), f.flags&alternateFlag != 0
	length := int(signs) + len(digits)
	if marked {
		length += len(prefix)
	}
	head := func() bool { return f.repeat(sign, signs) && (!marked || f.text(prefix)) }
	if f.flags&zeroFlag != 0 {
		return head() && f.repeat('0', f.width-min(f.width, uint64(length))) && f.text(digits)
	}
	return f.aligned(length, alignRight, func() bool { return head() && f.text(digits) })
}
