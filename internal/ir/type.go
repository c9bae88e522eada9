package ir

import (
	"slices"
	"strconv"
	"strings"
)

// A TypeKind is the class of a [Type].
type TypeKind uint8

// The classes of type.
const (
	VoidKind TypeKind = iota
	IntKind
	FloatKind
	PointerKind
	VectorKind
	ArrayKind
	StructKind
	FuncKind
	OpaqueKind // has no size here: label, metadata, token, scalable vectors, bodyless structs
)

// A Type is an LLVM type. Types are not interned: compare them with [Type.Equal].
type Type struct {
	Kind      TypeKind
	Packed    bool
	Variadic  bool
	Bits      int     // width of an integer or float
	AddrSpace int     // of a pointer
	Len       uint64  // of an array or vector
	Elem      *Type   // element, function result, or pointee (nil for an opaque pointer)
	Fields    []*Type // struct fields or function parameters
	Name      string  // spelling of a float, an opaque type or a named struct (with its %)
}

// Common types. They are shared and never modified.
var (
	Void     = &Type{Kind: VoidKind}
	I1       = Int(1)
	I8       = Int(8)
	I16      = Int(16)
	I32      = Int(32)
	I64      = Int(64)
	Ptr      = &Type{Kind: PointerKind}
	Half     = &Type{Kind: FloatKind, Bits: 16, Name: "half"}
	BFloat   = &Type{Kind: FloatKind, Bits: 16, Name: "bfloat"}
	Float    = &Type{Kind: FloatKind, Bits: 32, Name: "float"}
	Double   = &Type{Kind: FloatKind, Bits: 64, Name: "double"}
	FP80     = &Type{Kind: FloatKind, Bits: 80, Name: "x86_fp80"}
	FP128    = &Type{Kind: FloatKind, Bits: 128, Name: "fp128"}
	PPCFP128 = &Type{Kind: FloatKind, Bits: 128, Name: "ppc_fp128"}
)

// Int returns the integer type of a width.
func Int(bits int) *Type { return &Type{Kind: IntKind, Bits: bits} }

// ArrayOf returns the type [n x elem].
func ArrayOf(n uint64, elem *Type) *Type { return &Type{Kind: ArrayKind, Len: n, Elem: elem} }

// StructOf returns an unnamed, unpacked struct type.
func StructOf(fields ...*Type) *Type { return &Type{Kind: StructKind, Fields: fields} }

// FuncOf returns a function type.
func FuncOf(result *Type, params ...*Type) *Type {
	return &Type{Kind: FuncKind, Elem: result, Fields: params}
}

// IsScalar reports whether t is an integer, a float or a pointer.
func (t *Type) IsScalar() bool {
	return t.Kind == IntKind || t.Kind == FloatKind || t.Kind == PointerKind
}

// Lane returns a vector's element type, or t itself.
func (t *Type) Lane() *Type {
	if t.Kind == VectorKind {
		return t.Elem
	}
	return t
}

// Lanes returns a vector's length, or 1.
func (t *Type) Lanes() int {
	if t.Kind == VectorKind {
		return int(t.Len)
	}
	return 1
}

// Members returns how many fields or elements a struct, array or vector has.
func (t *Type) Members() uint64 {
	if t.Kind == StructKind {
		return uint64(len(t.Fields))
	}
	return t.Len
}

// Member returns the type of field or element i.
func (t *Type) Member(i int) *Type {
	if t.Kind == StructKind {
		return t.Fields[i]
	}
	return t.Elem
}

// Equal reports whether t and u are the same LLVM type.
func (t *Type) Equal(u *Type) bool {
	switch {
	case t == u:
		return true
	case t == nil || u == nil || t.Kind != u.Kind || t.Name != u.Name:
		return false
	case t.Name != "":
		return true
	}
	return t.Bits == u.Bits && t.AddrSpace == u.AddrSpace && t.Len == u.Len &&
		t.Packed == u.Packed && t.Variadic == u.Variadic &&
		t.Elem.Equal(u.Elem) && slices.EqualFunc(t.Fields, u.Fields, (*Type).Equal)
}

// String spells t as LLVM does.
func (t *Type) String() string {
	if t.Name != "" {
		return t.Name
	}
	switch t.Kind {
	case IntKind:
		return "i" + strconv.Itoa(t.Bits)
	case PointerKind:
		return t.pointerString()
	case VectorKind:
		return "<" + strconv.FormatUint(t.Len, 10) + " x " + t.Elem.String() + ">"
	case ArrayKind:
		return "[" + strconv.FormatUint(t.Len, 10) + " x " + t.Elem.String() + "]"
	case StructKind:
		return t.structString()
	case FuncKind:
		return t.Elem.String() + " (" + t.fieldList() + ")"
	}
	return "void"
}

func (t *Type) pointerString() string {
	space := ""
	if t.AddrSpace != 0 {
		space = " addrspace(" + strconv.Itoa(t.AddrSpace) + ")"
	}
	if t.Elem == nil {
		return "ptr" + space
	}
	return t.Elem.String() + space + "*"
}

func (t *Type) structString() string {
	body := "{}"
	if len(t.Fields) > 0 {
		body = "{ " + t.fieldList() + " }"
	}
	if t.Packed {
		return "<" + body + ">"
	}
	return body
}

func (t *Type) fieldList() string {
	names := make([]string, 0, len(t.Fields)+1)
	for _, f := range t.Fields {
		names = append(names, f.String())
	}
	if t.Variadic {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
