package machine

import (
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
	IsSync  bool            // it is the root of a sync.Map

	allocation *Allocation
	entries    map[string]entry
	history    []string // the key of each entry that has ever been added, by its serial

	// Of the last run that has added or deleted an entry:
	changedIn uint64           // its start
	earlier   int              // the length of the history then
	deleted   []*memory.Object // the earlier ones that it has deleted
}

type entry struct {
	object *memory.Object
	serial int
}

// Len returns the number of entries.
func (t *Map) Len() int { return len(t.entries) }

// Entries returns the objects that hold a key and its element, oldest first.
func (t *Map) Entries() []*memory.Object { return t.objects(t.keysSince(0)) }

// keysSince returns the keys of the entries whose serials are at least first, oldest first.
func (t *Map) keysSince(first int) (keys []string) {
	for i, key := range t.history[first:] {
		if e, ok := t.entries[key]; ok && e.serial == first+i {
			keys = append(keys, key)
		}
	}
	return keys
}

func (t *Map) objects(keys []string) []*memory.Object {
	objects := make([]*memory.Object, len(keys))
	for i, key := range keys {
		objects[i] = t.entries[key].object
	}
	return objects
}

// Changes returns the entries that the last run has added to a map, and the older ones that it has
// deleted. It takes no longer than that run did, however large the map is.
func (m *Machine) Changes(t *Map) (added, deleted []*memory.Object) {
	if t.changedIn != m.run.start {
		return nil, nil
	}
	return t.objects(t.keysSince(t.earlier)), t.deleted
}

// A mapState is the part of the runtime that keeps maps.
type mapState struct {
	*Machine
	caches map[memory.Value]memory.Value // by the address of the sync.Map that each stands in for
	loops
}

func (m *mapState) reset() {
	m.caches, m.loops = map[memory.Value]memory.Value{}, loops{unvisited: map[memory.Value][]*memory.Object{}}
}

func (m *mapState) model(in lower.Intrinsic) func(*engine.Call) {
	typeOf := func(c *engine.Call) types.Type {
		if in.Type == nil {
			return m.dynamicType(c, c.Arg(c.NumArgs()-1))
		}
		return in.Type
	}
	switch in.Op {
	case lower.MakeMap, lower.MakeSyncMap:
		kinds := map[types.Type]*Map{}
		return func(c *engine.Call) {
			t := typeOf(c)
			if kinds[t] == nil {
				kinds[t] = mapOfType(t)
				kinds[t].IsSync = in.Op == lower.MakeSyncMap
			}
			c.Return(m.makeMap(c, kinds[t]).Pointer())
		}
	case lower.Cache:
		like := mapOfType(in.Type)
		return func(c *engine.Call) {
			if m.caches[c.Arg(0)].IsNull() {
				m.caches[c.Arg(0)] = m.makeMap(c, like).Pointer()
			}
			c.Return(m.caches[c.Arg(0)])
		}
	case lower.MapFind:
		return func(c *engine.Call) {
			t, key := m.keyed(c, typeOf(c), reading)
			c.Return(m.element(t, t.entries[key]))
		}
	case lower.MapAssign:
		return func(c *engine.Call) { m.assign(c, typeOf(c)) }
	case lower.MapDelete:
		return func(c *engine.Call) {
			t, key := m.keyed(c, typeOf(c), writing)
			m.remove(c, t, key)
		}
	case lower.MapLen:
		return func(c *engine.Call) { c.ReturnInt(int64(m.whole(c, reading).Len())) }
	case lower.MapClear:
		return func(c *engine.Call) {
			t := m.whole(c, writing)
			for _, key := range slices.Sorted(maps.Keys(t.entries)) {
				m.remove(c, t, key)
			}
		}
	case lower.MapClone:
		return m.clone
	}
	return m.loopModel(in)
}

func mapOfType(t types.Type) *Map {
	u := t.Underlying().(*types.Map)
	record := gosyntax.Record(u.Key(), u.Elem())
	return &Map{Type: t, Entry: record, allocation: &Allocation{Elem: record, IsEntry: true}}
}

