package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/ir"
)

// cached replaces the standard library's uses of its own pools and caches, which are invisible to
// its callers. A pool keeps nothing, and a cache lasts for one run.
func (b library) cached(fn *ssa.Function, operands []ssa.Value, args []ir.Value) (ir.Value, bool) {
	if fn.Pkg == nil || fn.Pkg.Pkg.Path() != "sync" || fn.Signature.Recv() == nil {
		return nil, false
	}
	switch fn.String() {
	case "(*sync.Pool).Put":
		return nil, true
	case "(*sync.Pool).Get":
		return b.newItem(fn, args[0]), true
	case "(*sync.Map).Load", "(*sync.Map).LoadOrStore", "(*sync.Map).Store":
		if v, ok := operands[0].(*ssa.Global); ok && gc.IsPrivateCache(v.Pkg.Pkg.Path(), v.Name()) {
			return b.useCache(fn.Name(), args), true
		}
	}
	return nil, false
}

// pooled replaces the program's own uses of a sync.Pool, which the machine checks.
func (b library) pooled(fn *ssa.Function, args []ir.Value) (ir.Value, bool) {
	if fn.Pkg == nil || fn.Pkg.Pkg.Path() != "sync" {
		return nil, false
	}
	switch fn.String() {
	case "(*sync.Pool).Put":
		b.intrinsic(Intrinsic{Op: PoolPut}, ir.Void, b.notNil(args[0]), args[1])
		return nil, true
	case "(*sync.Pool).Get":
		item := b.intrinsic(Intrinsic{Op: PoolGet}, b.iface, b.notNil(args[0]))
		return b.when(b.compare(ir.EQ, b.part(item, 0), null), func() ir.Value {
			made := b.newItem(fn, args[0])
			b.intrinsic(Intrinsic{Op: PoolMade}, ir.Void)
			return made
		}, item), true
	}
	return nil, false
}

// newItem is the method Get of an empty pool.
func (b library) newItem(get *ssa.Function, address ir.Value) ir.Value {
	pool := Elem(get.Signature.Recv().Type()).Underlying().(*types.Struct)
	_, path, _ := types.LookupFieldOrMethod(pool, true, nil, "New")
	create := b.intrinsic(Intrinsic{Op: LoadUnchanging}, ir.Ptr, b.field(address, pool, path[0]))
	return b.when(b.compare(ir.NE, create, null), func() ir.Value { return b.callValue(create, b.iface) }, &ir.Zero{Typ: b.iface})
}

// useCache is a method of sync.Map, on an ordinary map that stands in for the receiver.
func (b library) useCache(method string, args []ir.Value) ir.Value {
	anything := types.NewInterfaceType(nil, nil)
	t := types.NewMap(anything, anything)
	table, key := b.intrinsic(Intrinsic{Op: Cache, Type: t}, ir.Ptr, args[0]), b.spill(anything, args[1])
	store := func() { b.storeRaw(b.intrinsic(Intrinsic{Op: MapAssign, Type: t}, ir.Ptr, table, key), args[2]) }
	if method == "Store" {
		store()
		return nil
	}
	element := b.intrinsic(Intrinsic{Op: MapFind, Type: t}, ir.Ptr, table, key)
	found, otherwise := b.compare(ir.NE, element, null), ir.Value(&ir.Zero{Typ: b.iface})
	if method == "LoadOrStore" {
		b.onlyIf(b.compare(ir.EQ, element, null), store)
		otherwise = args[2]
	}
	return b.join(b.when(found, func() ir.Value { return b.loadRaw(b.iface, element) }, otherwise), b.boolean(found))
}
