package engine

import (
	"math"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
)

// Evaluation is metered in two ways, both by counting, so that every host gives the same result.
//
// Steps measure the program's work: what folding saves at run time. Effort measures what the
// machine does beyond that, as when it calls a model or computes a long double in software. A unit
// of either takes less than about 8 ns, and one budget covers their sum, so it bounds the time.

// The default budgets.
const (
	DefaultMaxSteps  = 500_000_000
	DefaultMaxMemory = 256 << 20
	// bytesPerFrame turns the memory budget into a limit on the depth of calls.
	bytesPerFrame = 1 << 10
)

// bytesPerStep turns work on a block of memory into steps.
const bytesPerStep = runstate.BytesPerStep

// The prices in effort.
const (
	generalEffort  = regcode.GeneralEffort
	quickEffort    = runstate.QuickEffort // a call that [Model.Quick] does
	allocateEffort = runstate.AllocateEffort
	copyEffort     = 10
	variadicEffort = 25 // for each such argument
	accessEffort   = 4  // a model's load or store

	// FreeEffort comes on top of every budget, so that a small one is an exact count of steps.
	FreeEffort = generalEffort << 20
)

// A budget says where evaluation must stop.
type budget struct {
	stepsStart, stepsEnd uint64
	freeUntil            uint64 // effort up to this mark is not counted
	refundable           uint64 // how much more effort a return to a checkpoint may take back
}

// SetBudget allows n more steps. Effort past [FreeEffort] counts as steps, except in a process.
func (m *core) SetBudget(n uint64) {
	m.Granted, m.Fuel = m.Charged(), 0
	m.budget = budget{
		stepsStart: m.Granted,
		stepsEnd:   m.Granted + min(n, math.MaxInt64-m.Granted),
		freeUntil:  m.Exerted + FreeEffort,
		refundable: n/4 + FreeEffort,
	}
	m.scheduleSurvey()
}

// AllowEffort adds to the free effort of the present budget.
func (m *core) AllowEffort(n uint64) { m.budget.freeUntil += n }

// effortAfterUndoing returns the effort that stands once the work since an earlier count is undone.
// Only so much is taken back, or replays would multiply the time that a budget allows.
func (m *core) effortAfterUndoing(earlier uint64) uint64 {
	refund := min(m.Exerted-earlier, m.budget.refundable)
	m.budget.refundable -= refund
	return m.Exerted - refund
}

// refuel hands the dispatch loop its next share of the budget.
func (m *Machine) refuel() error {
	steps, b := m.Charged(), &m.budget
	if m.Config.Tick != nil && steps > m.lastTick {
		m.Config.Tick(m, steps-m.lastTick)
	}
	m.lastTick = steps
	var effort uint64
	if !m.Config.Process {
		effort = m.Exerted - min(m.Exerted, b.freeUntil)
	}
	switch {
	case steps+effort > b.stepsEnd && effort > steps-b.stepsStart:
		return Refuse(StepLimit, "library calls and other slow instructions have spent the step budget")
	case steps+effort > b.stepsEnd:
		return Refuse(StepLimit, "the step budget is spent")
	}
	m.Fuel = int64(min(m.Config.TickSteps, b.stepsEnd-steps-effort, m.stepsToSurvey()))
	m.Granted = steps + uint64(m.Fuel)
	return m.done()
}
