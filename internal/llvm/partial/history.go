package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
)

// history lets evaluation return to an earlier event. A checkpoint at each call would slow every
// store, so there are few, and evaluation is replayed from the nearest.
type history struct {
	*evaluation
	start       func() // enters the constructor again
	checkpoints []checkpoint
	decisions   []decision // in order of event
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

func (h *history) checkpoint() {
	h.mem.Begin()
	h.checkpoints = append(h.checkpoints, checkpoint{h.m.Save(), h.m.Steps(), h.m.Effort(), len(h.code.statements), len(h.code.allocas)})
}

func (h *history) checkpointIfDue() {
	const interval = 4096 // steps; a checkpoint costs a copy of the stack and of each page written next
	if h.m.Steps() > h.checkpoints[len(h.checkpoints)-1].steps+interval {
		h.checkpoint()
	}
}

// restore returns to checkpoint i, which stays open.
func (h *history) restore(i int) {
	c := h.checkpoints[i]
	lost := h.workSince(c)
	h.wasted, h.replayed = h.wasted+lost, h.replayed+lost
	for range h.checkpoints[i:] {
		h.mem.Rollback()
	}
	h.mem.Begin()
	h.m.Restore(c.machine)
	h.checkpoints, h.code.statements, h.code.allocas = h.checkpoints[:i+1], h.code.statements[:c.code], h.code.allocas[:c.allocas]
}

func (h *history) commit() {
	for range h.checkpoints {
		h.mem.Commit()
	}
}

// rewind records a decision and goes back to before its event.
func (h *history) rewind(d decision) {
	const maxRewinds = 1 << 16
	if h.rewinds++; h.rewinds > maxRewinds || h.replayed/3 > h.options.MaxSteps {
		h.m.Abandon()
		check(d.refusal)
	}
	if earlier, ok := h.decisionAt(d.event); ok && (earlier.loop || !d.loop) {
		check(d.refusal) // keeping just that has been tried
	}
	h.decisions = slices.DeleteFunc(h.decisions, func(later decision) bool { return later.event >= d.event })
	h.decisions = append(h.decisions, d)
	i := len(h.checkpoints) - 1
	for i > 0 && h.checkpoints[i].machine.Event() >= d.event {
		i--
	}
	if h.restore(i); i == 0 {
		h.start()
	}
}

func (h *history) findDecision(event uint64) (int, bool) {
	return slices.BinarySearchFunc(h.decisions, event, func(d decision, event uint64) int { return int(d.event - event) })
}

func (h *history) decisionAt(event uint64) (decision, bool) {
	if i, ok := h.findDecision(event); ok {
		return h.decisions[i], true
	}
	return decision{}, false
}

func (h *history) nextDecision() uint64 {
	if i, _ := h.findDecision(h.m.Event() + 1); i < len(h.decisions) {
		return h.decisions[i].event
	}
	return 0
}

// workSince measures the evaluation since a checkpoint as the budget does, in steps.
func (h *history) workSince(c checkpoint) uint64 {
	steps, effort := h.m.Steps()-min(h.m.Steps(), c.steps), h.m.Effort()-c.effort
	return steps + effort - min(effort, engine.FreeEffort)
}
