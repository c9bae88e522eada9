package lower

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

const outOfRange = "an index or a length is out of range"

// count returns an index or a length as a word. A negative one is too large to pass any bound.
func (b *builder) count(v ssa.Value) ir.Value {
	x := b.value(v)
	if x.Type().Bits > b.word.Bits {
		b.refuseIf(b.compare(ir.UGE, x, like(x, 1<<(b.word.Bits-1))), report.Panic, outOfRange)
	}
	return b.resize(x, b.word, isSigned(v.Type()))
}

// sequence returns the extent of a string, a slice, an array or a pointer to an array.
func (b *builder) sequence(v ssa.Value) (base, length, capacity ir.Value) {
	x := b.value(v)
	switch t := v.Type().Underlying().(type) {
	case *types.Array:
		return b.spill(t, x), b.int(t.Len()), b.int(t.Len())
	case *types.Pointer:
		n := b.int(t.Elem().Underlying().(*types.Array).Len())
		return b.address(v), n, n
	case *types.Slice:
		return b.part(x, 0), b.part(x, 1), b.part(x, 2)
	}
	length = b.part(x, 1)
	return b.part(x, 0), length, length
}

func (b *builder) index(v, index ssa.Value, elem types.Type) ir.Value {
	base, length, _ := b.sequence(v)
	i := b.count(index)
	b.refuseIf(b.compare(ir.UGE, i, length), report.Panic, outOfRange)
	return b.element(base, i, b.Size(elem))
}

func (b *builder) reslice(v *ssa.Slice) ir.Value {
	base, high, limit := b.sequence(v.X)
	low := b.int(0)
	if _, isSlice := v.X.Type().Underlying().(*types.Slice); isSlice && v.High != nil && b.showsCapacity {
		b.onlyIf(b.compare(ir.UGT, b.count(cmp.Or(v.Max, v.High)), high), func() {
			b.intrinsic(Intrinsic{Op: SeeCapacity}, ir.Void, base)
		})
	}
	bounded := func(operand ssa.Value, bound ir.Value) ir.Value {
		n := b.count(operand)
		b.refuseIf(b.compare(ir.UGT, n, bound), report.Panic, outOfRange)
		return n
	}
	if v.Max != nil {
		limit = bounded(v.Max, limit)
	}
	if v.High != nil {
		high = bounded(v.High, limit)
	}
	isString := is(v.Type(), types.IsString)
	if v.Low != nil {
		// Like gc, make no pointer past the end of an object.
		low = bounded(v.Low, high)
		empty := b.compare(ir.EQ, low, pick(isString, high, limit))
		base = b.element(base, b.choose(empty, b.int(0), low), b.Size(Elem(v.Type())))
	}
	if isString {
		return b.join(base, b.binary(ir.OpSub, high, low))
	}
	return b.join(base, b.binary(ir.OpSub, high, low), b.binary(ir.OpSub, limit, low))
}

func (b *builder) arrayPointer(v *ssa.SliceToArrayPointer) ir.Value {
	base, length, _ := b.sequence(v.X)
	b.refuseIf(b.compare(ir.ULT, length, b.int(Elem(v.Type()).Underlying().(*types.Array).Len())), report.Panic, outOfRange)
	return base
}

func (b *builder) makeSlice(v *ssa.MakeSlice) ir.Value {
	length, capacity := b.count(v.Len), b.count(v.Cap)
	b.refuseIf(b.compare(ir.SLT, capacity, b.int(0)), report.Panic, outOfRange)
	b.refuseIf(b.compare(ir.UGT, length, capacity), report.Panic, outOfRange)
	return b.join(b.allocate(Elem(v.Type()), capacity), length, capacity)
}

