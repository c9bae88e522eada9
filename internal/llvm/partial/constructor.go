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

// An attempt is the evaluation of one constructor.
type attempt struct {
	ctor *plan.Constructor
	residual
	history

	cause      *engine.Refusal // the root of the refusal in hand
	refusals   []*engine.Refusal
	firstCopy  *engine.Refusal // why the first variable is copied in
	reported   map[any]bool
	writes     []firstWrite
	errno      engine.Value // errno as run time has it
	startSteps uint64
	sandbox    []*ir.Global // the comdat of a keyed constructor
	hasKept    bool         // anything is kept but exit handlers
	ranOut     bool         // of steps
	isDone     bool

	params       []*ir.Param // of the residual code
	unit         unit
	guess        guess
	wish         *guessPoint // where a guess would have let more fold
	body         *ir.Body    // the finished residual code
	bytesMoved   uint64      // that the residual code copies or compares in bulk
	hidesNumbers bool        // see [evaluator.input]
	isUntold     bool        // what kept code may set is left out of the report
}

func newAttempt(c *plan.Constructor) *attempt { return &attempt{ctor: c} }

// constructor folds as much of c as it can. obstacle, if not nil, says why none of it.
func (e *evaluator) constructor(ctx context.Context, c *plan.Constructor, obstacle *engine.Refusal) error {
	if n := len(e.plan.Constructors); n > 0 && e.reach != nil && e.halt.why == nil {
		if previous := e.plan.Constructors[n-1]; previous.Priority != c.Priority || previous.Origin != plan.Entry && c.Origin == plan.Entry {
			e.attempt = newAttempt(&plan.Constructor{})
			if err := e.accountOrHalt(e.betweenPriorities); err != nil {
				return err
			}
		}
	}
	e.plan.Constructors = append(e.plan.Constructors, c)
	e.mem.ClearLists()
	e.attempt = newAttempt(c)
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
	e.attempt = newAttempt(c)
	c.Refusals, e.cause = refusals, refusals[0]
	return e.accountOrHalt(e.keepWhole)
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
	const guessCost = 200 // steps; for the test, and for keeping the original code as well
	wasted := e.wasted
	refusals, err := e.try(ctx, nil)
	if wish := e.wish; wish != nil && err == nil && !e.ranOut {
		var gain int64
		if refusals == nil {
			gain = e.gain()
			e.undo()
		}
		var against []*engine.Refusal
		e.wasted = wasted
		if against, err = e.try(ctx, wish); err == nil && against == nil {
			if e.gain() > gain+guessCost {
				e.accept()
				return nil, nil
			}
			e.undo()
			e.wasted = wasted
		}
		if err == nil && refusals == nil {
			refusals, err = e.try(ctx, nil)
		}
	}
	if err == nil && refusals == nil {
		e.accept()
	}
	return refusals, err
}

