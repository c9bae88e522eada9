package gc

import (
	"encoding/binary"
	"go/types"
	"reflect"
	"slices"
)

// The bits of a descriptor's [TypeFlags].
const (
	FlagUncommon  = 1 << iota // the record of its package and its methods follows
	FlagExtraStar             // its name is stored with a star in front
	FlagNamed
	FlagRegularMemory // values are equal if their bytes are
	FlagMaskOnDemand  // it has over [Release.MaxMaskWords] words up to its last pointer
	FlagDirect        // an interface holds it in the data word
)

// MaxMaskWords returns the most words for which the compiler emits a mask of pointers.
func (r Release) MaxMaskWords() int64 {
	if r == go126 {
		return 2048 * 8
	}
	return 16 * 8
}

// UncommonSize is the size of the record that has a type's package path, the number of its methods,
// the number of exported ones, and where they start.
const UncommonSize = 16

// FlagVariadic is set in the count of a function type's results.
const FlagVariadic = 1 << 15

// KindWords returns how many words a descriptor of some kind has after its [TypeRecord].
func (r Release) KindWords(kind reflect.Kind) int64 {
	switch kind {
	case reflect.Func, reflect.Pointer, reflect.Slice:
		return 1
	case reflect.Chan:
		return 2
	case reflect.Array:
		return 3
	case reflect.Interface, reflect.Struct:
		return 4
	case reflect.Map:
		if r == go126 {
			return 8
		}
		return 11
	}
	return 0
}

// KindOf returns the kind of a type as its descriptor has it.
func KindOf(t types.Type) reflect.Kind {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return reflect.Array
	case *types.Chan:
		return reflect.Chan
	case *types.Signature:
		return reflect.Func
	case *types.Interface:
		return reflect.Interface
	case *types.Map:
		return reflect.Map
	case *types.Pointer:
		return reflect.Pointer
	case *types.Slice:
		return reflect.Slice
	case *types.Basic:
		switch t.Kind() {
		case types.String:
			return reflect.String
		case types.UnsafePointer:
			return reflect.UnsafePointer
		}
		return reflect.Bool + reflect.Kind(t.Kind()-types.Bool) // both list the numbers in one order
	}
	return reflect.Struct
}

// ChanDir returns the direction of a channel as its descriptor has it.
func ChanDir(t *types.Chan) reflect.ChanDir {
	switch t.Dir() {
	case types.SendOnly:
		return reflect.SendDir
	case types.RecvOnly:
		return reflect.RecvDir
	}
	return reflect.BothDir
}

// A Name is that of a type, a field or a package in a descriptor.
type Name struct {
	Text, Tag          string
	Exported, Embedded bool
}

// Encode returns the bytes of an abi.Name.
func (n Name) Encode() string {
	var flags byte
	for bit, set := range []bool{0: n.Exported, 1: n.Tag != "", 3: n.Embedded} {
		if set {
			flags |= 1 << bit
		}
	}
	out := append(binary.AppendUvarint([]byte{flags}, uint64(len(n.Text))), n.Text...)
	if n.Tag != "" {
		out = append(binary.AppendUvarint(out, uint64(len(n.Tag))), n.Tag...)
	}
	return string(out)
}

// SmallNumbers is the runtime's table of the first [SmallNumberCount] values of uint64. Reflection
// points into it for the index of a field.
const (
	SmallNumbers     = "runtime.staticuint64s"
	SmallNumberCount = 256
)

// IsNotInHeap reports whether a type, such as an incomplete one of C's, can never be on the heap.
// To the compiler a pointer to it is a number.
func IsNotInHeap(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Name() == "nih" {
		return named.Obj().Pkg().Path() == "internal/runtime/sys"
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return IsNotInHeap(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return IsNotInHeap(f.Type()) })
	}
	return false
}
