package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// A syncMap emits the methods of sync.Map. The shape of its tree depends on each process's hash, so
// its root points to an ordinary map here, from which start-up builds the tree.
type syncMap struct {
	*emitter
	header   *types.Struct
	receiver ir.Value
	anything types.Type
}

// Trie returns the layout of a sync.Map.
func (m *Module) Trie() gc.Trie { return gc.TrieOf(m.standard(gc.TriePackage).Pkg.Scope()) }

func (m *Module) standard(path string) *ssa.Package { return m.Program.SSA.ImportedPackage(path) }

func (b library) syncMap(fn *ssa.Function, args []ir.Value) (ir.Value, bool) {
	if receiver := fn.Signature.Recv(); receiver == nil || receiver.Type().String() != "*sync.Map" {
		return nil, false
	}
	m := syncMap{b.emitter, b.Trie().Header, b.notNil(args[0]), types.NewInterfaceType(nil, nil)}
	b.intrinsic(Intrinsic{Op: Synchronize}, ir.Void, m.receiver)
	switch fn.Name() {
	case "Load":
		return m.found(m.load(args[1])), true
	case "Store", "Swap":
		previous, found := m.load(args[1])
		m.store(args[1], args[2])
		return m.found(previous, found), true
	case "LoadOrStore":
		actual, found := m.load(args[1])
		return m.found(b.when(b.compare(ir.EQ, found, like(found, 0)), func() ir.Value { return m.store(args[1], args[2]) }, actual), found), true
	case "Delete", "LoadAndDelete":
		previous, found := m.load(args[1])
		b.onlyIf(found, func() { m.access(MapDelete, ir.Void, args[1]) })
		return m.found(previous, found), true
	case "CompareAndSwap":
		return m.ifHolds(args[1], args[2], func() { m.store(args[1], args[3]) }), true
	case "CompareAndDelete":
		return m.ifHolds(args[1], args[2], func() { m.access(MapDelete, ir.Void, args[1]) }), true
	case "Clear":
		m.reset()
	case "Range":
		b.refuseIf(b.compare(ir.NE, b.intrinsic(Intrinsic{Op: MapLen}, b.word, m.table()), b.int(0)), report.MapOrder, "ranges over a sync.Map")
	default:
		return nil, false
	}
	return nil, true
}

func (m syncMap) at(name string) ir.Value {
	return m.field(m.receiver, m.header, gosyntax.FieldIndex(m.header, name))
}

func (m syncMap) table() ir.Value { return m.loadRaw(ir.Ptr, m.at("root")) }

func (m syncMap) mapType() types.Type { return types.NewMap(m.anything, m.anything) }

func (m syncMap) reset() {
	runtime := m.standard("runtime")
	m.storeRaw(m.at("root"), m.intrinsic(Intrinsic{Op: MakeSyncMap, Type: m.mapType()}, ir.Ptr))
	m.storeRaw(m.at("keyHash"), m.Global(FuncValue{runtime.Func(gc.TrieHash)}))
	m.storeRaw(m.at("valEqual"), m.Global(FuncValue{runtime.Func(gc.TrieEqual)}))
	m.storeRaw(m.at("inited"), ir.ConstInt(ir.I32, 1))
}

func (m syncMap) access(op Op, result *ir.Type, key ir.Value) ir.Value {
	return m.intrinsic(Intrinsic{Op: op, Type: m.mapType()}, result, m.table(), m.spill(m.anything, key))
}

func (m syncMap) load(key ir.Value) (value, found ir.Value) {
	element := m.access(MapFind, ir.Ptr, key)
	found = m.compare(ir.NE, element, null)
	return m.when(found, func() ir.Value { return m.loadRaw(m.iface, element) }, m.zero(m.anything)), found
}

func (m syncMap) found(value, found ir.Value) ir.Value { return m.join(value, m.boolean(found)) }

func (m syncMap) store(key, value ir.Value) ir.Value {
	m.onlyIf(m.compare(ir.EQ, m.table(), null), m.reset)
	m.storeRaw(m.access(MapAssign, ir.Ptr, key), value)
	return value
}

// ifHolds emits code that runs if a key has a value, and returns whether it does.
func (m syncMap) ifHolds(key, wanted ir.Value, then func()) ir.Value {
	value, found := m.load(key)
	holds := m.when(found, func() ir.Value {
		return m.intrinsic(Intrinsic{Op: Equal, Type: m.anything}, ir.I1, m.spill(m.anything, value), m.spill(m.anything, wanted))
	}, found)
	m.onlyIf(holds, then)
	return m.boolean(holds)
}
