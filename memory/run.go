package memory

import "github.com/globalopt/globalopt/internal/memlayout"

// A run is a few bytes that lie together in a packed object or in a page, and their states.
// It does not start in the middle of a packed pointer, so a state shows any pointer that it touches.
type run struct {
	data, state []byte
	page        *page // nil in a packed object
	forgotten   bool
}

// runAt returns the n bytes at p, if they may be read or written in place.
func (m *Memory) runAt(p Value, n uint64, writing bool) (_ run, ok bool) {
	o := m.slotOf(p.Tag)
	if o == nil || n > memlayout.MaxRun {
		return run{}, false
	}
	if o.covers(p.Bits, n) {
		data, marks := o.cells()
		return run{data: data[p.Bits:][:n], state: marks[p.Bits:][:n]}, !splitsPointer(marks, p.Bits) && (!writing || o.born == m.epoch)
	}
	pg, i := o.pageFor(p.Bits, n), p.Bits&pageMask
	if pg == nil {
		return run{}, false
	}
	return run{pg.data[i:][:n], pg.state[i:][:n], pg, o.forgotten}, !writing || pg.epoch == m.epoch
}

// dataTarget returns the n bytes at p if they may be overwritten in place and are plain or unset.
// The caller is to give them the states in a union.
func (m *Memory) dataTarget(p Value, n uint64, states byte) (_ run, ok bool) {
	r, ok := m.runAt(p, n, true)
	if !ok || unionOf(r.state)&^unset != 0 {
		return run{}, false
	}
	if m.writes++; r.page != nil {
		r.page.states |= states
	}
	return r, true
}

// tryCopyData is [Memory.Copy] for a few bytes, if neither they nor those that they replace have tags.
func (m *Memory) tryCopyData(dst, src Value, n uint64) bool {
	from, ok := m.runAt(src, n, false)
	states := unionOf(from.state)
	if !ok || states&^unset != 0 || states != plain && from.forgotten {
		return false
	}
	to, ok := m.dataTarget(dst, n, states)
	copy(to.data, from.data)
	copy(to.state, from.state)
	return ok
}

// tryCopyWords is [Memory.Copy] for a few aligned words, each a pointer or data, as in a structure.
func (m *Memory) tryCopyWords(dst, src Value, n uint64) bool {
	if (dst.Bits|src.Bits|n)&7 != 0 || n > maxPacked || m.wordSize != 8 || m.bigEndian {
		return false
	}
	to, ok := m.runAt(dst, n, true)
	if !ok || to.page != nil && unionOf(to.state)&(pinned|fragment) != 0 {
		return false
	}
	var buffer [maxPacked / 8]Value
	words := buffer[:n/8]
	for i := range words {
		words[i], ok = m.TryLoad(src.Tag, src.Bits+8*uint64(i), 8)
		if !ok || to.page != nil && len(to.page.tags) == 0 && words[i].Kind() == Pointer && words[i].Tag != to.page.tag {
			return false
		}
	}
	for i, v := range words {
		m.TryStore(dst.Tag, dst.Bits+8*uint64(i), 8, v)
	}
	m.writes++
	return true
}
