package lower

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir"
)

// A descriptorWriter fills in a type's descriptor as the compiler would, so that package reflect can
// run from its source. What only the executable knows, such as a hash or a method's code, is made
// from the address of an [Unknown], so that any use of it is refused.
type descriptorWriter struct {
	*data
	t    types.Type
	base *types.Struct // the part that every kind has
}

// descriptorSize returns the size of a descriptor, with room for all that may follow it.
func (m *Module) descriptorSize(t types.Type) int64 {
	size := m.Size(m.typeRecord) + m.Program.Target.KindWords(gc.KindOf(t))*m.Word + gc.UncommonSize
	switch t := t.Underlying().(type) {
	case *types.Struct:
		size += int64(t.NumFields()) * 3 * m.Word
	case *types.Signature:
		size += int64(t.Params().Len()+t.Results().Len()) * m.Word
	}
	return size
}

func (d *data) putDescriptor(t types.Type) {
	w := descriptorWriter{d, t, d.typeRecord}
	if pointer, ok := t.Underlying().(*types.Pointer); ok && gc.IsNotInHeap(pointer.Elem()) {
		w.unknown(0, d.size)
		return
	}
	kindAt := d.Size(w.base)
	end := kindAt + d.Program.Target.KindWords(gc.KindOf(t))*d.Word
	uncommon := w.putUncommon(end)
	if uncommon {
		end += gc.UncommonSize
	}
	w.putCommon(uncommon)
	w.putKind(kindAt, end)
}

const offsetSize = 4 // of the distance to a name or another type

func (w descriptorWriter) unknown(at, size int64) {
	for end := at + size; at < end; at += offsetSize {
		w.offset(at, Unknown{w.t, at})
	}
}

// offset stores the distance to a global, which only [ResolveName] can make anything of.
func (w descriptorWriter) offset(at int64, target Meaning) {
	w.pointers = append(w.pointers, pointerAt{at, &ir.Expr{Inst: &ir.Inst{Op: ir.OpPtrToInt, Typ: ir.I32, Args: []ir.Value{w.Global(target)}}}})
}

func (w descriptorWriter) typeAt(at int64, t types.Type) { w.pointer(at, w.Describe(t, nil)) }

func (w descriptorWriter) putCommon(uncommon bool) {
	at := func(field int) int64 { return w.Offset(w.base, field) }
	set := func(field int, n int64) { w.integer(at(field), w.Size(w.base.Field(field).Type()), uint64(n)) }
	name, err := w.Program.TypeNames().Reflect(w.t)
	var flags int64
	for flag, holds := range map[int64]bool{
		gc.FlagUncommon: uncommon, gc.FlagExtraStar: !strings.HasPrefix(name, "*"), gc.FlagNamed: hasName(w.t),
		gc.FlagRegularMemory: w.isRegularMemory(w.t), gc.FlagMaskOnDemand: w.pointerBytes(w.t)/w.Word > w.Program.Target.MaxMaskWords(),
		gc.FlagDirect: w.IsDirect(w.t),
	} {
		if holds {
			flags |= flag
		}
	}
	set(gc.TypeSize, w.Size(w.t))
	set(gc.TypePointerBytes, w.pointerBytes(w.t))
	set(gc.TypeFlags, flags)
	set(gc.TypeAlign, w.Program.Sizes.Alignof(w.t))
	set(gc.TypeFieldAlign, w.Program.Sizes.Alignof(w.t))
	set(gc.TypeKind, int64(gc.KindOf(w.t)))
	if types.Comparable(w.t) {
		w.pointer(at(gc.TypeEqual), equalValue{w.t})
	}
	if err == nil {
		w.offset(at(gc.TypeName), Text(gc.Name{Text: "*" + strings.TrimPrefix(name, "*")}.Encode()))
	} else {
		w.unknown(at(gc.TypeName), offsetSize)
	}
	w.unknown(at(gc.TypeHash), offsetSize)
	w.unknown(at(gc.TypeMask), w.Word)
	w.unknown(at(gc.TypePointerTo), offsetSize)
}

func hasName(t types.Type) bool {
	switch types.Unalias(t).(type) {
	case *types.Named, *types.Basic:
		return true
	}
	return false
}

