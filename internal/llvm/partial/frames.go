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

// returnWith ends a watched frame.
func (e *evaluator) returnWith(result []engine.Value) {
	f := e.m.Top()
	if len(e.m.Frames()) == 1 {
		e.leave(f, result)
		return
	}
	note, event := e.notes[f.Event], f.Event
	if note != nil {
		if e.prefersCall(f, len(e.code.statements)-note.mark) {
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

// prefersCall reports whether one call is better than the copy of a frame's code, which has some size.
func (e *evaluator) prefersCall(f *engine.Frame, size int) bool {
	const (
		longCopy     = 48 // residual instructions
		longestCopy  = 2048
		stepsPerInst = 8 // what each must save
	)
	switch {
	case size <= longCopy:
		return false
	case e.wantsSmallCode():
		return size > bodySize(f) || e.m.StepsIn(f) < uint64(2*stepsPerInst*size)
	}
	return e.m.StepsIn(f) < uint64(stepsPerInst*size) && (size > longestCopy || !e.callLosesObjects(f))
}

// callLosesObjects reports whether a kept call would take objects from folded code that the copy has left to it.
func (e *evaluator) callLosesObjects(f *engine.Frame) bool {
	frames := e.m.Frames()
	caller := &frames[len(frames)-2]
	e.hoarders[f.Func()] = e.hoarders[f.Func()] || e.losesObjects(func() {
		e.passArguments(caller, caller.Inst(), engine.Effects{})
		e.exposure.mayCall(f.Func(), caller.Inst())
	})
	return e.hoarders[f.Func()]
}

// losesObjects tries out the accounting for some kept code, and reports whether that hands over heap
// blocks or changed variables, such as a registry that later code fills.
func (e *evaluator) losesObjects(account func()) bool {
	lost, statements, allocas := e.exposure.lost, len(e.code.statements), len(e.code.allocas)
	e.mem.Begin()
	err := catch(func() {
		account()
		e.exposure.propagate()
	})
	loses := err != nil || e.exposure.lost > lost
	e.mem.Rollback()
	e.code.statements, e.code.allocas = e.code.statements[:statements], e.code.allocas[:allocas]
	return loses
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