// try evaluates the constructor once. It either rolls back and says why, or leaves a result to accept or undo.
func (e *evaluator) try(ctx context.Context, guessFrom *guessPoint) ([]*engine.Refusal, error) {
	e.attempt = newAttempt(e.ctor)
	e.guess.from = guessFrom
	e.grantSteps()
	e.startSteps = e.m.Steps()
	e.checkpoint()
	err := catch(e.start)
	for err == nil && !e.isDone {
		err = catch(func() { e.advance(ctx) })
		if refusal := asRefusal(err); refusal != nil && refusal.Reason != engine.InternalError {
			e.ranOut = e.ranOut || refusal.Reason == engine.StepLimit
			err = catch(func() { e.retreat(refusal) })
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
	if len(refusals) == 0 && e.firstCopy != nil {
		refusals = append(refusals, e.firstCopy)
	}
	if refusal != errNoGain || len(refusals) == 0 {
		if refusal.Reason != engine.InternalError {
			refusal = e.m.Describe(refusal)
		}
		refusals = []*engine.Refusal{e.explained(refusal)}
	}
	e.undo()
	return refusals, nil
}

func (e *evaluator) undo() {
	e.restore(0)
	e.mem.Rollback()
}

func asRefusal(err error) (refusal *engine.Refusal) {
	if err != nil && errors.As(err, &refusal) {
		return refusal
	}
	return nil
}

func (e *evaluator) start() {
	c := e.ctor
	if c.Key != nil && !e.options.Engine.WholeProgram {
		e.openComdat()
	}
	e.beginStage()
	e.renewErrno()
	var args []engine.Value
	var params []*ir.Param
	for _, t := range c.Func.Content.Fields {
		// The loader passes argc, argv and envp; a front end's entry gets nothing that it uses.
		words := slices.Repeat([]engine.Value{memory.Undef()}, e.m.WordCount(t))
		if params = append(params, &ir.Param{Typ: t}); c.Origin != plan.Entry {
			e.cause = engine.Refuse(engine.RuntimeValue, "the loader supplies the constructor's arguments")
			e.define(words, params[len(params)-1], provenance{})
		}
		args = append(args, words...)
	}
	e.params = params
	check(e.m.Start(c.Func, args...))
	if e.m.Top().Watch = true; e.othersComeFirst() && c.Key == nil && startup.IsInitializer(c.Func) {
		e.beginInitializer()
	}
}

// advance runs to the next instruction that the engine cannot do alone, and deals with it.
func (e *evaluator) advance(ctx context.Context) {
	if from := e.guess.from; from != nil && !e.guess.isActive && (from.call == nil || from.call == e.m.Frames()[0].Inst() && len(e.m.Frames()) == 1) {
		e.beginGuess()
	}
	run, entersUnit := e.m.Resume, e.isAtInitializer()
	if entersUnit {
		e.endUnit()
		run = e.m.Step
	}
	e.m.BreakAt(e.nextDecision())
	e.isRunning = true
	err := run(ctx)
	e.isRunning = false
	switch refusal := asRefusal(err); {
	case err == nil && entersUnit:
		e.beginInitializer()
	case err == nil: // only a tail call or an unwinding replaces the watched frame
		giveUp(engine.Unsupported, "the constructor does not return normally")
	case errors.Is(err, engine.ErrWatched):
		e.returnFromFrame()
	case errors.Is(err, engine.ErrBreak):
		e.handle(nil)
	case refusal != nil:
		e.handle(e.m.Describe(refusal))
	default:
		check(err)
	}
}

// maxResidual bounds the instructions of one constructor's residual code.
const maxResidual = 1 << 17

// maxSplitDepth bounds how many calls deep code is copied from, since each copy looks at every frame.
const maxSplitDepth = 128

// handle keeps the present instruction, or asks for more to be kept.
func (e *evaluator) handle(refusal *engine.Refusal) {
	f := e.m.Top()
	in := f.Inst()
	if refusal != nil && isFatal(refusal) {
		check(refusal)
	}
	if !in.Op.IsCall() {
		e.m.CountEvent()
	}
	decided, isDecided := e.decisionAt(e.m.Event())
	if isDecided {
		refusal = e.m.Describe(decided.refusal)
	}
	switch held, isHeld := e.m.Held(); {
	case isHeld && held < e.m.Event():
		e.rewind(decision{event: held, refusal: refusal})
	case e.m.Torn() && in.Op.IsCall():
		e.rewind(decision{event: e.m.ModelEvent(), refusal: refusal})
	case e.m.Torn() || len(e.code) > maxResidual:
		check(refusal)
	default:
		e.keepHere(f, refusal, decided.loop)
	}
}

// isFatal reports whether a refusal rules out the whole of the outermost call.
func isFatal(r *engine.Refusal) bool {
	switch r.Reason {
	case engine.UndefinedBehavior, engine.StepLimit, engine.MemoryLimit, engine.DepthLimit, engine.NoReturn,
		engine.InternalError:
		return true
	}
	return false
}

func (e *evaluator) keepHere(f *engine.Frame, refusal *engine.Refusal, wholeLoop bool) {
	in, mark, event := f.Inst(), len(e.code), e.m.Event()
	e.cause = e.rootOf(refusal)
	e.hidesNumbers = keptForItsFloats(refusal) || keptForItsFloats(e.cause)
	defer func() { e.hidesNumbers = false }()
	frames := e.m.Frames()
	switch handler := e.innermostHandler(); {
	case len(frames) > maxSplitDepth:
		e.rewind(decision{event: frames[maxSplitDepth/2].Event, refusal: refusal})
		return
	case len(frames) > 1 && e.isSetAside(refusal):
		e.rewind(decision{event: frames[1].Event, refusal: e.cause})
		return
	case !e.canCopyFrom(f):
		check(refusal)
	case in.Op.IsCall() && mayThrow(in) && handler >= 0 && handler < len(frames)-1:
		e.rewind(decision{event: frames[handler+1].Event, refusal: refusal})
		return
	case wholeLoop || in.Op.IsTerminator() && (in.Op != ir.OpInvoke || mayThrow(in) && handler >= 0):
		e.watchFrames(mark)
		e.report(refusal)
		if returned := e.keepRegion(f, refusal, wholeLoop); returned {
			return
		}
	default:
		e.watchFrames(mark)
		e.keepInst(f, refusal)
	}
	if wholeLoop || !e.isLoopTooCostly(f, in, event, mark, refusal) {
		e.checkpointIfDue()
	}
}

// isSetAside reports whether a refusal is about a variable whose initializer is to be left alone.
func (e *evaluator) isSetAside(r *engine.Refusal) bool {
	g := e.m.GlobalAt(engine.Value{Tag: r.Object})
	return g != nil && e.options.Keep[g] != nil
}

// retreat keeps a call around the instruction that failed, or fails if there is none.
func (e *evaluator) retreat(refusal *engine.Refusal) {
	frames := e.m.Frames()
	if len(frames) < 2 {
		check(refusal)
	}
	victim := frames[len(frames)-1]
	if isFatal(refusal) || len(e.code) > maxResidual {
		victim = frames[1]
	}
	e.rewind(decision{event: victim.Event, refusal: e.m.Describe(refusal)})
}

// keepWhole accounts for a constructor that runs as it is.
func (e *evaluator) keepWhole() {
	e.hidesNumbers = keptForItsFloats(e.cause)
	switch c := e.ctor; {
	case c.Func != nil && c.Key != nil && e.isOwnCode(c.Func) && e.canFoldKeyed(c.Key) && !e.options.Engine.WholeProgram:
		e.keepKeyed()
	case c.Func != nil:
		e.mayCall(c.Func, nil)
	case c.Holder != nil:
		e.escapeRefs(c.Holder)
	}
	if e.yields {
		e.letOthersRun()
	}
	e.settle()
	e.appendToLatest()
}

var errNoGain = engine.Refuse(engine.ExternalCall, "nothing in it folds")

// conclude closes the constructor's residual code and judges whether it is an improvement.
func (e *evaluator) conclude() {
	const negligibleSteps = 64
	e.body = e.assemble()
	makesData := slices.ContainsFunc(e.foldedWrites(), func(w firstWrite) bool { return !w.object.isCopied })
	switch {
	case e.sandbox != nil && e.hasKept:
		check(errNoGain)
	case e.body != nil && !makesData && e.gain() < negligibleSteps && !e.droppedHandler:
		check(errNoGain)
	case e.size() > maxResidual:
		giveUp(engine.Growth, "the residual code would have %d instructions", e.size())
	}
	e.checkFrame()
}

// gain estimates the steps that the constructor's folding saves at run time.
func (e *evaluator) gain() int64 {
	const bytesPerStep = 16
	return int64(e.m.Steps()-e.startSteps) - int64(e.size()) - int64(e.bytesMoved/bytesPerStep)
}

// accept makes the evaluation part of the plan.
func (e *evaluator) accept() {
	c, steps := e.ctor, e.m.Steps()-e.startSteps
	if e.firstCopy != nil {
		e.report(e.firstCopy)
	}
	c.Outcome, c.Steps, c.Refusals, c.Stages = plan.Folded, steps, e.refusals, e.ownStages()
	if e.body != nil {
		c.Outcome, c.Residual, c.Personality = plan.Split, e.body, e.personality
	}
	e.tellFolded(e.foldedWrites(), steps)
	e.commit()
	if c.Outcome == plan.Folded {
		e.m.Forget(c.Func)
	}
}

// leave ends the outermost frame: run time must now have all that it is owed.
func (e *evaluator) leave(f *engine.Frame, result []engine.Value) {
	ret := &ir.Inst{Op: ir.OpRet, Typ: ir.Void}
	if t := f.Func().Content.Elem; t.Kind != ir.VoidKind && e.ctor.Origin == plan.Entry {
		e.escapeWords(result)
		ret.Args = []ir.Value{e.operand(t, result)}
	}
	if held, isHeld := e.m.Held(); isHeld {
		e.rewind(decision{event: held, refusal: engine.Refuse(engine.SharedState, "a lock or an exception outlives the constructor")})
		return
	}
	e.m.Return(nil)
	e.hidesNumbers = false
	e.payDebts()
	e.closeComdat()
	if e.guess.isActive {
		e.endGuess()
	}
	e.emit(ret)
	e.isDone = true
}

// payDebts sends run time every change that cannot wait for an initializer.
func (e *evaluator) payDebts() {
	e.endUnit()
	e.flushRuntimeValues()
	for _, live := range e.mem.Changed() {
		if o := e.objects[live.Pointer().Tag]; o != nil {
			e.sync(o)
		}
	}
	e.flushErrno()
}
