package partial

import (
	"github.com/globalopt/globalopt/internal/ir"
)

// Exhausted remembers the constructors that have run out of steps, so that evaluating the module
// again does not wait for an endless loop a second time. It holds the work that each got done.
type Exhausted map[trial]uint64

// A trial is one way to evaluate a constructor.
type trial struct {
	function  *ir.Global
	isGuessed bool
}

func (e *evaluator) trial() trial { return trial{e.ctor.Func, e.guess.from != nil} }

// grantSteps shrinks the budget once it has been spent in vain, so that a module of endless loops
// costs little more than one.
func (e *evaluator) grantSteps() {
	budget := e.options.MaxSteps
	small := ReducedBudget(budget)
	if done, isKnown := e.options.Exhausted[e.trial()]; isKnown {
		budget = min(budget, 2*done+small)
	} else if e.wasted/2 >= budget {
		budget = small
	}
	e.m.SetBudget(budget)
}

// noteExhaustion records the work that the attempt in hand keeps, if it ran out of steps on the way.
func (e *evaluator) noteExhaustion(succeeded bool) {
	if _, isKnown := e.options.Exhausted[e.trial()]; !e.ranOut || isKnown {
		return
	}
	if e.options.Exhausted[e.trial()] = 0; succeeded {
		e.options.Exhausted[e.trial()] = e.history.workSince(e.history.checkpoints[0])
	}
}

// ReducedBudget returns the steps that are left for each evaluation once the budget has been spent in
// vain, so that many endless loops cost little more than one.
func ReducedBudget(budget uint64) uint64 { return max(budget/100, min(budget, 1<<20)) }
