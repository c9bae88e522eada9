package libc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/memory"
)

// Abort is the reason of the refusal with which abort and a failed assertion end a process.
const Abort engine.Reason = "abort"

// A Process is the outside world of one run of a whole program. It has no files and an empty
// environment.
type Process struct {
	library *library
	input   input
	output  *bufio.Writer
	errors  io.Writer
	started time.Time
	random  generator

	// What to run at exit, last first. Destructors of thread-local variables go before the rest.
	handlers, threadHandlers []handler
}

type handler struct {
	fn   value
	args []value
}

// An exit ends the machine's run.
type exit struct{ code int }

func (exit) Error() string { return "the program has exited" }

// NewProcess returns a world for running m.
func NewProcess(m *ir.Module, stdin io.Reader, stdout, stderr io.Writer) *Process {
	p := &Process{
		library: newLibrary(m), input: input{reader: bufio.NewReader(stdin)},
		output: bufio.NewWriter(stdout), errors: stderr, started: time.Now(),
	}
	p.library.process = p
	p.random.seed(1)
	return p
}

// Models returns the process's C library. The machine must have [engine.Config.Process] set.
func (p *Process) Models() engine.Models { return p.library.model }

// Flush writes out what the program has printed.
func (p *Process) Flush() error { return p.output.Flush() }

// leave is exit under a name that the program cannot have defined.
const leave = "\x00exit"

// Run runs the constructors, main and the exit handlers, and returns the exit status.
func (p *Process) Run(ctx context.Context, m *engine.Machine, main *ir.Global, args []string) (int, error) {
	var end exit
	if err := p.run(ctx, m, main, args); !errors.As(err, &end) {
		return 0, errors.Join(err, p.Flush())
	}
	return end.code, p.Flush()
}

func (p *Process) run(ctx context.Context, m *engine.Machine, main *ir.Global, args []string) error {
	constructors, err := addresses(m, startup.Constructors)
	if err != nil {
		return err
	}
	destructors, err := addresses(m, startup.Destructors)
	if err != nil {
		return err
	}
	for _, fn := range slices.Backward(destructors) {
		p.handlers = append(p.handlers, handler{fn: fn})
	}
	argv := argumentVector(m, main, args)
	params := []value{{Bits: uint64(len(args))}, argv, argv.Add(uint64(len(args)) * m.Layout.PointerSize())}
	for _, fn := range constructors {
		if _, err := m.CallPointer(ctx, fn, params...); err != nil {
			return err
		}
	}
	results, err := m.Call(ctx, main, params...)
	if err != nil {
		return err
	}
	var status value
	if main.Content.Elem.Kind == ir.IntKind {
		status = results[0]
	}
	_, err = m.Call(ctx, m.Declare(leave, ir.FuncOf(ir.Void, ir.I32)), status)
	return err
}

func addresses(m *engine.Machine, list func(*ir.Module) ([]startup.Entry, error)) (functions []value, _ error) {
	entries, err := list(m.Module)
	for _, entry := range entries {
		switch {
		case err != nil || entry.Null:
		case entry.Func == nil:
			err = engine.Refuse(engine.Unsupported, "element %d of @%s is not a function", entry.Index, entry.Holder.Name)
		default:
			var fn value
			fn, err = m.Address(entry.Func)
			functions = append(functions, fn)
		}
	}
	return functions, err
}

// argumentVector builds argv. Its final null pointer is also the empty environment.
func argumentVector(m *engine.Machine, main *ir.Global, args []string) value {
	mem, word, owner := m.Memory, m.Layout.PointerSize(), engine.Private{Func: main}
	return mem.Declare(uint64(len(args)+1)*word, word, memory.Open, owner, func(vector *memory.Object) error {
		for i, arg := range args {
			text := mem.Declare(uint64(len(arg)+1), 1, memory.Open, owner, func(o *memory.Object) error {
				return mem.Write(o.Pointer(), []byte(arg))
			})
			if err := mem.Store(vector.Pointer().Add(uint64(i)*word), word, text.Pointer()); err != nil {
				return err
			}
		}
		return nil
	}).Pointer()
}

// processOnly holds what needs the state of a process.
var processOnly = sync.OnceValue(func() table {
	return merge(lifetimeFunctions(), stateFunctions(), outputFunctions(), inputFunctions(), streamFormatters())
})

func lifetimeFunctions() table {
	halt := func(c call) { c.Halt(exit{int(c.Uint(0) & 0xff)}) }
	finish := func(c call) {
		c.runHandlers(&c.process.threadHandlers)
		c.runHandlers(&c.process.handlers)
		halt(c)
	}
	atThreadExit := func(c call) { c.register(&c.process.threadHandlers, c.Arg(1)) }
	return table{
		"exit": {takes(ignores), finish}, leave: {takes(ignores), finish},
		"_exit":  {takes(ignores), halt},
		"_Exit":  {takes(ignores), halt},
		"atexit": {takes(usesAtExit), func(c call) { c.register(&c.process.handlers) }},
		"__cxa_atexit": {takes(usesAtExit, usesAtExit, ignores), func(c call) {
			c.register(&c.process.handlers, c.Arg(1))
		}},
		"__cxa_thread_atexit":      {takes(usesAtExit, usesAtExit, ignores), atThreadExit},
		"__cxa_thread_atexit_impl": {takes(usesAtExit, usesAtExit, ignores), atThreadExit},

		"abort": {takes(), func(c call) { c.Refuse(Abort, "the program called abort") }},
		"__assert_fail": {takes(reads, reads, ignores, reads), func(c call) {
			c.Refuse(Abort, "%s:%d: assertion failed: %s", c.CString(c.Arg(1)), c.Uint(2), c.CString(c.Arg(0)))
		}},
	}
}

// maxHandlers keeps a loop that registers handlers from filling the host's memory.
const maxHandlers = 1 << 20

func (c call) register(list *[]handler, args ...value) {
	if len(*list) == maxHandlers {
		c.Refuse(engine.Unsupported, "more than %d exit handlers", maxHandlers)
	}
	*list = append(*list, handler{fn: c.Arg(0), args: args})
	c.ReturnUint(0)
}

// runHandlers empties a list. A handler may add to it.
func (c call) runHandlers(list *[]handler) {
	for len(*list) > 0 {
		last := (*list)[len(*list)-1]
		*list = (*list)[:len(*list)-1]
		c.Invoke(last.fn, last.args...)
	}
}

// variable returns what stores the contents of one of the library's variables, or nil.
func (p *Process) variable(name string) func(call) {
	stream := func(s stream) func(call) {
		return func(c call) { c.StorePointer(c.Arg(0), c.file(s)) }
	}
	switch name {
	case "stdin", "__stdinp":
		return stream(stdin)
	case "stdout", "__stdoutp":
		return stream(stdout)
	case "stderr", "__stderrp":
		return stream(stderr)
	case "__libc_single_threaded":
		return func(c call) { c.StoreUint(c.Arg(0), 1, 1) }
	}
	return nil
}
