package memory

import "bytes"

// Read appends the n bytes at p to dst. They must all be plain.
func (m *Memory) Read(dst []byte, p Value, n uint64) ([]byte, error) {
	if n == 0 {
		return dst, nil
	}
	o, err := m.locate(p, n, false)
	if err != nil {
		return dst, err
	}
	if n > m.limit {
		return dst, ErrLimit
	}
	if err := notPlain(o.statesIn(p.Bits, n)); err != nil {
		return dst, err
	}
	for offset := p.Bits; n > 0; {
		index, from, end := span(offset, n)
		dst = append(dst, o.pages[index].data[from:end]...)
		offset, n = offset+end-from, n-(end-from)
	}
	return dst, nil
}

func notPlain(states byte) error {
	switch {
	case states == plain:
		return nil
	case states&pinned != 0:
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
	o, err := m.locate(p, 1, false)
	if err != nil {
		return dst, err
	}
	for offset := p.Bits; limit > 0; {
		if offset == o.size {
			return dst, ErrOutOfBounds
		}
		if uint64(len(dst)) > m.limit {
			return dst, ErrLimit
		}
		index, from, end := span(offset, min(limit, o.size-offset))
		pg := o.pages[index]
		before, _, found := bytes.Cut(pg.data[from:end], []byte{stop})
		if err := notPlain(pg.statesIn(from, min(from+uint64(len(before))+1, end))); err != nil {
			return dst, err
		}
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
	o, err := m.locate(p, n, true)
	for offset := p.Bits; n > 0 && err == nil; {
		index, from, end := span(offset, n)
		switch {
		case b == 0 && end-from == pageSize && state == plain:
			m.share(o, index, m.zeroed)
		case end-from == pageSize && state == unset:
			m.share(o, index, m.unset)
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
func (m *Memory) share(o *Object, index uint64, blank *page) {
	old := o.pages[index]
	if old == blank {
		return
	}
	m.writes++
	m.noteChange(o)
	o.pages[index] = blank
	if old.epoch == m.epoch {
		m.used -= min(m.used, pageSize)
	} else if o.born != m.epoch {
		m.OnRollback(func() { o.pages[index] = old })
	}
}

// Copy copies n bytes, with their pointers and their gaps. The ranges may overlap.
func (m *Memory) Copy(dst, src Value, n uint64) error {
	if n == 0 {
		return nil
	}
	source, err := m.locate(src, n, false)
	if err != nil {
		return err
	}
	target, err := m.locate(dst, n, true)
	if err != nil || dst == src {
		return err
	}
	pages, offset := source.pages, src.Bits
	if source == target && max(dst.Bits, src.Bits)-min(dst.Bits, src.Bits) < n {
		pages, offset = source.clonePages(offset, n), offset&pageMask
	}
	return m.overwrite(target, dst.Bits, n, func(pg *page, from, end, done uint64) {
		for at := offset + done; from < end; {
			index, start, stop := span(at, end-from)
			m.copyRun(target, pg, from, pages[index], start, stop)
			at, from = at+stop-start, from+stop-start
		}
	})
}

func (o *Object) clonePages(offset, n uint64) []*page {
	var pages []*page
	for i := offset >> pageShift; i <= (offset+n-1)>>pageShift; i++ {
		pages = append(pages, o.pages[i].clone(o.pageLength(i)))
	}
	return pages
}

// copyRun copies bytes from to end of the page src to offset at of dst, a page of target.
func (m *Memory) copyRun(target *Object, dst *page, at uint64, src *page, from, end uint64) {
	if src.statesIn(from, end)&^unset == 0 {
		copy(dst.data[at:], src.data[from:end])
		copy(dst.state[at:], src.state[from:end])
		return
	}
	for from < end {
		if src.state[from] == inWord && (from|at)&(m.wordSize-1) == 0 && from+m.wordSize <= end {
			m.setWord(dst, at, m.word(src, from))
			at, from = at+m.wordSize, from+m.wordSize
			continue
		}
		piece := m.piece(src, from)
		if piece.Of.Kind() > Undefined {
			m.taint(target)
		}
		m.setPiece(dst, at, piece)
		at, from = at+1, from+1
	}
}
