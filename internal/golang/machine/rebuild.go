package machine

import (
	"context"
	"go/types"
	"math"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
)

// A Builder makes blocks and maps as an initializer would. If that fails it ends the [Machine.Rebuild].
type Builder struct {
	machine *Machine
	call    *engine.Call
}

// Rebuild is [Machine.Run] for an initializer whose results are known, and which build puts in memory.
func (m *Machine) Rebuild(ctx context.Context, in *source.Initializer, build func(Builder) error) error {
	m.build = build
	_, _, err := m.call(ctx, lower.Intrinsic{Op: lower.Rebuild}, Task{Initializer: in, MaxSteps: math.MaxInt64 / 4}, Guess{})
	return err
}

func (m *Machine) rebuild(c *engine.Call) { c.Check(m.build(Builder{m, c})) }

// Block returns a zeroed array, or the captures of a closure.
func (b Builder) Block(a *Allocation, size uint64) *memory.Object {
	if a.Closure != nil {
		a.Elem = lower.ClosureType(a.Closure)
	}
	return b.call.Object(b.machine.allocate(b.call, a, size/uint64(b.machine.Size(a.Elem))))
}

// Map returns an empty map.
func (b Builder) Map(t types.Type, isSync bool) *memory.Object {
	like := mapOfType(t)
	like.IsSync = isSync
	return b.machine.maps.makeMap(b.call, like)
}

// Entry returns room for a key and an element of a map, which is not in that map yet.
func (b Builder) Entry(table *memory.Object) *memory.Object {
	return b.call.Object(b.machine.allocate(b.call, table.Owner.(*Map).allocation, 1))
}

// Insert adds an entry whose key is set, and is not in the map.
func (b Builder) Insert(table, entry *memory.Object) {
	t := table.Owner.(*Map)
	b.machine.maps.adopt(b.call, t, b.keyOf(t, entry), entry)
}

// Delete takes an entry out of its map.
func (b Builder) Delete(table, entry *memory.Object) {
	t := table.Owner.(*Map)
	b.machine.maps.remove(b.call, t, b.keyOf(t, entry))
}

func (b Builder) keyOf(t *Map, entry *memory.Object) string {
	k := key{Machine: b.machine, call: b.call}
	k.add(t.Entry.Field(0).Type(), entry.Pointer())
	return string(k.bytes)
}
