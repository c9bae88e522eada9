package engine

import (
	"math"

	"github.com/globalopt/globalopt/memory"
)

// Interpret turns machine code off.
func (m *Machine) Interpret() { m.codeRoom = 0 }

// CodeRoom points to how many bytes are left for machine code.
func (m *Machine) CodeRoom() *int { return &m.codeRoom }

// IsTranslated reports whether the named function has machine code.
func (m *Machine) IsTranslated(name string) bool {
	return m.symbol(m.Module.Lookup(name)).fn.entry != 0
}

// TranslateAll has every function that has been called so far translated when it next runs.
func (m *Machine) TranslateAll() {
	for _, s := range m.symbols.All() {
		if s.fn != nil {
			s.fn.heat = math.MaxInt / 2
		}
	}
}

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
	if m.fuel = fuel; m.codeRoom == 0 {
		dispatch[allOps](m)
		return Stop{f.pc, f.regs, m.fuel, m.events}
	}
	if f.fn.entry == 0 {
		m.translate(f.fn)
	}
	for m.runMachineCode(f); m.isLeftOut(f) && dispatch[oneOp](m); {
		m.runMachineCode(f)
	}
	return Stop{f.pc, f.regs, m.fuel, m.events}
}

func (m *Machine) isLeftOut(f *Frame) bool {
	o, regs := f.resume()
	if o.code == opEqual || o.code == opBranchEqual {
		a, b := o.a.in(regs).Tag, o.b.in(regs).Tag
		return a != b && a.Kind() == memory.Pointer && b.Kind() == memory.Pointer &&
			a.Region() == memory.Static && b.Region() == memory.Static && m.apart != [2]memory.Tag{a, b}
	}
	return opLoad <= o.code && o.code <= opStoreIndex && o.size&(o.size-1) != 0
}

// StepGenerally runs the present instruction on the general path.
func (m *Machine) StepGenerally() error { return m.step(m.Top()) }
