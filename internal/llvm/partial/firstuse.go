package partial

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// A first use happens at a time that nobody knows, so anything may have run before it. That is the
// case of a constructor after other modules', with every variable within their reach: nothing is
// known that can change, and all that is written is copied in on time. It folds whole or not at all,
// apart from registering exit handlers. Its residual code has this form:
//
//	if (an input is not as expected) return false;   // and the original code runs
//	copy the results in;
//	return true;

// FirstUses evaluates the first uses of one module, on one machine that it rolls back after each.
type FirstUses struct {
	module  *ir.Module
	options Options
	e       *evaluator // nil until it is needed

	byFlag    map[onceFlag][]*startup.FirstUse
	runners   globalSet
	results   map[*startup.FirstUse]*firstUseResult // nil for one that is in hand
	variables *variableUsers
	started   *startupResults
}

// A firstUseResult is what is remembered of an evaluation.
type firstUseResult struct {
	plan      *plan.Plan
	leaves    map[*ir.Global]*expectation // in the variables that it, or a first use within it, sets
	hasChecks bool                        // that may fail, apart from that of the rounding mode
	rounds    bool                        // see [assumptions]
	localsSet []uint64                    // the sizes of those of its caller's that it changes
	isCertain bool                        // see [firstUseRun.isCertain]
	digest    digest                      // of what it reads and what it does
}

// NewFirstUses prepares to evaluate any of uses, which may run one another, after a module's start-up.
func NewFirstUses(started *plan.Plan, uses []*startup.FirstUse, options Options) *FirstUses {
	module := started.Module
	options.Entries, options.Order, options.FromSource, options.forFirstUses = nil, OthersFirst, true, true
	options.Engine.WholeProgram, options.Engine.AnyLink = false, true
	fs := &FirstUses{
		module: module, options: options, byFlag: map[onceFlag][]*startup.FirstUse{}, runners: globalSet{},
		results: map[*startup.FirstUse]*firstUseResult{}, variables: &variableUsers{module: module}, started: &startupResults{plan: started, copied: options.Copied},
	}
	for _, use := range uses {
		fs.byFlag[flagOf(use)] = append(fs.byFlag[flagOf(use)], use)
		if use.Once == nil {
			fs.runners[use.Acquire.DirectCallee()] = true
		} else if fs.runners[use.Once.Runner] = true; use.Once.Stop != nil {
			fs.runners[use.Once.Stop.DirectCallee()] = true
		}
	}
	return fs
}

// Evaluate works out the plan for one first use. The plan has one constructor, and changes no initializer.
// Several places that initialize one static may share it.
func (fs *FirstUses) Evaluate(ctx context.Context, use *startup.FirstUse) (*plan.Plan, error) {
	if result := fs.results[use]; result != nil {
		return result.plan, nil
	}
	fs.results[use] = nil
	for {
		result, err := fs.attempt(ctx, use)
		var amend restart
		var inner *needsInner
		switch refusal := asRefusal(err); {
		case errors.As(err, &amend):
			amend(&fs.options)
			fs.e = nil
			continue
		case errors.As(err, &inner):
			if _, err := fs.Evaluate(ctx, inner.use); err != nil {
				return nil, err
			}
			continue
		case refusal != nil:
			result = &firstUseResult{plan: plan.KeptFirstUse(use, refusal)}
			if refusal.Reason == engine.StepLimit {
				fs.options.MaxSteps = ReducedBudget(fs.options.MaxSteps)
			}
		case err != nil:
			return nil, err
		}
		fs.results[use] = fs.shared(use, result)
		return fs.results[use].plan, nil
	}
}

// shared returns the result for another place that initializes the same static, if that is the same.
func (fs *FirstUses) shared(use *startup.FirstUse, result *firstUseResult) *firstUseResult {
	for _, other := range fs.byFlag[flagOf(use)] {
		earlier := fs.results[other]
		if use.Once == nil && earlier != nil && result.digest != (digest{}) && earlier.digest == result.digest &&
			maps.Equal(use.Func.Attrs.Strings, earlier.plan.Constructors[0].Func.Attrs.Strings) { // among which are the processor's features
			first := earlier.plan.Constructors[0].Use
			first.Alike = append(first.Alike, use)
			return earlier
		}
	}
	return result
}

