package memory

import (
	"iter"
	"slices"
)

// Forget says that o may hold anything: from now on a load of bytes that have not been stored since
// fails with [ErrShared]. It is for the function that fills a declared object.
func (m *Memory) Forget(o *Object) {
	m.unpack(o)
	o.forgotten = true
	o.setBlank(m.unset)
}

// IsForgotten reports whether [Memory.Forget] was called on o.
func (o *Object) IsForgotten() bool { return o.forgotten }

// OnUnknownLoad has supply called when a load meets forgotten bytes. It may store them, to let the load succeed.
func (m *Memory) OnUnknownLoad(supply func(o *Object, offset, size uint64)) { m.unknownLoad = supply }

// recall reports whether some bytes of a forgotten object are known, or can be made so.
func (m *Memory) recall(o *Object, offset, size uint64) bool {
	if o.statesIn(offset, size)&unset != 0 && m.unknownLoad != nil {
		m.unknownLoad(o, offset, size)
	}
	return o.statesIn(offset, size)&unset == 0
}

// unreadable returns the states of the bytes that a load must leave to run time.
func (o *Object) unreadable() byte {
	if o.forgotten {
		return pinned | unset
	}
	return pinned
}

// Restore gives o the contents of one of its snapshots.
func (m *Memory) Restore(o *Object, s *Snapshot) {
	m.unpack(o)
	old := slices.Clone(o.pages)
	copy(o.pages, s.pages)
	m.OnRollback(func() { copy(o.pages, old) })
}

// Over returns s with each uninitialized byte taken from base, another snapshot of the same object.
func (s *Snapshot) Over(base *Snapshot) *Snapshot {
	merged := &Snapshot{memory: s.memory, size: s.size, pages: slices.Clone(s.pages)}
	for index, p := range s.pages {
		if size := s.pageLength(index); p == s.memory.unset {
			merged.pages[index] = base.pages[index]
		} else if p.statesIn(0, size)&unset != 0 {
			merged.pages[index] = s.memory.pageOver(p, base.pages[index], size)
		}
	}
	return merged
}

func (m *Memory) pageOver(top, base *page, size uint64) *page {
	p := top.clone(size)
	var untracked Object
	for from, end := range top.unsetRuns(size) {
		m.copyRun(&untracked, p, from, base, from, end)
	}
	p.states = p.scanStates(0, size)
	return p
}

func (p *page) unsetRuns(size uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(from, end uint64) bool) {
		for end := uint64(0); end < size; end++ {
			from := end
			for end < size && p.state[end] == unset {
				end++
			}
			if from < end && !yield(from, end) {
				return
			}
		}
	}
}

// Now returns a moment that is later than the birth of every object so far, and no later than that of the next.
func (m *Memory) Now() uint64 {
	m.epoch++
	return m.epoch
}

// Born returns the moment, as [Memory.Now] counts them, at which a stack or heap object was allocated.
func (o *Object) Born() uint64 { return o.born }
