package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// CallsPanic is the detail of the refusal of a panic that is not recovered.
const CallsPanic = "calls panic"

// A call of panic throws a record: whether it has been recovered, in a word, and then its value.
func panicRecord() *types.Struct {
	return gosyntax.Record(types.Typ[types.Uintptr], types.NewInterfaceType(nil, nil))
}

// raise ends the block with a call of panic. The panics that SSA form adds, like those of the
// runtime, have values of the runtime's own types, and so are refused whether or not they are recovered.
func (b *builder) raise(in *ssa.Panic) {
	if !in.Pos().IsValid() {
		b.stop(report.Panic, CallsPanic)
		return
	}
	value, record := b.value(in.X), b.allocate(panicRecord(), b.int(1))
	b.refuseIf(b.compare(ir.EQ, b.part(value, 0), null), report.Panic, CallsPanic)
	b.storeRaw(b.field(record, panicRecord(), 1), value)
	b.throw(record)
}

func (b *emitter) throw(record ir.Value) {
	b.intrinsic(Intrinsic{Op: Throw}, ir.Void, record)
	b.emit(ir.OpUnreachable, ir.Void)
}

// mayThrow reports whether a call can end in a panic that is evaluated.
func (b *emitter) mayThrow(callee ir.Value) bool {
	g, _ := callee.(*ir.Global)
	in, isIntrinsic := b.Meaning(g).(Intrinsic)
	return !isIntrinsic || in.Op == Throw
}

// unwind fills in the block where a panic enters a function that has deferred calls. One of those
// that panics comes back to it, and the newer panic takes the place of the older.
func (b *builder) unwind(fn *ssa.Function, starts []*ir.Block) {
	b.block = b.pad
	pad := b.emit(ir.OpLandingPad, ir.StructOf(ir.Ptr, ir.I32))
	if b.mayRecover(fn) {
		pad.Args = []ir.Value{null}
	} else { // so a panic that nothing can recover is refused where it starts
		pad.Flags = ir.Cleanup
	}
	record := b.part(pad, 0)
	b.intrinsic(Intrinsic{Op: BeginUnwinding}, ir.Void, record)
	b.runDeferred()
	b.intrinsic(Intrinsic{Op: EndUnwinding}, ir.Void)
	if fn.Recover != nil {
		onwards := b.body.NewBlock()
		b.branch(b.compare(ir.NE, b.loadRaw(b.word, record), b.int(0)), starts[fn.Recover.Index], onwards)
		b.block = onwards
	}
	b.pad = nil
	b.throw(record)
}

// mayRecover is false if each call that fn defers is of a known function that does not call recover.
func (b *builder) mayRecover(fn *ssa.Function) bool {
	return makesCall(fn, func(in ssa.CallInstruction) bool {
		if _, isDeferred := in.(*ssa.Defer); !isDeferred {
			return builtinName(in.Common()) == "ssa:deferstack"
		}
		callee := in.Common().StaticCallee()
		return callee == nil || isWrapper(callee) || makesCall(b.Program.Code(callee), func(in ssa.CallInstruction) bool {
			return builtinName(in.Common()) == "recover"
		})
	})
}

func makesCall(fn *ssa.Function, matches func(ssa.CallInstruction) bool) bool {
	for _, block := range fn.Blocks {
		for _, in := range block.Instrs {
			if call, ok := in.(ssa.CallInstruction); ok && matches(call) {
				return true
			}
		}
	}
	return false
}

func isWrapper(fn *ssa.Function) bool { return fn.Syntax() == nil }

// Forwards reports whether a function only passes a call on, so that recover looks past it.
func (m *Module) Forwards(g *ir.Global) bool {
	switch meaning := m.Meaning(g).(type) {
	case invoker:
		return true
	case Code:
		return isWrapper(meaning.Function) || meaning.Blocks == nil
	}
	return false
}

// IsDeferral reports whether a function makes the call of a defer statement.
func (m *Module) IsDeferral(g *ir.Global) bool {
	_, ok := m.Meaning(g).(deferred)
	return ok
}
