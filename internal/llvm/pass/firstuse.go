package pass

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/partial"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A FirstUse is the outcome for one place that initializes a function-local static.
type FirstUse struct {
	Variable   *plan.Variable
	BytesAdded int64
}

const (
	// leastFirstUseSteps is the work below which a local static is left alone. Its code stays in
	// the program either way, and may never run.
	leastFirstUseSteps = 1000
	// maxFirstUses bounds the time for a generated file, since each is evaluated on a machine of its own.
	maxFirstUses = 2000
)

// addFirstUses adds to a plan the local statics that start-up leaves uninitialized.
func (o Options) addFirstUses(ctx context.Context, p *plan.Plan, options partial.Options, staticHeap bool) (outcomes []FirstUse, _ error) {
	isSet := map[*ir.Global]bool{}
	for _, d := range p.Data {
		isSet[d.Global] = true
	}
	for i, use := range startup.FirstUses(p.Module, hasNoFirstUse) {
		if isSet[use.Guard] || isSet[use.Variable] {
			continue
		}
		obstacle := cmp.Or(options.Keep[use.Variable], options.Keep[use.Func])
		if use.UsesCaller {
			obstacle = engine.Refuse(engine.FirstUse, "its initializer uses a value from the function around it")
		} else if i >= maxFirstUses {
			obstacle = engine.Refuse(engine.StepLimit, "the module has more than %d local statics", maxFirstUses)
		}
		own := plan.KeptFirstUse(use, obstacle)
		if obstacle == nil {
			var err error
			if own, err = partial.EvaluateFirstUse(ctx, use, options); err != nil {
				return nil, err
			}
			if own.Constructors[0].Refusals != nil && own.Constructors[0].Refusals[0].Reason == engine.StepLimit {
				options.MaxSteps = partial.ReducedBudget(options.MaxSteps)
			}
		}
		outcomes = append(outcomes, o.adopt(p, own, staticHeap))
	}
	return outcomes, nil
}

// hasNoFirstUse passes over what an earlier fold has made, and coroutines, whose attributes no other function may have.
func hasNoFirstUse(g *ir.Global) bool {
	return strings.HasPrefix(g.Name, plan.GeneratedPrefix) ||
		slices.ContainsFunc(g.Refs(), func(ref *ir.Global) bool { return strings.HasPrefix(ref.Name, "llvm.coro.") })
}

// adopt makes a local static's plan part of the module's, if it pays.
func (o Options) adopt(p, own *plan.Plan, staticHeap bool) FirstUse {
	c := own.Constructors[0]
	v := &plan.Variable{Global: c.Use.Variable, Constructor: c, State: plan.VariableKept}
	if c.Outcome == plan.Kept {
		v.Cause = c.Refusals[0]
		return FirstUse{Variable: v}
	}
	shares := shareOut(own)
	if vetoes := o.weigh(own, shares, staticHeap); len(vetoes) > 0 {
		v.Cause = vetoes[0].reason
		return FirstUse{Variable: v}
	}
	if c.Steps < leastFirstUseSteps || c.Residual == nil {
		return FirstUse{Variable: v}
	}
	p.Constructors, p.Blocks = append(p.Constructors, c), append(p.Blocks, own.Blocks...)
	p.Added, p.Declarations = append(p.Added, own.Added...), append(p.Declarations, own.Declarations...)
	if v.State, v.Steps = plan.VariableCopied, c.Steps; len(own.Blocks) > 0 && !staticHeap {
		v.State = plan.VariableRebuilt
	}
	added := shares.codeBytes[c]
	for _, size := range shares.bytesAdded.All() {
		added += size
	}
	return FirstUse{Variable: v, BytesAdded: added}
}
