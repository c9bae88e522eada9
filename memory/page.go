package memory

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/memlayout"
)

const (
	pageShift = memlayout.PageShift
	pageSize  = 1 << pageShift
	pageMask  = pageSize - 1
	smallPage = 48
	eachByte  = 0x0101010101010101
)

// The state of a byte.
const (
	plain    = 0
	unset    = memlayout.Unset
	inWord   = memlayout.InWord   // part of an aligned pointer, whose tag is in page.tags
	fragment = memlayout.Fragment // part of any other tagged value, which is in page.fragments
	pinned   = memlayout.Pinned   // belongs to run time
)

type page struct {
	data   []byte
	state  []byte
	epoch  uint64
	states byte // at least the union of state, so that a page of plain data needs no look at it
	blank  bool // stands for the untouched pages of any object
	// While all of a page's pointers lead to one object, as in a pool of nodes, tag alone names it.
	// That saves a cache miss on each load.
	tag       Tag
	tags      []Tag
	fragments map[uint16]Piece
}

// The bytes of a small page and of a full one follow their header, in one allocation.
type (
	inlinePage struct {
		page   page
		buffer [2 * smallPage]byte
	}
	fullPage struct {
		page   page
		buffer [2 * pageSize]byte
	}
)

func (p *inlinePage) init(size uint64) *page { return p.page.over(p.buffer[:], size) }

// over lays a page's bytes and their states out in one buffer, which the capacity of data remembers.
func (p *page) over(buffer []byte, size uint64) *page {
	p.data, p.state = buffer[:size], buffer[size:][:size]
	return p
}

func newPage(size uint64, state byte) *page {
	var p *page
	switch {
	case size <= smallPage:
		p = new(inlinePage).init(size)
	case size == pageSize:
		full := new(fullPage)
		p = full.page.over(full.buffer[:], size)
	default:
		p = new(page).over(make([]byte, 2*size), size)
	}
	if p.states = state; state != plain {
		setAll(p.state, state)
	}
	return p
}

func newBlankPage(state byte) *page {
	p := newPage(pageSize, state)
	p.blank = true
	return p
}

// reuse returns an uninitialized page, which is p if p is large enough.
func (m *Memory) reuse(p *page, size uint64) *page {
	if p == nil || uint64(cap(p.data)) < 2*size {
		m.effort += pageEffort(size)
		return newPage(size, unset)
	}
	p.over(p.data[:cap(p.data)], size)
	p.states, p.tag, p.tags, p.fragments = unset, 0, p.tags[:0], nil
	setAll(p.state, unset)
	return p
}

func (p *page) clone(size uint64) *page {
	q := newPage(size, plain)
	copy(q.data, p.data)
	if q.states = p.states; p.states != plain {
		copy(q.state, p.state)
	}
	q.tag, q.tags, q.fragments = p.tag, slices.Clone(p.tags), maps.Clone(p.fragments)
	return q
}

func setAll(b []byte, v byte) {
	for ; len(b) >= 8; b = b[8:] {
		binary.LittleEndian.PutUint64(b, uint64(v)*eachByte)
	}
	for i := range b {
		b[i] = v
	}
}

// statesIn returns the union of the states of bytes from to end.
func (p *page) statesIn(from, end uint64) byte {
	if p.states == plain {
		return plain
	}
	return p.scanStates(from, end)
}

func (p *page) scanStates(from, end uint64) byte { return unionOf(p.state[from:end]) }

func unionOf(b []byte) byte {
	var union uint64
	for ; len(b) >= 8; b = b[8:] {
		union |= binary.LittleEndian.Uint64(b)
	}
	for _, s := range b {
		union |= uint64(s)
	}
	union |= union >> 32
	union |= union >> 16
	return byte(union | union>>8)
}

func (p *page) isZero(size uint64) bool {
	return bytes.Count(p.data[:size], []byte{0}) == int(size)
}

func pageCount(size uint64) uint64 { return size>>pageShift + min(size&pageMask, 1) }

func (o *Object) pageLength(index uint64) uint64 { return min(pageSize, o.size-index<<pageShift) }

func (o *Object) setBlank(blank *page) {
	o.onePage[0] = nil
	o.pages = slices.Repeat([]*page{blank}, int(pageCount(o.size)))
	if rest := o.size & pageMask; rest != 0 { // a page's length is the bound that the fast paths check
		o.pages[len(o.pages)-1] = &page{data: blank.data[:rest], state: blank.state[:rest], states: blank.states, blank: true}
	}
}

// disown makes the next write to each page copy it.
func (o *Object) disown() {
	for _, p := range o.pages {
		p.epoch = 0
	}
}

// contentsCost returns what a stack or heap object takes besides what [budget.allocated] counts.
func (o *Object) contentsCost() (cost uint64) {
	if o.capacity == 0 {
		cost = emptyCost(o.size)
	}
	for _, p := range o.pages {
		if cost += p.tableCost(); o.size > pageSize && !p.blank {
			cost += pageCost(uint64(len(p.data)))
		}
	}
	return cost
}

// tableCost returns what p's record of pointers takes. That of a small page is part of [objectCost].
func (p *page) tableCost() uint64 {
	cost := uint64(len(p.fragments)) * fragmentCost
	if len(p.data) > smallPage {
		cost += uint64(len(p.tags)) * pointerCost
	}
	return cost
}

// own returns a page of o that may be written in place.
func (m *Memory) own(o *Object, index uint64) (*page, error) {
	m.writes++
	old := o.pages[index]
	if old.epoch == m.epoch {
		return old, nil
	}
	cost := pageCost(o.pageLength(index)) + old.tableCost()
	if err := m.need(cost); err != nil {
		return nil, err
	}
	if m.effort += pageEffort(cost); old.blank {
		m.used += cost
	} else {
		m.Hold(cost) // the copy takes the old page's place in the budget
	}
	m.noteChange(o)
	p := old.clone(o.pageLength(index))
	p.epoch, o.pages[index] = m.epoch, p
	if o.born != m.epoch {
		m.OnRollback(func() { o.pages[index] = old })
	}
	return p, nil
}

func (h *history) noteChange(o *Object) {
	if !o.changed {
		o.changed, h.changed = true, append(h.changed, o)
		if h.firstWrite != nil {
			h.firstWrite(o)
		}
	}
}

func (p *page) tagAt(word uint64) Tag {
	if len(p.tags) == 0 {
		return p.tag
	}
	return p.tags[word]
}

// trySetTag reports false if the page needs a tag for each word and has none yet.
func (p *page) trySetTag(word uint64, tag Tag) bool {
	switch {
	case len(p.tags) > 0:
		p.tags[word] = tag
	case p.tag == 0:
		p.tag = tag
	default:
		return p.tag == tag
	}
	return true
}

// spreadTag gives each word of p a tag of its own.
func (p *page) spreadTag(words int) {
	p.tags = slices.Grow(p.tags, words)[:words]
	for i := range p.tags {
		p.tags[i] = p.tag
	}
}
