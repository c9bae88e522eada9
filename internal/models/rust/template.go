package rust

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A piece is a part of a format template: literal text, or else a placeholder.
type piece struct {
	text   engine.Value
	length uint64

	argument engine.Value // a pointer to the value, and the function that formats it
	options
}

// A template reads the bytes that format_args! compiles to.
type template struct {
	c        *engine.Call
	at, args engine.Value
	index    uint64 // of the next argument
}

// The first byte of a piece. Under a placeholder's mark, bits say which fields follow.
const (
	endMark         = 0
	longTextMark    = 0x80
	placeholderMark = 0xc0

	hasFlags, hasWidth, hasPrecision, hasIndex = 1, 2, 4, 8
	widthIsArgument, precisionIsArgument       = 16, 32
)

// pieces decodes a fmt::Arguments. If its second word is an odd number, it is one text.
func pieces(c *engine.Call, first, second engine.Value) (all []piece, plain bool) {
	if second.Bits&1 != 0 {
		return []piece{{text: first, length: c.Plain(second) / 2}}, true
	}
	t := template{c: c, at: first, args: second}
	for mark := t.read(1); mark != endMark; mark = t.read(1) {
		if mark >= placeholderMark {
			all = append(all, t.placeholder(mark))
			continue
		}
		if mark == longTextMark {
			mark = t.read(2)
		}
		all, t.at = append(all, piece{text: t.at, length: mark}), t.at.Add(mark)
	}
	return all, false
}

func (t *template) read(size uint64) uint64 {
	v := t.c.LoadUint(t.at, size)
	t.at = t.at.Add(size)
	return v
}

func (t *template) placeholder(mark uint64) piece {
	field := func(bit, size, otherwise uint64) uint64 {
		if mark&bit == 0 {
			return otherwise
		}
		return t.read(size)
	}
	argument := func(i uint64) engine.Value { return t.args.Add(2 * word * i) }
	p := piece{options: options{field(hasFlags, 4, defaultFlags), field(hasWidth, 2, 0), field(hasPrecision, 2, 0)}}
	t.index = field(hasIndex, 2, t.index) + 1
	p.argument = argument(t.index - 1)
	if mark&widthIsArgument != 0 {
		p.width = t.c.LoadUint(argument(p.width).Add(word), 2)
	}
	if mark&precisionIsArgument != 0 {
		p.precision = t.c.LoadUint(argument(p.precision).Add(word), 2)
	}
	return p
}

// write sends the pieces to a writer, and reports whether none failed.
func (w writer) write(all []piece) bool {
	c := w.c
	f := scratch(c, formatterSize)
	ok := true
	for i := 0; ok && i < len(all); i++ {
		if p := all[i]; p.argument.IsNull() {
			ok = w.textAt(p.text, p.length)
		} else {
			formatter{w, p.options}.store(f)
			ok = succeeds(c, c.LoadPointer(p.argument.Add(word)), c.LoadPointer(p.argument), f)
		}
	}
	c.Free(f, engine.Transient)
	return ok
}

// formatString is the body of format!.
func formatString(c *engine.Call) {
	all, plain := pieces(c, c.Arg(1), c.Arg(2))
	newString(c, c.Arg(0), estimate(all, plain))
	if !(writer{c, c.Arg(0), stringTable(c)}).write(all) {
		c.Refuse(engine.ExternalCall, "@%s, which panics", c.Func.Name)
	}
}

// estimate returns the capacity that format! starts with.
func estimate(all []piece, plain bool) (length uint64) {
	const short = 16
	for _, p := range all {
		length += p.length
	}
	switch {
	case plain:
		return length
	case length < short && len(all) > 0 && !all[0].argument.IsNull():
		return 0
	}
	return 2 * length
}

// The library does not export String's fmt::Write, so these made-up symbols stand for it.
const (
	pushText      = "globalopt.rust.write_str"
	pushChar      = "globalopt.rust.write_char"
	pushArguments = "globalopt.rust.write_fmt"
)

func stringTable(c *engine.Call) engine.Value {
	return c.Private("fmt::Write for String", (writeFmtSlot+1)*word, word, func(c *engine.Call, table engine.Value) {
		storeWords(c, table.Add(writeStrSlot*word),
			c.Symbol(pushText, ir.FuncOf(ir.I1, ir.Ptr, ir.Ptr, ir.I64)),
			c.Symbol(pushChar, ir.FuncOf(ir.I1, ir.Ptr, ir.I32)),
			c.Symbol(pushArguments, ir.FuncOf(ir.I1, ir.Ptr, ir.Ptr, ir.Ptr)))
	})
}

func stringWriter(name string) func(*engine.Call) {
	push := func(c *engine.Call, text []byte) {
		byteVec(c, c.Arg(0)).push(text)
		finish(c, true)
	}
	switch name {
	case pushText:
		return func(c *engine.Call) { push(c, slice(c, 1)) }
	case pushChar:
		return func(c *engine.Call) { push(c, []byte(string(rune(c.Uint(1))))) }
	case pushArguments:
		return func(c *engine.Call) {
			all, _ := pieces(c, c.Arg(1), c.Arg(2))
			finish(c, writer{c, c.Arg(0), stringTable(c)}.write(all))
		}
	}
	return nil
}
