package memory

import (
	"encoding/binary"
	"unsafe"
)

// TryLoad is the fast path of [Memory.Load] on a little-endian target. If it reports false, Load decides.
func (m *Memory) TryLoad(tag Tag, offset, size uint64) (Value, bool) {
	p, i := m.pageFor(tag, offset, size), offset&pageMask
	if p == nil {
		return Value{}, false
	}
	if size&(size-1) != 0 {
		return p.tryLoadOdd(i, size)
	}
	bits := peek(p.data, i, size)
	if p.states == plain {
		return Value{Bits: bits}, true
	}
	state := peek(p.state, i, size)
	if state == plain {
		return Value{Bits: bits}, true
	}
	if state != m.wordState || !m.isWord(i, size) { // a page's last bytes may not fill a word
		return Value{}, false
	}
	return Value{Bits: bits, Tag: p.tagAt(i >> (m.wordShift & 63))}, true
}

// TryStore is the fast path of [Memory.Store], as [Memory.TryLoad] is of Load.
func (m *Memory) TryStore(tag Tag, offset, size uint64, v Value) bool {
	p, i := m.pageFor(tag, offset, size), offset&pageMask
	if p == nil || p.epoch != m.epoch {
		return false
	}
	if size&(size-1) != 0 {
		return p.tryStoreOdd(i, size, v)
	}
	if p.states != plain || v.Tag != 0 {
		old := peek(p.state, i, size)
		state := uint64(plain)
		if (v.Tag != 0 || old&^(unset*eachByte) != 0) && (!m.isWord(i, size) || old&(pinned*eachByte) != 0) {
			return false
		}
		if v.Tag != 0 {
			if v.Kind() != Pointer || !p.trySetTag(i>>(m.wordShift&63), v.Tag) {
				return false
			}
			state, p.states = m.wordState, p.states|inWord
		}
		poke(p.state, i, size, state)
	}
	poke(p.data, i, size, v.Bits)
	return true
}

// tryLoadOdd and tryStoreOdd cover plain data of 3, 5, 6 or 7 bytes, as bit-fields take.
func (p *page) tryLoadOdd(i, size uint64) (Value, bool) {
	var word [8]byte
	copy(word[:], p.data[i:i+size])
	return Bits(binary.LittleEndian.Uint64(word[:])), p.statesIn(i, i+size) == plain
}

func (p *page) tryStoreOdd(i, size uint64, v Value) bool {
	if v.Tag != 0 || p.statesIn(i, i+size)&^unset != 0 {
		return false
	}
	for k := range size {
		p.data[i+k], p.state[i+k] = byte(v.Bits>>(8*k)), plain
	}
	return true
}

// pageFor returns the one page that a permitted load lies in, or nil.
func (m *Memory) pageFor(tag Tag, offset, size uint64) *page {
	if objects := m.objects; tag.slot() < uint64(len(objects)) {
		o := objects[tag.slot()]
		if pages := o.readable; o.tag == tag && offset>>pageShift < uint64(len(pages)) {
			if p := pages[offset>>pageShift]; size-1 < 8 && offset&pageMask+size <= uint64(len(p.data)) {
				return p
			}
		}
	}
	return nil
}

func (m *Memory) isWord(offset, size uint64) bool { return size == m.wordSize && offset&(size-1) == 0 }

// peek and poke touch exactly 1, 2, 4 or 8 bytes, which the caller has checked to lie within b.
// Masking a whole word instead stalls the processor when it overlaps the last store.
func peek(b []byte, i, size uint64) uint64 {
	at := unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), i)
	switch size {
	case 8:
		return binary.LittleEndian.Uint64((*[8]byte)(at)[:])
	case 4:
		return uint64(binary.LittleEndian.Uint32((*[4]byte)(at)[:]))
	case 2:
		return uint64(binary.LittleEndian.Uint16((*[2]byte)(at)[:]))
	}
	return uint64(*(*byte)(at))
}

func poke(b []byte, i, size, bits uint64) {
	switch at := unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), i); size {
	case 8:
		binary.LittleEndian.PutUint64((*[8]byte)(at)[:], bits)
	case 4:
		binary.LittleEndian.PutUint32((*[4]byte)(at)[:], uint32(bits))
	case 2:
		binary.LittleEndian.PutUint16((*[2]byte)(at)[:], uint16(bits))
	default:
		*(*byte)(at) = byte(bits)
	}
}

