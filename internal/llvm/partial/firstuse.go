package partial

import (
	"context"
	"errors"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// A local static is initialized at a time that nobody knows, so anything may have run before it. That
// is the case of a constructor after other modules', with every variable within their reach: nothing
// is known that can change, and all that is written is copied in on time. It folds whole or not at
// all, apart from registering its destructor.

// EvaluateFirstUse works out the plan for one local static. The plan has one constructor, and changes no initializer.
func EvaluateFirstUse(ctx context.Context, use *startup.FirstUse, options Options) (*plan.Plan, error) {
	options.Entries, options.Order, options.FromSource, options.firstUse = nil, OthersFirst, true, use
	options.Engine.WholeProgram, options.Engine.AnyLink = false, true
	for {
		e := newEvaluator(use.Func.Module, options)
		err := e.evaluateFirstUse(ctx, use)
		var amend restart
		if !errors.As(err, &amend) {
			return e.plan, err
		}
		amend(&options)
	}
}

func (e *evaluator) evaluateFirstUse(ctx context.Context, use *startup.FirstUse) error {
	c := &plan.Constructor{Func: use.Func, Origin: plan.FirstUse, Use: use}
	e.plan.Constructors = []*plan.Constructor{c}
	e.beginAttempt(c)
	if e.options.Started != nil {
		e.options.Started(use.Func)
	}
	refusals, err := e.try(ctx, nil)
	if err == nil && refusals == nil {
		e.accept()
		err = catch(e.imager.finish)
	}
	if refusal := asRefusal(err); refusal != nil {
		refusals, err = []*engine.Refusal{refusal}, nil
	}
	if e.plan.Data, e.plan.Shielded = nil, nil; refusals != nil {
		*e.plan = *plan.KeptFirstUse(use, refusals[0])
	}
	return err
}

// skipToFirstUse moves the function's frame, which has just been entered, to where the work begins.
func (e *evaluator) skipToFirstUse(use *startup.FirstUse) {
	g := use.Variable
	if g.Linkage.IsODR() && !g.Constant && !g.ThreadLocal && g.Section == "" { // each copy's initializer is equivalent
		e.mem.SetAccess(e.m.Object(g), memory.Open)
	}
	e.mem.SetAccess(e.m.Object(use.Guard), memory.Shared) // so that evaluation stops at its release
	set(e.mem, &e.outside.isLate, true)
	set(e.mem, &e.unit, unit{variable: g})
	if e.module.Lookup("fesetround") != nil {
		e.m.SetEnvironment(engine.Environment{RoundingUnknown: true})
	}
	for locals := startup.LeadingAllocas(e.m.Top().Graph().Body); slices.Contains(locals, e.m.Top().Inst()); {
		check(e.m.Step(context.Background()))
	}
	e.m.Follow(e.m.Top(), use.Acquire.Block, use.Start)
}

// stopFirstUse deals with an instruction of a local static's initializer that the engine has refused.
func (e *evaluator) stopFirstUse(use *startup.FirstUse, refusal *engine.Refusal) {
	f := e.m.Top()
	_, isHeld := e.m.Held()
	switch in := f.Inst(); {
	case isHeld || e.m.Torn():
		check(refusal)
	case len(e.m.Frames()) == 1 && startup.GuardOf(in, startup.GuardRelease) == use.Guard:
		e.leave(f, nil)
	case refusal.Reason == engine.ExitHandler && in.Op == ir.OpCall && e.canCopyFrom(f):
		e.publisher.sendAll() // another thread may exit as soon as it is registered
		e.cause = refusal
		e.keepInst(f, refusal)
	case refusal.Reason == engine.Order && e.m.GlobalAt(engine.Value{Tag: refusal.Object}) != nil:
		giveUp(engine.FirstUse, "@%s may change before the first use", e.m.GlobalAt(engine.Value{Tag: refusal.Object}).Name)
	case refusal.Reason == engine.Locale:
		giveUp(engine.FirstUse, "the locale may change before the first use")
	default:
		check(refusal)
	}
}
