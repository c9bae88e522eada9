package pass

import (
	"context"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/partial"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A FirstUse is the outcome for one place that initializes a function-local static, or for a routine that runs once.
type FirstUse struct {
	Variable   *plan.Variable
	BytesAdded int64
}

// leastFirstUseSteps is the work below which a first use is left alone. Its code stays in the
// program either way, and may never run.
const leastFirstUseSteps = 1000

// A candidate is the plan for one first use, and the verdict on it.
type candidate struct {
	plan      *plan.Plan
	needs     []*candidate
	veto      *engine.Refusal
	added     int64
	isAdopted bool
}

// addFirstUses adds to a plan the first uses that start-up leaves undone.
func (o Options) addFirstUses(ctx context.Context, p *plan.Plan, options partial.Options, staticHeap bool) (outcomes []FirstUse, _ error) {
	uses := pendingFirstUses(p)
	evaluator := partial.NewFirstUses(p, uses, options)
	candidates := map[*startup.FirstUse]*candidate{}
	var inOrder []*candidate
	for _, use := range uses {
		own, err := evaluator.Evaluate(ctx, use)
		if err != nil {
			return nil, err
		}
		if first := own.Constructors[0].Use; candidates[first] == nil {
			candidates[first] = o.weighFirstUse(own, staticHeap)
			inOrder = append(inOrder, candidates[first])
		}
		candidates[use] = candidates[own.Constructors[0].Use]
	}
	for _, c := range inOrder {
		for _, needed := range c.plan.Constructors[0].Needs {
			c.needs = append(c.needs, candidates[needed])
		}
	}
	for _, c := range inOrder {
		if c.obstacle() == nil && c.plan.Constructors[0].Steps >= leastFirstUseSteps {
			c.adopt(p)
		}
	}
	for _, c := range inOrder {
		outcomes = append(outcomes, c.outcome(staticHeap))
	}
	return outcomes, nil
}

func pendingFirstUses(p *plan.Plan) []*startup.FirstUse {
	isSet := map[*ir.Global]bool{}
	for _, d := range p.Data {
		isSet[d.Global] = true
	}
	for _, c := range p.Constructors {
		if c.Origin == plan.Entry && c.Outcome != plan.Kept { // its body is about to be replaced
			isSet[c.Func] = true
		}
	}
	return slices.DeleteFunc(startup.FirstUses(p.Module, hasNoFirstUse), func(use *startup.FirstUse) bool {
		if use.Once == nil {
			return isSet[use.Guard] || isSet[use.Variable]
		}
		isOnlyFlag := p.Module.Layout.Size(use.Variable.Content) <= p.Module.Layout.PointerSize()
		return isSet[use.Variable] && isOnlyFlag || isSet[use.Func] || slices.ContainsFunc(use.Func.Refs(), isGenerated)
	})
}

func isGenerated(g *ir.Global) bool { return strings.HasPrefix(g.Name, plan.GeneratedPrefix) }

// hasNoFirstUse passes over what an earlier fold has made, and coroutines, whose attributes no other function may have.
func hasNoFirstUse(g *ir.Global) bool {
	return isGenerated(g) || g.Attrs.Naked ||
		slices.ContainsFunc(g.Refs(), func(ref *ir.Global) bool { return strings.HasPrefix(ref.Name, "llvm.coro.") })
}

func (o Options) weighFirstUse(own *plan.Plan, staticHeap bool) *candidate {
	c := own.Constructors[0]
	if c.Outcome == plan.Kept {
		return &candidate{plan: own, veto: c.Refusals[0]}
	}
	shares := shareOut(own)
	if vetoes := o.weigh(own, shares, staticHeap && !c.Use.MayRepeat()); len(vetoes) > 0 {
		return &candidate{plan: own, veto: vetoes[0].reason}
	}
	added := shares.codeBytes[c]
	for _, size := range shares.bytesAdded.All() {
		added += size
	}
	return &candidate{plan: own, added: added}
}

// obstacle returns why the first use cannot be adopted, or nil.
func (c *candidate) obstacle() *engine.Refusal {
	for _, needed := range c.needs {
		if c.veto == nil && needed.obstacle() != nil {
			c.veto = engine.Refuse(engine.FirstUse, "it uses @%s, which is computed at run time", needed.plan.Constructors[0].Use.Variable.Name)
		}
	}
	return c.veto
}

// adopt makes the first use's plan part of the module's, with those that its code calls, however small.
func (c *candidate) adopt(p *plan.Plan) {
	if c.isAdopted {
		return
	}
	c.isAdopted = true
	for _, needed := range c.needs {
		needed.adopt(p)
	}
	own := c.plan
	p.Constructors, p.Blocks = append(p.Constructors, own.Constructors...), append(p.Blocks, own.Blocks...)
	p.Added, p.Declarations = append(p.Added, own.Added...), append(p.Declarations, own.Declarations...)
}

func (c *candidate) outcome(staticHeap bool) FirstUse {
	constructor := c.plan.Constructors[0]
	v := &plan.Variable{Global: constructor.Use.Variable, Constructor: constructor, State: plan.VariableKept, Cause: c.veto}
	if !c.isAdopted {
		return FirstUse{Variable: v}
	}
	if v.State, v.Steps = plan.VariableCopied, constructor.Steps; len(c.plan.Blocks) > 0 && (!staticHeap || constructor.Use.MayRepeat()) {
		v.State = plan.VariableRebuilt
	}
	return FirstUse{Variable: v, BytesAdded: c.added}
}
