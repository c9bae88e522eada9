package lower

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// An emitter appends IR instructions to the body of one function. It knows Go's types, but nothing
// of the code that is being translated.
type emitter struct {
	*Module
	body   *ir.Body
	result *ir.Type
	frame  *ir.Block // the entry, which holds every alloca
	block  *ir.Block
	pad    *ir.Block // where a panic in a call goes, if the function has deferred calls
	pos    token.Pos
}

func newEmitter(m *Module, signature *ir.Type) *emitter {
	b := &emitter{Module: m, body: &ir.Body{}, result: signature.Elem}
	for _, t := range signature.Fields {
		b.body.Params = append(b.body.Params, &ir.Param{Typ: t})
	}
	b.frame, b.block = b.body.NewBlock(), b.body.NewBlock()
	return b
}

func (b *emitter) finish() *ir.Body {
	b.block = b.frame
	b.jump(b.body.Blocks[1])
	b.body.Number()
	return b.body
}

// arguments returns the parameters that follow the closure pointer.
func (b *emitter) arguments() []ir.Value {
	var args []ir.Value
	for _, p := range b.body.Params[1:] {
		args = append(args, p)
	}
	return args
}

var null ir.Value = &ir.Zero{Typ: ir.Ptr}

func (b *emitter) int(n int64) ir.Value { return ir.ConstInt(b.word, n) }

// like returns the integer n in the type of v.
func like(v ir.Value, n int64) ir.Value { return ir.ConstInt(v.Type(), n) }

func (b *emitter) emit(op ir.Op, t *ir.Type, args ...ir.Value) *ir.Inst {
	return b.block.Append(&ir.Inst{Op: op, Typ: t, Args: args, Origin: b.pos})
}

func (b *emitter) binary(op ir.Op, x, y ir.Value) ir.Value { return b.emit(op, x.Type(), x, y) }

func (b *emitter) compare(pred ir.Pred, x, y ir.Value) ir.Value {
	in := b.emit(ir.OpICmp, ir.I1, x, y)
	if in.Pred = pred; pred <= ir.FTrue {
		in.Op = ir.OpFCmp
	}
	return in
}

func (b *emitter) choose(cond, yes, no ir.Value) ir.Value {
	return b.emit(ir.OpSelect, yes.Type(), cond, yes, no)
}

// boolean turns a condition into a Go bool, which is a byte.
func (b *emitter) boolean(cond ir.Value) ir.Value { return b.emit(ir.OpZExt, ir.I8, cond) }

// condition is the inverse of boolean.
func (b *emitter) condition(v ir.Value) ir.Value {
	if in, ok := v.(*ir.Inst); ok && in.Op == ir.OpZExt {
		return in.Args[0]
	}
	return b.compare(ir.NE, v, like(v, 0))
}

func (b *emitter) resize(v ir.Value, to *ir.Type, signed bool) ir.Value {
	switch from := v.Type(); {
	case from.Bits == to.Bits:
		return v
	case from.Bits > to.Bits:
		return b.emit(ir.OpTrunc, to, v)
	case signed:
		return b.emit(ir.OpSExt, to, v)
	}
	return b.emit(ir.OpZExt, to, v)
}

func (b *emitter) jump(to *ir.Block) { b.emit(ir.OpBr, ir.Void).Targets = []*ir.Block{to} }

func (b *emitter) branch(cond ir.Value, yes, no *ir.Block) {
	b.emit(ir.OpBr, ir.Void, cond).Targets = []*ir.Block{yes, no}
}

// when returns what then emits if cond holds, and otherwise the other value.
func (b *emitter) when(cond ir.Value, then func() ir.Value, otherwise ir.Value) ir.Value {
	from, yes, join := b.block, b.body.NewBlock(), b.body.NewBlock()
	b.branch(cond, yes, join)
	b.block = yes
	v := then()
	b.jump(join)
	yes, b.block = b.block, join
	phi := b.emit(ir.OpPhi, v.Type(), v, otherwise)
	phi.Targets = []*ir.Block{yes, from}
	return phi
}

// onlyIf emits code that runs if cond holds.
func (b *emitter) onlyIf(cond ir.Value, then func()) {
	yes, join := b.body.NewBlock(), b.body.NewBlock()
	b.branch(cond, yes, join)
	b.block = yes
	then()
	b.jump(join)
	b.block = join
}

