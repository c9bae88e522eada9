package libc

import (
	"bufio"
	"io"

	"github.com/globalopt/globalopt/internal/engine"
)

// input is the state of standard input.
type input struct {
	reader *bufio.Reader
	ahead  []byte // read and not yet consumed, or pushed back; last first
}

// The flag in a FILE's first word that glibc's inline feof tests.
const sawEnd = 0x10

func inputFunctions() table {
	getc := function{takes(escapes), func(c call) { returnChar(c, c.stream(0)) }}
	getdelim := function{takes(escapes, escapes, ignores, escapes), func(c call) { readDelimited(c, byte(c.Uint(2)), c.stream(3)) }}
	return withUnlocked(table{
		"getchar": {takes(), func(c call) { returnChar(c, stdin) }},
		"getc":    getc, "fgetc": getc, "__uflow": getc,
		"ungetc":      {takes(ignores, escapes), ungetc},
		"fgets":       {takes(escapes, ignores, escapes), func(c call) { readLine(c, c.Int(1), c.stream(2)) }},
		"__fgets_chk": {takes(escapes, ignores, ignores, escapes), checked(1, func(c call) { readLine(c, c.Int(2), c.stream(3)) })},
		"fread":       {takes(escapes, ignores, ignores, escapes), func(c call) { readItems(c, c.Uint(1), c.Uint(2), c.stream(3)) }},
		"__fread_chk": {takes(escapes, ignores, ignores, ignores, escapes), checked(1, func(c call) {
			readItems(c, c.Uint(2), c.Uint(3), c.stream(4))
		})},
		"getline":  {takes(escapes, escapes, escapes), func(c call) { readDelimited(c, '\n', c.stream(2)) }},
		"getdelim": getdelim, "__getdelim": getdelim,
		"read":     {takes(ignores, writes, ignores), read},
		"feof":     {takes(escapes), func(c call) { c.ReturnBool(c.LoadUint(c.file(c.stream(0)), 4) == sawEnd) }},
		"clearerr": {takes(escapes), func(c call) { c.StoreUint(c.file(c.stream(0)), 4, 0) }},
	})
}

// A reader is standard input during one call.
type reader struct {
	c call
	*input
}

func (c call) reader(s stream) reader {
	if s != stdin {
		c.Refuse(engine.Unsupported, "@%s reads something other than standard input", c.Func.Name)
	}
	return reader{c, &c.process.input}
}

func (r reader) Peek() (byte, bool) {
	if len(r.ahead) == 0 {
		if r.reader.Buffered() == 0 {
			r.c.flush() // a prompt must show before we wait
		}
		b, err := r.reader.ReadByte()
		if err == io.EOF {
			r.c.StoreUint(r.c.file(stdin), 4, sawEnd)
			return 0, false
		}
		r.c.checkHost("reading standard input", err)
		r.ahead = append(r.ahead, b)
	}
	return r.ahead[len(r.ahead)-1], true
}

func (r reader) Skip() {
	r.ahead = r.ahead[:len(r.ahead)-1]
	r.c.Charge(1)
}

// each consumes bytes until the input ends or take, which is given each with its index, says to stop.
func (r reader) each(take func(i uint64, b byte) (more bool)) (n uint64) {
	for more := true; more; n++ {
		b, ok := r.Peek()
		if !ok {
			break
		}
		r.Skip()
		more = take(n, b)
	}
	return n
}

func storeChar(c call, p value, i uint64, b byte) {
	c.reserve(i + 1)
	c.StoreUint(p.Add(i), 1, uint64(b))
}

func returnChar(c call, s stream) {
	c.ReturnInt(endOfFile)
	c.reader(s).each(func(_ uint64, b byte) bool {
		c.ReturnUint(uint64(b))
		return false
	})
}

func ungetc(c call) {
	const maxPushedBack = 4096
	r := c.reader(c.stream(1))
	if c.ReturnInt(endOfFile); c.Int(0) != endOfFile && len(r.ahead) < maxPushedBack {
		r.ahead = append(r.ahead, byte(c.Uint(0)))
		c.StoreUint(c.file(stdin), 4, 0)
		c.ReturnUint(c.char(0))
	}
}

func readLine(c call, size int64, s stream) {
	var n uint64
	if size > 1 {
		n = c.reader(s).each(func(i uint64, b byte) bool {
			storeChar(c, c.Arg(0), i, b)
			return b != '\n' && i+2 < uint64(size)
		})
	}
	if c.Return(value{}); n > 0 || size == 1 {
		c.terminate(c.Arg(0), n)
		c.Return(c.Arg(0))
	}
}

func readItems(c call, size, count uint64, s stream) {
	if c.ReturnUint(0); size != 0 && count != 0 {
		c.ReturnUint(c.reader(s).each(func(i uint64, b byte) bool {
			storeChar(c, c.Arg(0), i, b)
			return i+1 < product(size, count)
		}) / size)
	}
}

// read returns what has arrived, and waits only for the first byte.
func read(c call) {
	r := c.reader(stream(c.Uint(0)))
	if c.ReturnUint(0); c.Uint(2) != 0 {
		c.ReturnUint(r.each(func(i uint64, b byte) bool {
			storeChar(c, c.Arg(1), i, b)
			return i+1 < c.Uint(2) && r.reader.Buffered() > 0
		}))
	}
}

func readDelimited(c call, delimiter byte, s stream) {
	const firstSize = 120
	line, size := c.LoadPointer(c.Arg(0)), uint64(0)
	resize := func(to uint64) {
		line, size = c.reallocate(line, to), to
		c.StorePointer(c.Arg(0), line)
		c.StoreUint(c.Arg(1), c.pointerSize, size)
	}
	if !c.IsNull(line) {
		size = c.LoadUint(c.Arg(1), c.pointerSize)
	}
	if size == 0 {
		resize(firstSize)
	}
	n := c.reader(s).each(func(i uint64, b byte) bool {
		if i+2 > size {
			resize(2 * size)
		}
		storeChar(c, line, i, b)
		return b != delimiter
	})
	if c.ReturnInt(endOfFile); n > 0 {
		c.terminate(line, n)
		c.ReturnUint(n)
	}
}
