package machine

import (
	"cmp"
	"go/types"
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A Map is the Owner of the object that a map value points to.
type Map struct {
	Type    types.Type      // as it was given to make
	Entry   *types.Struct   // a key and an element
	Package *source.Package // whose initializer made it

	allocation *Allocation
	entries    map[string]entry
	added      int
}

type entry struct {
	object *memory.Object
	serial int
}

// Entries returns the objects that hold a key and its element, oldest first.
func (t *Map) Entries() []*memory.Object {
	sorted := slices.SortedFunc(maps.Values(t.entries), func(a, b entry) int { return cmp.Compare(a.serial, b.serial) })
	objects := make([]*memory.Object, len(sorted))
	for i, e := range sorted {
		objects[i] = e.object
	}
	return objects
}

func (m *Machine) mapModel(in lower.Intrinsic) func(*engine.Call) {
	switch in.Op {
	case lower.MakeMap:
		t := in.Type.Underlying().(*types.Map)
		record := gosyntax.Record(t.Key(), t.Elem())
		model := Map{Type: in.Type, Entry: record, allocation: &Allocation{Elem: record}}
		return func(c *engine.Call) { c.Return(m.makeMap(c, model).Pointer()) }
	case lower.MapFind:
		return func(c *engine.Call) {
			t := m.table(c, false)
			c.Return(m.element(t, t.entries[m.key(c, in.Type)]))
		}
	case lower.MapAssign:
		return func(c *engine.Call) { m.assign(c, in.Type) }
	case lower.MapDelete:
		return func(c *engine.Call) { m.table(c, true).set(c, m.key(c, in.Type), entry{}) }
	case lower.MapLen:
		return func(c *engine.Call) { c.ReturnInt(int64(len(m.table(c, false).entries))) }
	case lower.MapClear:
		return func(c *engine.Call) {
			t := m.table(c, true)
			for key := range t.entries {
				t.set(c, key, entry{})
			}
		}
	case lower.MapClone:
		return m.cloneMap
	case lower.MapNext:
		return m.nextEntry
	}
	return nil
}

func (m *Machine) makeMap(c *engine.Call, like Map) *memory.Object {
	like.Package, like.entries = m.running.Package, map[string]entry{}
	p := c.Allocate(1, 1, &like)
	c.StoreUint(p, 1, 0)
	return c.Object(p)
}

// table returns the map that is the first argument, provided that its access level allows the use.
// A nil map has no entries.
func (m *Machine) table(c *engine.Call, writing bool) *Map {
	p := c.Arg(0)
	if c.IsNull(p) {
		return &Map{}
	}
	t, ok := c.Object(p).Owner.(*Map)
	if !ok {
		c.Refuse(report.UndefinedBehavior, "uses something else as a map")
	}
	if c.Load(p, 1); writing {
		c.StoreUint(p, 1, 0)
	}
	return t
}

func (m *Machine) key(c *engine.Call, mapType types.Type) string {
	k := key{Machine: m, call: c}
	if k.add(mapType.Underlying().(*types.Map).Key(), c.Arg(1)); k.nan {
		c.Refuse(report.FloatingPoint, "uses a NaN as a key")
	}
	return string(k.bytes)
}

func (m *Machine) element(t *Map, e entry) memory.Value {
	if e.object == nil {
		return memory.Value{}
	}
	return e.object.Pointer().Add(uint64(m.Offset(t.Entry, 1)))
}

// set adds an entry, or deletes one if e is zero.
func (t *Map) set(c *engine.Call, key string, e entry) {
	put := func(e entry) {
		if e.object == nil {
			delete(t.entries, key)
		} else {
			t.entries[key] = e
		}
	}
	old := t.entries[key]
	c.OnRollback(func() { put(old) })
	put(e)
}

func (m *Machine) insert(c *engine.Call, t *Map, key string) entry {
	t.added++
	e := entry{c.Object(m.allocate(c, t.allocation, 1)), t.added}
	t.set(c, key, e)
	return e
}

func (m *Machine) assign(c *engine.Call, mapType types.Type) {
	t, key := m.table(c, true), m.key(c, mapType)
	if t.entries == nil {
		c.Refuse(report.Panic, "assigns to an entry of a nil map")
	}
	e, ok := t.entries[key]
	if !ok {
		e = m.insert(c, t, key)
	}
	// Like the runtime, take the newer of two equal keys, such as 0.0 and -0.0.
	c.Copy(e.object.Pointer(), c.Arg(1), uint64(m.Size(t.Entry.Field(0).Type())))
	c.Return(m.element(t, e))
}

func (m *Machine) cloneMap(c *engine.Call) {
	t := m.table(c, false)
	object := m.makeMap(c, *t)
	for _, key := range slices.Sorted(maps.Keys(t.entries)) {
		e := m.insert(c, object.Owner.(*Map), key)
		c.Copy(e.object.Pointer(), t.entries[key].object.Pointer(), uint64(m.Size(t.Entry)))
	}
	c.Return(object.Pointer())
}

// nextEntry serves only loops that have no choice of order.
func (m *Machine) nextEntry(c *engine.Call) {
	t, previous := m.table(c, false), c.Arg(1)
	c.Return(memory.Value{})
	for _, e := range t.entries {
		switch p := e.object.Pointer(); {
		case len(t.entries) > 1 || !previous.IsNull() && previous != p:
			c.Refuse(report.MapOrder, "ranges over a map")
		case previous.IsNull():
			c.Return(p)
		}
	}
}
