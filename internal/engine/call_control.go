package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// callControl is the part of a [Call] that decides whether it may fold, and ends it if not.
type callControl struct {
	Machine *Machine
	Func    *ir.Global // the callee
	Inst    *ir.Inst   // the call, invoke or va_arg; nil if a model made the call

	dirty   bool // it has changed something outside memory
	metered bool // it may be stopped midway for the budget
}

// An abort carries the error that ends a model.
type abort struct{ err error }

// A thrown error asks the engine to unwind.
type thrown struct{ exception Value }

func (thrown) Error() string { return "an exception is in flight" }

// Check ends the call with err, unless it is nil. Errors from memory become refusals.
func (c *callControl) Check(err error) {
	if err != nil {
		panic(abort{c.Machine.explain(err, Value{})})
	}
}

func (c *callControl) checkAt(err error, p Value) {
	if err != nil {
		panic(abort{c.Machine.explain(err, p)})
	}
}

// Refuse leaves the call for run time. It does not return.
func (c *callControl) Refuse(reason Reason, format string, args ...any) {
	panic(abort{Refuse(reason, format, args...)})
}

// Halt stops the machine, which returns err, as exit does. It does not return.
func (c *callControl) Halt(err error) { panic(abort{err}) }

// Throw unwinds to the handler that the personalities' [Model.Catches] choose. It does not return.
// exception is what the landing pad receives. If nothing catches it, the call is refused.
func (c *callControl) Throw(exception Value) { panic(abort{thrown{exception}}) }

// Hold opens a stretch, ended by [Call.Release], that must fold whole: if any code in it has to
// stay, this call stays too. It covers state that cannot be handed to run time, such as an
// exception from its allocation to the end of its catch. Stretches nest.
func (c *callControl) Hold() {
	m := c.Machine
	if m.Holds++; m.Holds == 1 {
		m.HeldAt = m.RootCall
	}
	c.dirty = true
}

// Release ends the innermost stretch.
func (c *callControl) Release() {
	if c.Machine.Holds == 0 {
		c.Refuse(Exception, "the exception was thrown at run time")
	}
	c.Machine.Holds--
	c.dirty = true
}

// Lock is [Call.Hold] for a lock at p.
func (c *callControl) Lock(p Value) {
	c.Hold()
	c.setLocks(append(slices.Clip(c.Machine.locks), Lock{p.Tag, c.Machine.RootCall}))
}

// Unlock ends the latest stretch of a lock in the object at p.
func (c *callControl) Unlock(p Value) {
	c.Release()
	locks := c.Machine.locks
	for i, l := range slices.Backward(locks) {
		if l.Object == p.Tag {
			c.setLocks(slices.Concat(locks[:i], locks[i+1:]))
			return
		}
	}
}

func (c *callControl) setLocks(locks []Lock) {
	m, old := c.Machine, c.Machine.locks
	m.locks = locks
	c.OnRollback(func() { m.locks = old })
}

// OnRollback registers undo for a change to state that the model keeps outside memory.
func (c *callControl) OnRollback(undo func()) {
	c.Machine.Memory.OnRollback(undo)
	c.dirty = true
}

// NeedUnreadFlags refuses a call that may set floating-point exception flags, if the program may read them.
func (c *callControl) NeedUnreadFlags() {
	m := c.Machine
	if m.Target.FlagsRead || !m.Config.Process && slices.ContainsFunc(m.Calls, func(f Frame) bool { return f.Fn.Global.Attrs.StrictFP }) {
		c.Refuse(Rounding, "@%s may raise a floating-point exception that the program may test", c.Func.Name)
	}
}

// Charge counts n more steps, for work that grows with the input. If that spends the budget, or the
// context is done, it does not return.
func (c *callControl) Charge(n uint64) {
	c.Machine.Fuel -= int64(min(n, 1<<40))
	c.Exert(0)
}

// Exert is Charge for effort: work that takes the model much longer than the real function.
func (c *callControl) Exert(n uint64) {
	m := c.Machine
	if m.Exert(min(n, 1<<40) + m.Memory.TakeEffort()); m.Fuel < 0 && c.metered {
		c.Check(m.refuel())
	}
}