func (m *mapState) makeMap(c *engine.Call, like *Map) *memory.Object {
	t := &Map{Type: like.Type, Entry: like.Entry, Package: m.running.Package, IsSync: like.IsSync, allocation: like.allocation, entries: map[string]entry{}}
	p := c.Allocate(1, 1, t)
	c.StoreUint(p, 1, 0)
	m.watcher.unwatched = append(m.watcher.unwatched, c.Object(p))
	return c.Object(p)
}

// A use is a read or a write.
type use bool

const reading, writing use = false, true

// table returns the map that is the first argument, provided that its access level allows the use.
// A nil map has no entries.
func (m *mapState) table(c *engine.Call, how use) *Map {
	p := c.Arg(0)
	if c.IsNull(p) {
		return &Map{}
	}
	t, ok := c.Object(p).Owner.(*Map)
	if !ok {
		c.Refuse(report.UndefinedBehavior, "uses something else as a map")
	}
	if c.Load(p, 1); how == writing {
		c.StoreUint(p, 1, 0)
	}
	return t
}

// whole is table for a use of all the keys.
func (m *mapState) whole(c *engine.Call, how use) *Map {
	t := m.table(c, how)
	for _, l := range m.loopsYoungerThan(c) {
		l.useAll(c, t, how)
	}
	return t
}

// keyed is table for a use of the key at the address that is the second argument.
func (m *mapState) keyed(c *engine.Call, mapType types.Type, how use) (*Map, string) {
	t, k := m.table(c, how), key{Machine: m.Machine, call: c}
	if k.add(mapType.Underlying().(*types.Map).Key(), c.Arg(1)); k.nan {
		c.Refuse(report.FloatingPoint, "uses a NaN as a key")
	}
	encoded := string(k.bytes)
	for _, l := range m.loopsYoungerThan(c) {
		l.useKey(c, t, encoded, how)
	}
	return t, encoded
}

func (m *mapState) element(t *Map, e entry) memory.Value {
	if e.object == nil {
		return memory.Value{}
	}
	return e.object.Pointer().Add(uint64(m.Offset(t.Entry, 1)))
}

// beginChange starts the record of what this run does to a map, if it has none.
func (m *mapState) beginChange(c *engine.Call, t *Map) {
	if t.changedIn != m.run.start {
		earlier := len(t.history)
		t.changedIn, t.earlier, t.deleted = m.run.start, earlier, nil
		c.OnRollback(func() { t.history = t.history[:earlier] })
	}
}

func (m *mapState) insert(c *engine.Call, t *Map, key string) entry {
	return m.adopt(c, t, key, c.Object(m.allocate(c, t.allocation, 1)))
}

func (m *mapState) adopt(c *engine.Call, t *Map, key string, object *memory.Object) entry {
	m.beginChange(c, t)
	e := entry{object, len(t.history)}
	t.entries[key], t.history = e, append(t.history, key)
	c.OnRollback(func() { delete(t.entries, key) })
	return e
}

func (m *mapState) remove(c *engine.Call, t *Map, key string) {
	old, ok := t.entries[key]
	if !ok {
		return
	}
	if m.beginChange(c, t); old.serial < t.earlier {
		t.deleted = append(t.deleted, old.object)
	}
	delete(t.entries, key)
	c.OnRollback(func() { t.entries[key] = old })
}

func (m *mapState) assign(c *engine.Call, mapType types.Type) {
	t, key := m.keyed(c, mapType, writing)
	if t.entries == nil {
		c.Refuse(report.Panic, "assigns to an entry of a nil map")
	}
	e, ok := t.entries[key]
	if !ok {
		m.checkInsertion(c, t)
		e = m.insert(c, t, key)
	}
	// Like the runtime, take the newer of two equal keys, such as 0.0 and -0.0.
	c.Copy(e.object.Pointer(), c.Arg(1), uint64(m.Size(t.Entry.Field(0).Type())))
	c.Return(m.element(t, e))
}

func (m *mapState) clone(c *engine.Call) {
	t := m.whole(c, reading)
	object := m.makeMap(c, t)
	for _, key := range t.keysSince(0) {
		e := m.insert(c, object.Owner.(*Map), key)
		c.Copy(e.object.Pointer(), t.entries[key].object.Pointer(), uint64(m.Size(t.Entry)))
	}
	c.Return(object.Pointer())
}
