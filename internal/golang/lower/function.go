package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// StartsGoroutine is the detail of the refusal of a go statement.
const StartsGoroutine = "starts a goroutine"

// A builder translates the SSA form of one function.
type builder struct {
	*emitter
	standard      bool            // the function is the standard library's
	showsCapacity bool            // the program can tell whether its small arrays are on the stack
	initializing  *source.Package // whose variables the function sets, if that is what it is for
	syntax        syntax
	values        map[ssa.Value]ir.Value
	buffers       map[token.Pos]bufferedAppend
	escaping      bool // the value that is being computed is sure to be on the heap
	mapLoops      []*mapLoop
	setting       *ssa.Global // the variable that an initializer has begun to set
	defers        ir.Value    // address of the newest record of a deferred call
}

func (b *builder) function(fn *ssa.Function) {
	if result, ok := (library{b.emitter}).replace(fn); ok {
		b.ret(result)
		return
	}
	code := b.Program.Code(fn)
	switch {
	case code.Blocks == nil:
		b.refuse(report.ExternalCall, fn.String())
		b.ret(&ir.Zero{Typ: b.result})
	case code != fn:
		b.forward(code, b.arguments())
	default:
		b.blocks(fn)
	}
}

// forward returns the result of another function, which a linkname may have declared wrongly.
func (b *builder) forward(to *ssa.Function, args []ir.Value) {
	call := b.callFunction(to, b.result, args)
	if !call.Elem.Equal(b.Global(Code{to}).Content) {
		b.block.Insts = b.block.Insts[:len(b.block.Insts)-1]
		b.stop(report.ExternalCall, to.String())
		return
	}
	b.ret(call)
}

func (b *builder) blocks(fn *ssa.Function) {
	b.enter(fn)
	library{b.emitter}.refuseNaNs(fn)
	library{b.emitter}.seeReflectedCapacity(fn)
	library{b.emitter}.missMethod(fn)
	starts, ends := make([]*ir.Block, len(fn.Blocks)), make([]*ir.Block, len(fn.Blocks))
	for i := range fn.Blocks {
		starts[i] = b.body.NewBlock()
	}
	b.jump(starts[0])
	order := orderCheck{b, map[*ssa.BasicBlock][]ssa.Value{}}
	var phis []*ssa.Phi
	for _, block := range fn.DomPreorder() {
		b.block = starts[block.Index]
		for _, in := range block.Instrs {
			if phi, ok := in.(*ssa.Phi); ok {
				phis = append(phis, phi)
			}
			b.instruction(in, starts)
			order.after(in)
		}
		ends[block.Index] = b.block
	}
	if b.pad != nil {
		b.unwind(fn, starts)
	}
	for _, phi := range phis {
		in := b.values[phi].(*ir.Inst)
		for i, edge := range phi.Edges {
			in.Args, in.Targets = append(in.Args, b.value(edge)), append(in.Targets, ends[phi.Block().Preds[i].Index])
		}
	}
}

func (b *builder) enter(fn *ssa.Function) {
	pkg := b.Program.DeclaringPackage(fn)
	b.pos, b.standard = fn.Pos(), pkg != nil && pkg.Standard
	b.showsCapacity = !b.standard || pkg.MayInline(fn) && !gc.HidesConversions(pkg.Path, fn.Name())
	if source.IsSynthetic(fn) {
		b.initializing = pkg
	}
	for i, p := range fn.Params {
		b.values[p] = b.body.Params[1+i]
	}
	closure := ClosureType(fn)
	for i, v := range fn.FreeVars {
		b.values[v] = b.load(v.Type(), b.field(b.body.Params[0], closure, 1+i))
	}
	for _, literal := range fn.AnonFuncs {
		if len(literal.FreeVars) == 0 && b.Program.NeedsRoute(literal) { // so one value cannot serve for every call
			b.values[literal] = b.closure(literal, nil)
		}
	}
	if pkg != nil && fn.Syntax() != nil {
		b.syntax, b.buffers = readSyntax(fn, pkg.Info), b.findBuffers(fn, pkg)
	}
	if pkg != nil && pkg.Altered {
		b.refuse(report.Unsupported, "runs code that is compiled with -d, or with GOEXPERIMENT=loopvar")
	}
	if b.syntax.misconverted.IsValid() { // it has no instruction at which to stop
		b.pos = b.syntax.misconverted
		b.refuse(report.Unsupported, "may round or truncate a constant of a type parameter, or the length of an array")
		b.pos = fn.Pos()
	}
	if assignsInTurn(fn) {
		b.refuse(report.EvaluationOrder, "the second target of a loop over a function is not a variable")
	}
	b.mapLoops = b.findMapLoops(fn)
	if usesDefers(fn) {
		b.defers, b.pad = b.slot(b.Word), b.body.NewBlock()
		b.storeRaw(b.defers, null)
	}
}