// attempt evaluates a first use that runs all the first uses within it. Code can look at some flags
// without running their routines, so the result must be the same if any of those has run already.
func (fs *FirstUses) attempt(ctx context.Context, use *startup.FirstUse) (*firstUseResult, error) {
	for _, g := range []*ir.Global{use.Variable, use.Func} {
		if why := fs.options.Keep[g]; why != nil {
			return nil, why
		}
	}
	if use.UsesCaller {
		return nil, errUsesCaller()
	}
	first := fs.newRun(use, nil, assumptions{})
	err := first.evaluate(ctx)
	if refusal := asRefusal(err); refusal != nil && refusal.Reason == engine.Rounding {
		first = fs.newRun(use, nil, assumptions{rounds: true})
		err = first.evaluate(ctx)
	}
	if err == nil && first.takesStaticAsNew && fs.mayBeRetry(use, first.result) {
		first = fs.newRun(use, nil, assumptions{rounds: first.rounds, mayBeRetry: true})
		err = first.evaluate(ctx)
	}
	if err != nil {
		return nil, err
	}
	for subset := 1; subset < 1<<len(first.peeked); subset++ {
		finished := map[onceFlag]*startup.FirstUse{}
		for i, flag := range first.peeked {
			if subset>>i&1 != 0 {
				finished[flag] = first.ran[flag]
			}
		}
		other := fs.newRun(use, finished, first.assumptions)
		if err := other.evaluate(ctx); err != nil {
			return nil, err
		}
		if other.result.digest != first.result.digest {
			return nil, engine.Refuse(engine.FirstUse, "its result depends on which first use comes first")
		}
	}
	return first.result, nil
}

// mayBeRetry reports whether a static may hold what an earlier attempt left when it threw. That takes
// original code which runs, because a check has failed or because it has been inlined with other arguments.
func (fs *FirstUses) mayBeRetry(use *startup.FirstUse, result *firstUseResult) bool {
	places := fs.byFlag[flagOf(use)]
	return use.IsInlinedElsewhere() || (result.hasChecks || result.rounds || len(places) > 1) && slices.ContainsFunc(places, (*startup.FirstUse).MayAbort)
}

func errUsesCaller() *engine.Refusal {
	return engine.Refuse(engine.FirstUse, "its initializer uses a value from the function around it")
}

func (fs *FirstUses) evaluator() *evaluator {
	if fs.e != nil {
		return fs.e
	}
	fs.e = newEvaluator(fs.module, fs.options)
	m := fs.e.m
	m.Config.Outside = firstUseOutside{fs.e.outside}
	m.Config.Keep = func(g *ir.Global) bool { return fs.runners[g] || fs.options.Keep[g] != nil }
	for _, g := range fs.module.Globals {
		// Nothing is taken from an inline variable's initializer, so it does not matter whose copy is linked.
		if g.Kind == ir.Variable && g.Linkage.IsODR() && !g.Constant && !g.ThreadLocal && g.Section == "" {
			m.Memory.SetAccess(m.Object(g), memory.Open)
		}
	}
	return fs.e
}

// firstUseOutside adds to other modules' reach the memory that a routine's caller has lent it.
type firstUseOutside struct{ *outside }

func (out firstUseOutside) IsShared(tag memory.Tag) bool {
	return borrowedAt(out.mem, tag) != nil || out.outside.IsShared(tag)
}

// assumptions are those with which a first use is evaluated again, once it has turned out to need them.
type assumptions struct {
	rounds     bool // so run time must test that it does so to nearest
	mayBeRetry bool // so a static is an input like any other variable
}

// A firstUseRun is one evaluation of a first use.
type firstUseRun struct {
	*evaluator
	all *FirstUses
	use *startup.FirstUse

	inputs *inputs
	innerUses
	hasRegistered bool // an exit handler

	assumptions
	takesStaticAsNew bool // it has counted on the bytes that a static starts with

	result *firstUseResult
}

func (fs *FirstUses) newRun(use *startup.FirstUse, finished map[onceFlag]*startup.FirstUse, assumed assumptions) *firstUseRun {
	r := &firstUseRun{evaluator: fs.evaluator(), all: fs, use: use, assumptions: assumed}
	r.innerUses = innerUses{finished: finished, ran: map[onceFlag]*startup.FirstUse{}, loads: map[onceFlag]*ir.Inst{}}
	return r
}

