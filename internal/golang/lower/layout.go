package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir"
)

// A Layout gives the sizes and offsets that gc uses.
type Layout struct {
	Word     int64 // the size of a pointer
	sizes    types.Sizes
	size     map[types.Type]int64
	offsets  map[*types.Struct][]int64
	pointers map[*types.Struct]bool
}

// NewLayout returns the layout of a target.
func NewLayout(sizes types.Sizes) Layout {
	return Layout{
		Word: sizes.Sizeof(types.Typ[types.Uintptr]), sizes: sizes,
		size: map[types.Type]int64{}, offsets: map[*types.Struct][]int64{}, pointers: map[*types.Struct]bool{},
	}
}

// Size returns the size of t in bytes.
func (l Layout) Size(t types.Type) int64 {
	size, ok := l.size[t]
	if !ok {
		size = l.sizes.Sizeof(types.Default(t))
		l.size[t] = size
	}
	return size
}

// Offset returns where field i starts.
func (l Layout) Offset(s *types.Struct, i int) int64 {
	if l.offsets[s] == nil {
		l.offsets[s] = l.sizes.Offsetsof(slices.Collect(s.Fields()))
	}
	return l.offsets[s][i]
}

// FieldAt returns the field that has the byte at an offset, or the last before it if that is padding.
func (l Layout) FieldAt(s *types.Struct, offset int64) int {
	i := s.NumFields() - 1
	for i > 0 && (l.Offset(s, i) > offset || l.Size(s.Field(i).Type()) == 0) {
		i--
	}
	return i
}

// HasPointers reports whether the collector looks into values of type t.
func (l Layout) HasPointers(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&types.IsString != 0 || t.Kind() == types.UnsafePointer
	case *types.Array:
		return t.Len() > 0 && l.HasPointers(t.Elem())
	case *types.Struct:
		has, ok := l.pointers[t]
		if !ok {
			for field := range t.Fields() {
				has = has || l.HasPointers(field.Type())
			}
			l.pointers[t] = has
		}
		return has
	}
	return true
}

// Pointers calls visit with the offset of each word that the collector looks at in a t.
func (l Layout) Pointers(t types.Type, at int64, visit func(offset int64)) {
	if !l.HasPointers(t) {
		return
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		for i := range t.Len() {
			l.Pointers(t.Elem(), at+i*l.Size(t.Elem()), visit)
		}
	case *types.Struct:
		for i := range t.NumFields() {
			l.Pointers(t.Field(i).Type(), at+l.Offset(t, i), visit)
		}
	case *types.Interface:
		visit(at + l.Word)
	default:
		visit(at)
	}
}

// IsDirect reports whether an interface holds a t in its data word, not behind it.
func (l Layout) IsDirect(t types.Type) bool { return l.Size(t) == l.Word && l.HasPointers(t) }

// ClosureType returns what a value of a function with captures points to.
func ClosureType(fn *ssa.Function) *types.Struct {
	fields := []types.Type{types.Typ[types.Uintptr]}
	for _, v := range fn.FreeVars {
		fields = append(fields, v.Type())
	}
	return gosyntax.Record(fields...)
}

// maxInRegisters is the size of the largest struct or array that is an IR aggregate.
const maxInRegisters = 256

// isBoxed reports whether a value of type t is the address of a copy that never changes. That
// is so for large values, and for the few that gc pads or aligns otherwise than the IR would.
func (m *Module) isBoxed(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return m.irType(t) == ir.Ptr
	}
	return false
}

func (m *Module) irType(t types.Type) *ir.Type {
	if m.irTypes[t] == nil {
		m.irTypes[t] = m.newIRType(t)
	}
	return m.irTypes[t]
}

func (m *Module) newIRType(t types.Type) *ir.Type {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return m.basicType(t)
	case *types.Slice:
		return m.slice
	case *types.Interface:
		return m.iface
	case *types.Struct:
		return m.structType(t)
	case *types.Array:
		if m.Size(t) > maxInRegisters || t.Len() > maxInRegisters || m.isBoxed(t.Elem()) {
			return ir.Ptr
		}
		return ir.ArrayOf(uint64(t.Len()), m.irType(t.Elem()))
	case *types.Tuple:
		tuple := ir.StructOf()
		for v := range t.Variables() {
			tuple.Fields = append(tuple.Fields, m.irType(v.Type()))
		}
		return tuple
	}
	return ir.Ptr
}

func (m *Module) basicType(t *types.Basic) *ir.Type {
	switch info := t.Info(); {
	case info&types.IsString != 0:
		return m.text
	case info&(types.IsInteger|types.IsBoolean) != 0:
		return ir.Int(int(m.Size(t)) * 8)
	case info&types.IsFloat != 0:
		return floatType(m.Size(t))
	case info&types.IsComplex != 0:
		return ir.StructOf(floatType(m.Size(t)/2), floatType(m.Size(t)/2))
	}
	return ir.Ptr
}

func floatType(size int64) *ir.Type {
	if size == 4 {
		return ir.Float
	}
	return ir.Double
}

func (m *Module) structType(t *types.Struct) *ir.Type {
	s := ir.StructOf()
	for field := range t.Fields() {
		if m.isBoxed(field.Type()) {
			return ir.Ptr
		}
		s.Fields = append(s.Fields, m.irType(field.Type()))
	}
	for i := range s.Fields {
		if int64(m.Module.Layout.Offset(s, i)) != m.Offset(t, i) {
			return ir.Ptr
		}
	}
	if size := m.Size(t); size > maxInRegisters || int64(m.Module.Layout.Size(s)) != size {
		return ir.Ptr
	}
	return s
}

func (m *Module) resultType(results *types.Tuple) *ir.Type {
	switch results.Len() {
	case 0:
		return ir.Void
	case 1:
		return m.irType(results.At(0).Type())
	}
	return m.irType(results)
}

func (m *Module) funcType(sig *types.Signature, receiver ...*ir.Type) *ir.Type {
	params := append([]*ir.Type{ir.Ptr}, receiver...)
	for v := range sig.Params().Variables() {
		params = append(params, m.irType(v.Type()))
	}
	return ir.FuncOf(m.resultType(sig.Results()), params...)
}

func receiver(sig *types.Signature, irType func(types.Type) *ir.Type) []*ir.Type {
	if sig.Recv() == nil {
		return nil
	}
	return []*ir.Type{irType(sig.Recv().Type())}
}

// is reports whether t is a basic type with one of the given properties.
func is(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// Elem returns the element type of a pointer, slice, array or map, or byte for a string.
func Elem(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return types.Typ[types.Byte]
}