func (b *builder) instruction(in ssa.Instruction, starts []*ir.Block) {
	if in.Pos().IsValid() {
		b.pos = in.Pos()
	}
	switch in := in.(type) {
	case ssa.Value:
		b.escaping = surelyEscapes(in) && !source.SetsOperands(in.Parent())
		b.values[in] = b.compute(in)
	case *ssa.Store:
		b.assign(in)
	case *ssa.MapUpdate:
		b.mapUpdate(in)
	case *ssa.Jump:
		b.jump(starts[in.Block().Succs[0].Index])
	case *ssa.If:
		succs, cond := in.Block().Succs, b.condition(b.value(in.Cond))
		b.leaveLoops(in, cond)
		b.branch(cond, starts[succs[0].Index], starts[succs[1].Index])
	case *ssa.Return:
		b.beforeReturn(b.Program.Holder(in))
		if results := b.operands(in.Results); len(results) == 1 {
			b.ret(results[0])
		} else {
			b.ret(b.join(results...))
		}
	case *ssa.Panic:
		b.raise(in)
	case *ssa.Defer:
		b.checkReceiver(in.Pos(), receiverOf(&in.Call))
		b.pushDeferred(in)
	case *ssa.RunDefers:
		if b.defers != nil {
			b.runDeferred()
		}
	case *ssa.Go:
		b.refuse(report.Concurrency, StartsGoroutine)
	case *ssa.Send:
		b.refuse(report.Concurrency, "uses a channel")
	default:
		b.refuse(report.Unsupported, fmt.Sprintf("%T", in))
	}
}

func (b *builder) assign(in *ssa.Store) {
	base, blank := gosyntax.Enclosing(in.Addr)
	if global, ok := base.(*ssa.Global); ok && global != b.setting && source.IsSynthetic(in.Parent()) {
		b.setting = global
		b.intrinsic(Intrinsic{Op: Initialize}, ir.Void, b.value(global))
	}
	if !blank { // gc drops what a literal gives a field named _
		b.store(in.Val.Type(), b.address(in.Addr), b.value(in.Val))
	}
}

func (b *builder) compute(v ssa.Value) ir.Value {
	switch v := v.(type) {
	case *ssa.Phi:
		return b.emit(ir.OpPhi, b.irType(v.Type()))
	case *ssa.Alloc:
		return b.variable(v)
	case *ssa.BinOp:
		return operators{b}.binOp(v)
	case *ssa.UnOp:
		return operators{b}.unOp(v)
	case *ssa.Call:
		if why := b.syntax.misplaced[v.Pos()]; why != "" {
			b.refuse(report.EvaluationOrder, why)
		}
		return b.invokeInLoops(v)
	case *ssa.ChangeType:
		return b.changeType(v.X, v.Type())
	case *ssa.ChangeInterface:
		return b.changeType(v.X, v.Type())
	case *ssa.Convert:
		return operators{b}.convert(v)
	case *ssa.Extract:
		return b.part(b.value(v.Tuple), v.Index)
	case *ssa.Field:
		if b.isBoxed(v.X.Type()) {
			return b.load(v.Type(), b.field(b.value(v.X), v.X.Type().Underlying().(*types.Struct), v.Field))
		}
		return b.part(b.value(v.X), v.Field)
	case *ssa.FieldAddr:
		return b.field(b.address(v.X), Elem(v.X.Type()).Underlying().(*types.Struct), v.Field)
	case *ssa.Index:
		return b.load(v.Type(), b.index(v.X, v.Index, v.Type()))
	case *ssa.IndexAddr:
		return b.index(v.X, v.Index, Elem(v.Type()))
	case *ssa.Slice:
		return b.reslice(v)
	case *ssa.SliceToArrayPointer:
		return b.arrayPointer(v)
	case *ssa.MakeSlice:
		return b.makeSlice(v)
	case *ssa.MakeMap:
		return b.intrinsic(Intrinsic{Op: MakeMap, Type: v.Type()}, ir.Ptr)
	case *ssa.Lookup:
		return b.lookup(v)
	case *ssa.Range:
		b.exemptRange(v)
		return b.startRange()
	case *ssa.Next:
		return b.next(v)
	case *ssa.MakeClosure:
		b.checkReceiver(v.Pos(), v.Bindings[0])
		return b.closure(v.Fn.(*ssa.Function), b.operands(v.Bindings))
	case *ssa.MakeInterface:
		return b.join(b.Global(b.Describe(v.X.Type(), v.Type())), b.dataWord(v.X.Type(), b.value(v.X)))
	case *ssa.TypeAssert:
		return b.assert(v)
	case *ssa.MakeChan:
		return b.makeChannel(v)
	case *ssa.Select:
		return b.refused(v.Type(), report.Concurrency, "uses a channel")
	}
	return b.refused(v.Type(), report.Unsupported, fmt.Sprintf("%T", v))
}

