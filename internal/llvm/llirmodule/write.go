package llirmodule

import (
	"bytes"
	"io"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
)

// An Initializer is the new contents of a variable. A variable that is in no module yet is added
// as a private one.
type Initializer struct {
	Variable *ir.Global
	Value    ir.Value
}

// SetInitializers edits the llir module. A variable whose contents have another type takes that
// type and keeps its alignment, and its uses keep their types by a cast.
func (r *Reader) SetInitializers(inits []Initializer) (err error) {
	defer r.catch(&err, nil)
	// Initializers may point to each other, so every variable gets its type first.
	casts := links{}
	for _, init := range inits {
		t := r.llirType(init.Value.Type())
		if g := init.Variable; g.Module == nil {
			r.addVariable(g, t)
		} else if theirs := r.variable(g); !theirs.ContentType.Equal(t) {
			r.retype(g, t, casts)
		}
	}
	if len(casts) > 0 {
		casts.apply([]any{r.theirs})
	}
	for _, init := range inits {
		theirs := r.variable(init.Variable)
		if theirs.Init = r.llirConstant(theirs.ContentType, init.Value); theirs.Linkage == enum.LinkageCommon {
			theirs.Linkage = enum.LinkageNone // a common variable can only be zeros
		}
	}
	return nil
}

func (r *Reader) variable(g *ir.Global) *llir.Global { return r.entries[g.Index].theirs.(*llir.Global) }

func (r *Reader) addVariable(g *ir.Global, t types.Type) {
	theirs := r.theirs.NewGlobalDef(g.Name, constant.NewZeroInitializer(t))
	theirs.Linkage, theirs.Align = enum.LinkagePrivate, llir.Align(g.Align)
	r.add(g, theirs)
	r.use(theirs)
}

// retype changes a variable's type, and notes the cast that is to take its place in the module.
func (r *Reader) retype(g *ir.Global, t types.Type, casts links) {
	theirs := r.variable(g)
	old := theirs.Type().(*types.PointerType)
	theirs.ContentType, theirs.Typ = t, &types.PointerType{ElemType: t, AddrSpace: old.AddrSpace}
	if g.Linkage == ir.Appending { // nothing may use one of LLVM's lists
		return
	}
	theirs.Align = llir.Align(r.module.Layout.GlobalAlign(g))
	cast := constant.NewBitCast(theirs, old)
	casts[theirs], casts[cast] = cast, cast // the second keeps the variable inside the cast as it is
}

// Export returns a constant of ours as llir's. Each global that it names must be in the module.
func (r *Reader) Export(v ir.Value) (_ constant.Constant, err error) {
	defer r.catch(&err, nil)
	return r.llirConstant(r.llirType(v.Type()), v), nil
}

// WriteTo prints the llir module, and leaves its values unnumbered.
func (r *Reader) WriteTo(w io.Writer) (int64, error) {
	_, text, err := Print(r.theirs)
	if err != nil {
		return 0, err
	}
	n, err := w.Write(text)
	return int64(n), err
}

func (r *Reader) llirConstant(t types.Type, v ir.Value) constant.Constant {
	switch v := v.(type) {
	case *ir.Scalar:
		return number(t, v)
	case *ir.Data:
		return table(r.module.Layout, t.(*types.ArrayType), &ir.Data{Typ: v.Typ, Bytes: bytes.Clone(v.Bytes)})
	case *ir.Zero:
		if pointer, ok := t.(*types.PointerType); ok {
			return constant.NewNull(pointer)
		} else if v.Typ.IsScalar() {
			return number(t, ir.ConstInt(v.Typ, 0))
		}
		return constant.NewZeroInitializer(t)
	case *ir.Undef:
		if v.Poison {
			return constant.NewPoison(t)
		}
		return constant.NewUndef(t)
	case *ir.Aggregate:
		return r.llirAggregate(t, v)
	case *ir.Address:
		return r.address(t, v.Base, v.Offset)
	case *ir.Expr:
		if v.Inst.Op == ir.OpIntToPtr {
			bits := v.Inst.Args[0]
			return constant.NewIntToPtr(r.llirConstant(r.llirType(bits.Type()), bits), t)
		}
	}
	g := startup.Strip(v)
	if g == nil {
		fail("a constant of type %s cannot be written", t)
	}
	return r.address(t, g, 0)
}

func (r *Reader) llirAggregate(t types.Type, v *ir.Aggregate) constant.Constant {
	convert := func(memberType func(int) types.Type) []constant.Constant {
		members := make([]constant.Constant, len(v.Elems))
		for i, member := range v.Elems {
			members[i] = r.llirConstant(memberType(i), member)
		}
		return members
	}
	switch t := t.(type) {
	case *types.StructType:
		return &constant.Struct{Typ: t, Fields: convert(func(i int) types.Type { return t.Fields[i] })}
	case *types.VectorType:
		return &constant.Vector{Typ: t, Elems: convert(func(int) types.Type { return t.ElemType })}
	}
	array := t.(*types.ArrayType)
	return &constant.Array{Typ: array, Elems: convert(func(int) types.Type { return array.ElemType })}
}

// address returns a byte offset from a global, as a pointer or an integer of type t.
func (r *Reader) address(t types.Type, base *ir.Global, offset int64) constant.Constant {
	p := r.entries[base.Index].theirs.(constant.Constant)
	if offset != 0 {
		index := constant.NewInt(types.NewInt(uint64(r.module.Layout.IndexBits(base.Typ.AddrSpace))), offset)
		p = constant.NewGetElementPtr(types.I8, castPointer(p, bytePointer(types.AddrSpace(base.Typ.AddrSpace))), index)
	}
	return castPointer(p, t)
}

func castPointer(p constant.Constant, t types.Type) constant.Constant {
	switch to, isPointer := t.(*types.PointerType); {
	case !isPointer:
		return constant.NewPtrToInt(p, t)
	case to.AddrSpace != p.Type().(*types.PointerType).AddrSpace:
		return constant.NewAddrSpaceCast(p, t)
	case !to.Equal(p.Type()):
		return constant.NewBitCast(p, t)
	}
	return p
}
