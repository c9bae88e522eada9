package engine

import (
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// CodeRoom points to how many bytes are left for machine code.
func (m *Machine) CodeRoom() *int { return &m.tier.Room }

// IsTranslated reports whether the named function has machine code.
func (m *Machine) IsTranslated(name string) bool {
	return m.symbol(m.Module.Lookup(name)).fn.Entry != 0
}

// CodeOf returns the code of a function that has been called.
func (m *Machine) CodeOf(name string) *runstate.Function { return m.symbol(m.Module.Lookup(name)).fn }

// TranslateAll has every function translated when it next runs, and again whenever it meets a new case.
func (m *Machine) TranslateAll() { m.tier.Eager = true }

// Translate gives a function machine code now.
func (m *Machine) Translate(fn *runstate.Function) error { return m.tier.Translate(fn, m.Memory) }

// A Stop is the state of the top frame where the fast paths end.
type Stop struct {
	Op        int32
	Registers []Value
	Fuel      int64
	Event     uint64
}

// RunFastPaths runs the top frame, which must make no call, until the general path is needed.
// Machine code gets help from the dispatch loop only in the cases that it is known to leave out.
func (m *Machine) RunFastPaths(fuel int64) Stop {
	f := m.Top()
	if m.Fuel = fuel; !m.tier.IsOn() {
		dispatch[allOps](m)
		return Stop{f.PC, f.Regs(), m.Fuel, m.Events}
	}
	if m.tier.Eager, m.tier.Room = true, 1<<30; fuel == 0 {
		clear(f.Fn.Notes) // so that the code is made for few cases as well as for many
		f.Fn.MachineCode = runstate.MachineCode{}
	}
	for helped := false; ; { // once helped, it goes on to where machine code can start
		code, at := f.Fn.Entry, f.PC
		m.tier.Run(&m.State)
		isNew := f.Fn.Entry != code && f.Fn.Offsets[f.PC] < 0 || f.Fn.IsStale
		isBetween := helped && f.PC == at && f.Fn.Offsets[at] < 0
		if helped = isNew || isBetween || m.isLeftOut(f); !helped || !dispatch[oneOp](m) {
			return Stop{f.PC, f.Regs(), m.Fuel, m.Events}
		}
	}
}

func (m *Machine) isLeftOut(f *Frame) bool {
	o, regs := resume(f)
	a, b := *o.A.In(regs), *o.B.In(regs)
	switch o.Code {
	case regcode.Equal, regcode.BranchEqual:
		return a.Tag != b.Tag && a.Kind() == memory.Pointer && b.Kind() == memory.Pointer &&
			a.Tag.Region() == memory.Static && b.Tag.Region() == memory.Static && m.Apart != [2]memory.Tag{a.Tag, b.Tag}
	case regcode.Shl, regcode.LShr:
		return a.Kind() == memory.Undefined && o.B.Slot() < f.Fn.FirstConstant
	case regcode.LoadIndex, regcode.StoreIndex:
		return m.isAccessLeftOut(o, Value{Bits: o.address(&a, &b), Tag: a.Tag})
	case regcode.Load, regcode.Store:
		return m.isAccessLeftOut(o, a.Add(uint64(o.T)))
	}
	return false
}

// isAccessLeftOut covers odd sizes, and unaligned bytes of a small object.
func (m *Machine) isAccessLeftOut(o *op, p Value) bool {
	size, object := uint64(o.Size), m.Memory.Object(p.Tag)
	return size&(size-1) != 0 || object != nil && object.Size() <= memlayout.MaxPacked && p.Bits%size != 0
}

// StepGenerally runs the present instruction on the general path.
func (m *Machine) StepGenerally() error { return m.step(m.Top()) }
