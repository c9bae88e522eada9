package memory

import (
	"math/bits"
	"unsafe"

	"github.com/globalopt/globalopt/internal/memlayout"
)

// Most stack and heap objects are small, hold only data and aligned pointers, and are never rolled
// back to an earlier state. On a 64-bit little-endian target such an object starts in a packed form,
// without pages: its bytes follow the [Object], and as many bytes of marks follow those. The marks of
// a word are a pointer's tag, whose lowest bit is set, or else a state for each byte: unset or plain.
//
// Whatever the packed form cannot do, [Memory.unpack] prepares for. That changes no contents.

const maxPacked = memlayout.MaxPacked

// noPages is the paging of every packed object. Nothing writes to it.
var noPages paging

func (o *Object) isPacked() bool { return o.paging == &noPages }

func newPacked(class uint8) *Object {
	o := [...]func() *Object{
		1: followedBy[[4]uint64], followedBy[[8]uint64], followedBy[[12]uint64],
		followedBy[[16]uint64], followedBy[[24]uint64], followedBy[[32]uint64],
	}[class]()
	o.paging, o.capacity = &noPages, memlayout.Capacities[class]
	return o
}

func followedBy[Words any]() *Object {
	both := new(struct {
		object Object
		words  Words
	})
	return &both.object
}

// cells returns the bytes of a packed object and their marks, both up to its capacity.
func (o *Object) cells() (data, marks []byte) {
	all := unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(o), unsafe.Sizeof(*o))), 2*int(o.capacity))
	return all[:o.capacity], all[o.capacity:]
}

// mayPack reports whether a new object can start in the packed form.
func (e *encoding) mayPack(size, align uint64) bool {
	return size <= maxPacked && e.wordSize == 8 && !e.bigEndian && bits.OnesCount64(align) == 1
}

func (o *Object) startPacked(size, align uint64) {
	o.packedSize, o.usable, o.alignShift = uint8(size), uint8(size), uint8(bits.TrailingZeros64(align))
	_, marks := o.cells()
	for i := uint64(0); i < size; i += 8 {
		poke(marks, i, 8, unset*eachByte)
	}
}

// covers reports whether o can be read in the packed form, and has n bytes at an offset, where n is not 0.
func (o *Object) covers(offset, n uint64) bool {
	return offset < uint64(o.usable) && n-1 < uint64(o.usable)-offset
}

// packedTarget returns the packed object in which n bytes at p may be overwritten in place, or nil.
func (m *Memory) packedTarget(p Value, n uint64) *Object {
	o := m.slotOf(p.Tag)
	if o == nil || !o.covers(p.Bits, n) || o.born != m.epoch {
		return nil
	}
	if _, marks := o.cells(); splitsPointer(marks, p.Bits) || splitsPointer(marks, p.Bits+n) {
		return nil
	}
	return o
}

func inPointer(marks []byte, offset uint64) bool { return marks[offset&^7]&1 != 0 }
func splitsPointer(marks []byte, offset uint64) bool {
	return offset&7 != 0 && inPointer(marks, offset)
}

// peekAny and pokeAny are peek and poke for any size up to 8.
func peekAny(b []byte, i, size uint64) (word uint64) {
	if size&(size-1) == 0 {
		return peek(b, i, size)
	}
	for k := range size {
		word |= uint64(b[i+k]) << (8 * k)
	}
	return word
}

func pokeAny(b []byte, i, size, word uint64) {
	if size&(size-1) == 0 {
		poke(b, i, size, word)
		return
	}
	for k := range size {
		b[i+k] = byte(word >> (8 * k))
	}
}

// tryLoadPacked is [Memory.TryLoad] for bytes that o covers.
func (o *Object) tryLoadPacked(offset, size uint64) (Value, bool) {
	data, marks := o.cells()
	bits, mark := peekAny(data, offset, size), peekAny(marks, offset, size)
	switch {
	case inPointer(marks, offset) || inPointer(marks, offset+size-1):
		return Value{Bits: bits, Tag: Tag(mark)}, size == 8 && offset&7 == 0
	case mark == 0:
		return Value{Bits: bits}, true
	}
	return withUnsetBytes(bits, mark/unset, size), true
}

// tryStorePacked is [Memory.TryStore] for bytes that o covers, and that need no journal.
func (o *Object) tryStorePacked(offset, size uint64, v Value) bool {
	data, marks := o.cells()
	mark, isWord := uint64(v.Tag), size == 8 && offset&7 == 0
	switch {
	case v.Kind() > Undefined,
		!isWord && (v.Kind() == Pointer || inPointer(marks, offset) || inPointer(marks, offset+size-1)):
		return false
	case v.Kind() == Undefined:
		mark = unsetBytes(v) * unset
	}
	pokeAny(data, offset, size, v.Bits)
	pokeAny(marks, offset, size, mark)
	return true
}

