package engine

import "github.com/globalopt/globalopt/internal/ir"

// maxWords bounds a first-class value. Front ends move anything near this size with memcpy.
const maxWords = 1 << 16

// A Shape lists the words of a type.
type Shape struct {
	Words []Word
	// Packed marks a type with vector lanes that are not whole bytes; its offsets are meaningless.
	Packed bool
	// TooLarge marks a type with more than maxWords words; its list is cut short.
	TooLarge bool
}

// A Word is up to 64 bits of one scalar.
type Word struct {
	Offset uint64 // in memory, from the start of the value
	Size   uint64 // bytes in memory
	Bits   int
	Scalar *ir.Type
}

// Shape returns the words of t.
func (m *Machine) Shape(t *ir.Type) *Shape {
	s, ok := m.shapes[t]
	if !ok {
		s = &Shape{}
		s.add(m.Layout, t, 0)
		m.shapes[t] = s
	}
	return s
}

// WordCount returns how many words a value of type t takes.
func (m *Machine) WordCount(t *ir.Type) int {
	switch t.Kind {
	case ir.VoidKind:
		return 0
	case ir.IntKind, ir.FloatKind:
		return (t.Bits + 63) / 64
	case ir.PointerKind:
		return (m.Layout.Bits(t) + 63) / 64
	}
	return len(m.Shape(t).Words)
}

func (s *Shape) add(l *ir.Layout, t *ir.Type, offset uint64) {
	switch t.Kind {
	case ir.IntKind, ir.FloatKind, ir.PointerKind:
		s.addScalar(l, t, offset)
	case ir.VectorKind:
		bits := l.Bits(t.Elem)
		s.Packed = s.Packed || bits%8 != 0
		for i := uint64(0); i < t.Len && !s.TooLarge; i++ {
			s.addScalar(l, t.Elem, offset+i*uint64(bits/8))
		}
	case ir.ArrayKind, ir.StructKind:
		if l.Size(t) == 0 {
			return
		}
		for i := 0; uint64(i) < t.Members() && !s.TooLarge; i++ {
			s.add(l, t.Member(i), offset+l.Offset(t, i))
		}
	case ir.OpaqueKind:
		s.Words = append(s.Words, Word{Offset: offset, Scalar: t})
	}
}

func (s *Shape) addScalar(l *ir.Layout, t *ir.Type, offset uint64) {
	width, size := l.Bits(t), l.StoreSize(t)
	for low := 0; low < width; low += 64 {
		if len(s.Words) == maxWords {
			s.TooLarge = true
			return
		}
		w := Word{Offset: offset + uint64(low/8), Bits: min(width-low, 64), Scalar: t}
		w.Size = uint64(w.Bits+7) / 8
		if l.BigEndian {
			w.Offset = offset + size - uint64(low/8) - w.Size
		}
		s.Words = append(s.Words, w)
	}
}

// memberWords returns where member i of an aggregate or vector lies among its words.
func (m *Machine) memberWords(t *ir.Type, i int) (start, count int) {
	count = m.WordCount(t.Member(i))
	if t.Kind != ir.StructKind {
		return i * count, count
	}
	for _, field := range t.Fields[:i] {
		start += m.WordCount(field)
	}
	return start, count
}

// sameWords reports whether a value of one type can be passed as the other, word for word.
func (m *Machine) sameWords(a, b *ir.Type) bool {
	x, y := m.Shape(a).Words, m.Shape(b).Words
	if len(x) != len(y) {
		return false
	}
	for i := range x {
		if x[i].Bits != y[i].Bits || (x[i].Scalar.Kind == ir.FloatKind) != (y[i].Scalar.Kind == ir.FloatKind) {
			return false
		}
	}
	return true
}

func lowBits(n int) uint64 { return ^uint64(0) >> (64 - min(n, 64)) }

// SignExtend reads the low width bits as a two's complement number.
func SignExtend(bits uint64, width int) int64 {
	shift := 64 - min(width, 64)
	return int64(bits<<shift) >> shift
}
