package lower

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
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
	case "sync":
		return b.syncMap(fn, args)
	case "internal/race":
		return nil, b.result == ir.Void
	case "internal/bytealg", "internal/stringslite", "bytes":
		return b.search(name, args)
	case "reflect", "internal/reflectlite":
		return b.reflection(fn, name, args)
	case "math":
		return b.exactMath(pkg.SSA, name, args)
	}
	if portable := pkg.SSA.Func(gc.PortableVersion(pkg.Path, name)); portable != nil {
		return b.callFunction(portable, b.result, args), true
	}
	if gc.OnlyChecksCaller(pkg.Path, fn.Name()) {
		return b.zero(fn.Signature.Results().At(0).Type()), true
	}
	switch pkg.Path + " " + name {
	case "runtime KeepAlive":
		return nil, true
	case "internal/abi NoEscape", "internal/abi Escape":
		return args[0], true
	case "internal/abi TypeFor":
		return b.Global(b.Describe(fn.TypeArgs()[0], nil)), true
	case "crypto/internal/fips140 RecordApproved": // it sets a flag that only the module's own tests read
		return nil, true
	case "hash/crc32 ChecksumIEEE":
		return b.checksum(ir.ConstInt(ir.I32, 0), args[0]), true
	case "hash/crc32 update":
		return b.updateChecksum(pkg, args), true
	case "maps clone":
		return b.join(b.part(args[0], 0), b.intrinsic(Intrinsic{Op: MapClone}, ir.Ptr, b.part(args[0], 1))), true
	case "slices overlaps":
		size := func(s ir.Value) ir.Value { return b.bytes(b.part(s, 1), Elem(fn.Signature.Params().At(0).Type())) }
		return b.intrinsic(Intrinsic{Op: Overlap}, ir.I8, b.part(args[0], 0), size(args[0]), b.part(args[1], 0), size(args[1])), true
	}
	return nil, false
}

func (b library) checksum(sum, data ir.Value) ir.Value {
	return b.intrinsic(Intrinsic{Op: ChecksumIEEE}, ir.I32, b.join(b.part(data, 0), b.part(data, 1)), sum)
}

// updateChecksum is crc32's update without the choice of instructions, which stays the running machine's.
func (b library) updateChecksum(crc32 *source.Package, args []ir.Value) ir.Value {
	sum, table, data := args[0], args[1], args[2]
	ieee := b.loadRaw(ir.Ptr, b.Global(Variable{crc32.Types.Scope().Lookup("IEEETable").(*types.Var)}))
	byTable := func() ir.Value { return b.callFunction(crc32.SSA.Func("simpleUpdate"), ir.I32, args[:3]) }
	byPolynomial := b.checksum(sum, data)
	return b.when(b.compare(ir.NE, table, ieee), byTable, byPolynomial)
}

// atomic is package sync/atomic on one thread.
func (b library) atomic(name string, args []ir.Value) (ir.Value, bool) {
	is := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case is("runtime_proc"):
		return b.int(0), true
	case !slices.ContainsFunc([]string{"Load", "Store", "Swap", "CompareAndSwap", "Add", "And", "Or"}, is):
		return nil, false
	}
	switch b.intrinsic(Intrinsic{Op: Synchronize}, ir.Void, args[0]); {
	case is("Load"):
		return b.loadRaw(b.result, args[0]), true
	case is("Store"):
		b.storeRaw(args[0], args[1])
		return nil, true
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
