package machine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// An unwinding is a function that is making its deferred calls because of a panic.
type unwinding struct {
	depth  int // of the stack, with that function on top
	record memory.Value
}

func (m *Machine) panicModel(in lower.Intrinsic) func(*engine.Call) {
	end := func(c *engine.Call) {
		m.unwindings = slices.DeleteFunc(m.unwindings, func(u unwinding) bool { return u.depth >= len(c.Machine.Calls) })
	}
	switch in.Op {
	case lower.Throw:
		return m.throw
	case lower.BeginUnwinding:
		return func(c *engine.Call) {
			end(c)
			m.unwindings = append(m.unwindings, unwinding{len(c.Machine.Calls), c.Arg(0)})
		}
	case lower.EndUnwinding:
		return end
	case lower.Recover:
		return m.recover
	}
	return nil
}

func (m *Machine) throw(c *engine.Call) {
	if len(m.maps.active) > 0 || m.maps.sorted != nil || len(m.pools.making) > 0 {
		c.Refuse(report.Panic, "%s in a loop over a map, or in the New of a sync.Pool", lower.CallsPanic)
	}
	c.Throw(c.Arg(0))
}

// recover stops a panic only for a function that the panic's own deferred call has called.
func (m *Machine) recover(c *engine.Call) {
	c.Return(memory.Value{}, memory.Value{})
	if len(m.unwindings) == 0 {
		return
	}
	u, calls := m.unwindings[len(m.unwindings)-1], c.Machine.Calls
	if m.IsDeferral(c.Caller()) {
		c.Refuse(report.Panic, "defers a call of recover itself")
	}
	for i := u.depth + 1; i < len(calls)-1; i++ {
		if !m.Forwards(calls[i].Func()) {
			return
		}
	}
	if word := uint64(m.Word); c.LoadUint(u.record, word) == 0 {
		c.StoreUint(u.record, word, 1)
		c.Return(c.LoadPointer(u.record.Add(word)), c.LoadPointer(u.record.Add(2*word)))
	}
}