func (b *builder) convertString(v *ssa.Convert) ir.Value {
	from, to, x := v.X.Type(), v.Type(), b.value(v.X)
	switch {
	case is(from, types.IsString) && is(to, types.IsString):
		return x
	case is(from, types.IsInteger):
		return b.intrinsic(Intrinsic{Op: EncodeRune}, b.text, b.resize(x, ir.I64, isSigned(from)))
	case b.Size(Elem(from)) > 1:
		return b.intrinsic(Intrinsic{Op: EncodeRunes}, b.text, x)
	case is(to, types.IsString):
		length := b.part(x, 1)
		return b.join(b.duplicate(Elem(from), b.part(x, 0), length), length)
	case b.Size(Elem(to)) > 1:
		x = b.intrinsic(Intrinsic{Op: DecodeRunes}, b.text, x)
	}
	elem, base, length := Elem(to), b.part(x, 0), b.part(x, 1)
	if b.syntax.convertsConstant(v) { // gc copies it into an array of its own size
		return b.join(b.duplicate(elem, base, length), length, length)
	}
	op := Intrinsic{Op: CopyText, Type: elem}
	if b.showsCapacity {
		op.Doubt = Doubt{Site: v.Pos(), In: b.Program.Holder(v), MayStay: !b.escaping, MayInline: b.Program.IsOneExpression(v.Parent())}
	}
	return b.intrinsic(op, b.slice, base, length)
}

func (b *builder) mapAccess(op Op, result *ir.Type, m, key ssa.Value) ir.Value {
	t := m.Type().Underlying().(*types.Map)
	return b.intrinsic(Intrinsic{Op: op, Type: t}, result, b.value(m), b.spill(t.Key(), b.value(key)))
}

func (b *builder) mapUpdate(in *ssa.MapUpdate) {
	if b.syntax.mayRepeatKey[in.Pos()] { // gc adds the constant entries of a literal first
		found := b.compare(ir.NE, b.mapAccess(MapFind, ir.Ptr, in.Map, in.Key), null)
		b.refuseIf(found, report.EvaluationOrder, "a map literal has the same key twice")
	}
	b.store(Elem(in.Map.Type()), b.mapAccess(MapAssign, ir.Ptr, in.Map, in.Key), b.value(in.Value))
}

func (b *builder) lookup(v *ssa.Lookup) ir.Value {
	if is(v.X.Type(), types.IsString) {
		return b.load(v.Type(), b.index(v.X, v.Index, v.Type()))
	}
	elem, address := Elem(v.X.Type()), b.mapAccess(MapFind, ir.Ptr, v.X, v.Index)
	found := b.compare(ir.NE, address, null)
	value := b.when(found, func() ir.Value { return b.load(elem, address) }, b.zero(elem))
	if v.CommaOk {
		return b.join(value, b.boolean(found))
	}
	return value
}

// startRange returns the address of a word that tells how far a loop has come.
func (b *builder) startRange() ir.Value {
	state := b.slot(b.Word)
	b.storeRaw(state, b.int(0))
	return state
}

// next returns whether there is another element, its key and its value.
func (b *builder) next(v *ssa.Next) ir.Value {
	state, over := b.value(v.Iter), v.Iter.(*ssa.Range).X
	if v.IsString {
		at := b.loadRaw(b.word, state)
		decoded := b.intrinsic(Intrinsic{Op: DecodeRune}, ir.StructOf(ir.I32, b.word), b.value(over), at)
		b.storeRaw(state, b.part(decoded, 1))
		return b.join(b.boolean(b.compare(ir.ULT, at, b.part(b.value(over), 1))), at, b.part(decoded, 0))
	}
	t := over.Type().Underlying().(*types.Map)
	anyOrder := slices.ContainsFunc(b.mapLoops, func(l *mapLoop) bool { return l.next == v && l.anyOrder })
	entry := b.intrinsic(Intrinsic{Op: MapNext}, ir.Ptr, b.value(over), state, b.int(pick[int64](anyOrder, 1, 0)))
	b.storeRaw(state, entry)
	found, fields := b.compare(ir.NE, entry, null), gosyntax.Record(t.Key(), t.Elem())
	member := func(i int) ir.Value {
		t := fields.Field(i).Type()
		return b.when(found, func() ir.Value { return b.load(t, b.field(entry, fields, i)) }, b.zero(t))
	}
	return b.join(b.boolean(found), member(0), member(1))
}
