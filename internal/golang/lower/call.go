package lower

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

func builtinName(call *ssa.CallCommon) string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func (b *builder) invoke(call *ssa.CallCommon, t types.Type) ir.Value {
	if name := builtinName(call); name != "" {
		return b.builtin(name, call.Args, t)
	}
	result, args := b.resultType(call.Signature().Results()), b.operands(call.Args)
	if fn, ok := call.Value.(*ssa.Function); ok {
		if b.standard {
			if b.makesHandleOnce(call) {
				return b.join(b.duplicate(call.Args[0].Type(), b.spill(call.Args[0].Type(), args[0]), b.int(1)))
			}
			if v, replaced := (library{b.emitter}).cached(fn, call.Args, args); replaced {
				return v
			}
		} else if v, replaced := (library{b.emitter}).pooled(fn, args); replaced {
			return v
		}
		return b.callFunction(fn, result, args)
	}
	callee := b.value(call.Value)
	if call.IsInvoke() {
		code := b.intrinsic(Intrinsic{Op: FindMethod, Method: call.Method}, ir.Ptr, b.notNil(b.part(callee, 0)))
		return b.call(code, result, append([]ir.Value{null, b.part(callee, 1)}, args...)...)
	}
	return b.callValue(b.notNil(callee), result, args...)
}

// makesHandleOnce reports whether a call is of unique.Make, for a value that no other will be given.
func (b *builder) makesHandleOnce(call *ssa.CallCommon) bool {
	fn := call.StaticCallee().Object()
	return b.initializing != nil && gc.MakesHandlesOnce(b.initializing.Path) && fn != nil && fn.Pkg().Path() == "unique" && fn.Name() == "Make"
}

func (b *builder) closure(fn *ssa.Function, captures []ir.Value) ir.Value {
	fields, object := ClosureType(fn), b.intrinsic(Intrinsic{Op: NewClosure, Closure: fn}, ir.Ptr)
	b.storeRaw(object, b.Global(Code{fn}))
	for i, v := range captures {
		b.store(fields.Field(1+i).Type(), b.field(object, fields, 1+i), v)
	}
	return object
}

// checkReceiver refuses a method of a type parameter that is called later, if a pointer leads to its
// receiver. SSA form follows that at once, as it would for the type argument, and gc only in the call.
func (b *builder) checkReceiver(pos token.Pos, receiver ssa.Value) {
	if b.syntax.bindsLate[pos] && isLoadedImplicitly(receiver) {
		b.refuse(report.Unsupported, "takes or defers a method of a type parameter, whose receiver is behind a pointer")
	}
}

// receiverOf returns that of a call, if it is of a method.
func receiverOf(call *ssa.CallCommon) ssa.Value {
	if call.IsInvoke() || len(call.Args) == 0 {
		return call.Value
	}
	return call.Args[0]
}

func isLoadedImplicitly(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.FieldAddr:
		return isLoadedImplicitly(v.X)
	case *ssa.ChangeType:
		return isLoadedImplicitly(v.X)
	case *ssa.ChangeInterface:
		return isLoadedImplicitly(v.X)
	case *ssa.UnOp:
		return !v.Pos().IsValid()
	}
	return false
}

func (b *builder) builtin(name string, args []ssa.Value, t types.Type) ir.Value {
	values := b.operands(args)
	switch name {
	case "len", "cap":
		return b.measure(args[0], name == "len")
	case "append":
		return b.append(Elem(t), values[0], values[1])
	case "copy":
		count := operators{b}.extreme(types.Typ[types.Int], b.part(values[0], 1), b.part(values[1], 1), true)
		b.move(b.part(values[0], 0), b.part(values[1], 0), b.bytes(count, Elem(args[0].Type())))
		return count
	case "delete":
		return b.mapAccess(MapDelete, ir.Void, args[0], args[1])
	case "clear":
		if _, isMap := args[0].Type().Underlying().(*types.Map); isMap {
			return b.intrinsic(Intrinsic{Op: MapClear}, ir.Void, values[0])
		}
		b.clear(b.part(values[0], 0), b.bytes(b.part(values[0], 1), Elem(args[0].Type())))
		return nil
	case "min", "max":
		best := values[0]
		for _, v := range values[1:] {
			best = operators{b}.extreme(t, best, v, name == "min")
		}
		return best
	case "real", "SliceData", "StringData":
		return b.part(values[0], 0)
	case "imag":
		return b.part(values[0], 1)
	case "complex":
		return b.join(values...)
	case "recover":
		return b.intrinsic(Intrinsic{Op: Recover}, b.iface)
	case "Add":
		return b.element(values[0], b.resize(values[1], b.word, isSigned(args[1].Type())), 1)
	case "Slice", "String":
		return b.view(values[0], b.count(args[1]), name == "String")
	case "Sizeof":
		return b.int(b.Size(args[0].Type()))
	case "Alignof":
		return b.int(b.Program.Sizes.Alignof(args[0].Type()))
	case "ssa:wrapnilchk":
		return b.notNil(values[0])
	case "ssa:deferstack":
		return b.defers
	case "panic":
		return b.refused(t, report.Panic, CallsPanic)
	case "close":
		return b.refused(t, report.Concurrency, "uses a channel")
	}
	return b.refused(t, report.ExternalCall, name)
}

func (b *builder) measure(v ssa.Value, wantLength bool) ir.Value {
	switch t := v.Type().Underlying().(type) {
	case *types.Map:
		return b.intrinsic(Intrinsic{Op: MapLen}, b.word, b.value(v))
	case *types.Chan:
		return b.refused(types.Typ[types.Int], report.Concurrency, "uses a channel")
	case *types.Pointer:
		return b.int(t.Elem().Underlying().(*types.Array).Len())
	}
	base, length, capacity := b.sequence(v)
	if !wantLength && b.showsCapacity {
		b.intrinsic(Intrinsic{Op: SeeCapacity}, ir.Void, base)
	}
	return pick(wantLength, length, capacity)
}

// view is unsafe.String or unsafe.Slice.
func (b *builder) view(base, length ir.Value, isString bool) ir.Value {
	b.refuseIf(b.compare(ir.SLT, length, b.int(0)), report.Panic, outOfRange)
	b.refuseIf(b.binary(ir.OpAnd, b.compare(ir.EQ, base, null), b.compare(ir.NE, length, b.int(0))), report.Panic, outOfRange)
	if isString {
		return b.join(base, length)
	}
	return b.join(base, length, length)
}
