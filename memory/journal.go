package memory

import "slices"

// A history records what has changed, and how to undo it.
type history struct {
	epoch  uint64 // a page may be written in place only in the epoch that copied it
	writes uint64
	encoding

	firstWrite  func(*Object)
	changed     []*Object
	tainted     []Tag
	taintEpoch  uint64
	journal     []func()
	checkpoints []checkpoint
}

type checkpoint struct {
	journal, changed, tainted int
	usage                     usage
}

// Begin opens a checkpoint. Checkpoints nest.
func (h *history) Begin() {
	h.checkpoints = append(h.checkpoints, checkpoint{len(h.journal), len(h.changed), len(h.tainted), h.usage})
	h.epoch++
}

// Commit closes the innermost checkpoint and keeps its changes.
func (m *Memory) Commit() {
	m.checkpoints = m.checkpoints[:len(m.checkpoints)-1]
	if len(m.checkpoints) == 0 {
		clear(m.journal)
		m.journal, m.held = m.journal[:0], 0
		for _, o := range m.buried {
			m.vacate(o)
		}
		m.buried = nil
		m.shed()
	}
	m.epoch++
}

// Rollback closes the innermost checkpoint and undoes its changes.
func (m *Memory) Rollback() {
	last := len(m.checkpoints) - 1
	c := m.checkpoints[last]
	for _, undo := range slices.Backward(m.journal[c.journal:]) {
		undo()
	}
	for _, o := range m.changed[c.changed:] {
		o.changed = false
	}
	clear(m.journal[c.journal:])
	m.journal, m.changed, m.tainted = m.journal[:c.journal], m.changed[:c.changed], m.tainted[:c.tainted]
	m.usage, m.checkpoints = c.usage, m.checkpoints[:last]
	m.shed()
	m.epoch++
}

// OnRollback registers undo to run if the present state is rolled back, so that state kept
// outside memory stays in step with it.
func (h *history) OnRollback(undo func()) {
	if len(h.checkpoints) > 0 {
		h.journal = append(h.journal, undo)
		h.held += journalCost
	}
}

// Changed returns the static and watched objects written so far, in the order of their first write.
func (h *history) Changed() []*Object { return h.changed }

// Watch makes [Memory.Changed] list a heap object too once it is written, or a static one once more.
func (h *history) Watch(o *Object) {
	if o.Region() != Stack {
		o.changed = false
	}
}

// OnFirstWrite has notify called just before each write that adds an object to [Memory.Changed].
func (h *history) OnFirstWrite(notify func(*Object)) { h.firstWrite = notify }

// Writes returns a count that grows with each change made other than by [Memory.TryStore].
func (h *history) Writes() uint64 { return h.writes }

// Tainted lists, in order and with repeats, the objects that were given a value
// that is neither data nor a pointer.
func (h *history) Tainted() []Tag { return h.tainted }

func (h *history) taint(o *Object) {
	if n := len(h.tainted); n == 0 || h.tainted[n-1] != o.tag || h.taintEpoch != h.epoch {
		h.tainted, h.taintEpoch = append(h.tainted, o.tag), h.epoch
		h.used += pointerCost
	}
}

// ClearLists empties [Memory.Changed] and [Memory.Tainted]. No checkpoint may be open.
func (h *history) ClearLists() {
	for _, o := range h.changed {
		o.changed = false
	}
	h.changed, h.tainted = h.changed[:0], h.tainted[:0]
}
