// Maps that are of type sync.Map, and the standard packages that keep their registries in one.
package main

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"net/netip"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unique"
	"weak"
)

type (
	point struct{ X, Y int }
	node  struct{ next *[64]byte }
	table struct {
		name string
		sync.Map
	}
)

var numbers, emptied, nodes, ranged sync.Map

var trace = func() (log []any) {
	note := func(values ...any) { log = append(log, values...) }
	for i := range 500 {
		numbers.Store(i, i*i)
	}
	note(numbers.LoadOrStore(3, "no"))
	note(numbers.LoadOrStore("3", "yes"))
	note(numbers.Swap(4, nil))
	note(numbers.Swap(point{1, 2}, reflect.TypeFor[point]()))
	note(numbers.LoadAndDelete(5))
	note(numbers.LoadAndDelete(5))
	note(numbers.CompareAndSwap(6, 36, "six"), numbers.CompareAndSwap(7, 36, "seven"), numbers.CompareAndSwap(-1, nil, 0))
	note(numbers.CompareAndDelete(8, 64), numbers.CompareAndDelete(9, 64))
	note(numbers.Load(nil))
	numbers.Store(nil, &numbers)
	emptied.Store(1, 1)
	emptied.Clear()
	emptied.Range(func(_, _ any) bool { panic("an entry is left") })
	return log
}()

var inner = func() *table {
	t := &table{name: "inner"}
	t.Store(&trace, "by address")
	return t
}()

func init() {
	for i := range 40 {
		nodes.Store(i, new(node))
	}
}

func init() { // kept: map-order
	n := 0
	ranged.Store(1, 1)
	ranged.Store(2, 2)
	ranged.Range(func(_, _ any) bool { n++; return true })
	ranged.Store(n, ranged.CompareAndSwap(n, 2, 3))
}

func init() { gob.Register(point{}) }

var (
	private = netip.MustParsePrefix("10.0.0.0/8")
	local   = netip.MustParseAddr("fe80::1")
	zoned   = netip.MustParseAddr("fe80::1%eth0") // kept: external-call
	handle  = unique.Make("x")                    // kept: shared-state
)

func dump(m *sync.Map) (list []string) {
	for key, value := range m.Range {
		if again, ok := m.Load(key); !ok || again != value {
			panic(key)
		}
		list = append(list, fmt.Sprintf("%T %[1]v %T", key, value))
	}
	slices.Sort(list)
	return list
}

// isCollected reports whether what a deleted entry has come to hold is let go.
func isCollected() bool {
	value, _ := nodes.LoadAndDelete(7)
	value.(*node).next = new([64]byte)
	w := weak.Make(value.(*node).next)
	runtime.GC()
	return w.Value() == nil
}

func main() {
	fmt.Println(trace, dump(&numbers), dump(&emptied))
	var group sync.WaitGroup
	for n := range 4 {
		group.Go(func() {
			for i := n; i < 1000; i += 4 {
				if emptied.Store(i, new(int)); i%3 == 0 {
					numbers.Delete(i)
				} else {
					numbers.LoadOrStore(i, fmt.Sprint(i))
				}
			}
		})
	}
	group.Wait()
	runtime.GC()
	fmt.Println(dump(&numbers), len(dump(&emptied)), numbers.CompareAndSwap(1, 1, 2), isCollected(), len(dump(&nodes)))
	fmt.Println(inner.Load(&trace))

	var wire bytes.Buffer
	var sent, received any = point{3, 4}, nil
	fmt.Println(gob.NewEncoder(&wire).Encode(&sent), wire.Bytes())
	fmt.Println(gob.NewDecoder(&wire).Decode(&received), received)
	fmt.Println(private.Contains(netip.AddrFrom4([4]byte{10, 1, 2, 3})), zoned.WithZone("") == local, local.WithZone("eth0") == zoned, handle == unique.Make("x"))
}
