package engine

import (
	"math"

	"github.com/globalopt/globalopt/internal/ir"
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

// The steps of work that grows with a value or a block of memory.
const (
	wordsPerStep    = 2
	operandsPerStep = 16
	bytesPerStep    = 16
)

// The prices in effort.
const (
	generalEffort  = 50 // an instruction on the general path
	wordEffort     = 25 // each further word of it
	allocateEffort = 12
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
func (m *Machine) SetBudget(n uint64) {
	m.granted, m.fuel = m.charged(), 0
	m.budget = budget{
		stepsStart: m.granted,
		stepsEnd:   m.granted + min(n, math.MaxInt64-m.granted),
		freeUntil:  m.effort + FreeEffort,
		refundable: n/4 + FreeEffort,
	}
	m.scheduleSurvey()
}

// AllowEffort adds to the free effort of the present budget.
func (m *Machine) AllowEffort(n uint64) { m.budget.freeUntil += n }

func (m *Machine) charged() uint64 { return m.granted - uint64(m.fuel) }

// Steps returns how many instructions have run. One on a wide value or on many bytes counts as several.
func (m *Machine) Steps() uint64 {
	steps := m.charged()
	for i := range m.frames {
		steps -= m.frames[i].prepaid()
	}
	return steps
}

// Effort returns the machine's own work so far.
func (m *Machine) Effort() uint64 { return m.effort }

// exert counts effort. It burns fuel, so that the budget and the context are looked at in time,
// and leaves the count of steps as it is.
func (m *Machine) exert(n uint64) {
	m.effort, m.granted, m.fuel = m.effort+n, m.granted-n, m.fuel-int64(n)
}

// effortAfterUndoing returns the effort that stands once the work since an earlier count is undone.
// Only so much is taken back, or replays would multiply the time that a budget allows.
func (m *Machine) effortAfterUndoing(earlier uint64) uint64 {
	refund := min(m.effort-earlier, m.budget.refundable)
	m.budget.refundable -= refund
	return m.effort - refund
}

// refuel hands the dispatch loop its next share of the budget.
func (m *Machine) refuel() error {
	steps, b := m.charged(), &m.budget
	if m.Config.Tick != nil && steps > m.lastTick {
		m.Config.Tick(m, steps-m.lastTick)
	}
	m.lastTick = steps
	var effort uint64
	if !m.Config.Process {
		effort = m.effort - min(m.effort, b.freeUntil)
	}
	switch {
	case steps+effort > b.stepsEnd && effort > steps-b.stepsStart:
		return Refuse(StepLimit, "library calls and other slow instructions have spent the step budget")
	case steps+effort > b.stepsEnd:
		return Refuse(StepLimit, "the step budget is spent")
	}
	m.fuel = int64(min(m.Config.TickSteps, b.stepsEnd-steps-effort, m.stepsToSurvey()))
	m.granted = steps + uint64(m.fuel)
	return m.done()
}

// stepsOf returns the steps that an instruction is charged: one, unless it is large.
func (c *compiler) stepsOf(in *ir.Inst) int32 {
	widest, operands := c.values[in.ID].place.words, int32(0)
	switch in.Op {
	case ir.OpPhi, ir.OpSwitch, ir.OpExtractValue, ir.OpExtractElement: // they read little of their operands
	default:
		for _, p := range c.operands[c.values[in.ID].operands:][:len(in.Args)] {
			widest, operands = max(widest, p.words), operands+p.words
		}
	}
	return 1 + max(widest-1, 0)/wordsPerStep + operands/operandsPerStep
}

// effortOf returns the price of running an instruction of so many steps on the general path.
func effortOf(in *ir.Inst, steps int32) uint32 {
	const ordinaryOperands = 8
	furtherWords, furtherOperands := uint32(steps-1)*wordsPerStep, uint32(max(len(in.Args)+len(in.Targets)-ordinaryOperands, 0))
	return generalEffort + furtherWords*wordEffort + furtherOperands*accessEffort
}

// Charge counts n more steps, for work that grows with the input. If that spends the budget, or the
// context is done, it does not return.
func (c *Call) Charge(n uint64) {
	c.Machine.fuel -= int64(min(n, 1<<40))
	c.Exert(0)
}

// Exert is [Call.Charge] for effort: work that takes the model much longer than the real function.
func (c *Call) Exert(n uint64) {
	m := c.Machine
	if m.exert(min(n, 1<<40) + m.Memory.TakeEffort()); m.fuel < 0 && c.metered {
		c.Check(m.refuel())
	}
}
