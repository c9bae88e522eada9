package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// dataWord returns the second word of an interface that holds v.
func (b *builder) dataWord(t types.Type, v ir.Value) ir.Value {
	switch {
	case !b.IsDirect(t):
		box := b.allocate(types.Default(t), b.int(1))
		b.store(t, box, v)
		return box
	case v.Type() == ir.Ptr && !b.isBoxed(t):
		return v
	}
	return b.loadRaw(ir.Ptr, b.spill(t, v))
}

// fromDataWord is the inverse of dataWord.
func (b *builder) fromDataWord(t types.Type, word ir.Value) ir.Value {
	switch {
	case !b.IsDirect(t):
		return b.load(t, word)
	case b.irType(t) == ir.Ptr && !b.isBoxed(t):
		return word
	}
	return b.load(t, b.spill(types.Typ[types.UnsafePointer], word))
}

func (b *builder) changeType(v ssa.Value, to types.Type) ir.Value {
	x := b.value(v)
	if !types.IsInterface(to) {
		return x
	}
	return b.join(b.intrinsic(Intrinsic{Op: Assert, Type: to}, ir.Ptr, b.part(x, 0)), b.part(x, 1))
}

func (b *builder) assert(v *ssa.TypeAssert) ir.Value {
	t, x := v.AssertedType, b.value(v.X)
	descriptor := b.intrinsic(Intrinsic{Op: Assert, Type: t}, ir.Ptr, b.part(x, 0))
	value := func() ir.Value {
		if types.IsInterface(t) {
			return b.join(descriptor, b.part(x, 1))
		}
		return b.fromDataWord(t, b.part(x, 1))
	}
	if !v.CommaOk {
		b.refuseIf(b.compare(ir.EQ, descriptor, null), report.Panic, "a type assertion fails")
		return value()
	}
	ok := b.compare(ir.NE, descriptor, null)
	return b.join(b.when(ok, value, b.zero(t)), b.boolean(ok))
}

func (b *builder) invoker(method *ssa.Function) {
	args := b.arguments()
	args[0] = b.fromDataWord(method.Signature.Recv().Type(), args[0])
	b.forward(method, args)
}
