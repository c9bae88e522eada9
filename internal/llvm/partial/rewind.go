package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
)

// history lets evaluation return to an earlier event. A checkpoint at each call would slow every
// store, so there are few, and evaluation is replayed from the nearest.
type history struct {
	checkpoints []checkpoint
	decisions   []decision // in order of event
	notes       map[uint64]*frameNote
	rewinds     int
	replayed    uint64
}

type checkpoint struct {
	machine       *engine.Checkpoint
	steps, effort uint64
	code, allocas int
}

// A decision says to keep the call at an event, or the loop around it, without trying it.
type decision struct {
	event   uint64
	loop    bool
	refusal *engine.Refusal
}

func (e *evaluator) checkpoint() {
	e.mem.Begin()
	e.checkpoints = append(e.checkpoints, checkpoint{e.m.Save(), e.m.Steps(), e.m.Effort(), len(e.code), len(e.allocas)})
}

func (e *evaluator) checkpointIfDue() {
	const interval = 4096 // steps; a checkpoint costs a copy of the stack and of each page written next
	if e.m.Steps() > e.checkpoints[len(e.checkpoints)-1].steps+interval {
		e.checkpoint()
	}
}

// restore returns to checkpoint i, which stays open.
func (e *evaluator) restore(i int) {
	c := e.checkpoints[i]
	lost := e.workSince(c)
	e.wasted, e.replayed = e.wasted+lost, e.replayed+lost
	for range e.checkpoints[i:] {
		e.mem.Rollback()
	}
	e.mem.Begin()
	e.m.Restore(c.machine)
	e.checkpoints, e.code, e.allocas = e.checkpoints[:i+1], e.code[:c.code], e.allocas[:c.allocas]
}

func (e *evaluator) commit() {
	for range e.checkpoints {
		e.mem.Commit()
	}
}

// rewind records a decision and goes back to before its event.
func (e *evaluator) rewind(d decision) {
	const maxRewinds = 1 << 16
	if e.rewinds++; e.rewinds > maxRewinds || e.replayed/3 > e.options.MaxSteps {
		e.m.Abandon()
		check(d.refusal)
	}
	if earlier, ok := e.decisionAt(d.event); ok && (earlier.loop || !d.loop) {
		check(d.refusal) // keeping just that has been tried
	}
	e.decisions = slices.DeleteFunc(e.decisions, func(later decision) bool { return later.event >= d.event })
	e.decisions = append(e.decisions, d)
	i := len(e.checkpoints) - 1
	for i > 0 && e.checkpoints[i].machine.Event() >= d.event {
		i--
	}
	if e.restore(i); i == 0 {
		e.start()
	}
}

func (e *evaluator) findDecision(event uint64) (int, bool) {
	return slices.BinarySearchFunc(e.decisions, event, func(d decision, event uint64) int { return int(d.event - event) })
}

func (e *evaluator) decisionAt(event uint64) (decision, bool) {
	if i, ok := e.findDecision(event); ok {
		return e.decisions[i], true
	}
	return decision{}, false
}

func (e *evaluator) nextDecision() uint64 {
	if i, _ := e.findDecision(e.m.Event() + 1); i < len(e.decisions) {
		return e.decisions[i].event
	}
	return 0
}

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
		put(e, e.notes, frames[i].Event, &frameNote{mark: mark, refusal: e.cause, sites: map[*ir.Inst]siteNote{}})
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
		if size := len(e.code) - note.mark; size > longCopy && e.m.StepsIn(f) < uint64(stepsPerInst*size) {
			e.rewind(decision{event: event, refusal: note.refusal})
			return
		}
		frames := e.m.Frames()
		if caller := &frames[len(frames)-2]; e.isLoopTooCostly(caller, caller.Inst(), event, note.mark, note.refusal) {
			return
		}
	}
	if e.hidesNumbers = false; len(e.m.Frames()) == 2 && e.unit.isInitializer && !startup.IsInitializer(e.ctor.Func) {
		e.endUnit()
	}
	e.m.Return(result)
	e.checkpointIfDue()
}

// isLoopTooCostly rewinds to keep a loop whole once unrolling it stops paying, and reports whether it did.
func (e *evaluator) isLoopTooCostly(f *engine.Frame, in *ir.Inst, event uint64, mark int, refusal *engine.Refusal) bool {
	const (
		alwaysUnrolled = 96 // residual instructions
		neverUnrolled  = 4096
		stepsPerInst   = 24 // what each residual instruction must save between the two
	)
	sites := e.notes[f.Event].sites
	first, repeated := sites[in]
	if !repeated {
		put(e, sites, in, siteNote{event: event, steps: e.m.Steps(), mark: mark})
		return false
	}
	size := len(e.code) - first.mark
	if size <= alwaysUnrolled || size <= neverUnrolled && e.m.Steps()-first.steps > uint64(stepsPerInst*size) {
		return false
	}
	e.rewind(decision{event: first.event, loop: true, refusal: refusal})
	return true
}
