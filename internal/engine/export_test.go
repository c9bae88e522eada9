package engine

import (
	"math"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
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

// TranslateAll has every function that has been called so far translated when it next runs.
func (m *Machine) TranslateAll() {
	for _, s := range m.symbols.All() {
		if s.fn != nil {
			s.fn.Heat = math.MaxInt / 2
		}
	}
}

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
		return Stop{f.PC, f.Regs, m.Fuel, m.Events}
	}
	if f.Fn.Entry == 0 {
		if err := m.Translate(f.Fn); err != nil {
			panic(err)
		}
	}
	for m.tier.Run(&m.State); m.isLeftOut(f) && dispatch[oneOp](m); {
		m.tier.Run(&m.State)
	}
	return Stop{f.PC, f.Regs, m.Fuel, m.Events}
}

func (m *Machine) isLeftOut(f *Frame) bool {
	o, regs := resume(f)
	if o.Code == regcode.Equal || o.Code == regcode.BranchEqual {
		a, b := o.A.In(regs).Tag, o.B.In(regs).Tag
		return a != b && a.Kind() == memory.Pointer && b.Kind() == memory.Pointer &&
			a.Region() == memory.Static && b.Region() == memory.Static && m.Apart != [2]memory.Tag{a, b}
	}
	return regcode.Load <= o.Code && o.Code <= regcode.StoreIndex && o.Size&(o.Size-1) != 0
}

// StepGenerally runs the present instruction on the general path.
func (m *Machine) StepGenerally() error { return m.step(m.Top()) }