// evaluate leaves the machine as it found it.
func (r *firstUseRun) evaluate(ctx context.Context) error {
	c := &plan.Constructor{Func: r.use.Func, Origin: plan.FirstUse, Use: r.use}
	r.plan = &plan.Plan{Module: r.module, Constructors: []*plan.Constructor{c}}
	r.beginAttempt(c)
	if r.options.Started != nil {
		r.options.Started(c.Func)
	}
	r.m.SetBudget(r.all.options.MaxSteps)
	r.startSteps = r.m.Steps()
	empty := r.m.Save()
	r.mem.Begin()
	err := catch(func() {
		for r.enter(); !r.isDone; {
			r.proceed(ctx)
		}
		r.finish(c)
	})
	if refusal := asRefusal(err); refusal != nil && refusal.Reason != engine.InternalError {
		err = r.explain(r.m.Describe(refusal))
	}
	r.outside.isRunning = false
	r.mem.Rollback()
	r.m.Restore(empty)
	return err
}

// enter starts the function, and moves to where the work begins.
func (r *firstUseRun) enter() {
	r.inputs = newInputs(r)
	r.objects.beginStage()
	r.publisher.renewErrno()
	set(r.mem, &r.outside.isLate, true)
	if r.rounds {
		r.inputs.checks.roundsToNearest()
	} else {
		r.m.SetEnvironment(engine.Environment{RoundingUnknown: true})
	}
	var args []engine.Value
	for i, t := range r.use.Func.Content.Fields {
		words := make([]engine.Value, r.m.WordCount(t))
		if r.inputs.unknown(words); r.use.Once != nil {
			r.inputs.argument(words, i)
		}
		args = append(args, words...)
	}
	check(r.m.Start(r.use.Func, args...))
	r.m.Top().Watch = true
	for locals := startup.LeadingAllocas(r.m.Top().Graph().Body); slices.Contains(locals, r.m.Top().Inst()); {
		check(r.m.Step(context.Background()))
	}
	switch once := r.use.Once; {
	case once == nil:
		r.mem.SetAccess(r.m.Object(r.use.Guard), memory.Shared) // so that evaluation stops at its release
		set(r.mem, &r.unit, unit{variable: r.use.Variable})
		set(r.mem, &r.outside.mayBeRetry, r.mayBeRetry)
		r.m.Follow(r.m.Top(), r.use.Acquire.Block, r.use.Start)
	case once.Stop != nil:
		r.m.Jump(once.Start.Block)
	}
}

// proceed runs to the next instruction that the engine cannot do alone, and deals with it.
func (r *firstUseRun) proceed(ctx context.Context) {
	r.outside.isRunning = true
	err := r.m.Resume(ctx)
	r.outside.isRunning = false
	switch refusal := asRefusal(err); {
	case refusal != nil:
		r.stop(r.m.Describe(refusal))
	case err != nil && !errors.Is(err, engine.ErrWatched):
		check(err)
	case err == nil || r.use.Once == nil || r.use.Once.Stop != nil:
		giveUp(engine.Unsupported, "the function does not end in the usual way")
	default:
		r.returnFromRoutine()
	}
}

func (r *firstUseRun) returnFromRoutine() {
	f := r.m.Top()
	if in := f.Inst(); len(in.Args) > 0 {
		words := f.Operand(in, 0)
		if in.Args[0].Type().Kind != ir.IntKind || slices.ContainsFunc(words, isSymbolic) {
			giveUp(engine.Unsupported, "the routine returns more than a number")
		}
		r.ctor.Result, _ = r.m.Export(in.Args[0].Type(), words)
	}
	r.end()
}

func (r *firstUseRun) end() {
	if _, isHeld := r.m.Held(); isHeld {
		giveUp(engine.SharedState, "a lock or an exception outlives the initializer")
	}
	r.inputs.settle()
	r.leave(r.m.Top(), nil)
}

