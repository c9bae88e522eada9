package memory

import (
	"encoding/binary"
	"unsafe"
)

// TryLoad is the fast path of [Memory.Load] on a little-endian target. If it reports false, Load decides.
// Where no byte is initialized, the value is [Undef].
func (m *Memory) TryLoad(tag Tag, offset, size uint64) (Value, bool) {
	o := m.slotOf(tag)
	if o == nil || size-1 >= 8 {
		return Value{}, false
	}
	if o.covers(offset, size) {
		return o.tryLoadPacked(offset, size)
	}
	p, i := o.pageFor(offset, size), offset&pageMask
	if p == nil {
		return Value{}, false
	}
	bits := peekAny(p.data, i, size)
	if p.states == plain {
		return Value{Bits: bits}, true
	}
	switch state := peekAny(p.state, i, size); {
	case state == plain:
		return Value{Bits: bits}, true
	case state == m.wordState && m.isWord(i, size): // a page's last bytes may not fill a word
		return Value{Bits: bits, Tag: p.tagAt(i >> (m.wordShift & 63))}, true
	case state&^(unset*eachByte) == 0 && !o.forgotten:
		return withUnsetBytes(bits, state/unset, size), true
	}
	return Value{}, false
}

// TryStore is the fast path of [Memory.Store], as [Memory.TryLoad] is of Load.
func (m *Memory) TryStore(tag Tag, offset, size uint64, v Value) bool {
	o := m.slotOf(tag)
	if o == nil || size-1 >= 8 {
		return false
	}
	if o.covers(offset, size) {
		return o.born == m.epoch && o.tryStorePacked(offset, size, v)
	}
	p, i := o.pageFor(offset, size), offset&pageMask
	if p == nil || p.epoch != m.epoch || (p.states != plain || v.Tag != 0) && !m.trySetStates(p, i, size, v) {
		return false
	}
	pokeAny(p.data, i, size, v.Bits)
	return true
}

// trySetStates gives the bytes of a store their states, unless that would tear a pointer or the
// value is of a rare kind.
func (e *encoding) trySetStates(p *page, i, size uint64, v Value) bool {
	old, isWord := peekAny(p.state, i, size), e.isWord(i, size)
	if old&(pinned*eachByte) != 0 || old&^(unset*eachByte) != 0 && !isWord {
		return false
	}
	state := uint64(plain)
	switch {
	case v.Tag == 0:
	case v.Kind() == Pointer && isWord && p.trySetTag(i>>(e.wordShift&63), v.Tag):
		state, p.states = e.wordState, p.states|inWord
	case v.Kind() == Undefined:
		state, p.states = unsetBytes(v)*unset, p.states|unset
	default:
		return false
	}
	pokeAny(p.state, i, size, state)
	return true
}

// withUnsetBytes returns a loaded value, given a 1 in each byte that is unset.
func withUnsetBytes(bits, ones, size uint64) Value {
	if ones == eachByte>>(64-8*size) {
		return Undef()
	}
	return PartlyDefined(bits, ones*0xff)
}

// unsetBytes has a 1 in each byte of v that has no defined bit. The other bytes are stored as plain.
func unsetBytes(v Value) uint64 {
	u := v.UndefinedBits()
	u &= u >> 4
	u &= u >> 2
	return u & (u >> 1) & eachByte
}

// pageFor returns the one page that a permitted load lies in, or nil.
func (o *Object) pageFor(offset, size uint64) *page {
	if pages := o.readable; offset>>pageShift < uint64(len(pages)) {
		if p := pages[offset>>pageShift]; offset&pageMask+size <= uint64(len(p.data)) {
			return p
		}
	}
	return nil
}

func (e *encoding) isWord(offset, size uint64) bool {
	return size == e.wordSize && offset&(size-1) == 0
}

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

// locate checks an access of size bytes at p, and returns an object with pages.
// For reading a packed object that is a [Memory.pagedCopy].
func (m *Memory) locate(p Value, size uint64, writing bool) (*Object, error) {
	o := m.Object(p.Tag)
	switch {
	case p.Kind() != Pointer:
		return nil, ErrNotPointer
	case o == nil:
		return nil, ErrDead
	case o.access == Shared, writing && o.access == Fixed:
		return nil, ErrShared
	case p.Bits > o.Size() || size > o.Size()-p.Bits:
		return nil, ErrOutOfBounds
	case writing && o.access == ReadOnly:
		return nil, ErrReadOnly
	case !writing && o.isPacked():
		return m.pagedCopy(o), nil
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
		if v, ok := m.TryLoad(p.Tag, p.Bits, size); ok && v != Undef() { // the mask is to fit the size
			return v, nil
		}
	}
	o, err := m.locate(p, size, false)
	if err != nil {
		return Value{}, err
	}
	return m.gather(o.pages, p.Bits, size), nil
}

func (e *encoding) gather(pages []*page, offset, size uint64) Value {
	var pieces [8]Piece
	for i := range size {
		at := offset + i
		pieces[e.rank(i, size)] = e.piece(pages[at>>pageShift], at&pageMask)
	}
	return e.Join(pieces[:size])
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
	if o == nil || p.Bits > o.Size() || n > o.Size()-p.Bits {
		return ErrOutOfBounds
	}
	if err := m.prepare(o); err != nil {
		return err
	}
	o.dropCopy()
	err := m.overwrite(o, p.Bits, n, func(pg *page, from, end, _ uint64) {
		clear(pg.data[from:end])
		setAll(pg.state[from:end], pinned)
	})
	if o.access != Open {
		o.disown()
	}
	return err
}
