package evaluator

import (
	"cmp"
	"context"
	"sync/atomic"

	llir "github.com/llir/llvm/ir"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/llirmodule"
	"github.com/globalopt/globalopt/memory"
)

// An Instance is a module with a memory that lasts. It starts from the module's initializers.
//
// It has no outside world but [Options.Host]: a call fails where it would print, or where its
// result would depend on an address. The module is taken to be the whole program, so no other
// replaces a weak definition.
type Instance struct {
	Memory

	machine  *engine.Machine
	reader   *llirmodule.Reader // nil for a Program's instance,
	edit     *irtext.Edit       // whose commits are kept here
	busy     atomic.Bool
	maxSteps uint64
	steps    uint64

	snapshots   []*Snapshot
	constructed map[*ir.Global]bool // the constructors that have run
	toDefine    []*ir.Global        // declarations that the module has since defined
	committed   map[memory.Tag]*ir.Global
	namesTaken  int // by the globals that stand for heap blocks
}

// Open returns an instance of a module that is being built with llir. Its target triple and data
// layout must be final. The error is an [*InputError].
//
// The instance reads llir's objects, and only those that a call needs, so the rest of the module
// may be unfinished. Between calls, globals and functions may be added, declarations may be given
// their definitions, and what is no longer used may be removed. A definition is read once: a change
// to one that has been used is not seen. Errors and frames have no positions in the IR, only those
// of !dbg attachments.
func Open(module *llir.Module, o Options) (_ *Instance, err error) {
	defer recoverBug(&err)
	reader, err := llirmodule.NewReader(module)
	if err != nil {
		return nil, exported(err)
	}
	reader.KeepText = o.Trace != nil
	in := newInstance(reader.Module, o)
	in.reader = reader
	return in, nil
}

// Open returns a new instance of the program.
func (p *Program) Open(o Options) (_ *Instance, err error) {
	defer recoverBug(&err)
	f, err := p.borrow()
	if err != nil {
		return nil, err
	}
	in := newInstance(f.Module, o)
	in.edit = f.Edit()
	return in, nil
}

func newInstance(module *ir.Module, o Options) *Instance {
	in := &Instance{machine: o.newMachine(module), constructed: map[*ir.Global]bool{}, committed: map[memory.Tag]*ir.Global{}}
	in.SetMaxSteps(o.MaxSteps)
	in.lend = func(f func(*engine.Call)) error {
		return in.exclusively(func() error { return in.atomically(func() error { return in.machine.Inspect(f) }) })
	}
	return in
}

// SetMaxSteps changes [Options.MaxSteps] for the calls that follow.
func (in *Instance) SetMaxSteps(n uint64) { in.maxSteps = cmp.Or(n, engine.DefaultMaxSteps) }

// Steps returns how many instructions the latest call, or run of the constructors, evaluated.
func (in *Instance) Steps() uint64 { return in.steps }

// Call evaluates a function. fn is its name without the @, an llir function, or a [Value] that
// points to one. Each argument is any value that [Value] lists.
func (in *Instance) Call(ctx context.Context, fn any, args ...any) (result Value, err error) {
	err = in.exclusively(func() (err error) {
		result, err = in.call(ctx, fn, args)
		return err
	})
	return result, err
}

func (in *Instance) call(ctx context.Context, fn any, args []any) (result Value, err error) {
	err = in.metered(ctx, func() error {
		t, words, err := callFunction(ctx, in.machine, fn, args)
		if err == nil {
			result = valueOf(in.machine, t, words)
		}
		return err
	})
	return result, err
}

// callFunction returns the type and the words of the result.
func callFunction(ctx context.Context, m *engine.Machine, fn any, args []any) (*ir.Type, []engine.Value, error) {
	var g *ir.Global
	var words []engine.Value
	err := m.Inspect(func(c *engine.Call) {
		g = bridge{Call: c}.function(fn)
		words = bridge{Call: c}.arguments(g, args)
	})
	if err != nil {
		return nil, nil, err
	}
	words, err = m.Call(ctx, g, words...)
	return g.Content.Elem, words, err
}

// RunConstructors runs, in the loader's order, the module's constructors that have not run yet.
// If one fails, none has run. Registering an exit handler fails, unless a [HostFunc] stands in for that.
func (in *Instance) RunConstructors(ctx context.Context) error {
	return in.exclusively(func() error {
		entries, err := in.constructors()
		if err != nil {
			return err
		}
		var pending []*ir.Global
		for _, entry := range entries {
			if entry.Func == nil && !entry.Null {
				return engine.Refuse(engine.Unsupported, "element %d of @%s is not a function", entry.Index, entry.Holder.Name)
			} else if !entry.Null && !in.constructed[entry.Func] {
				pending = append(pending, entry.Func)
			}
		}
		return in.metered(ctx, func() error {
			for _, fn := range pending {
				if _, err := in.machine.Call(ctx, fn); err != nil {
					return err
				}
				in.constructed[fn] = true
				in.machine.Memory.OnRollback(func() { delete(in.constructed, fn) })
			}
			return nil
		})
	})
}

func (in *Instance) constructors() ([]startup.Entry, error) {
	if in.reader != nil {
		if err := in.reader.RefreshConstructors(); err != nil {
			return nil, err
		}
	}
	return startup.Constructors(in.machine.Module)
}

// exclusively does one public operation, on the module as it now stands.
func (in *Instance) exclusively(work func() error) (err error) {
	if !in.busy.CompareAndSwap(false, true) {
		return ErrBusy
	}
	defer in.busy.Store(false)
	defer recoverBug(&err)
	if err := in.refresh(); err != nil {
		return exported(err)
	}
	return exported(work())
}

// refresh tells the machine of the declarations that the module has defined.
func (in *Instance) refresh() error {
	if in.reader == nil {
		return nil
	}
	in.toDefine = append(in.toDefine, in.reader.Refresh()...)
	for len(in.toDefine) > 0 {
		g := in.toDefine[0]
		in.toDefine = in.toDefine[1:]
		// A rollback undoes what memory holds of the definition, but the module still has it.
		in.machine.Memory.OnRollback(func() { in.toDefine = append(in.toDefine, g) })
		if err := in.machine.Define(g); err != nil {
			return err
		}
	}
	return nil
}

// atomically undoes work that fails, panics or ends its goroutine.
func (in *Instance) atomically(work func() error) error {
	m := in.machine
	m.Memory.Begin()
	start, succeeded := m.Save(), false
	defer func() {
		if succeeded {
			m.Memory.Commit()
		} else {
			m.Restore(start)
			m.Memory.Rollback()
		}
	}()
	err := work()
	succeeded = err == nil
	return err
}

// metered is [Instance.atomically] for work that runs code.
func (in *Instance) metered(ctx context.Context, work func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return in.atomically(func() error {
		in.machine.SetBudget(in.maxSteps)
		before := in.machine.Steps()
		err := work()
		in.steps = in.machine.Steps() - before
		return err
	})
}
