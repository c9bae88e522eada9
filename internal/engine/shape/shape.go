// Package shape says how IR types are split into words, and which words an instruction selects.
//
// A value of any type is a flat list of words: one for each scalar of up to 64 bits, and more,
// least significant first, for wider ones.
package shape

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// MaxWords bounds a first-class value. Front ends move anything near this size with memcpy.
const MaxWords = 1 << 16

// A Shape lists the words of a type.
type Shape struct {
	Words []Word
	// Packed marks a type with vector lanes that are not whole bytes; its offsets are meaningless.
	Packed bool
	// TooLarge marks a type with more than MaxWords words; its list is cut short.
	TooLarge bool
}

// A Word is up to 64 bits of one scalar.
type Word struct {
	Offset uint64 // in memory, from the start of the value
	Size   uint64 // bytes in memory
	Bits   int
	Scalar *ir.Type
}

// A Table holds the shapes of one module's types.
type Table struct {
	layout   *ir.Layout
	constant Constants
	shapes   map[*ir.Type]*Shape
	picks    []Pick
}

// Constants appends the words of a constant to dst.
type Constants func(dst []memory.Value, c ir.Value) ([]memory.Value, error)

// NewTable returns an empty table. It needs the values of constants for the masks of shuffles.
func NewTable(layout *ir.Layout, constant Constants) *Table {
	return &Table{layout: layout, constant: constant, shapes: map[*ir.Type]*Shape{}}
}

// Shape returns the words of t.
func (tab *Table) Shape(t *ir.Type) *Shape {
	s, ok := tab.shapes[t]
	if !ok {
		s = &Shape{}
		s.add(tab.layout, t, 0)
		tab.shapes[t] = s
	}
	return s
}

// WordCount returns how many words a value of type t takes.
func (tab *Table) WordCount(t *ir.Type) int {
	switch t.Kind {
	case ir.VoidKind:
		return 0
	case ir.IntKind, ir.FloatKind:
		return (t.Bits + 63) / 64
	case ir.PointerKind:
		return (tab.layout.Bits(t) + 63) / 64
	}
	return len(tab.Shape(t).Words)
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
		if len(s.Words) == MaxWords {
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

// SameWords reports whether a value of one type can be passed as the other, word for word.
func (tab *Table) SameWords(a, b *ir.Type) bool {
	x, y := tab.Shape(a).Words, tab.Shape(b).Words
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

// Mask returns a word whose low n bits are set.
func Mask(n int) uint64 { return ^uint64(0) >> (64 - min(n, 64)) }

// IsSized reports whether the size of t is known.
func IsSized(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return t.Kind != ir.OpaqueKind && (t.Kind != ir.StructKind || len(t.Fields) == 0 || t.Fields[0].Kind != ir.OpaqueKind)
}

// AlignOf returns the alignment of the object that an alloca makes.
func (tab *Table) AlignOf(alloca *ir.Inst) uint64 {
	if alloca.Align != 0 {
		return alloca.Align
	}
	return tab.layout.Align(alloca.Elem)
}
