package machine

import (
	"context"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/report"
)

// Estimate is [Machine.Run] for an initializer that is kept, to learn what it costs. Each call that
// leaves Go returns zeros, goroutines do not start, and maps have one order. So what it leaves in
// memory is fit only for more estimates.
func (m *Machine) Estimate(ctx context.Context, in Task) (uint64, error) {
	in.estimating = true
	return m.Run(ctx, in, Guess{})
}

// maxExternalCalls ends an estimate that waits for a call to give something other than zeros.
const maxExternalCalls = 200

func (m *Machine) refuse(c *engine.Call, in lower.Intrinsic) {
	overlooked := in.Reason == report.FloatingPoint || in.Reason == report.EvaluationOrder || in.Detail == lower.StartsGoroutine
	if in.Reason == report.ExternalCall {
		m.running.externalCalls++
		overlooked = m.running.externalCalls <= maxExternalCalls
	}
	if !m.running.estimating || !overlooked {
		c.Refuse(in.Reason, "%s", in.Detail)
	}
}
