package memory

import "slices"

type checkpoint struct {
	journal, changed, tainted int
	usage                     usage
}

// Begin opens a checkpoint. Checkpoints nest.
func (m *Memory) Begin() {
	m.checkpoints = append(m.checkpoints, checkpoint{len(m.journal), len(m.changed), len(m.tainted), m.usage})
	m.epoch++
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
func (m *Memory) OnRollback(undo func()) {
	if len(m.checkpoints) > 0 {
		m.journal = append(m.journal, undo)
		m.held += journalCost
	}
}

// Changed returns the static and watched objects written so far, in the order of their first write.
func (m *Memory) Changed() []*Object { return m.changed }

// Watch makes [Memory.Changed] list a heap object too once it is written, or a static one once more.
func (m *Memory) Watch(o *Object) {
	if o.Region() != Stack {
		o.changed = false
	}
}

// OnFirstWrite has notify called just before each write that adds an object to [Memory.Changed].
func (m *Memory) OnFirstWrite(notify func(*Object)) { m.firstWrite = notify }

// Writes returns a count that grows with each change made other than by [Memory.TryStore].
func (m *Memory) Writes() uint64 { return m.writes }

// Tainted lists, in order and with repeats, the objects that were given a value
// that is neither data nor a pointer.
func (m *Memory) Tainted() []Tag { return m.tainted }

func (m *Memory) taint(o *Object) {
	if n := len(m.tainted); n == 0 || m.tainted[n-1] != o.tag || m.taintEpoch != m.epoch {
		m.tainted, m.taintEpoch = append(m.tainted, o.tag), m.epoch
		m.used += pointerCost
	}
}

// ClearLists empties [Memory.Changed] and [Memory.Tainted]. No checkpoint may be open.
func (m *Memory) ClearLists() {
	for _, o := range m.changed {
		o.changed = false
	}
	m.changed, m.tainted = m.changed[:0], m.tainted[:0]
}