func (b *emitter) call(callee ir.Value, result *ir.Type, args ...ir.Value) *ir.Inst {
	in := b.emit(ir.OpCall, result, append([]ir.Value{callee}, args...)...)
	in.Elem = ir.FuncOf(result)
	for _, arg := range args {
		in.Elem.Fields = append(in.Elem.Fields, arg.Type())
	}
	if b.pad != nil && b.mayThrow(callee) {
		b.block = b.body.NewBlock()
		in.Op, in.Targets = ir.OpInvoke, []*ir.Block{b.block, b.pad}
	}
	return in
}

// ret returns v, which is ignored if the function has no result.
func (b *emitter) ret(v ir.Value) {
	if b.result == ir.Void {
		b.emit(ir.OpRet, ir.Void)
	} else {
		b.emit(ir.OpRet, ir.Void, v)
	}
}

// part returns member i of an aggregate.
func (b *emitter) part(v ir.Value, i int) ir.Value {
	if constant, ok := v.(*ir.Aggregate); ok {
		return constant.Elems[i]
	}
	in := b.emit(ir.OpExtractValue, v.Type().Member(i), v)
	in.Indices = []int{i}
	return in
}

// join returns the struct of the given values.
func (b *emitter) join(parts ...ir.Value) ir.Value {
	t := ir.StructOf()
	for _, part := range parts {
		t.Fields = append(t.Fields, part.Type())
	}
	var whole ir.Value = &ir.Zero{Typ: t}
	for i, part := range parts {
		in := b.emit(ir.OpInsertValue, t, whole, part)
		in.Indices, whole = []int{i}, in
	}
	return whole
}

// element returns the address that lies index times size bytes past base.
func (b *emitter) element(base, index ir.Value, size int64) ir.Value {
	in := b.emit(ir.OpGEP, ir.Ptr, base, index)
	in.Elem = ir.ArrayOf(uint64(size), ir.I8)
	return in
}

func (b *emitter) field(base ir.Value, s *types.Struct, i int) ir.Value {
	return b.element(base, b.int(b.Offset(s, i)), 1)
}

// slot reserves bytes in the frame.
func (b *emitter) slot(size int64) ir.Value {
	return b.frame.Append(&ir.Inst{Op: ir.OpAlloca, Typ: ir.Ptr, Elem: ir.ArrayOf(uint64(size), ir.I8), Align: 1})
}

func (b *emitter) loadRaw(t *ir.Type, address ir.Value) ir.Value {
	in := b.emit(ir.OpLoad, t, address)
	in.Align = 1
	return in
}

func (b *emitter) storeRaw(address, v ir.Value) { b.emit(ir.OpStore, ir.Void, v, address).Align = 1 }

func (b *emitter) load(t types.Type, address ir.Value) ir.Value {
	switch {
	case b.Size(t) == 0:
		return b.zero(t)
	case b.isBoxed(t):
		box := b.allocate(t, b.int(1))
		b.move(box, address, b.int(b.Size(t)))
		return box
	}
	return b.loadRaw(b.irType(t), address)
}

func (b *emitter) store(t types.Type, address, v ir.Value) {
	switch {
	case b.Size(t) == 0:
	case b.isBoxed(t):
		b.move(address, v, b.int(b.Size(t)))
	default:
		b.storeRaw(address, v)
	}
}

// spill returns the address of a copy of v, which must only be read.
func (b *emitter) spill(t types.Type, v ir.Value) ir.Value {
	if b.isBoxed(t) {
		return v
	}
	address := b.slot(b.Size(t))
	b.store(t, address, v)
	return address
}

func (b *emitter) zero(t types.Type) ir.Value {
	if b.isBoxed(t) {
		return b.Global(zeroValue(b.Size(t)))
	}
	return &ir.Zero{Typ: b.irType(t)}
}

// callFunction calls a function that has no captures.
func (b *emitter) callFunction(fn *ssa.Function, result *ir.Type, args []ir.Value) *ir.Inst {
	return b.call(b.Global(Code{fn}), result, append([]ir.Value{null}, args...)...)
}

func (b *emitter) callValue(fn ir.Value, result *ir.Type, args ...ir.Value) ir.Value {
	// Kept code cannot change which code a closure runs.
	code := b.intrinsic(Intrinsic{Op: LoadUnchanging}, ir.Ptr, fn)
	return b.call(code, result, append([]ir.Value{fn}, args...)...)
}

func (b *emitter) bytes(count ir.Value, elem types.Type) ir.Value {
	return b.binary(ir.OpMul, count, b.int(b.Size(elem)))
}

// number refuses a NaN, whose sign and payload are the processor's choice.
func (b *emitter) number(v ir.Value) ir.Value {
	b.refuseIf(b.compare(ir.FUNO, v, v), report.FloatingPoint, "computes a NaN")
	return v
}
