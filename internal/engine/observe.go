package engine

import (
	"github.com/globalopt/globalopt/internal/engine/jit"
	"github.com/globalopt/globalopt/internal/engine/runstate"
)

// An Observer stands around each instruction but a phi. It is called with the machine at the
// instruction, and execute runs that. Its error stops the machine, as the instruction's would.
//
// Functions are compiled anew for an observer, with every instruction on the general path. So
// observing costs nothing when it is not asked for.
type Observer func(execute func() error) error

// Observe puts an observer around the trace, if there is one, until stop is called. Meanwhile every
// alloca is an object in memory. The stack must be empty at both times.
func (m *Machine) Observe(observer Observer) (stop func()) {
	inner, tier, callees := m.observer, m.tier, m.Callees
	shelved := m.takeCode()
	m.observer, m.tier, m.allocasInMemory = observer, jit.Tier{}, true
	if inner != nil {
		m.observer = func(execute func() error) error {
			return observer(func() error { return inner(execute) })
		}
	}
	return func() {
		m.takeCode()
		for s, fn := range shelved {
			s.fn = fn
		}
		m.observer, m.tier, m.Callees, m.allocasInMemory = inner, tier, callees, false
	}
}

// takeCode takes their compiled code from all functions. The stack must be empty.
func (m *storage) takeCode() map[*symbol]*runstate.Function {
	code := map[*symbol]*runstate.Function{}
	m.Callees = nil
	for _, s := range m.symbols.All() {
		if s.fn != nil {
			code[s], s.fn = s.fn, nil
		}
	}
	return code
}
