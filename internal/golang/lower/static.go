package lower

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"math"
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
)

// data builds the first contents of an object from a static value.
type data struct {
	*Module
	owner    *types.Var
	pkg      *source.Package
	path     string // if it is a [Literal]
	size     int64
	bytes    []byte // up to the last that was set
	pointers []pointerAt
}

type pointerAt struct {
	offset int64
	target ir.Value
}

func (d *data) start(owner *types.Var) { d.owner, d.pkg = owner, d.Program.PackageOf(owner) }

func (d *data) pointer(at int64, target Meaning) {
	d.pointers = append(d.pointers, pointerAt{at, d.Global(target)})
}

func (d *data) pointerInto(at int64, target Meaning, offset int64) {
	address := &ir.Inst{Op: ir.OpGEP, Typ: ir.Ptr, Elem: ir.I8, Args: []ir.Value{d.Global(target), ir.ConstInt(d.word, offset)}}
	d.pointers = append(d.pointers, pointerAt{at, &ir.Expr{Inst: address}})
}

// putLength stores the length and the capacity of the slice at an offset.
func (d *data) putLength(at, length int64) {
	d.integer(at+d.Word, d.Word, uint64(length))
	d.integer(at+2*d.Word, d.Word, uint64(length))
}

func (d *data) integer(at, size int64, bits uint64) { d.Program.Target.PutUint(d.room(at, size), bits) }

func (d *data) room(at, size int64) []byte {
	d.bytes = append(d.bytes, make([]byte, max(at+size-int64(len(d.bytes)), 0))...)
	return d.bytes[at : at+size]
}

// literal stores the address of a new object, which fill describes when it is first used.
func (d *data) literal(at int64, t types.Type, fill func(*data)) {
	if d.Size(t) == 0 {
		d.pointer(at, ZeroBase{})
		return
	}
	object := Literal{Owner: d.owner, Type: t, Path: d.path + "/" + strconv.FormatInt(at, 10)}
	d.literals[literalPlace{object.Owner, object.Path}] = staticLiteral{object, fill}
	d.pointer(at, object)
}

type literalPlace struct {
	owner *types.Var
	path  string
}

type staticLiteral struct {
	Literal
	fill func(*data)
}

// FindLiteral returns one whose holder has been given its first contents.
func (m *Module) FindLiteral(owner *types.Var, path string) (Literal, bool) {
	found, ok := m.literals[literalPlace{owner, path}]
	return found.Literal, ok
}

// put stores the value of e, as a t. It covers what package source takes to be static.
func (d *data) put(at int64, t types.Type, e ast.Expr) {
	e = ast.Unparen(e)
	info := d.pkg.Info
	tv := info.Types[e]
	switch {
	case tv.IsNil():
		return
	case types.IsInterface(t) && !types.IsInterface(tv.Type):
		d.putInterface(at, t, types.Default(tv.Type), e)
		return
	case tv.Value != nil:
		d.putConstant(at, t, tv.Value)
		return
	}
	switch e := e.(type) {
	case *ast.FuncLit:
		d.pointer(at, FuncValue{d.pkg.Literal(e)})
	case *ast.CallExpr:
		d.put(at, tv.Type, e.Args[0])
	case *ast.CompositeLit:
		if _, implicitAddress := tv.Type.Underlying().(*types.Pointer); implicitAddress {
			d.putAddress(at, e)
		} else {
			d.putLiteral(at, e)
		}
	case *ast.UnaryExpr:
		d.putAddress(at, ast.Unparen(e.X))
	default:
		d.pointer(at, FuncValue{d.Program.SSA.FuncValue(gosyntax.Named(info, e).(*types.Func))})
	}
}

func (d *data) putInterface(at int64, iface, t types.Type, e ast.Expr) {
	d.pointer(at, d.Describe(t, iface))
	if d.IsDirect(t) {
		d.put(at+d.Word, t, e)
	} else {
		d.literal(at+d.Word, t, func(box *data) { box.put(0, t, e) })
	}
}

func (d *data) putAddress(at int64, e ast.Expr) {
	if lit, ok := e.(*ast.CompositeLit); ok {
		d.literal(at, gosyntax.LiteralType(d.pkg.Info, lit), func(object *data) { object.putLiteral(0, lit) })
	} else {
		d.pointer(at, Variable{gosyntax.Named(d.pkg.Info, e).(*types.Var)})
	}
}

