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

// start enters the constructor.
func (e *evaluator) start() {
	c := e.ctor
	if c.Key != nil && !e.options.Engine.WholeProgram {
		e.comdats.open()
	}
	e.objects.beginStage()
	e.publisher.renewErrno()
	var args []engine.Value
	var params []*ir.Param
	for _, t := range c.Func.Content.Fields {
		// The loader passes argc, argv and envp; a front end's entry gets nothing that it uses.
		words := slices.Repeat([]engine.Value{memory.Undef()}, e.m.WordCount(t))
		if params = append(params, &ir.Param{Typ: t}); c.Origin != plan.Entry {
			e.cause = engine.Refuse(engine.RuntimeValue, "the loader supplies the constructor's arguments")
			e.operands.define(words, params[len(params)-1], provenance{})
		}
		args = append(args, words...)
	}
	e.code.params = params
	check(e.m.Start(c.Func, args...))
	if e.m.Top().Watch = true; e.outside.comesFirst() && c.Key == nil && startup.IsInitializer(c.Func) {
		e.units.beginInitializer()
	}
}

// advance runs to the next instruction that the engine cannot do alone, and deals with it.
func (e *evaluator) advance(ctx context.Context) {
	if from := e.guess.from; from != nil && !e.guess.isActive && (from.call == nil || from.call == e.m.Frames()[0].Inst() && len(e.m.Frames()) == 1) {
		e.guesser.begin()
	}
	run, entersUnit := e.m.Resume, e.units.isAtInitializer()
	if entersUnit {
		e.units.end()
		run = e.m.Step
	}
	e.m.BreakAt(e.history.nextDecision())
	e.outside.isRunning = true
	err := run(ctx)
	e.outside.isRunning = false
	switch refusal := asRefusal(err); {
	case err == nil && entersUnit:
		e.units.beginInitializer()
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
	decided, isDecided := e.history.decisionAt(e.m.Event())
	if isDecided {
		refusal = e.m.Describe(decided.refusal)
	}
	switch held, isHeld := e.blockingHold(); {
	case isHeld && held < e.m.Event():
		e.history.rewind(decision{event: held, refusal: refusal})
	case e.m.Torn() && in.Op.IsCall():
		e.history.rewind(decision{event: e.m.ModelEvent(), refusal: refusal})
	case e.m.Torn() || len(e.code.statements) > maxResidual:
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
	in, mark, event := f.Inst(), len(e.code.statements), e.m.Event()
	e.cause = e.reporter.rootOf(refusal)
	e.hidesNumbers = keptForItsFloats(refusal) || keptForItsFloats(e.cause)
	defer func() { e.hidesNumbers = false }()
	frames := e.m.Frames()
	switch handler := e.innermostHandler(); {
	case len(frames) > maxSplitDepth:
		e.history.rewind(decision{event: frames[maxSplitDepth/2].Event, refusal: refusal})
		return
	case len(frames) > 1 && e.isSetAside(refusal):
		e.history.rewind(decision{event: frames[1].Event, refusal: e.cause})
		return
	case !e.canCopyFrom(f):
		check(refusal)
	case in.Op.IsCall() && e.mayThrow(in) && handler >= 0 && handler < len(frames)-1:
		e.history.rewind(decision{event: frames[handler+1].Event, refusal: refusal})
		return
	case wholeLoop || in.Op.IsTerminator() && (in.Op != ir.OpInvoke || e.mayThrow(in) && handler >= 0):
		e.watchFrames(mark)
		e.reporter.report(refusal)
		if returned := e.keepRegion(f, refusal, wholeLoop); returned {
			return
		}
	default:
		e.watchFrames(mark)
		e.keepInst(f, refusal)
	}
	if wholeLoop || !e.isLoopTooCostly(f, in, event, mark, refusal) {
		e.history.checkpointIfDue()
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
	if isFatal(refusal) || len(e.code.statements) > maxResidual {
		victim = frames[1]
	}
	e.history.rewind(decision{event: victim.Event, refusal: e.m.Describe(refusal)})
}

// leave ends the outermost frame: run time must now have all that it is owed.
func (e *evaluator) leave(f *engine.Frame, result []engine.Value) {
	ret := &ir.Inst{Op: ir.OpRet, Typ: ir.Void}
	if t := f.Func().Content.Elem; t.Kind != ir.VoidKind && e.ctor.Origin == plan.Entry {
		e.exposure.escapeWords(result)
		ret.Args = []ir.Value{e.operands.operand(t, result)}
	}
	if held, isHeld := e.m.Held(); isHeld {
		e.history.rewind(decision{event: held, refusal: engine.Refuse(engine.SharedState, "a lock or an exception outlives the constructor")})
		return
	}
	e.m.Return(nil)
	e.hidesNumbers = false
	e.publisher.sendAll()
	e.comdats.close()
	if e.guess.isActive {
		e.guesser.end()
	}
	e.code.emit(ret)
	e.isDone = true
}