// putUncommon reports whether the type has a name or methods, and so this record. The methods
// themselves are left out.
func (w descriptorWriter) putUncommon(at int64) bool {
	var methods, exported uint64
	if !types.IsInterface(w.t) {
		for m := range w.Program.SSA.MethodSets.MethodSet(w.t).Methods() {
			if gosyntax.IsGenericMethod(m) {
				continue
			}
			if methods++; m.Obj().Exported() {
				exported++
			}
		}
	}
	switch named, isNamed := types.Unalias(w.t).(*types.Named); {
	case isNamed && named.Obj().Pkg() != nil:
		w.offset(at, Text(gc.Name{Text: named.Obj().Pkg().Path()}.Encode()))
	case types.Identical(w.t, types.Typ[types.UnsafePointer]):
		w.offset(at, Text(gc.Name{Text: "unsafe"}.Encode()))
	case hasName(w.t):
	case methods == 0:
		return false
	default:
		w.unknown(at, offsetSize)
	}
	w.integer(at+4, 2, methods)
	w.integer(at+6, 2, exported)
	w.integer(at+8, 4, uint64(w.size-at)) // they would start past our end, where every read is refused
	return true
}

// putKind stores the words that depend on the kind, and from rest on the fields or the parameters.
func (w descriptorWriter) putKind(at, rest int64) {
	switch t := w.t.Underlying().(type) {
	case *types.Pointer, *types.Slice:
		w.typeAt(at, Elem(t))
	case *types.Array:
		w.typeAt(at, t.Elem())
		w.typeAt(at+w.Word, types.NewSlice(t.Elem()))
		w.integer(at+2*w.Word, w.Word, uint64(t.Len()))
	case *types.Chan:
		w.typeAt(at, t.Elem())
		w.integer(at+w.Word, w.Word, uint64(gc.ChanDir(t)))
	case *types.Map:
		w.typeAt(at, t.Key())
		w.typeAt(at+w.Word, t.Elem())
		w.unknown(at+2*w.Word, (w.Program.Target.KindWords(reflect.Map)-2)*w.Word)
	case *types.Interface:
		w.unknown(at, 2*w.Word) // the package path, and the address of the methods
		w.putLength(at+w.Word, int64(t.NumMethods()))
	case *types.Signature:
		w.integer(at, 2, uint64(t.Params().Len()))
		w.integer(at+2, 2, uint64(t.Results().Len()|pick(t.Variadic(), gc.FlagVariadic, 0)))
		for i, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			w.typeAt(rest+int64(i)*w.Word, v.Type())
		}
	case *types.Struct:
		w.putFields(t, at, rest)
	}
}

func (w descriptorWriter) putFields(t *types.Struct, at, rest int64) {
	fields := slices.Collect(t.Fields())
	if i := slices.IndexFunc(fields, func(f *types.Var) bool { return !f.Exported() }); i >= 0 {
		w.pointer(at, Text(gc.Name{Text: fields[i].Pkg().Path()}.Encode()))
	}
	w.pointerInto(at+w.Word, w.Describe(w.t, nil), rest)
	w.putLength(at+w.Word, int64(len(fields)))
	for i, f := range fields {
		entry := rest + int64(i)*3*w.Word
		w.pointer(entry, Text(gc.Name{Text: f.Name(), Tag: t.Tag(i), Exported: f.Exported(), Embedded: f.Embedded()}.Encode()))
		w.typeAt(entry+w.Word, f.Type())
		w.integer(entry+2*w.Word, w.Word, uint64(w.Offset(t, i)))
	}
}

// pointerBytes returns where the last pointer in a t ends.
func (l Layout) pointerBytes(t types.Type) int64 {
	if !l.HasPointers(t) {
		return 0
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return (t.Len()-1)*l.Size(t.Elem()) + l.pointerBytes(t.Elem())
	case *types.Struct:
		last := t.NumFields() - 1
		for !l.HasPointers(t.Field(last).Type()) {
			last--
		}
		return l.Offset(t, last) + l.pointerBytes(t.Field(last).Type())
	case *types.Interface:
		return 2 * l.Word
	}
	return l.Word
}

// isRegularMemory reports whether two values of type t are equal just when their bytes are.
func (l Layout) isRegularMemory(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsFloat|types.IsComplex|types.IsString) == 0
	case *types.Pointer, *types.Chan:
		return true
	case *types.Array:
		return l.isRegularMemory(t.Elem()) || t.Len() == 0 && types.Comparable(t)
	case *types.Struct:
		var unpadded int64
		for f := range t.Fields() {
			if unpadded += l.Size(f.Type()); f.Name() == "_" || !l.isRegularMemory(f.Type()) {
				return false
			}
		}
		return unpadded == l.Size(t)
	}
	return false
}

// equalCode is the function that a descriptor has for comparing the values at two addresses.
func (b *emitter) equalCode(t types.Type) {
	b.ret(b.boolean(b.intrinsic(Intrinsic{Op: Equal, Type: t}, ir.I1, b.arguments()...)))
}
