package lower

import (
	"go/types"
	"reflect"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir"
)

// reflection emits the functions that package reflect leaves to the runtime, and those that would
// look through all the executable's types or methods.
func (b library) reflection(fn *ssa.Function, name string, args []ir.Value) (ir.Value, bool) {
	sizeOf := func(descriptor ir.Value) ir.Value { return b.loadRaw(b.word, descriptor) }
	times := func(descriptor, count ir.Value) ir.Value { return b.binary(ir.OpMul, sizeOf(descriptor), count) }
	switch name {
	case "escapes", "contentEscapes": // they only speak to escape analysis
	case "memmove":
		b.move(args[0], args[1], args[2])
	case "typedmemmove":
		b.move(args[1], args[2], sizeOf(args[0]))
	case "typedmemclr":
		b.clear(args[1], sizeOf(args[0]))
	case "typedarrayclear":
		b.clear(args[1], times(args[0], args[2]))
	case "typedslicecopy":
		room, length := b.part(args[1], 1), b.part(args[2], 1)
		count := b.choose(b.compare(ir.SLT, room, length), room, length)
		b.move(b.part(args[1], 0), b.part(args[2], 0), times(args[0], count))
		return count, true
	case "isZero": // it goes by words once the address is aligned
		return b.intrinsic(Intrinsic{Op: IsZero}, ir.I8, b.part(args[0], 0), b.part(args[0], 1)), true
	case "unsafe_New":
		return b.intrinsic(Intrinsic{Op: AllocateType}, ir.Ptr, args[0], b.int(1)), true
	case "unsafe_NewArray":
		return b.intrinsic(Intrinsic{Op: AllocateType}, ir.Ptr, args...), true
	case "growslice":
		return b.intrinsic(Intrinsic{Op: GrowSlice}, b.slice, args...), true
	case "ifaceE2I":
		b.storeRaw(args[2], b.join(b.intrinsic(Intrinsic{Op: AssertTo}, ir.Ptr, b.part(args[1], 0), args[0]), b.part(args[1], 1)))
	case "implements":
		return b.intrinsic(Intrinsic{Op: Implements}, ir.I8, args[1], args[0]), true
	case ".ptrTo":
		return b.intrinsic(Intrinsic{Op: PointerTo}, ir.Ptr, args[0]), true
	case "resolveNameOff":
		return b.intrinsic(Intrinsic{Op: ResolveName}, ir.Ptr, args[1]), true
	case "getStaticuint64s":
		return b.Global(SmallNumbers{}), true
	case "mapIterStart":
		b.storeRaw(b.iterator(fn, "typ"), args[0])
		b.storeRaw(b.iterator(fn, "m"), args[1])
		b.advance(fn)
	case "mapIterNext":
		b.advance(fn)
	default:
		return b.reflectedMap(name, args)
	}
	return nil, true
}

// iterator returns the address of a field of the map iterator that is a function's last argument.
func (b library) iterator(fn *ssa.Function, name string) ir.Value {
	args := b.arguments()
	fields := Elem(fn.Signature.Params().At(len(args) - 1).Type()).Underlying().(*types.Struct)
	return b.field(args[len(args)-1], fields, gosyntax.FieldIndex(fields, name))
}

// advance moves an iterator on. Its key is nil before the first entry and after the last.
func (b library) advance(fn *ssa.Function) {
	key := b.iterator(fn, "key")
	next := b.intrinsic(Intrinsic{Op: ReflectNext}, ir.StructOf(ir.Ptr, ir.Ptr), b.loadRaw(ir.Ptr, b.iterator(fn, "m")), key)
	b.storeRaw(key, b.part(next, 0))
	b.storeRaw(b.iterator(fn, "elem"), b.part(next, 1))
}

func (b library) reflectedMap(name string, args []ir.Value) (ir.Value, bool) {
	name, byString := strings.CutSuffix(strings.TrimSuffix(name, "0"), "_faststr")
	access := func(op Op, result *ir.Type) ir.Value {
		key := args[2]
		if byString {
			key = b.spill(types.Typ[types.String], key)
		}
		return b.intrinsic(Intrinsic{Op: op}, result, args[1], key, args[0])
	}
	switch name {
	case "makemap":
		return b.intrinsic(Intrinsic{Op: MakeMap}, ir.Ptr, args[0]), true
	case "maplen":
		return b.intrinsic(Intrinsic{Op: MapLen}, b.word, args[0]), true
	case "mapaccess":
		return access(MapFind, ir.Ptr), true
	case "mapassign":
		elem := b.loadRaw(ir.Ptr, b.element(args[0], b.int(b.Size(b.typeRecord)+b.Word), 1))
		b.move(access(MapAssign, ir.Ptr), args[3], b.loadRaw(b.word, elem))
	case "mapdelete":
		access(MapDelete, ir.Void)
	case "mapclear":
		b.intrinsic(Intrinsic{Op: MapClear}, ir.Void, args[1])
	default:
		return nil, false
	}
	return nil, true
}

// seeReflectedCapacity starts each method of reflect.Value that depends on a slice's capacity. A
// slice need not escape to be given to reflection, so its array may be on the stack.
func (b library) seeReflectedCapacity(fn *ssa.Function) {
	if fn.Pkg == nil || fn.Pkg.Pkg.Path() != "reflect" || fn.Signature.Recv() == nil {
		return
	}
	switch fn.Name() {
	case "Cap", "grow", "SetCap", "SetLen", "Slice", "Slice3":
		const kindBits = 1<<5 - 1
		value := b.arguments()[0]
		kind := b.binary(ir.OpAnd, b.part(value, 2), b.int(kindBits))
		b.onlyIf(b.compare(ir.EQ, kind, b.int(int64(reflect.Slice))), func() {
			b.intrinsic(Intrinsic{Op: SeeCapacity}, ir.Void, b.loadRaw(ir.Ptr, b.part(value, 1)))
		})
	}
}

// missMethod starts reflect.Type's MethodByName. Our descriptors list no methods, but a library that
// looks for an optional one mostly finds that the type has none.
func (b library) missMethod(fn *ssa.Function) {
	if fn.Name() != "MethodByName" || fn.String() != "(*reflect.rtype).MethodByName" {
		return
	}
	found, missing := b.body.NewBlock(), b.body.NewBlock()
	b.branch(b.intrinsic(Intrinsic{Op: HasMethod}, ir.I1, b.arguments()...), found, missing)
	b.block = missing
	results := fn.Signature.Results()
	b.ret(b.join(b.zero(results.At(0).Type()), b.zero(results.At(1).Type())))
	b.block = found
}
