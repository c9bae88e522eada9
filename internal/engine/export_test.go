package engine

import (
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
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
	a, b, seen := *o.A.In(regs), *o.B.In(regs), f.Fn.Notes[f.PC].Seen
	switch o.Code {
	case regcode.Equal, regcode.BranchEqual:
		if a.Tag == b.Tag || a.Kind() != memory.Pointer || b.Kind() != memory.Pointer {
			return false
		}
		isCode := func(p Value) bool { g := m.GlobalAt(p); return g != nil && g.Kind == ir.Function }
		if a.Tag.Region() != memory.Static || b.Tag.Region() != memory.Static || a.Bits|b.Bits != 0 {
			if isCode(a) || isCode(b) {
				return true
			}
		}
		return a.Tag.Region() == memory.Static && b.Tag.Region() == memory.Static && *m.ApartEntry(a.Tag, b.Tag) != [2]memory.Tag{a.Tag, b.Tag}
	case regcode.Shl, regcode.LShr, regcode.AShr:
		return a.Kind() == memory.Undefined && o.B.Slot() < f.Fn.FirstConstant
	case regcode.Sub:
		return seen.Has(runstate.Pointers) && seen.Has(runstate.Undefined)
	case regcode.Load, regcode.LoadIndex, regcode.Store, regcode.StoreIndex: // a pointer is only ever accessed in aligned form
		return seen.Has(runstate.Unaligned) && uint64(o.Size) == m.Layout.PointerSize()
	}
	return false
}

// StepGenerally runs the present instruction on the general path.
func (m *Machine) StepGenerally() error { return m.step(m.Top()) }
