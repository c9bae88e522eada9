package engine

import (
	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

func (m *calculator) intType(width int) *ir.Type {
	if _, ok := m.intTypes[width]; !ok {
		m.intTypes[width] = ir.Int(width)
	}
	return m.intTypes[width]
}

// bitcast regroups bits as a store and a load would.
func (m *calculator) bitcast(dst, src []Value, from, to *ir.Type) error {
	switch whole := m.intType(m.Layout.Bits(to)); {
	case m.Shape(from).Packed:
		packed, err := m.pack(src, from)
		if err != nil {
			return err
		}
		return m.bitcast(dst, packed, whole, to)
	case m.Shape(to).Packed:
		packed := make([]Value, m.WordCount(whole))
		if err := m.bitcast(packed, src, from, whole); err != nil {
			return err
		}
		return m.unpack(dst, packed, to)
	}
	bytes := make([]memory.Piece, m.Layout.StoreSize(from))
	for i, w := range m.Shape(from).Words {
		pieces := m.Memory.Pieces(src[i], w.Size)
		for k := range w.Size {
			bytes[m.byteAt(w, k)] = pieces[k]
		}
	}
	for i, w := range m.Shape(to).Words {
		var pieces [8]memory.Piece
		for k := range w.Size {
			pieces[k] = bytes[m.byteAt(w, k)]
		}
		dst[i] = m.Memory.Join(pieces[:w.Size])
	}
	return nil
}

// byteAt returns where the byte of significance k of a word lies.
func (m *calculator) byteAt(w shape.Word, k uint64) uint64 {
	if m.Layout.BigEndian {
		k = w.Size - 1 - k
	}
	return w.Offset + k
}

// eachPackedBit pairs each bit of a packed vector's words with its place in the equivalent integer.
func (m *calculator) eachPackedBit(t *ir.Type, visit func(word, bit, packed int)) {
	width, words := t.Elem.Bits, m.WordCount(t.Elem)
	m.Exert(uint64(t.Lanes()) * uint64(width) / 2)
	for lane := range t.Lanes() {
		base := lane * width
		if m.Layout.BigEndian {
			base = (t.Lanes() - 1 - lane) * width
		}
		for b := range width {
			visit(lane*words+b/64, b%64, base+b)
		}
	}
}

func (m *calculator) pack(lanes []Value, t *ir.Type) ([]Value, error) {
	packed := make([]Value, (m.Layout.Bits(t)+63)/64)
	if done, err := m.spread(packed, lanes); done || err != nil {
		return packed, err
	}
	m.eachPackedBit(t, func(word, bit, at int) { packed[at/64].Bits |= lanes[word].Bits >> bit & 1 << (at % 64) })
	return packed, nil
}

func (m *calculator) unpack(lanes, packed []Value, t *ir.Type) error {
	clear(lanes)
	if done, err := m.spread(lanes, packed); done || err != nil {
		return err
	}
	m.eachPackedBit(t, func(word, bit, at int) { lanes[word].Bits |= packed[at/64].Bits >> (at % 64) & 1 << bit })
	return nil
}

// spread fills dst if src has poison or no defined bit. Otherwise src's undefined bits count as zero.
func (m *calculator) spread(dst, src []Value) (done bool, err error) {
	allUndefined := true
	for _, w := range src {
		switch w.Kind() {
		case memory.Poison:
			fill(dst, w)
			return true, nil
		case memory.Plain, memory.Undefined:
			allUndefined = allUndefined && w == memory.Undef()
		default:
			return false, unknown(w)
		}
	}
	if allUndefined {
		fill(dst, memory.Undef())
	}
	return allUndefined, nil
}
