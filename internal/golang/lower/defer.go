package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

func usesDefers(fn *ssa.Function) bool {
	return makesCall(fn, func(in ssa.CallInstruction) bool {
		_, isDeferred := in.(*ssa.Defer)
		return isDeferred || builtinName(in.Common()) == "ssa:deferstack"
	})
}

// The first fields of a defer statement's record. The operands of the call follow.
const (
	olderRecord = iota
	recordCode
	recordOperands
)

func deferRecord(d *ssa.Defer) (record *types.Struct, operands []ssa.Value) {
	fields := []types.Type{types.Typ[types.UnsafePointer], types.Typ[types.UnsafePointer]}
	for _, v := range append([]ssa.Value{d.Call.Value}, d.Call.Args...) {
		switch v.(type) {
		case *ssa.Builtin, *ssa.Function, *ssa.Const, *ssa.Global:
		default:
			fields, operands = append(fields, v.Type()), append(operands, v)
		}
	}
	return gosyntax.Record(fields...), operands
}

func (b *builder) pushDeferred(d *ssa.Defer) {
	list := b.defers
	if d.DeferStack != nil { // in the body of a loop over a function
		list = b.value(d.DeferStack)
	}
	fields, operands := deferRecord(d)
	record := b.allocate(fields, b.int(1))
	b.storeRaw(b.field(record, fields, olderRecord), b.loadRaw(ir.Ptr, list))
	b.storeRaw(b.field(record, fields, recordCode), b.Global(deferred{d}))
	for i, v := range operands {
		b.store(v.Type(), b.field(record, fields, recordOperands+i), b.value(v))
	}
	b.storeRaw(list, record)
}

func (b *builder) runDeferred() {
	test, run, done := b.body.NewBlock(), b.body.NewBlock(), b.body.NewBlock()
	b.jump(test)
	b.block = test
	record := b.loadRaw(ir.Ptr, b.defers)
	b.branch(b.compare(ir.EQ, record, null), done, run)
	b.block = run
	b.storeRaw(b.defers, b.loadRaw(ir.Ptr, b.element(record, b.int(olderRecord), b.Word)))
	b.call(b.loadRaw(ir.Ptr, b.element(record, b.int(recordCode), b.Word)), ir.Void, record)
	b.jump(test)
	b.block = done
}

// beforeReturn makes the calls that SSA form forgets: it has no RunDefers in a function whose only
// defer statements are in the bodies of loops over functions. By now the results have been read.
func (b *builder) beforeReturn(fn *ssa.Function) {
	switch results := fn.Signature.Results(); {
	case b.defers == nil:
	case results.Len() == 0 || results.At(0).Name() == "":
		b.runDeferred()
	default:
		b.refuseIf(b.compare(ir.NE, b.loadRaw(ir.Ptr, b.defers), null), report.Unsupported, "defers a call only in a loop over a function")
	}
}

func (b *builder) deferredCall(d *ssa.Defer) {
	pkg := b.Program.DeclaringPackage(d.Parent())
	b.pos, b.standard = d.Pos(), pkg != nil && pkg.Standard
	fields, operands := deferRecord(d)
	for i, v := range operands {
		b.values[v] = b.load(v.Type(), b.field(b.body.Params[0], fields, recordOperands+i))
	}
	b.invoke(&d.Call, types.NewInterfaceType(nil, nil)) // the result is dropped; recover's is of this type
	b.ret(nil)
}
