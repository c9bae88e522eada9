package schedule

import (
	"context"
	"errors"
	"go/types"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// maxEstimate bounds the steps of an estimate, in which a wrong guess may make a loop endless.
const maxEstimate = 300_000_000

// estimate sets [Outcome.Left] by running the kept code in order on what folding has left, as the
// program would. Nothing can be planned after that.
func (p *planner) estimate(ctx context.Context, outcomes []Outcome) error {
	for o := range p.marks {
		p.Memory.SetAccess(o, memory.Open)
	}
	for _, pkg := range p.Program.Packages {
		for _, name := range pkg.Types.Scope().Names() {
			if v, ok := pkg.Types.Scope().Lookup(name).(*types.Var); ok {
				p.Memory.SetAccess(p.Variable(v), memory.Open)
			}
		}
	}
	return p.estimateEach(ctx, outcomes)
}

func (p *planner) estimateEach(ctx context.Context, outcomes []Outcome) (err error) {
	for i := 0; i < len(outcomes) && err == nil; i++ {
		switch o := &outcomes[i]; {
		case o.Kept == nil:
		case o.Pieces != nil:
			err = p.estimateEach(ctx, o.Pieces)
			for _, piece := range o.Pieces {
				o.Left += piece.Left
			}
		case o.Kept.Reason == report.StepLimit:
			o.Left = p.options.MaxSteps
		default:
			o.Left, err = p.stepsOf(ctx, o)
		}
	}
	return err
}

// stepsOf counts as far as the initializer gets.
func (p *planner) stepsOf(ctx context.Context, o *Outcome) (uint64, error) {
	p.Memory.Begin()
	steps, err := p.Estimate(ctx, machine.Task{Initializer: o.Initializer, MaxSteps: maxEstimate})
	if _, refused := errors.AsType[*engine.Refusal](err); refused {
		p.Memory.Rollback()
		return steps, nil
	}
	p.Memory.Commit()
	p.Memory.ClearLists()
	return steps, err
}
