package schedule

import (
	"context"
	"errors"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
)

// The budgets. All but the memory's are for each initializer.
const (
	maxSteps     = 200_000_000
	maxMemory    = 2 << 30
	maxData      = 64 << 20  // bytes that its results may take
	freeData     = 256 << 10 // bytes of the file that it may take however little work it saves
	bytesPerStep = 16        // and this many more for each step that it saves
)

// try folds an initializer, or leaves memory as it was and returns why.
func (p *planner) try(ctx context.Context, in *source.Initializer) (*Cause, error) {
	p.Memory.Begin()
	written, result, err := p.runEachWay(ctx, in)
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		defer p.Memory.Rollback()
		return p.explain(in, refusal), nil
	} else if err != nil {
		return nil, err
	}
	p.Memory.Commit()
	p.Memory.ClearLists()
	p.reader.Accept(result)
	for o := range result.Objects {
		if p.allocated[o] == nil && o.Region() != memory.Static {
			p.allocated[o] = in.Package
		}
	}
	for _, o := range written {
		if o.Region() == memory.Static {
			p.changed = append(p.changed, o)
		}
	}
	return nil, nil
}

// runEachWay is run, with a refusal if the result depends on a guess about capacities.
func (p *planner) runEachWay(ctx context.Context, in *source.Initializer) ([]*memory.Object, *image.Result, error) {
	written, result, err := p.run(ctx, in, machine.Guess{})
	if err != nil {
		return nil, nil, err
	}
	trials := p.Trials(result.Objects)
	if trials == nil {
		return written, result, nil
	}
	first := result
	for guesses := trials.Guesses(); len(guesses) > 0; {
		p.startOver()
		written, result, err = p.run(ctx, in, guesses[0])
		_, refused := errors.AsType[*engine.Refusal](err)
		switch guesses = guesses[1:]; {
		case err != nil && !refused:
			return nil, nil, err
		case trials.Widen():
			guesses = trials.Guesses()
		case refused || !first.Equal(result):
			return nil, nil, engine.Refuse(Capacity, "the result depends on whether the compiler gives a small slice room on the stack")
		case len(guesses) == 0:
			return written, result, nil
		}
	}
	return nil, nil, engine.Refuse(Capacity, "uses the capacities of too many small slices that may have room on the stack")
}

func (p *planner) startOver() {
	p.Memory.Rollback()
	p.Memory.Begin()
}

// run returns the older objects that an initializer writes, and all that it leaves.
func (p *planner) run(ctx context.Context, in *source.Initializer, guess machine.Guess) (written []*memory.Object, result *image.Result, err error) {
	task := machine.Task{Initializer: in, MaxSteps: maxSteps}
	for _, v := range in.Vars {
		if v.Name() == "_" || p.Size(v.Type()) == 0 {
			continue
		}
		o := p.Variable(v)
		if _, reached := p.marks[o]; !reached && p.replaceable(v) {
			task.Unset = append(task.Unset, o)
		}
		written = append(written, o)
	}
	steps, err := p.Run(ctx, task, guess)
	if err != nil {
		return nil, nil, err
	}
	written = append(written, p.Memory.Changed()...)
	if result, err = p.reader.Check(written); err != nil {
		return nil, nil, err
	}
	return written, result, worthwhile(result.Cost, steps)
}

func worthwhile(cost image.Cost, steps uint64) error {
	if size := max(cost.File, cost.Memory); size > maxData || cost.File > freeData+bytesPerStep*int64(steps) {
		return engine.Refuse(engine.Growth, "%d KiB of data would replace %d steps", size>>10, steps)
	}
	return nil
}
