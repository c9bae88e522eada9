package memory

// Copy copies n bytes, with their pointers and their gaps. The ranges may overlap.
func (m *Memory) Copy(dst, src Value, n uint64) error {
	if n == 0 || m.tryCopyData(dst, src, n) || m.tryCopyWords(dst, src, n) || m.tryCopyPacked(dst, src, n) {
		return nil
	}
	source, err := m.locate(src, n, false)
	if err != nil {
		return err
	}
	if source == m.copied { // the write may call back into code that needs a copy of its own
		m.copied = nil
		defer func() { m.copied = source }()
	}
	target, err := m.locate(dst, n, true)
	if err != nil || dst == src {
		return err
	}
	if source == target && max(dst.Bits, src.Bits)-min(dst.Bits, src.Bits) < n {
		return m.shift(target, dst.Bits, src.Bits, n)
	}
	return m.overwrite(target, dst.Bits, n, func(pg *page, from, end, done uint64) {
		m.copyInto(target, pg, from, end, source, src.Bits+done)
	})
}

// shift copies between overlapping ranges of o, a page at a time by way of a spare one.
// It starts at the end that overwrites nothing still to be read.
func (m *Memory) shift(o *Object, dst, src, n uint64) error {
	if m.spare == nil {
		m.spare = newPage(pageSize, unset)
	}
	first, last := dst>>pageShift, (dst+n-1)>>pageShift
	for i := range last - first + 1 {
		index := first + i
		if dst > src {
			index = last - i
		}
		at := max(dst, index<<pageShift)
		_, from, end := span(at, dst+n-at)
		m.copyInto(o, m.spare, from, end, o, src+at-dst)
		err := m.overwrite(o, at, end-from, func(pg *page, from, end, _ uint64) {
			m.copyRun(o, pg, from, m.spare, from, end)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// copyInto fills bytes from to end of dst, a page for target, with those of source at an offset.
func (m *Memory) copyInto(target *Object, dst *page, from, end uint64, source *Object, offset uint64) {
	for from < end {
		index, start, stop := span(offset, end-from)
		m.copyRun(target, dst, from, source.pages[index], start, stop)
		offset, from = offset+stop-start, from+stop-start
	}
}

// copyRun copies bytes from to end of the page src to offset at of dst, a page for target.
func (m *Memory) copyRun(target *Object, dst *page, at uint64, src *page, from, end uint64) {
	if src.statesIn(from, end)&^unset == 0 {
		copy(dst.data[at:], src.data[from:end])
		copy(dst.state[at:], src.state[from:end])
		return
	}
	for from < end {
		n := m.copyWords(dst, at, src, from, end)
		if n == 0 {
			piece := m.piece(src, from)
			if piece.Of.Kind() > Undefined {
				m.taint(target)
			}
			m.setPiece(dst, at, piece)
			n = 1
		}
		at, from = at+n, from+n
	}
}

// copyWords copies aligned words up to the first that holds a fragment, and returns how many bytes that was.
func (e *encoding) copyWords(dst *page, at uint64, src *page, from, end uint64) (n uint64) {
	size := e.wordSize
	if (from|at)&(size-1) != 0 {
		return 0
	}
	for ; from+n+size <= end; n += size {
		state := peek(src.state, from+n, size)
		if state == e.wordState {
			e.setTag(dst, (at+n)>>e.wordShift, src.tagAt((from+n)>>e.wordShift))
		} else if state&^(unset*eachByte) != 0 {
			break
		}
	}
	copy(dst.data[at:], src.data[from:from+n])
	copy(dst.state[at:], src.state[from:from+n])
	e.effort += n >> e.wordShift * 5 / 4
	return n
}
