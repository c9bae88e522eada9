package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// memberAt returns the type of the scalar in which a byte of a value of type t lies, or nil if the
// byte is padding. A union's type shows only one member, and so may a type without a name, which is
// made to fit an initializer. None of those counts as padding.
func memberAt(l *ir.Layout, t *ir.Type, offset uint64) *ir.Type {
	switch {
	case t.Kind == ir.ArrayKind:
		return memberAt(l, t.Elem, offset%max(l.Size(t.Elem), 1))
	case t.Kind != ir.StructKind && offset < l.StoreSize(t):
		return t
	case t.Kind != ir.StructKind:
		return nil
	}
	var member *ir.Type
	for i, field := range t.Fields {
		if start := l.Offset(t, i); start <= offset && offset-start < l.Size(field) {
			member = memberAt(l, field, offset-start)
		}
	}
	if member == nil && (t.Name == "" || strings.HasPrefix(strings.TrimLeft(t.Name, `%"`), "union.")) {
		return ir.I8
	}
	return member
}

func isPadding(l *ir.Layout, t *ir.Type, offset uint64) bool { return memberAt(l, t, offset) == nil }

// holdsPointers reports whether a value of type t has a member, or raw storage, in which a pointer fits.
func holdsPointers(l *ir.Layout, t *ir.Type) bool {
	switch t.Kind {
	case ir.StructKind:
		return slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return holdsPointers(l, field) })
	case ir.ArrayKind, ir.VectorKind:
		return holdsPointers(l, t.Elem) || t.Elem.Equal(ir.I8) && t.Len >= l.PointerSize()
	case ir.IntKind:
		return t.Bits >= l.PointerBits(0)
	}
	return t.Kind != ir.FloatKind
}

// isTable reports whether t is one scalar, or arrays of one, under any wrapping.
func isTable(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind || t.Kind == ir.StructKind && len(t.Fields) == 1 {
		t = t.Member(0)
	}
	return t.Kind != ir.StructKind
}

func holdsFloats(t *ir.Type) bool {
	if t.Kind == ir.ArrayKind || t.Kind == ir.VectorKind {
		return holdsFloats(t.Elem)
	}
	return t.Kind == ir.FloatKind || t.Kind == ir.StructKind && slices.ContainsFunc(t.Fields, holdsFloats)
}