func (b *builder) operands(list []ssa.Value) []ir.Value {
	values := make([]ir.Value, len(list))
	for i, v := range list {
		values[i] = b.value(v)
	}
	return values
}

// value returns an operand. It emits nothing, so it serves for the edges of a phi too.
func (b *builder) value(v ssa.Value) ir.Value {
	switch v := v.(type) {
	case *ssa.Const:
		return b.constant(v)
	case *ssa.Global:
		return b.Global(Variable{v.Object().(*types.Var)})
	case *ssa.Function:
		if b.values[v] == nil {
			return b.Global(FuncValue{v})
		}
	}
	return b.values[v]
}

func (b *builder) constant(c *ssa.Const) ir.Value {
	t := b.irType(c.Type())
	switch {
	case c.Value == nil:
		return b.zero(c.Type())
	case is(c.Type(), types.IsString):
		text := textOf(c.Value)
		if text == "" {
			return b.zero(c.Type())
		}
		return &ir.Aggregate{Typ: t, Elems: []ir.Value{b.Global(Text(text)), b.int(int64(len(text)))}}
	case t == ir.Ptr: // an integer converted to unsafe.Pointer
		return &ir.Expr{Inst: &ir.Inst{Op: ir.OpIntToPtr, Typ: t, Args: []ir.Value{b.int(int64(scalarBits(c.Type(), c.Value, b.Word)))}}}
	case is(c.Type(), types.IsComplex):
		half := t.Fields[0]
		return &ir.Aggregate{Typ: t, Elems: []ir.Value{float(half, constant.Real(c.Value)), float(half, constant.Imag(c.Value))}}
	}
	return ir.ConstInt(t, int64(scalarBits(c.Type(), c.Value, b.Size(c.Type()))))
}

func float(t *ir.Type, value constant.Value) ir.Value {
	return ir.ConstInt(t, int64(floatBits(value, int64(t.Bits/8))))
}

// address returns a pointer that is about to be followed.
func (b *builder) address(v ssa.Value) ir.Value {
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr:
		return b.value(v)
	}
	return b.notNil(b.value(v))
}

func (b *builder) variable(v *ssa.Alloc) ir.Value {
	t := Elem(v.Type())
	if v.Heap && !onlyAppended(v) {
		return b.allocate(t, b.int(1))
	}
	address := b.slot(b.Size(t))
	if b.isBoxed(t) {
		b.clear(address, b.int(b.Size(t)))
	} else {
		b.store(t, address, b.zero(t))
	}
	return address
}

// onlyAppended reports whether v is the array that holds the last arguments of an append.
func onlyAppended(v *ssa.Alloc) bool {
	if v.Comment != "varargs" {
		return false
	}
	for _, use := range *v.Referrers() {
		if slice, ok := use.(*ssa.Slice); ok && len(*slice.Referrers()) == 1 {
			call, ok := (*slice.Referrers())[0].(*ssa.Call)
			return ok && builtinName(&call.Call) == "append" && call.Call.Args[0] != slice
		}
	}
	return false
}
