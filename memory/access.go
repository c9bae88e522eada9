package memory

import "encoding/binary"

// TryLoad is the fast path of [Memory.Load] on a little-endian target; mask has 8*size low bits
// set. If it reports false, Load decides.
func (m *Memory) TryLoad(tag Tag, offset, size, mask uint64) (Value, bool) {
	if tag.slot() >= uint64(len(m.objects)) {
		return Value{}, false
	}
	o, i := m.objects[tag.slot()], offset&pageMask
	if o.tag != tag || offset >= o.readable || offset+size > o.readable || i+size > pageSize {
		return Value{}, false
	}
	p := o.pages[offset>>pageShift]
	bits := binary.LittleEndian.Uint64(p.data[i:i+8]) & mask
	state := binary.LittleEndian.Uint64(p.state[i:i+8]) & mask
	if state == plain {
		return Value{Bits: bits}, true
	}
	if state == inWord*eachByte&mask && size == m.wordSize && i&(size-1) == 0 {
		return Value{Bits: bits, Tag: p.tagAt(i >> (m.wordShift & 63))}, true
	}
	return Value{}, false
}

// TryStore is the fast path of [Memory.Store], as [Memory.TryLoad] is of Load.
func (m *Memory) TryStore(tag Tag, offset, size, mask uint64, v Value) bool {
	if tag.slot() >= uint64(len(m.objects)) {
		return false
	}
	o, i := m.objects[tag.slot()], offset&pageMask
	if o.tag != tag || offset >= o.readable || offset+size > o.readable || i+size > pageSize {
		return false
	}
	p := o.pages[offset>>pageShift]
	data, states := p.data[i:i+8], p.state[i:i+8]
	state := binary.LittleEndian.Uint64(states)
	if p.epoch != m.epoch {
		return false
	}
	if v.Tag != 0 || state&mask&^(unset*eachByte) != 0 {
		if size != m.wordSize || i&(size-1) != 0 || state&mask&(pinned*eachByte) != 0 {
			return false
		}
	}
	state &^= mask
	if v.Tag != 0 {
		if v.Kind() != Pointer || !p.trySetTag(i>>(m.wordShift&63), v.Tag) {
			return false
		}
		state |= inWord * eachByte & mask
	}
	binary.LittleEndian.PutUint64(states, state)
	binary.LittleEndian.PutUint64(data, binary.LittleEndian.Uint64(data)&^mask|v.Bits&mask)
	return true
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
	if o.statesIn(p.Bits, size)&pinned != 0 {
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
		if v, ok := m.TryLoad(p.Tag, p.Bits, size, lowBytes(size)); ok {
			return v, nil
		}
	}
	o, err := m.locate(p, size, false)
	if err != nil {
		return Value{}, err
	}
	return m.gather(o.pages, p.Bits, size), nil
}

func lowBytes(n uint64) uint64 { return ^uint64(0) >> (64 - 8*n) }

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
	if !m.bigEndian && m.TryStore(p.Tag, p.Bits, size, lowBytes(size), v) {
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
		p, err := m.own(o, index)
		if err != nil {
			return err
		}
		m.splitAt(p, from)
		m.splitAt(p, end)
		set(p, from, end, done)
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
