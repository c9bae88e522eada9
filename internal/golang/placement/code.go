package placement

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Code is what some functions do with pointers. It serves one call of [OnHeap].
type Code struct {
	graph            *flowGraph
	recalled, folded map[*ssa.Function]bool // see [Code.addFolded]
}

// NewCode returns that of no functions.
func NewCode(module *lower.Module) *Code {
	return &Code{newGraph(module), map[*ssa.Function]bool{}, map[*ssa.Function]bool{}}
}

// Add adds a function that may run.
func (c *Code) Add(fn *ssa.Function) { c.graph.readFunction(fn) }

// mostLocalsKept keeps one large function from making it slow to clear the map for each small one.
const mostLocalsKept = 200

func (g *flowGraph) readFunction(fn *ssa.Function) {
	pkg := g.module.Program.DeclaringPackage(fn)
	if len(g.locals) > mostLocalsKept {
		g.locals = map[ssa.Value]*node{}
	}
	clear(g.locals)
	g.connect(fn, pkg)
	if isReflection(pkg) {
		return
	}
	for _, block := range fn.Blocks {
		for _, in := range block.Instrs {
			g.readOperands(in, pkg)
			g.readEffect(in, pkg)
			if v, ok := in.(ssa.Value); ok && isFollowed(v.Type()) {
				g.readValue(v)
			}
		}
	}
}

// readOperands notes the variables, fields and functions that can be used other than by name.
func (g *flowGraph) readOperands(in ssa.Instruction, pkg *source.Package) {
	var direct *ssa.Value
	call, _ := in.(*ssa.Call)
	switch in := in.(type) {
	case *ssa.Store:
		direct = &in.Addr
	case *ssa.UnOp:
		direct = &in.X
	case ssa.CallInstruction:
		if direct = &in.Common().Value; in.Common().IsInvoke() {
			g.readAddressTaking(in.Common().Method, call, pkg)
		}
	}
	g.operands = in.Operands(g.operands[:0])
	for _, operand := range g.operands {
		switch v := (*operand).(type) {
		case *ssa.Global:
			g.readExposure(v)
		case *ssa.Function:
			if operand == direct {
				g.readAddressTaking(v.Object(), call, pkg)
			} else {
				g.readAddressTaking(v.Object(), nil, pkg)
			}
		}
		if operand == direct {
			continue
		}
		switch v := (*operand).(type) {
		case *ssa.FieldAddr, *ssa.Global:
			join(g.placeAt(v), g.element(lower.Elem(v.Type())))
		case *ssa.Function:
			g.readLibraryCall(v, nil)
		}
	}
}

// readExposure accounts for a variable that goes by other names too.
func (g *flowGraph) readExposure(global *ssa.Global) {
	v, program := global.Object().(*types.Var), g.module.Program
	if how := program.Exposure(v); how == source.Linknamed || how == source.Assembled {
		join(g.variable(v), g.element(v.Type()))
		if !program.PackageOf(v).Standard {
			g.lose(g.variable(v), v.Type())
		}
	}
}

func fieldOf(t types.Type, index int) *types.Var { return t.Underlying().(*types.Struct).Field(index) }

func (g *flowGraph) placeAt(address ssa.Value) *node {
	switch address := address.(type) {
	case *ssa.FieldAddr:
		return g.field(fieldOf(lower.Elem(address.X.Type()), address.Field))
	case *ssa.Global:
		return g.variable(address.Object().(*types.Var))
	}
	return g.element(lower.Elem(address.Type()))
}

// keep notes that v is put in a map or a channel.
func (g *flowGraph) keep(v ssa.Value) {
	if v != nil {
		flow(g.value(v), g.element(v.Type()))
	}
}

