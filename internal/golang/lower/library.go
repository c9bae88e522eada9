package lower

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// A library emits the code that stands in for some functions of the standard library.
type library struct{ *emitter }

// replace emits the body of a standard function that is written in assembly, asks the processor
// which way is fastest, or looks at addresses, yet has a result that depends on none of these.
func (b library) replace(fn *ssa.Function) (result ir.Value, ok bool) {
	pkg := b.Program.DeclaringPackage(fn)
	if pkg == nil || !pkg.Standard || fn.Object() == nil {
		return nil, false
	}
	name, args := fn.Object().Name(), b.arguments()
	if fn.Signature.Recv() != nil {
		name = "." + name
	}
	switch pkg.Path {
	case "sync/atomic":
		return b.atomic(name, args)
	case "internal/race":
		return nil, b.result == ir.Void
	case "internal/bytealg", "internal/stringslite", "bytes":
		return b.search(name, args)
	case "internal/reflectlite":
		return b.sortable(name, args)
	case "math":
		return b.exactMath(pkg.SSA, name, args)
	case "math/big":
		if portable := pkg.SSA.Func(name + "_g"); portable != nil {
			return b.callFunction(portable, b.result, args), true
		}
	}
	switch pkg.Path + " " + name {
	case "runtime KeepAlive":
		return nil, true
	case "internal/abi NoEscape", "internal/abi Escape":
		return args[0], true
	case "internal/abi .Kind":
		return b.intrinsic(Intrinsic{Op: Kind}, b.result, args[0]), true
	case "internal/abi .Elem":
		if b.result == ir.Ptr && types.Identical(fn.Signature.Recv().Type(), fn.Signature.Results().At(0).Type()) {
			return b.intrinsic(Intrinsic{Op: ElemType}, ir.Ptr, args[0]), true
		}
	case "internal/abi TypeFor":
		return b.Global(b.Describe(fn.TypeArgs()[0], nil)), true
	case "maps clone":
		return b.join(b.part(args[0], 0), b.intrinsic(Intrinsic{Op: MapClone}, ir.Ptr, b.part(args[0], 1))), true
	case "slices overlaps":
		size := func(s ir.Value) ir.Value { return b.bytes(b.part(s, 1), Elem(fn.Signature.Params().At(0).Type())) }
		return b.intrinsic(Intrinsic{Op: Overlap}, ir.I8, b.part(args[0], 0), size(args[0]), b.part(args[1], 0), size(args[1])), true
	}
	return nil, false
}

// atomic is package sync/atomic on one thread.
func (b library) atomic(name string, args []ir.Value) (ir.Value, bool) {
	is := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case is("runtime_proc"):
		return b.int(0), true
	case is("Load"):
		return b.loadRaw(b.result, args[0]), true
	case is("Store"):
		b.storeRaw(args[0], args[1])
		return nil, true
	case !is("Swap") && !is("CompareAndSwap") && !is("Add") && !is("And") && !is("Or"):
		return nil, false
	}
	old, operand := b.loadRaw(args[1].Type(), args[0]), args[1]
	result := old
	switch {
	case is("CompareAndSwap"):
		matches := b.compare(ir.EQ, old, operand)
		operand, result = b.choose(matches, args[2], old), b.boolean(matches)
	case is("Add"):
		operand = b.binary(ir.OpAdd, old, operand)
		result = operand
	case is("And"), is("Or"):
		operand = b.binary(pick(is("Or"), ir.OpOr, ir.OpAnd), old, operand)
	}
	b.storeRaw(args[0], operand)
	return result, true
}

func (b library) search(name string, args []ir.Value) (ir.Value, bool) {
	var op Op
	switch name {
	case "Compare", "CompareString":
		op = Compare
	case "Index", "IndexString":
		op = Index
	case "IndexByte", "IndexByteString":
		op = IndexByte
	case "Count", "CountString":
		if op = CountByte; args[1].Type().Kind != ir.IntKind {
			return nil, false
		}
	case "MakeNoZero":
		elem := types.Typ[types.Byte]
		b.refuseIf(b.compare(ir.SLT, args[0], b.int(0)), report.Panic, outOfRange)
		capacity := b.intrinsic(Intrinsic{Op: RoundedCap, Type: elem}, b.word, args[0])
		return b.join(b.allocate(elem, capacity), args[0], capacity), true
	default:
		return nil, false
	}
	for i, arg := range args {
		if arg.Type() == b.slice {
			args[i] = b.join(b.part(arg, 0), b.part(arg, 1))
		}
	}
	return b.intrinsic(Intrinsic{Op: op}, b.word, args...), true
}

