package engine

import "slices"

// An event is a call, or anything else that the machine's driver chooses to count. Evaluation is
// deterministic, so an event's number names a moment that can be reached again from a checkpoint.

// Event returns the number of the latest event.
func (m *Machine) Event() uint64 { return m.events }

// CountEvent counts an event of the driver's own and returns its number.
func (m *Machine) CountEvent() uint64 {
	m.events++
	return m.events
}

// BreakAt makes [Machine.Resume] return [ErrBreak] in place of the call with that number.
func (m *Machine) BreakAt(event uint64) { m.stopAt = event }

// Torn reports whether the instruction that was just refused had already changed something.
// Only a rollback can then continue.
func (m *Machine) Torn() bool { return m.torn }

// ModelEvent returns the number of the latest call to a model, not counting those within its callbacks.
func (m *Machine) ModelEvent() uint64 { return m.rootCall }

// Held returns the call that began a stretch which must fold whole, if one is open. See [Call.Hold].
func (m *Machine) Held() (event uint64, held bool) { return m.heldAt, m.holds > 0 }

// A Checkpoint is the stack at one moment. Memory keeps its own.
type Checkpoint struct {
	progress progress
	frames   []Frame
	size     uint64 // in bytes
}

// frameCost is about the size of a [Frame], and the same on every host.
const frameCost = 128

// Event returns the number of the last event before the checkpoint.
func (c *Checkpoint) Event() uint64 { return c.progress.events }

// Save copies the stack.
func (m *Machine) Save() *Checkpoint {
	c := &Checkpoint{progress: m.progress, frames: slices.Clone(m.frames)}
	c.progress.allocas, c.size = slices.Clone(m.allocas), uint64(len(m.allocas))*8
	for i := range c.frames {
		c.frames[i].regs = slices.Clone(c.frames[i].regs)
		c.size += uint64(len(c.frames[i].regs))*valueSize + frameCost
	}
	m.Memory.Hold(c.size)
	m.exert(c.size / bytesPerStep)
	return c
}

// Restore returns the stack and the step count to a checkpoint. The caller rolls memory back.
func (m *Machine) Restore(c *Checkpoint) {
	for _, f := range m.frames {
		f.fn.active = 0
	}
	m.frames = m.frames[:0]
	for _, f := range c.frames {
		saved := f.regs
		f.regs = f.fn.pool[f.fn.active]
		f.fn.active++
		copy(f.regs, saved)
		m.frames = append(m.frames, f)
	}
	effort := m.effortAfterUndoing(c.progress.effort)
	m.progress, m.floor, m.nesting, m.torn = c.progress, 0, 0, false
	m.exert(effort - m.effort + c.size/bytesPerStep)
	m.allocas = slices.Clone(c.progress.allocas)
	m.lastTick = m.charged()
	m.scheduleSurvey()
}
