package evaluator

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/internal/models/libc"
)

// A Process is the outside world of [Program.Run]. There is no other file, and the environment
// is empty.
type Process struct {
	Args   []string  // argv, starting with the program's name; if empty, that name alone
	Stdin  io.Reader // nil is empty
	Stdout io.Writer // nil discards
	Stderr io.Writer // nil discards
}

const (
	runMemory = 2 << 30
	// abortStatus is what a shell reports for a program that SIGABRT ended.
	abortStatus = 134
)

// Run runs the constructors, main, the exit handlers and the destructors, and returns the exit
// status, from 0 to 255. Objects have addresses here, so a pointer can be hashed or printed.
//
// If the program does not reach its end, what it printed is still written. The error is then an
// [*Error], an [*InputError], the context's or a stream's, and the status is 134 for [Abort] and
// otherwise 1. The context cannot interrupt a read of Stdin.
func (p *Program) Run(ctx context.Context, process Process, o Options) (status int, err error) {
	return p.run(ctx, process, o, func(*engine.Machine) {})
}

// run shows prepare the machine before it starts.
func (p *Program) run(ctx context.Context, process Process, o Options, prepare func(*engine.Machine)) (status int, err error) {
	if len(process.Args) == 0 {
		process.Args = []string{p.name}
	}
	err = p.with(func(f *irtext.File) error {
		main := f.Module.Lookup("main")
		if err := checkFunction(f.Module, "main", main); err != nil {
			return err
		}
		world := libc.NewProcess(f.Module, cmp.Or[io.Reader](process.Stdin, strings.NewReader("")),
			cmp.Or(process.Stdout, io.Discard), cmp.Or(process.Stderr, io.Discard))
		config := o.config(models.ForRun(f.Module, world))
		config.Process, config.MaxMemory = true, cmp.Or(o.MaxMemory, runMemory)
		// A long computation shows its progress. The next write reports any failure.
		config.Tick = func(*engine.Machine, uint64) { _ = world.Flush() }
		m := engine.NewMachine(f.Module, config)
		m.SetBudget(cmp.Or(o.MaxSteps, math.MaxUint64))
		prepare(m)
		status, err = world.Run(ctx, m, main, process.Args)
		return err
	})
	if stopped, ok := errors.AsType[*Error](err); ok && stopped.Reason == Abort {
		return abortStatus, err
	}
	if err != nil {
		return 1, err
	}
	return status, nil
}
