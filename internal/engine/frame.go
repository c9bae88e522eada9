package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
)

// Start pushes a frame for a function that has a body, without running it.
func (m *Machine) Start(fn *ir.Global, args ...Value) error {
	address, err := m.Address(fn)
	if err != nil {
		return err
	}
	s, err := m.callee(address)
	if err != nil {
		return err
	}
	if s.definition == nil {
		return m.refuseCall(s)
	}
	m.Events++
	return m.enterWith(s, args)
}

func (m *Machine) push(fn *runstate.Function) (*Frame, error) {
	if len(m.Calls) >= m.MaxDepth {
		return nil, Refuse(DepthLimit, "calls nest more than %d deep", m.MaxDepth)
	}
	if fn.Active == len(fn.Pool) {
		size := uint64(len(fn.Template)) * regcode.ValueSize
		if fn.Active > 0 && m.registerBytes+size+m.Memory.Used() > m.Config.MaxMemory {
			return nil, Refuse(MemoryLimit, "the call stack outgrows the memory budget")
		}
		m.registerBytes += size
		m.Exert(size / bytesPerStep)
		fn.Pool = append(fn.Pool, &slices.Clone(fn.Template)[0])
	}
	m.Calls = slices.Grow(m.Calls, 1)
	m.Calls = m.Calls[:len(m.Calls):min(cap(m.Calls), m.MaxDepth)] // so that a fast call checks only one limit
	m.Activate(fn)
	return m.Top(), nil
}
