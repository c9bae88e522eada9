package llirmodule

import (
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// A typeTable turns llir's types into ours, and back. Our pointers have no element type, so a type
// that is only pointed to is never read, and may be unfinished.
type typeTable struct {
	read map[types.Type]*ir.Type
	// origins holds what cannot be made again from our type: pointers and named structs.
	// It is nil in a table that only reads.
	origins map[*ir.Type]types.Type
}

func newTypeTable() *typeTable { return &typeTable{read: map[types.Type]*ir.Type{}} }

var floatTypes = [...]struct {
	theirs *types.FloatType
	ours   *ir.Type
}{
	{types.Half, ir.Half}, {types.Float, ir.Float}, {types.Double, ir.Double},
	{types.X86_FP80, ir.FP80}, {types.FP128, ir.FP128}, {types.PPC_FP128, ir.PPCFP128},
}

func (table *typeTable) typeOf(t types.Type) *ir.Type { return table.nested(t, 0) }

func (table *typeTable) nested(t types.Type, depth int) *ir.Type {
	if depth > irtext.MaxNesting {
		fail("a type contains itself, or nests deeper than the limit of %d levels", irtext.MaxNesting)
	}
	switch t := t.(type) {
	case *types.VoidType:
		return ir.Void
	case *types.IntType:
		return intType(t.BitSize)
	case *types.FloatType:
		for _, float := range floatTypes {
			if float.theirs.Kind == t.Kind {
				return float.ours
			}
		}
	case *types.PointerType:
		return table.pointer(t)
	case *types.ArrayType:
		return ir.ArrayOf(t.Len, table.member(t.ElemType, depth))
	case *types.VectorType:
		if !t.Scalable {
			return table.vector(t, depth)
		}
	case *types.StructType:
		return table.structure(t, depth)
	case *types.FuncType:
		return &ir.Type{Kind: ir.FuncKind, Elem: table.nested(t.RetType, depth+1), Fields: table.members(t.Params, depth), Variadic: t.Variadic}
	case nil:
		fail("a type is missing")
	}
	return &ir.Type{Kind: ir.OpaqueKind, Name: t.String()}
}

func intType(bits uint64) *ir.Type {
	for _, common := range [...]*ir.Type{ir.I64, ir.I32, ir.I8, ir.I1, ir.I16} {
		if uint64(common.Bits) == bits {
			return common
		}
	}
	if bits < 1 || bits > irtext.MaxIntBits {
		fail("an integer's width must be from 1 to %d bits", irtext.MaxIntBits)
	}
	return ir.Int(int(bits))
}

func (table *typeTable) pointer(t *types.PointerType) *ir.Type {
	if table.origins == nil && t.AddrSpace == 0 {
		return ir.Ptr
	}
	if table.read[t] == nil {
		table.remember(t, &ir.Type{Kind: ir.PointerKind, AddrSpace: int(t.AddrSpace)})
	}
	return table.read[t]
}

func (table *typeTable) vector(t *types.VectorType, depth int) *ir.Type {
	elem := table.member(t.ElemType, depth)
	if !elem.IsScalar() || t.Len == 0 || t.Len > irtext.MaxVectorLength || t.Len*uint64(elem.Bits) >= 1<<31 {
		fail("%s is not a valid vector type", t)
	}
	return &ir.Type{Kind: ir.VectorKind, Len: t.Len, Elem: elem}
}

func (table *typeTable) structure(t *types.StructType, depth int) *ir.Type {
	if t.Opaque {
		return &ir.Type{Kind: ir.OpaqueKind, Name: t.String()}
	}
	// A compiler may name a struct first and give it its fields later.
	if known := table.read[t]; known == nil || len(known.Fields) != len(t.Fields) {
		ours := &ir.Type{Kind: ir.StructKind, Packed: t.Packed, Fields: table.members(t.Fields, depth)}
		if t.TypeName != "" {
			ours.Name = t.String()
		}
		table.remember(t, ours)
	}
	return table.read[t]
}

func (table *typeTable) remember(theirs types.Type, ours *ir.Type) {
	if table.read[theirs] = ours; table.origins != nil {
		table.origins[ours] = theirs
	}
}

func (table *typeTable) member(t types.Type, depth int) *ir.Type {
	member := table.nested(t, depth+1)
	if member.Kind == ir.VoidKind || member.Kind == ir.FuncKind {
		fail("a value cannot have type %s", member)
	}
	return member
}

func (table *typeTable) members(list []types.Type, depth int) []*ir.Type {
	members := make([]*ir.Type, len(list))
	for i, t := range list {
		members[i] = table.member(t, depth)
	}
	return members
}

// llirType is the inverse of typeOf, for the types that memory can hold.
func (table *typeTable) llirType(t *ir.Type) types.Type {
	if origin := table.origins[t]; origin != nil {
		return origin
	}
	switch t.Kind {
	case ir.IntKind:
		return types.NewInt(uint64(t.Bits))
	case ir.PointerKind:
		return bytePointer(types.AddrSpace(t.AddrSpace))
	case ir.ArrayKind:
		return types.NewArray(t.Len, table.llirType(t.Elem))
	case ir.VectorKind:
		return types.NewVector(t.Len, table.llirType(t.Elem))
	case ir.StructKind:
		s := &types.StructType{Packed: t.Packed}
		for _, field := range t.Fields {
			s.Fields = append(s.Fields, table.llirType(field))
		}
		return s
	}
	for _, float := range floatTypes {
		if float.ours.Name == t.Name {
			return float.theirs
		}
	}
	fail("llir has no constant of type %s", t)
	return nil
}

func bytePointer(space types.AddrSpace) *types.PointerType {
	return &types.PointerType{ElemType: types.I8, AddrSpace: space}
}