// locate checks an access of size bytes at p.
func (m *Memory) locate(p Value, size uint64, writing bool) (*Object, error) {
	o := m.Object(p.Tag)
	switch {
	case p.Kind() != Pointer:
		return nil, ErrNotPointer
	case o == nil:
		return nil, ErrDead
	case o.access == Shared, writing && o.access == Fixed:
		return nil, ErrShared
	case p.Bits > o.size || size > o.size-p.Bits:
		return nil, ErrOutOfBounds
	case writing && o.access == ReadOnly:
		return nil, ErrReadOnly
	}
	if err := m.prepare(o); err != nil {
		return nil, err
	}
	m.effort += size >> pageShift
	if o.statesIn(p.Bits, size)&pinned != 0 || o.forgotten && !writing && !m.recall(o, p.Bits, size) {
		return nil, ErrShared
	}
	return o, nil
}

// span returns the page that offset is in, and the part of it that n bytes from there cover.
func span(offset, n uint64) (index, from, end uint64) {
	from = offset & pageMask
	return offset >> pageShift, from, min(from+n, pageSize)
}

func (o *Object) statesIn(offset, n uint64) (union byte) {
	var last *page
	for n > 0 {
		index, from, end := span(offset, n)
		if p := o.pages[index]; p != last { // a run of blank pages needs one look
			union, last = union|p.statesIn(from, end), p
		}
		offset, n = offset+end-from, n-(end-from)
	}
	return union
}

// Load returns the size bytes at p, from 1 to 8, as one value in the target's byte order.
func (m *Memory) Load(p Value, size uint64) (Value, error) {
	if !m.bigEndian {
		if v, ok := m.TryLoad(p.Tag, p.Bits, size); ok {
			return v, nil
		}
	}
	o, err := m.locate(p, size, false)
	if err != nil {
		return Value{}, err
	}
	return m.gather(o.pages, p.Bits, size), nil
}

func (m *Memory) gather(pages []*page, offset, size uint64) Value {
	var pieces [8]Piece
	for i := range size {
		at := offset + i
		pieces[m.rank(i, size)] = m.piece(pages[at>>pageShift], at&pageMask)
	}
	return m.Join(pieces[:size])
}

// Store writes v as the size bytes at p, from 1 to 8.
func (m *Memory) Store(p Value, size uint64, v Value) error {
	if !m.bigEndian && m.TryStore(p.Tag, p.Bits, size, v) {
		m.writes++
		return nil
	}
	o, err := m.locate(p, size, true)
	if err != nil {
		return err
	}
	if v.Kind() == Pointer && size == m.wordSize && p.Bits&(size-1) == 0 {
		return m.overwrite(o, p.Bits, size, func(pg *page, from, _, _ uint64) { m.setWord(pg, from, v) })
	}
	if v.Kind() > Undefined {
		m.taint(o)
	}
	pieces := m.Pieces(v, size)
	return m.overwrite(o, p.Bits, size, func(pg *page, from, end, done uint64) {
		for i := range end - from {
			m.setPiece(pg, from+i, pieces[m.rank(done+i, size)])
		}
	})
}

// overwrite calls set for each page of a range, with how many bytes came before.
func (m *Memory) overwrite(o *Object, offset, n uint64, set func(p *page, from, end, done uint64)) error {
	for done := uint64(0); done < n; {
		index, from, end := span(offset+done, n-done)
		if m.Spent() { // as fragments and tags can bring about
			return ErrLimit
		}
		p, err := m.own(o, index)
		if err != nil {
			return err
		}
		m.splitAt(p, from)
		m.splitAt(p, end)
		set(p, from, end, done)
		if end-from == uint64(len(p.data)) {
			p.states = plain
		}
		p.states |= p.scanStates(from, end)
		done += end - from
	}
	return nil
}

// Pin gives n bytes at p to run time: from now on an access to them fails with [ErrShared].
func (m *Memory) Pin(p Value, n uint64) error {
	o := m.Object(p.Tag)
	if o == nil || p.Bits > o.size || n > o.size-p.Bits {
		return ErrOutOfBounds
	}
	if err := m.prepare(o); err != nil {
		return err
	}
	err := m.overwrite(o, p.Bits, n, func(pg *page, from, end, _ uint64) {
		clear(pg.data[from:end])
		setAll(pg.state[from:end], pinned)
	})
	if o.access != Open {
		o.disown()
	}
	return err
}
