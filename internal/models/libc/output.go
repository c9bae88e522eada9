package libc

import (
	"fmt"

	"github.com/globalopt/globalopt/internal/models/cformat"
)

// A stream is a standard stream's file descriptor.
type stream uint64

const (
	stdin stream = iota
	stdout
	stderr
)

const endOfFile = -1

// file returns a stream's FILE. Its buffer pointers stay null, so the putc and getc that glibc's
// headers inline always call the library.
func (c call) file(s stream) value {
	const size = 216
	return c.Private([...]string{"stdin", "stdout", "stderr"}[s], size, c.pointerSize, nil)
}

// stream returns the stream whose FILE argument i is.
func (c call) stream(i int) stream {
	p := c.Object(c.Arg(i)).Pointer()
	for s := stdin; s <= stderr; s++ {
		if p == c.file(s) {
			return s
		}
	}
	c.undefined("the argument is not a stream")
	return 0
}

func streamFormatFunctions() table {
	printing := func(target func(call) stream) func(printCall, []byte) {
		return func(c printCall, text []byte) { c.print(target(c.call), text, int64(len(text))) }
	}
	return merge(
		printers("printf", takes(), takes(ignores), printing(func(call) stream { return stdout })),
		printers("fprintf", takes(escapes), takes(ignores), printing(func(c call) stream { return c.stream(0) })),
		printers("dprintf", takes(ignores), takes(ignores), printing(func(c call) stream { return stream(c.Uint(0)) })),
		scanners("scanf", takes(), func(c call) cformat.Input { return c.reader(stdin) }),
		scanners("fscanf", takes(escapes), func(c call) cformat.Input { return c.reader(c.stream(0)) }),
	)
}

func outputFunctions() table {
	putc := function{takes(ignores, escapes), func(c call) { c.printChar(c.stream(1), 0) }}
	return withUnlocked(table{
		"putchar": {takes(ignores), func(c call) { c.printChar(stdout, 0) }},
		"putc":    putc, "fputc": putc,
		"__overflow": {takes(escapes, ignores), func(c call) { c.printChar(c.stream(0), 1) }},
		"puts": {takes(reads), func(c call) {
			line := append(c.CString(c.Arg(0)), '\n')
			c.print(stdout, line, int64(len(line)))
		}},
		"fputs":  {takes(reads, escapes), func(c call) { c.print(c.stream(1), c.CString(c.Arg(0)), 1) }},
		"fwrite": {takes(reads, ignores, ignores, escapes), fwrite},
		"write":  {takes(ignores, reads, ignores), func(c call) { c.print(stream(c.Uint(0)), c.Read(c.Arg(1), c.Uint(2)), c.Int(2)) }},
		"perror": {takes(reads), perror},
		"fflush": {takes(escapes), func(c call) { c.flush(); c.ReturnUint(0) }},
		"fileno": {takes(escapes), func(c call) { c.ReturnUint(uint64(c.stream(0))) }},

		// Buffering is not visible: what is printed is never lost, and always comes out in order.
		"setvbuf":    {takes(escapes, escapes, ignores, ignores), returnZero},
		"setbuf":     {takes(escapes, escapes), returnZero},
		"setlinebuf": {takes(escapes), returnZero},
		"flockfile":  {takes(escapes), returnZero}, "funlockfile": {takes(escapes), returnZero}, "ferror": {takes(escapes), returnZero},
	})
}

// withUnlocked adds each function's form that takes no lock.
func withUnlocked(t table) table {
	unlocked := table{}
	for name, f := range t {
		unlocked[name+"_unlocked"] = f
	}
	return merge(t, unlocked)
}

// checkHost stops the program if one of the host's streams has failed.
func (c call) checkHost(doing string, err error) {
	if err != nil {
		c.Halt(fmt.Errorf("%s: %w", doing, err))
	}
}

func (c call) flush() { c.checkHost("writing standard output", c.process.Flush()) }

// print writes text and returns success, or fails if the stream is not for output.
func (c call) print(s stream, text []byte, success int64) {
	c.ReturnInt(success)
	switch s {
	case stdout:
		_, err := c.process.output.Write(text)
		c.checkHost("writing standard output", err)
	case stderr:
		c.flush()
		_, err := c.process.errors.Write(text)
		c.checkHost("writing standard error", err)
	default:
		c.SetErrno(badFile)
		c.ReturnInt(endOfFile)
	}
}

func (c call) printChar(s stream, arg int) {
	char := byte(c.Uint(arg))
	c.print(s, []byte{char}, int64(char))
}

func fwrite(c call) {
	s, data := c.stream(3), c.Read(c.Arg(0), product(c.Uint(1), c.Uint(2)))
	if c.print(s, data, c.Int(2)); len(data) == 0 || s == stdin {
		c.ReturnUint(0)
	}
}

func perror(c call) {
	var line []byte
	if !c.IsNull(c.Arg(0)) {
		line = c.CString(c.Arg(0))
	}
	if len(line) > 0 {
		line = append(line, ": "...)
	}
	c.print(stderr, append(line, c.errorText(c.LoadUint(c.Errno(), 4))+"\n"...), 0)
}