func (d *data) putLiteral(at int64, lit *ast.CompositeLit) {
	elements := gosyntax.Elements(d.pkg.Info, lit)
	switch t := gosyntax.LiteralType(d.pkg.Info, lit).Underlying().(type) {
	case *types.Struct:
		for _, e := range elements {
			d.putField(at, t, e)
		}
	case *types.Array:
		d.putElements(at, lit, elements)
	case *types.Slice:
		d.putSlice(at, t.Elem(), gosyntax.Length(elements), func(array *data) { array.putElements(0, lit, elements) })
	}
}

func (d *data) putField(at int64, t *types.Struct, e gosyntax.Element) {
	for _, i := range e.Embedded {
		at, t = at+d.Offset(t, i), t.Field(i).Type().Underlying().(*types.Struct)
	}
	if t.Field(int(e.Index)).Name() != "_" {
		d.put(at+d.Offset(t, int(e.Index)), e.Type, e.Value)
	}
}

// TableBytes returns the elements of a static array or slice literal that has no pointers.
func (m *Module) TableBytes(pkg *source.Package, lit *ast.CompositeLit) []byte {
	d := &data{Module: m, pkg: pkg}
	d.putElements(0, lit, gosyntax.Elements(pkg.Info, lit))
	return d.bytes
}

func (d *data) putElements(at int64, lit *ast.CompositeLit, elements []gosyntax.Element) {
	if table, ok := d.pkg.Table(lit); ok {
		copy(d.room(at, int64(len(table))), table)
		return
	}
	for _, e := range elements {
		d.put(at+e.Index*d.Size(e.Type), e.Type, e.Value)
	}
}

func (d *data) putSlice(at int64, elem types.Type, length int64, fill func(*data)) {
	d.literal(at, types.NewArray(elem, length), fill)
	d.putLength(at, length)
}

func (d *data) putConstant(at int64, t types.Type, value constant.Value) {
	size := d.Size(t)
	switch {
	case is(t, types.IsString):
		d.putText(at, constant.StringVal(value))
	case value.Kind() == constant.String:
		text := constant.StringVal(value)
		d.putSlice(at, Elem(t), int64(len(text)), func(array *data) { array.bytes = []byte(text) })
	case is(t, types.IsComplex):
		d.integer(at, size/2, floatBits(constant.Real(value), size/2))
		d.integer(at+size/2, size/2, floatBits(constant.Imag(value), size/2))
	default:
		d.integer(at, size, scalarBits(t, value, size))
	}
}

func (d *data) putText(at int64, text string) {
	if text != "" {
		d.pointer(at, Text(text))
		d.integer(at+d.Word, d.Word, uint64(len(text)))
	}
}

func scalarBits(t types.Type, value constant.Value, size int64) uint64 {
	switch {
	case is(t, types.IsFloat):
		return floatBits(value, size)
	case value.Kind() == constant.Bool && constant.BoolVal(value):
		return 1
	case value.Kind() == constant.Bool:
		return 0
	}
	if signed, ok := constant.Int64Val(constant.ToInt(value)); ok {
		return uint64(signed)
	}
	unsigned, _ := constant.Uint64Val(constant.ToInt(value))
	return unsigned
}

func floatBits(value constant.Value, size int64) uint64 {
	single, _ := constant.Float32Val(constant.ToFloat(value))
	double, _ := constant.Float64Val(constant.ToFloat(value))
	switch {
	case size == 4 && single != 0:
		return uint64(math.Float32bits(single))
	case size == 8 && double != 0:
		return math.Float64bits(double)
	}
	return 0 // a constant that underflows is not negative zero
}

// constant returns the contents as a packed struct of byte runs and addresses.
func (d *data) constant() ir.Value {
	whole := &ir.Aggregate{Typ: &ir.Type{Kind: ir.StructKind, Packed: true}}
	add := func(v ir.Value) {
		whole.Typ.Fields, whole.Elems = append(whole.Typ.Fields, v.Type()), append(whole.Elems, v)
	}
	var done int64
	addBytes := func(end int64) {
		if set := min(end, int64(len(d.bytes))); set > done {
			add(&ir.Data{Typ: ir.ArrayOf(uint64(set-done), ir.I8), Bytes: d.bytes[done:set]})
			done = set
		}
		if end > done {
			add(&ir.Zero{Typ: ir.ArrayOf(uint64(end-done), ir.I8)})
		}
	}
	slices.SortFunc(d.pointers, func(a, b pointerAt) int { return cmp.Compare(a.offset, b.offset) })
	for _, p := range d.pointers {
		addBytes(p.offset)
		add(p.target)
		done = p.offset + int64(d.Module.Module.Layout.Size(p.target.Type()))
	}
	addBytes(d.size)
	return whole
}
