package memory

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// A Snapshot is an object's contents at one moment. Later writes do not change it.
type Snapshot struct {
	memory *Memory
	size   uint64
	pages  []*page
}

// Snapshot returns o's present contents, whatever its access.
func (m *Memory) Snapshot(o *Object) (*Snapshot, error) {
	if err := m.prepare(o); err != nil {
		return nil, err
	}
	o.disown()
	m.effort += pageCount(o.size)
	return &Snapshot{memory: m, size: o.size, pages: slices.Clone(o.pages[:pageCount(o.size)])}, nil
}

// Size returns the object's length.
func (s *Snapshot) Size() uint64 { return s.size }

func (s *Snapshot) pageLength(index int) uint64 {
	return min(pageSize, s.size-uint64(index)<<pageShift)
}

// Data yields runs of bytes by offset. What it leaves out is zero, as is any byte that is not plain.
func (s *Snapshot) Data() iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		for index, p := range s.pages {
			size := s.pageLength(index)
			if p == s.memory.zeroed || p == s.memory.unset || p.isZero(size) {
				continue
			}
			if !yield(uint64(index)<<pageShift, p.plainBytes(size)) {
				return
			}
		}
	}
}

func (p *page) plainBytes(size uint64) []byte {
	if p.statesIn(0, size) == plain {
		return p.data[:size:size]
	}
	data := bytes.Clone(p.data[:size])
	for i := range data {
		if p.state[i] != plain {
			data[i] = 0
		}
	}
	return data
}

// A Cell is a value at an offset.
type Cell struct {
	Offset, Size uint64
	Value        Value
}

// Tagged yields, in order, each value that is neither plain nor undefined.
// A byte that was torn from its value is a one-byte [Mixed] cell.
func (s *Snapshot) Tagged() iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for at := uint64(0); at < s.size; {
			p := s.pages[at>>pageShift]
			switch s.memory.effort++; {
			case p.tag == 0 && p.fragments == nil:
				at = at&^pageMask + pageSize
			case at+8 <= s.size && at%8 == 0 && binary.LittleEndian.Uint64(p.state[at&pageMask:])&((inWord|fragment)*eachByte) == 0:
				at += 8
			case p.state[at&pageMask]&(inWord|fragment) == 0:
				at++
			default:
				cell := s.taggedAt(at)
				if !yield(cell) {
					return
				}
				at += cell.Size
			}
		}
	}
}

func (s *Snapshot) taggedAt(at uint64) Cell {
	m, p := s.memory, s.pages[at>>pageShift]
	if p.state[at&pageMask] == inWord {
		return Cell{Offset: at, Size: m.wordSize, Value: m.word(p, at&pageMask)}
	}
	first := m.piece(p, at&pageMask)
	size := uint64(first.Size)
	whole := at+size <= s.size
	for i := uint64(0); whole && i < size; i++ {
		whole = s.piece(at+i) == Piece{Of: first.Of, Size: first.Size, Index: uint8(m.rank(i, size))}
	}
	if !whole {
		size = 1
	}
	return Cell{Offset: at, Size: size, Value: m.gather(s.pages, at, size)}
}

func (s *Snapshot) piece(at uint64) Piece {
	return s.memory.piece(s.pages[at>>pageShift], at&pageMask)
}

// PlainChanges yields the runs of plain bytes that old, an earlier snapshot of the same object,
// does not have. If old is nil it yields them all.
func (s *Snapshot) PlainChanges(old *Snapshot) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		for index, p := range s.pages {
			before := s.memory.unset
			if old != nil {
				before = old.pages[index]
			}
			if p == before {
				continue
			}
			s.memory.effort += s.pageLength(index) / 2
			for from, end := range p.changedRuns(before, s.pageLength(index)) {
				if !yield(uint64(index)<<pageShift+from, p.data[from:end:end]) {
					return
				}
			}
		}
	}
}

// changedRuns yields, for each run of plain bytes, the part from its first change to its last.
func (p *page) changedRuns(before *page, size uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(from, end uint64) bool) {
		var from, end uint64
		for i := uint64(0); i <= size; i++ {
			switch {
			case i == size || p.state[i] != plain:
				if from < end && !yield(from, end) {
					return
				}
				from, end = 0, 0
			case before.state[i] != plain || before.data[i] != p.data[i]:
				if from == end {
					from = i
				}
				end = i + 1
			}
		}
	}
}

// At returns the size bytes at an offset, from 1 to 8. Bytes that run time owns are undefined.
func (s *Snapshot) At(offset, size uint64) Value { return s.memory.gather(s.pages, offset, size) }

// Equal reports whether two snapshots of one object hold the same values.
func (s *Snapshot) Equal(other *Snapshot) bool {
	for index := range s.pages {
		if !s.samePage(other, index) {
			return false
		}
	}
	return true
}

func (s *Snapshot) samePage(other *Snapshot, index int) bool {
	p := s.pages[index]
	if p == other.pages[index] {
		return true
	}
	s.memory.effort += s.pageLength(index) * pieceEffort
	for i := range s.pageLength(index) {
		if p.state[i] != pinned && s.memory.piece(p, i) != s.memory.piece(other.pages[index], i) {
			return false
		}
	}
	return true
}

// Since returns the pages that differ from those of old, an earlier snapshot of the same object,
// joined end to end, and the offset at which the object has each.
func (s *Snapshot) Since(old *Snapshot) (changed *Snapshot, offsets []int) {
	changed = &Snapshot{memory: s.memory}
	for index, p := range s.pages {
		if !s.samePage(old, index) {
			changed.pages, changed.size = append(changed.pages, p), changed.size+s.pageLength(index)
			offsets = append(offsets, index<<pageShift)
		}
	}
	return changed, offsets
}
