package partial

import (
	"context"
	"errors"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// constructor folds as much of c as it can. obstacle, if not nil, says why none of it.
func (e *evaluator) constructor(ctx context.Context, c *plan.Constructor, obstacle *engine.Refusal) error {
	if e.followsOthers(c) {
		e.beginAttempt(&plan.Constructor{})
		if err := e.accountOrHalt(e.outside.betweenPriorities); err != nil {
			return err
		}
	}
	e.plan.Constructors = append(e.plan.Constructors, c)
	e.mem.ClearLists()
	e.beginAttempt(c)
	if len(e.plan.Constructors) > e.halt.after && e.halt.why != nil {
		c.Refusals = []*engine.Refusal{e.halt.why}
		return nil
	}
	refusals := []*engine.Refusal{obstacle}
	if obstacle == nil {
		if e.options.Started != nil {
			e.options.Started(c.Func)
		}
		var err error
		if refusals, err = e.split(ctx); err != nil || c.Outcome != plan.Kept {
			return err
		}
	}
	e.beginAttempt(c)
	c.Refusals, e.cause = refusals, refusals[0]
	return e.accountOrHalt(e.keepWhole)
}

// followsOthers reports whether other modules' constructors may run between the previous one and c.
func (e *evaluator) followsOthers(c *plan.Constructor) bool {
	if len(e.plan.Constructors) == 0 || e.outside.reach == nil || e.halt.why != nil {
		return false
	}
	previous := e.plan.Constructors[len(e.plan.Constructors)-1]
	return previous.Priority != c.Priority || previous.Origin != plan.Entry && c.Origin == plan.Entry
}

// A halt leaves every constructor but the first few untouched. Those then need no accounting,
// since nothing is folded after them.
type halt struct {
	after int
	why   *engine.Refusal // nil if there is no halt
}

// accountOrHalt notes what code that runs as it is can reach, and stops folding if it cannot.
func (e *evaluator) accountOrHalt(account func()) error {
	e.mem.Begin()
	err := catch(account)
	if refusal := asRefusal(err); refusal != nil {
		e.mem.Rollback()
		e.halt = halt{why: refusal}
		return nil
	}
	e.mem.Commit()
	return err
}

// split evaluates the constructor, on a guess if that pays. If it is better kept whole, split says why.
func (e *evaluator) split(ctx context.Context) ([]*engine.Refusal, error) {
	wasted := e.wasted
	refusals, err := e.try(ctx, nil)
	if from := e.wantedGuess; from != nil && err == nil && !e.ranOut {
		var gain int64
		if refusals == nil {
			gain = e.gain()
			e.undo()
		}
		e.wasted = wasted // work that is only set aside does not shrink the budget
		if isBetter, err := e.tryGuess(ctx, from, gain); isBetter || err != nil {
			return nil, err
		}
		if refusals == nil {
			refusals, err = e.try(ctx, nil)
		}
	}
	if err == nil && refusals == nil {
		e.accept()
	}
	return refusals, err
}

// tryGuess evaluates the constructor on a guess, and accepts that if it beats the gain without one.
func (e *evaluator) tryGuess(ctx context.Context, from *guessPoint, otherGain int64) (isBetter bool, _ error) {
	const guessCost = 200 // steps; for the test, and for keeping the original code as well
	wasted := e.wasted
	if refusals, err := e.try(ctx, from); refusals != nil || err != nil {
		return false, err
	}
	if e.gain() <= otherGain+guessCost {
		e.undo()
		e.wasted = wasted
		return false, nil
	}
	e.accept()
	return true, nil
}

// try evaluates the constructor once. It either rolls back and says why, or leaves a result to accept or undo.
func (e *evaluator) try(ctx context.Context, guessFrom *guessPoint) ([]*engine.Refusal, error) {
	e.beginAttempt(e.ctor)
	e.guess.from, e.history.start = guessFrom, e.start
	e.grantSteps()
	e.startSteps = e.m.Steps()
	e.history.checkpoint()
	err := catch(e.start)
	for err == nil && !e.isDone {
		err = catch(func() { e.advance(ctx) })
		if refusal := asRefusal(err); refusal != nil && refusal.Reason != engine.InternalError {
			e.ranOut = e.ranOut || refusal.Reason == engine.StepLimit
			err = catch(func() { e.retreat(refusal) })
		} else if reached, ok := errors.AsType[lockReached](err); ok {
			err = catch(func() { e.history.rewind(reached.decision) })
		}
	}
	e.noteExhaustion(err == nil)
	if err == nil {
		err = catch(e.conclude)
	}
	refusal := asRefusal(err)
	if refusal == nil {
		return nil, err
	}
	refusals := slices.Clone(e.refusals)
	if cause := e.reporter.firstCopyCause(); len(refusals) == 0 && cause != nil {
		refusals = append(refusals, cause)
	}
	if refusal != errNoGain || len(refusals) == 0 {
		if refusal.Reason != engine.InternalError {
			refusal = e.m.Describe(refusal)
		}
		refusals = []*engine.Refusal{e.reporter.explained(refusal)}
	}
	e.undo()
	return refusals, nil
}

func (e *evaluator) undo() {
	e.history.restore(0)
	e.mem.Rollback()
}

func asRefusal(err error) (refusal *engine.Refusal) {
	if err != nil && errors.As(err, &refusal) {
		return refusal
	}
	return nil
}

// keepWhole accounts for a constructor that runs as it is.
func (e *evaluator) keepWhole() {
	e.hidesNumbers = keptForItsFloats(e.cause)
	switch c := e.ctor; {
	case c.Func != nil && c.Key != nil && e.analysis.IsOwnCode(c.Func) && e.comdats.canFoldKeyed(c.Key) && !e.options.Engine.WholeProgram:
		e.comdats.keepKeyed()
	case c.Func != nil:
		e.exposure.mayCall(c.Func, nil)
	case c.Holder != nil:
		e.exposure.wake()
		e.exposure.escapeRefs(c.Holder)
	}
	if e.exposure.yields {
		e.outside.letRun()
	}
	e.exposure.propagate()
	e.code.appendToLatest()
}

var errNoGain = engine.Refuse(engine.ExternalCall, "nothing in it folds")

// conclude closes the constructor's residual code and judges whether it is an improvement.
func (e *evaluator) conclude() {
	const negligibleSteps = 64
	e.body = e.code.assemble()
	makesData := slices.ContainsFunc(e.reporter.foldedWrites(), func(w firstWrite) bool { return !w.object.isCopied })
	switch {
	case e.comdat != nil && e.hasKept:
		check(errNoGain)
	case e.body != nil && !makesData && e.gain() < negligibleSteps && !e.droppedHandler && !e.wholeLosesObjects():
		check(errNoGain)
	case e.code.size() > maxResidual:
		giveUp(engine.Growth, "the residual code would have %d instructions", e.code.size())
	}
	e.code.checkFrame()
}

// wholeLosesObjects reports whether keeping the constructor as it is would hold back other files' at a link.
func (e *evaluator) wholeLosesObjects() bool {
	return e.options.Linked && e.losesObjects(func() { e.exposure.mayCall(e.ctor.Func, nil) })
}

// gain estimates the steps that the constructor's folding saves at run time.
func (e *evaluator) gain() int64 {
	const bytesPerStep = 16
	return int64(e.m.Steps()-e.startSteps) - int64(e.code.size()) - int64(e.code.bytesMoved/bytesPerStep)
}

// accept makes the evaluation part of the plan.
func (e *evaluator) accept() {
	c, steps := e.ctor, e.m.Steps()-e.startSteps
	if cause := e.reporter.firstCopyCause(); cause != nil {
		e.reporter.report(cause)
	}
	c.Outcome, c.Steps, c.Refusals, c.Stages = plan.Folded, steps, e.refusals, e.code.ownStages()
	if e.body != nil {
		c.Outcome, c.Residual, c.Personality = plan.Split, e.body, e.code.personality
	}
	e.reporter.recordFolded(e.reporter.foldedWrites(), steps)
	e.history.commit()
	if c.Outcome == plan.Folded && c.Use == nil {
		e.m.Forget(c.Func)
	}
}
