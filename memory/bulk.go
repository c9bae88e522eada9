package memory

import (
	"bytes"
	"slices"
)

// Read appends the n bytes at p to dst. They must all be plain.
func (m *Memory) Read(dst []byte, p Value, n uint64) ([]byte, error) {
	if n == 0 {
		return dst, nil
	}
	o, err := m.locate(p, n, false)
	if err != nil {
		return dst, err
	}
	if n > m.maxRead() {
		return dst, ErrLimit
	}
	if err := o.notPlain(o.statesIn(p.Bits, n)); err != nil {
		return dst, err
	}
	dst = slices.Grow(dst, int(n))
	m.effort += n / copyOutBytes
	for offset := p.Bits; n > 0; {
		index, from, end := span(offset, n)
		dst = append(dst, o.pages[index].data[from:end]...)
		offset, n = offset+end-from, n-(end-from)
	}
	return dst, nil
}

func (o *Object) notPlain(states byte) error {
	switch {
	case states == plain:
		return nil
	case states&o.unreadable() != 0:
		return ErrShared
	case states == unset:
		return ErrUninitialized
	}
	return ErrNotPlain
}

// ReadUntil appends the bytes at p to dst, up to but without the first that equals stop, and at
// most limit of them. It does not look past that byte.
func (m *Memory) ReadUntil(dst []byte, p Value, stop byte, limit uint64) ([]byte, error) {
	if limit == 0 {
		return dst, nil
	}
	if text, ok := m.plainUntil(p, stop, limit); ok {
		m.effort += uint64(len(text)) / copyOutBytes
		return append(dst, text...), nil
	}
	o, err := m.locate(p, 1, false)
	if err != nil {
		return dst, err
	}
	for offset := p.Bits; limit > 0; {
		if offset == o.size {
			return dst, ErrOutOfBounds
		}
		if uint64(len(dst)) > m.maxRead() {
			return dst, ErrLimit
		}
		index, from, end := span(offset, min(limit, o.size-offset))
		pg := o.pages[index]
		before, _, found := bytes.Cut(pg.data[from:end], []byte{stop})
		scanned := min(uint64(len(before))+1, end-from)
		if err := o.notPlain(pg.statesIn(from, from+scanned)); err != nil {
			if o.forgotten && pg.statesIn(from, from+scanned) == unset && m.recall(o, offset, scanned) {
				continue
			}
			return dst, err
		}
		m.effort += uint64(len(before)) / copyOutBytes
		if dst = append(dst, before...); found {
			break
		}
		offset, limit = offset+end-from, limit-(end-from)
	}
	return dst, nil
}

// Write stores plain bytes at p.
func (m *Memory) Write(p Value, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if o := m.packedTarget(p, uint64(len(data))); o != nil {
		cells, marks := o.cells()
		clear(marks[p.Bits:][:copy(cells[p.Bits:], data)])
		m.writes++
		return nil
	}
	o, err := m.locate(p, uint64(len(data)), true)
	if err != nil {
		return err
	}
	return m.overwrite(o, p.Bits, uint64(len(data)), func(pg *page, from, end, done uint64) {
		copy(pg.data[from:end], data[done:])
		clear(pg.state[from:end])
	})
}

// Fill stores n copies of a byte at p.
func (m *Memory) Fill(p Value, b byte, n uint64) error { return m.fill(p, b, plain, n) }

// Unset makes the n bytes at p uninitialized.
func (m *Memory) Unset(p Value, n uint64) error { return m.fill(p, 0, unset, n) }

func (m *Memory) fill(p Value, b, state byte, n uint64) error {
	if n == 0 {
		return nil
	}
	if o := m.packedTarget(p, n); o != nil {
		data, marks := o.cells()
		setAll(data[p.Bits:][:n], b)
		setAll(marks[p.Bits:][:n], state)
		m.writes++
		return nil
	}
	if r, ok := m.dataTarget(p, n, state); ok {
		setAll(r.data, b)
		setAll(r.state, state)
		return nil
	}
	o, err := m.locate(p, n, true)
	for offset := p.Bits; n > 0 && err == nil; {
		index, from, end := span(offset, n)
		switch m.effort++; {
		case b == 0 && end-from == pageSize && state == plain:
			err = m.share(o, index, m.zeroed)
		case end-from == pageSize && state == unset:
			err = m.share(o, index, m.unset)
		default:
			err = m.overwrite(o, offset, end-from, func(pg *page, from, end, _ uint64) {
				setAll(pg.data[from:end], b)
				setAll(pg.state[from:end], state)
			})
		}
		offset, n = offset+end-from, n-(end-from)
	}
	return err
}

// share replaces a page with a blank one, so that clearing a huge object takes no memory.
func (m *Memory) share(o *Object, index uint64, blank *page) error {
	old := o.pages[index]
	if old == blank {
		return nil
	}
	if m.Spent() {
		return ErrLimit
	}
	m.writes++
	m.noteChange(o)
	o.pages[index] = blank
	cost := uint64(0)
	if !old.blank {
		cost = pageCost(pageSize) + old.tableCost()
	}
	if m.refund(cost); old.epoch != m.epoch && o.born != m.epoch {
		m.Hold(cost)
		m.OnRollback(func() { o.pages[index] = old })
	}
	return nil
}