// tryCopyPacked is [Memory.Copy] to a packed object. It reports false, having changed nothing, if
// the bytes do not fit that form or if there may be an error.
func (m *Memory) tryCopyPacked(dst, src Value, n uint64) bool {
	target := m.packedTarget(dst, n)
	if target == nil {
		return false
	}
	data, marks := target.cells()
	if source := m.slotOf(src.Tag); source != nil && source.covers(src.Bits, n) {
		fromData, fromMarks := source.cells()
		if (dst.Bits|src.Bits|n)&7 == 0 || !hasPointer(fromMarks, src.Bits, n) {
			copy(data[dst.Bits:][:n], fromData[src.Bits:])
			copy(marks[dst.Bits:][:n], fromMarks[src.Bits:])
			m.writes++
			return true
		}
	}
	// The ranges may overlap and a load may fail, so all are loaded before any is stored.
	var words [maxPacked/8 + 1]Value
	sizeAt := func(done uint64) uint64 { return min(n-done, 8-(dst.Bits+done)&7) }
	for i, done := 0, uint64(0); done < n; i, done = i+1, done+sizeAt(done) {
		var ok bool
		if words[i], ok = m.TryLoad(src.Tag, src.Bits+done, sizeAt(done)); !ok {
			return false
		}
	}
	for i, done := 0, uint64(0); done < n; i, done = i+1, done+sizeAt(done) {
		target.tryStorePacked(dst.Bits+done, sizeAt(done), words[i]) // packedTarget has checked the ends
	}
	m.writes++
	m.effort += n / 4
	return true
}

// plainUntil is [Memory.ReadUntil] for a packed object in which the stop byte comes in time.
func (m *Memory) plainUntil(p Value, stop byte, limit uint64) (text []byte, ok bool) {
	o := m.slotOf(p.Tag)
	if o == nil || !o.covers(p.Bits, 1) {
		return nil, false
	}
	data, marks := o.cells()
	for at := p.Bits; at < uint64(o.usable) && at-p.Bits < limit && marks[at] == 0 && !inPointer(marks, at); at++ {
		if data[at] == stop {
			return data[p.Bits:at], true
		}
	}
	return nil, false
}

func hasPointer(marks []byte, offset, n uint64) bool {
	for at := offset &^ 7; at < offset+n; at += 8 {
		if inPointer(marks, at) {
			return true
		}
	}
	return false
}

// unpack gives a packed object a page. Any other is left with its pages alone.
func (m *Memory) unpack(o *Object) {
	if !o.isPacked() {
		o.dropCopy()
		return
	}
	size := uint64(o.packedSize)
	paged := newPaging(size)
	if paged.onePage[0] == nil {
		paged.onePage[0] = newPage(size, plain)
	}
	paged.size, paged.align, paged.pages = size, o.Align(), paged.onePage[:]
	p := paged.onePage[0]
	m.copyToPage(p, o)
	p.epoch, o.paging, o.usable = o.born, paged, 0
	o.refresh()
	m.allocated += unpackedCost(size)
	m.used += p.tableCost()
	m.effort += objectEffort + pageEffort(size)
}

// pagedCopy returns an object with pages that holds what a packed one does. It is only for reading,
// and valid until the next call.
func (m *Memory) pagedCopy(o *Object) *Object {
	if m.copied == nil {
		m.copied = &Object{paging: &paging{pages: []*page{newPage(maxPacked, plain)}}}
	}
	p := m.copied.pages[0]
	m.copied.size = uint64(o.packedSize)
	p.over(p.data[:cap(p.data)], m.copied.size)
	m.copyToPage(p, o)
	m.effort += 2 + m.copied.size/16
	return m.copied
}

// copyToPage fills a page of the same size from a packed object.
func (m *Memory) copyToPage(p *page, o *Object) {
	data, marks := o.cells()
	size := uint64(copy(p.data, data))
	p.tag, p.tags = 0, p.tags[:0]
	for at := uint64(0); at < size; at += 8 {
		mark := peek(marks, at, 8)
		state := mark
		if inPointer(marks, at) {
			if state = m.wordState; !p.trySetTag(at/8, Tag(mark)) {
				p.spreadTag(int(size / 8))
				p.tags[at/8] = Tag(mark)
			}
		}
		pokeAny(p.state, at, min(size-at, 8), state)
	}
	p.states = p.scanStates(0, size)
}
