package schedule

import (
	"context"
	"go/types"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// leastOperandSteps is the work below which a kept statement keeps its operands too.
const leastOperandSteps = 200

// foldOperands gives a kept outcome its [source.Remainder] as its code, if the operands fold. They must
// have no effects, since the language would leave the order of those and the statement's reads open.
func (p *planner) foldOperands(ctx context.Context, o *Outcome) error {
	rest := o.Remainder
	if rest == nil || o.partly || o.renamed || !p.canRun(o.Initializer, rest) {
		return nil
	}
	r, _, err := p.settle(ctx, rest.Operands, func(guess machine.Guess) (*run, error) {
		r, err := p.runOnce(ctx, rest.Operands, guess)
		if err != nil {
			return nil, err
		}
		if r.steps < leastOperandSteps || slices.ContainsFunc(r.written, func(o *memory.Object) bool {
			return !slices.ContainsFunc(rest.Operands.Vars, func(v *types.Var) bool { return p.Variable(v) == o })
		}) {
			return nil, engine.Refuse(report.Growth, "the operands save too little, or have effects")
		}
		return r, nil
	})
	if r != nil {
		o.Initializer, o.Saving = rest.Initializer, p.accept(o.Package, r)
	}
	return err
}

// canRun reports whether the compiler has a remainder, and it computes and names all as the whole does.
func (p *planner) canRun(whole *source.Initializer, rest *source.Remainder) bool {
	if p.Program.MayFuse(whole) {
		return false
	} else if p.symbols == nil {
		return true
	}
	_, compiled := p.symbols.Find(rest.Symbol)
	isClosure := func(name string) bool {
		return strings.HasPrefix(name, rest.Symbol+".") && strings.Contains(name, ".func")
	}
	return compiled && (!p.Program.AsksForNames || !slices.ContainsFunc(p.symbols.Uses(whole.Package, rest.Symbol), isClosure))
}