// exactMath takes the portable code for operations that have one right answer, NaNs apart.
func (b library) exactMath(math *ssa.Package, name string, args []ir.Value) (ir.Value, bool) {
	if name == "archLog" && b.Program.Target.Arch == "amd64" {
		// The assembly takes the portable code's steps, except for these two kinds of argument.
		const fraction, halfRootTwo = 1<<52 - 1, 0x6a09e667f3bcd
		bits := b.emit(ir.OpBitCast, ir.I64, args[0])
		subnormal := b.compare(ir.ULT, b.binary(ir.OpSub, bits, like(bits, 1)), like(bits, fraction))
		borderline := b.compare(ir.EQ, b.binary(ir.OpAnd, bits, like(bits, fraction)), like(bits, halfRootTwo))
		b.refuseIf(b.binary(ir.OpOr, subnormal, borderline), report.ExternalCall, "math.archLog")
	} else if name == "archLog" {
		return nil, false
	}
	switch name {
	case "archFloor", "archCeil", "archTrunc", "archMax", "archMin", "archLog", "Sqrt":
		if portable := math.Func(strings.ToLower(strings.TrimPrefix(name, "arch"))); portable != nil {
			return b.number(b.callFunction(portable, b.result, args)), true
		}
	}
	return nil, false
}

// refuseNaNs guards the functions of package math that some processors do in one instruction, which
// quiets a NaN that the portable code passes on.
func (b library) refuseNaNs(fn *ssa.Function) {
	if fn.Pkg == nil || fn.Pkg.Pkg.Path() != "math" {
		return
	}
	switch fn.Name() {
	case "Abs", "Ceil", "Copysign", "FMA", "Floor", "Round", "RoundToEven", "Trunc":
		for _, arg := range b.arguments() {
			b.number(arg)
		}
	}
}

// sortable is the reflection of sort.Slice. The Value has no flags, so any other use of it panics.
func (b library) sortable(name string, args []ir.Value) (ir.Value, bool) {
	if name != "ValueOf" && name != ".Len" && name != "Swapper" {
		return nil, false
	}
	descriptor, data := b.part(args[0], 0), b.part(args[0], 1)
	size := b.intrinsic(Intrinsic{Op: SliceElemSize}, b.word, descriptor)
	slice := b.loadRaw(b.slice, data)
	switch name {
	case "ValueOf":
		return b.join(descriptor, data, b.int(0)), true
	case ".Len":
		return b.part(slice, 1), true
	}
	closure := b.allocate(types.Typ[types.UnsafePointer], b.int(3))
	b.storeRaw(closure, b.join(b.Global(swapper{}), b.part(slice, 0), size))
	return closure, true
}

func (b library) swapper() {
	closure, args := b.loadRaw(ir.StructOf(ir.Ptr, ir.Ptr, b.word), b.body.Params[0]), b.arguments()
	base, size := b.part(closure, 1), b.part(closure, 2)
	at := func(i ir.Value) ir.Value { return b.element(base, b.binary(ir.OpMul, i, size), 1) }
	b.intrinsic(Intrinsic{Op: Swap}, ir.Void, at(args[0]), at(args[1]), size)
	b.ret(nil)
}

// pooled replaces the standard library's own uses of a sync.Pool, which are invisible to its
// callers, by a pool that keeps nothing.
func (b library) pooled(fn *ssa.Function, args []ir.Value) (ir.Value, bool) {
	if fn.Name() != "Get" && fn.Name() != "Put" || !strings.HasPrefix(fn.String(), "(*sync.Pool).") {
		return nil, false
	}
	if fn.Name() == "Put" {
		return nil, true
	}
	pool := Elem(fn.Signature.Recv().Type()).Underlying().(*types.Struct)
	_, path, _ := types.LookupFieldOrMethod(pool, true, nil, "New")
	create := b.intrinsic(Intrinsic{Op: LoadUnchanging}, ir.Ptr, b.field(args[0], pool, path[0]))
	return b.when(b.compare(ir.NE, create, null), func() ir.Value { return b.callValue(create, b.iface) }, &ir.Zero{Typ: b.iface}), true
}
