package machine

import (
	"context"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// Estimate is [Machine.Run] for an initializer that is kept, to learn what it costs. Each call that
// leaves Go returns zeros, goroutines do not start, and maps have one order. So what it leaves in
// memory is fit only for more estimates.
func (m *Machine) Estimate(ctx context.Context, in Task) (uint64, error) {
	in.estimating = true
	return m.Run(ctx, in, Guess{})
}

func (m *Machine) refuse(c *engine.Call, in lower.Intrinsic) {
	overlooked := in.Reason == report.ExternalCall || in.Reason == report.FloatingPoint || in.Reason == report.EvaluationOrder ||
		in.Detail == lower.StartsGoroutine
	if !m.running.estimating || !overlooked {
		c.Refuse(in.Reason, "%s", in.Detail)
	}
}

// nextInOrder is next for an estimate: it takes the entries that there were at the start, oldest first.
func (m *mapState) nextInOrder(c *engine.Call) {
	state := c.Arg(1)
	if c.LoadPointer(state).IsNull() {
		m.unvisited[state] = m.table(c, reading).Entries()
	}
	var next memory.Value
	if left := m.unvisited[state]; len(left) > 0 {
		next, m.unvisited[state] = left[0].Pointer(), left[1:]
	}
	c.Return(next)
}
