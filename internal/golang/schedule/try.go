package schedule

import (
	"context"
	"errors"
	"go/types"
	"iter"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/lower"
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
	r, cause, err := p.settle(ctx, in, func(guess machine.Guess) (*run, error) { return p.runOnce(ctx, in, guess) })
	if r == nil {
		return Saving{}, cause, err
	}
	return p.accept(in.Package, r), nil, nil
}

// accept adds to the program's data what one of a package's initializers has left.
func (p *planner) accept(pkg *source.Package, r *run) Saving {
	saving := Saving{Steps: r.steps, Bytes: r.Cost.File}
	for o := range r.Objects {
		if p.allocated[o] == nil && o.Region() != memory.Static {
			p.allocated[o], saving.made = pkg, append(saving.made, o)
		}
	}
	for _, o := range r.written {
		if o.Region() == memory.Static {
			p.changed = append(p.changed, o)
		}
	}
	return saving
}

// evaluate makes a run final, or else leaves memory as it was.
func (p *planner) evaluate(in *source.Initializer, once func(machine.Guess) (*run, error)) (*run, *Cause, error) {
	p.Memory.Begin()
	r, err := p.runEachWay(once)
	if err != nil {
		defer p.Memory.Rollback()
		if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
			cause := p.explain(in, refusal)
			// The journal stores no such cause, so a later link finds this out again.
			_, isPure := errors.AsType[pureRunError](err)
			cause.isPure = isPure && cause.Reason == report.NoSymbol
			return nil, cause, nil
		}
		return nil, nil, err
	}
	p.Memory.Commit()
	p.Memory.ClearLists()
	p.reader.Accept(r.Result)
	return r, nil, nil
}

// runEachWay adds to a run a refusal, if the result depends on a guess about capacities.
func (p *planner) runEachWay(once func(machine.Guess) (*run, error)) (*run, error) {
	first, err := once(machine.Guess{})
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
		r, err := once(guesses[0])
		_, refused := errors.AsType[*engine.Refusal](err)
		var results iter.Seq[*memory.Object]
		if err == nil {
			results = r.Objects
		}
		switch guesses = guesses[1:]; {
		case err != nil && !refused:
			return nil, err
		case trials.Widen(results):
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
	own := r.written
	r.written = append(r.written, p.Written()...)
	others := slices.DeleteFunc(slices.Clone(r.written), func(o *memory.Object) bool { return slices.Contains(own, o) })
	if p.changesArgument(in, others) {
		return nil, engine.Refuse(report.EvaluationOrder, lower.ChangedByCall)
	}
	if r.Result, err = p.reader.Check(r.written); err != nil {
		// Only one path can be taken if no capacity is in doubt, whichever slices are in the result.
		if len(others) == 0 && p.Trials(slices.Values(others)) == nil {
			err = pureRunError{err}
		}
		return nil, err
	}
	return r, worthwhile(r.Cost, r.steps)
}

// A pureRunError is about the result of a run that has come to its end, and set only its own variables.
type pureRunError struct{ error }

func (e pureRunError) Unwrap() error { return e.error }

// changesArgument reports whether a run has written what one of its [source.Program.MovedArguments] reads.
// To compare that before and after the call, as the code does, misses a change that is undone.
func (p *planner) changesArgument(in *source.Initializer, written []*memory.Object) bool {
	if in.Vars == nil || len(written) == 0 {
		return false
	}
	moved := p.Program.MovedArguments(in)
	return moved.Contents || slices.ContainsFunc(moved.Read, func(v *types.Var) bool { return slices.Contains(written, p.Variable(v)) })
}

func worthwhile(cost image.Cost, steps uint64) error {
	if size := max(cost.File, cost.Memory); size > maxData || cost.File > freeData+bytesPerStep*int64(steps) {
		return engine.Refuse(report.Growth, "%d KiB of data would replace %d steps", size>>10, steps)
	}
	return nil
}