// stop deals with an instruction that the engine has refused.
func (r *firstUseRun) stop(refusal *engine.Refusal) {
	f := r.m.Top()
	_, isHeld := r.m.Held()
	switch in := f.Inst(); {
	case isHeld || r.m.Torn() || isFatal(refusal):
		check(refusal)
	case r.use.Once == nil && len(r.m.Frames()) == 1 && startup.GuardOf(in, startup.GuardRelease) == r.use.Guard:
		r.end()
	case r.use.Once != nil && len(r.m.Frames()) == 1 && in == r.use.Once.Stop:
		r.inputs.checks.endWith(func() { r.emitCallWithLocals(f, in, map[memory.Tag]ir.Value{}) })
		r.end()
	case refusal.Reason == engine.ExitHandler && in.Op == ir.OpCall && r.canCopyFrom(f):
		r.inputs.settle()
		r.publisher.sendAll() // another thread may exit as soon as it is registered
		r.cause, r.hasRegistered = refusal, true
		r.keepInst(f, refusal)
	case in.Op == ir.OpFence:
		r.inputs.checks.fence(in)
		r.m.Skip()
	case in.Op == ir.OpLoad && (r.inputs.loadsClosure(f, in) || r.inputs.loadsPanicCount(f, in) || r.loadsFlag(f, in)):
		r.m.Skip()
	case in.Op == ir.OpStore && r.handsOver(f, in):
		r.m.Skip()
	case in.Op.IsCall() && r.all.runners[in.DirectCallee()]:
		r.runInner(f, in)
	default:
		check(refusal)
	}
}

// explain words a refusal for a first use.
func (r *firstUseRun) explain(refusal *engine.Refusal) *engine.Refusal {
	worded := refusal
	switch g := r.m.GlobalAt(engine.Value{Tag: refusal.Object}); {
	case refusal.Reason == engine.Order && g != nil:
		worded = errMayChange(g)
	case (refusal.Reason == engine.UndefinedBehavior || refusal.Reason == engine.NeedsAddress) && r.inputs.doubtful() != nil:
		worded = errMayChange(r.inputs.doubtful()) // the fault may be that of the guess
	case refusal.Reason == engine.Locale:
		worded = engine.Refuse(engine.FirstUse, "the locale may change before the first use")
	case refusal.Reason == engine.RuntimeValue && len(r.order) > 0:
		worded = engine.Refuse(engine.FirstUse, "it uses a value from the function around it, or too much of @%s to test", r.order[0].Variable.Name)
	case refusal.Reason == engine.RuntimeValue || borrowedAt(r.mem, refusal.Object) != nil:
		worded = errUsesCaller()
	}
	worded.Stack = refusal.Stack
	return worded
}

func errMayChange(g *ir.Global) *engine.Refusal {
	return engine.Refuse(engine.FirstUse, "@%s may change before the first use", g.Name)
}

// finish makes the plan, as a copy that the rollback leaves alone.
func (r *firstUseRun) finish(c *plan.Constructor) {
	if r.code.size() > maxResidual {
		giveUp(engine.Growth, "the residual code would have %d instructions", r.code.size())
	}
	r.code.checkFrame()
	r.requireInnerRan()
	r.inputs.judge()
	r.result = &firstUseResult{leaves: r.inputs.leaves(), localsSet: r.inputs.localsSet(), isCertain: r.isCertain(), rounds: r.rounds}
	if r.body = r.code.assemble(); r.body == nil {
		r.body = &ir.Body{}
		r.body.NewBlock().Append(&ir.Inst{Op: ir.OpRet, Typ: ir.Void})
	}
	r.accept()
	for _, g := range c.Written {
		if why := r.options.Keep[g]; why != nil {
			check(why)
		}
	}
	r.imager.finish()
	r.takesStaticAsNew = r.outside.hasTakenAsNew
	r.result.digest = digestOf(r.plan, r.inputs)
	r.result.hasChecks = r.inputs.checks.prependTo(c)
	c.Stub = r.stub(c.Residual.Params)

	own := *r.plan
	own.Data, own.Variables = nil, nil
	for _, v := range r.plan.Variables {
		own.Variables = append(own.Variables, new(*v))
	}
	r.result.plan = &own
}

func (r *firstUseRun) stub(params []*ir.Param) *ir.Global {
	t := ir.FuncOf(ir.I1)
	for _, param := range params {
		t.Fields = append(t.Fields, param.Typ)
	}
	return &ir.Global{
		Name: plan.GeneratedPrefix + r.use.Variable.Name, Kind: ir.Function, Linkage: ir.Internal,
		Content: t, Typ: r.module.PointerTo(t, r.m.Layout.ProgramSpace),
	}
}
