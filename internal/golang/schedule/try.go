package schedule

import (
	"context"
	"errors"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// The bounds on the results of one initializer.
const (
	maxData      = 64 << 20  // bytes that they may take
	freeData     = 256 << 10 // bytes of the file that they may take however little work is saved
	bytesPerStep = 16        // and this many more for each step that is saved
)

// trialBudgets is how many times its budget of steps an initializer may take to be run each way.
const trialBudgets = 4

// A run is an initializer that has been evaluated to its end.
type run struct {
	*image.Result
	written []*memory.Object // of those that are older than the run
	steps   uint64
}

// try folds an initializer, or leaves memory as it was and returns why.
func (p *planner) try(ctx context.Context, in *source.Initializer) (Saving, *Cause, error) {
	p.Memory.Begin()
	r, err := p.runEachWay(ctx, in)
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		defer p.Memory.Rollback()
		return Saving{}, p.explain(in, refusal), nil
	} else if err != nil {
		return Saving{}, nil, err
	}
	p.Memory.Commit()
	p.Memory.ClearLists()
	p.reader.Accept(r.Result)
	for o := range r.Objects {
		if p.allocated[o] == nil && o.Region() != memory.Static {
			p.allocated[o] = in.Package
		}
	}
	for _, o := range r.written {
		if o.Region() == memory.Static {
			p.changed = append(p.changed, o)
		}
	}
	return Saving{Steps: r.steps, Bytes: r.Cost.File}, nil, nil
}

// runEachWay is runOnce, with a refusal if the result depends on a guess about capacities.
func (p *planner) runEachWay(ctx context.Context, in *source.Initializer) (*run, error) {
	first, err := p.runOnce(ctx, in, machine.Guess{})
	if err != nil {
		return nil, err
	}
	trials := p.Trials(first.Objects)
	if trials == nil {
		return first, nil
	}
	for guesses := trials.Guesses(); len(guesses) > 0 && first.steps*uint64(len(guesses))/trialBudgets <= p.options.MaxSteps; {
		p.Memory.Rollback()
		p.Memory.Begin()
		r, err := p.runOnce(ctx, in, guesses[0])
		_, refused := errors.AsType[*engine.Refusal](err)
		switch guesses = guesses[1:]; {
		case err != nil && !refused:
			return nil, err
		case trials.Widen():
			guesses = trials.Guesses()
		case refused || !first.Equal(r.Result):
			return nil, engine.Refuse(report.SliceCapacity, "the result depends on whether the compiler gives a small slice room on the stack")
		case len(guesses) == 0:
			return r, nil
		}
	}
	return nil, engine.Refuse(report.SliceCapacity, "uses the capacities of too many small slices that may have room on the stack")
}

func (p *planner) runOnce(ctx context.Context, in *source.Initializer, guess machine.Guess) (r *run, err error) {
	r = &run{}
	task := machine.Task{Initializer: in, MaxSteps: p.options.MaxSteps}
	for _, v := range in.Vars {
		if v.Name() == "_" || p.Size(v.Type()) == 0 {
			continue
		}
		o := p.Variable(v)
		if _, reached := p.marks[o]; !reached && p.replaceable(v) {
			task.Unset = append(task.Unset, o)
		}
		r.written = append(r.written, o)
	}
	if r.steps, err = p.Run(ctx, task, guess); err != nil {
		return nil, err
	}
	r.written = append(r.written, p.Written()...)
	if r.Result, err = p.reader.Check(r.written); err != nil {
		return nil, err
	}
	return r, worthwhile(r.Cost, r.steps)
}

func worthwhile(cost image.Cost, steps uint64) error {
	if size := max(cost.File, cost.Memory); size > maxData || cost.File > freeData+bytesPerStep*int64(steps) {
		return engine.Refuse(report.Growth, "%d KiB of data would replace %d steps", size>>10, steps)
	}
	return nil
}