func (g *flowGraph) readEffect(in ssa.Instruction, pkg *source.Package) {
	switch in := in.(type) {
	case *ssa.Store:
		place := g.placeAt(in.Addr)
		flow(g.value(in.Val), place)
		for _, s := range g.appendSlots(nil, slot{place, lower.Elem(in.Addr.Type())}) {
			flow(g.value(in.Addr), storesIn(s.place))
		}
	case *ssa.UnOp:
		if in.Op == token.MUL {
			g.readLoad(in)
		}
	case *ssa.MapUpdate:
		g.keep(in.Key)
		g.keep(in.Value)
		flow(g.value(in.Map), g.updated)
	case *ssa.Send:
		g.keep(in.X)
	case *ssa.Select:
		for _, state := range in.States {
			g.keep(state.Send)
		}
	case *ssa.MakeInterface:
		g.boxedTypes = append(g.boxedTypes, in.X.Type())
		flow(g.value(in.X), g.box(in.X.Type()))
	case *ssa.TypeAssert:
		if _, isFunc := in.AssertedType.Underlying().(*types.Signature); isFunc { // reflection makes one of a method
			g.boxedTypes = append(g.boxedTypes, in.AssertedType)
		}
	case *ssa.MakeClosure:
		for i, v := range in.Bindings {
			flow(g.value(v), g.value(in.Fn.(*ssa.Function).FreeVars[i]))
		}
	case *ssa.Convert:
		g.readConversion(in, pkg)
		g.readAddressUse(in, pkg)
	case *ssa.Range:
		g.listed[g.shape(in.X.Type())] = true
	case *ssa.Return:
		for i, v := range in.Results {
			flow(g.value(v), g.named(g.module.Program.Holder(in)).result(i))
		}
	case ssa.CallInstruction:
		g.readCall(in.Common())
		switch builtin, ok := in.Common().Value.(*ssa.Builtin); {
		case !ok:
		case builtin.Name() == "Add":
			g.readOffset(in.Common().Args[0], pkg)
		case builtin.Name() == "StringData" && (pkg == nil || !pkg.Standard) && in.Value() != nil:
			flow(g.stringBytes, g.value(in.Value()))
		}
	}
}

// readLoad notes how the code gets at the pointers that folding has left. Were they put with all
// that is stored in the same field, a constructor would seem to write the objects that it once made.
func (g *flowGraph) readLoad(in *ssa.UnOp) {
	switch address := g.value(in.X); in.Type().Underlying().(type) {
	case *types.Struct, *types.Array:
		flow(address, g.copied)
	default:
		if v := g.value(in); v != nil && address != nil {
			address.loads = append(address.loads, load{g.placeAt(in.X), v})
		}
	}
}

// readValue notes where a pointer, a slice or a map comes from.
func (g *flowGraph) readValue(v ssa.Value) {
	to := g.value(v)
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap, *ssa.Convert:
	case *ssa.Phi, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.ChangeType, *ssa.SliceToArrayPointer:
		for _, operand := range v.(ssa.Instruction).Operands(nil) {
			flow(g.value(*operand), to)
		}
	case *ssa.Slice:
		if flow(g.value(v.X), to); v.High != v.Max {
			flow(to, g.resliced)
		}
	case *ssa.Extract:
		flow(g.origin(v.Tuple, v.Index, v.Type()), to)
	default:
		flow(g.origin(v, 0, v.Type()), to)
	}
}

// origin returns the node that one of an instruction's results, of type t, is taken from.
func (g *flowGraph) origin(v ssa.Value, index int, t types.Type) *node {
	switch v := v.(type) {
	case *ssa.Call:
		if _, isBuiltin := v.Call.Value.(*ssa.Builtin); !isBuiltin {
			return g.calleeOf(&v.Call).result(index)
		} else if len(v.Call.Args) > 0 {
			return g.value(v.Call.Args[0])
		}
	case *ssa.TypeAssert:
		return g.box(t)
	case *ssa.Field:
		return g.field(fieldOf(v.X.Type(), v.Field))
	case *ssa.UnOp:
		if v.Op == token.MUL {
			return g.placeAt(v.X)
		}
	}
	return g.element(t)
}

// readConversion accounts for unsafe.Pointer. The standard library uses one to write a value in
// place, or to keep a pointer that it later gives back with the same type.
func (g *flowGraph) readConversion(in *ssa.Convert, pkg *source.Package) {
	for _, v := range []ssa.Value{in.X, in} {
		switch _, isPointer := v.Type().Underlying().(*types.Pointer); {
		case !isPointer:
		case pkg == nil || !pkg.Standard:
			g.lose(g.value(v), v.Type())
		case v == in:
			flow(g.box(v.Type()), g.value(v))
		default:
			flow(g.value(v), g.box(v.Type()))
			g.modifies(g.value(v), v.Type())
		}
	}
}
