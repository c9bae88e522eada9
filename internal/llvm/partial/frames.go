package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
)

// A frameNote is about a frame within which code has been kept.
type frameNote struct {
	mark    int // where its residual code starts
	refusal *engine.Refusal
	sites   map[*ir.Inst]siteNote
}

// A siteNote is about the first time that an instruction of a frame led to kept code.
type siteNote struct {
	event, steps uint64
	mark         int
}

// watchFrames notes the frames that now contain kept code, so that each is judged when it returns.
func (e *evaluator) watchFrames(mark int) {
	if e.notes == nil {
		e.notes = map[uint64]*frameNote{}
	}
	frames := e.m.Frames()
	for i := len(frames) - 1; i >= 0 && e.notes[frames[i].Event] == nil; i-- {
		frames[i].Watch = true
		put(e.mem, e.notes, frames[i].Event, &frameNote{mark: mark, refusal: e.cause, sites: map[*ir.Inst]siteNote{}})
	}
}

func (e *evaluator) returnFromFrame() {
	f := e.m.Top()
	if in := f.Inst(); len(in.Args) > 0 {
		e.returnWith(f.Operand(in, 0))
	} else {
		e.returnWith(nil)
	}
}

// returnWith ends a watched frame. It prefers one call to a long copy of the callee that saves little.
func (e *evaluator) returnWith(result []engine.Value) {
	const (
		longCopy     = 48 // residual instructions
		stepsPerInst = 16 // what each must save
	)
	f := e.m.Top()
	if len(e.m.Frames()) == 1 {
		e.leave(f, result)
		return
	}
	note, event := e.notes[f.Event], f.Event
	if note != nil {
		if size := len(e.code.statements) - note.mark; size > longCopy && (e.m.StepsIn(f) < uint64(stepsPerInst*size) || e.wantsSmallCode() && size > bodySize(f)) {
			e.history.rewind(decision{event: event, refusal: note.refusal})
			return
		}
		frames := e.m.Frames()
		if caller := &frames[len(frames)-2]; e.isLoopTooCostly(caller, caller.Inst(), event, note.mark, note.refusal) {
			return
		}
	}
	if e.hidesNumbers = false; len(e.m.Frames()) == 2 && e.unit.isInitializer && !startup.IsInitializer(e.ctor.Func) {
		e.units.end()
	}
	e.m.Return(result)
	e.history.checkpointIfDue()
}

// isLoopTooCostly rewinds to keep a loop whole once unrolling it stops paying, and reports whether it did.
func (e *evaluator) isLoopTooCostly(f *engine.Frame, in *ir.Inst, event uint64, mark int, refusal *engine.Refusal) bool {
	const (
		alwaysUnrolled = 96 // residual instructions
		smallUnrolled  = 12 // in its place, where code should be small
		neverUnrolled  = 4096
		stepsPerInst   = 24 // what each residual instruction must save between the two
	)
	sites := e.notes[f.Event].sites
	first, repeated := sites[in]
	if !repeated {
		put(e.mem, sites, in, siteNote{event: event, steps: e.m.Steps(), mark: mark})
		return false
	}
	size := len(e.code.statements) - first.mark
	pays := size <= alwaysUnrolled || size <= neverUnrolled && e.m.Steps()-first.steps > uint64(stepsPerInst*size)
	if pays && (size <= smallUnrolled || !e.wantsSmallCode()) {
		return false
	}
	e.history.rewind(decision{event: first.event, loop: true, refusal: refusal})
	return true
}

// wantsSmallCode reports whether the constructor was compiled with -Os or -Oz.
func (e *evaluator) wantsSmallCode() bool { return e.ctor.Func.Attrs.OptSize }

func bodySize(f *engine.Frame) int { return f.Graph().Body.Values }
