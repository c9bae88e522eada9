// A range over a map folds if every order of its turns leaves the same. Maps that result are filled
// at start-up.
package main

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
)

func letters() map[string]int { return map[string]int{"a": 1, "b": 2, "c": 3, "d": 2} }

type record struct{ words []string }

var copied = func() map[string]*record {
	out := map[string]*record{}
	for k, v := range letters() {
		r := &record{}
		for range v {
			r.words = append(r.words, strings.ToUpper(k))
		}
		out[k+k] = r
	}
	return out
}()

var inPlace = func() map[string]int {
	m := letters()
	for k, v := range m {
		if m[k] *= 10; v == 2 {
			delete(m, k)
		}
	}
	return m
}()

var nested = func() map[string]map[string]int {
	out := map[string]map[string]int{}
	for a, x := range letters() {
		row := map[string]int{}
		for b, y := range letters() {
			row[b] = x * y
		}
		out[a] = row
	}
	return out
}()

var totals = func() [4]int {
	sum, odd, bits, most := 0, 0, 0, 0
	for _, v := range letters() {
		if v > 9 {
			return [4]int{}
		}
		sum, bits, most = sum+v, bits|1<<v, max(most, v)
		if v%2 == 1 {
			odd++
		}
	}
	return [4]int{sum, odd, bits, most}
}()

var sorted = func() []string {
	m := letters()
	keys := make([]string, 0, len(m))
	for k, v := range m {
		if v > 1 {
			keys = append(keys, k)
		}
	}
	sort.Strings(keys)
	return keys
}()

var (
	keys, values = slices.Sorted(maps.Keys(letters())), slices.Sorted(maps.Values(letters()))
	equal        = maps.Equal(letters(), letters())
	merged       = func() map[string]int { m := map[string]int{"a": 0, "z": 9}; maps.Copy(m, letters()); return m }()
)

type registry struct {
	sync.RWMutex
	byName map[string]int
	latest int
}

func (r *registry) add(name string, n int) {
	r.Lock()
	defer r.Unlock()
	r.byName[name] = n
}

func register(turn func(r *registry, name string, n int)) *registry {
	r := &registry{byName: map[string]int{}}
	for k, v := range letters() {
		turn(r, k, v)
	}
	return r
}

var locked = register((*registry).add)

// Each of the rest gives a result that depends on the order.

var inverted = func() map[int]string { // kept: map-order
	out := map[int]string{}
	for k, v := range letters() {
		out[v] = k
	}
	return out
}()

var numbered = func() map[string]int { // kept: map-order
	out := map[string]int{}
	for k := range letters() {
		out[k] = len(out)
	}
	return out
}()

var counted = func() map[string]int { // kept: map-order
	out, n := map[string]int{}, 0
	for k := range letters() {
		n++
		out[k] = n
	}
	return out
}()

var peeked = func() map[string]int { // kept: map-order
	out := map[string]int{}
	for k, v := range letters() {
		out[k] = v + out["d"]
	}
	return out
}()

var first = func() string { // kept: map-order
	for k, v := range letters() {
		if v == 2 {
			return k
		}
	}
	return ""
}()

var mixed = func() (n int) { // kept: map-order
	for _, v := range letters() {
		n = n*3 + v
	}
	return n
}()

var alternating = func() (n int) { // kept: map-order
	for _, v := range letters() {
		n = v - n
	}
	return n
}()

var reset = func() (n int) { // kept: map-order
	for _, v := range letters() {
		if n += v; v == 3 {
			n = 0
		}
	}
	return n
}()

var rounded = func() (x float32) { // kept: map-order
	for _, v := range map[int]float32{1: 1e30, 2: 1, 3: -1e30} {
		x += v
	}
	return x
}()

var inFrame = func() int { // kept: map-order
	var last [1]int
	for _, v := range letters() {
		last[0] = v
	}
	return last[0]
}()

var onHeap = func() int { // kept: map-order
	last := new(int)
	*last = 1
	set := func(v int) { *last = v }
	for _, v := range letters() {
		set(v)
	}
	return *last
}()

var global int

var inGlobal = func() int { // kept: map-order
	global = 1
	for _, v := range letters() {
		global = v
	}
	return global
}()

var shrunk = func() map[string]int { // kept: map-order
	m := map[string]int{"a": 1, "b": 1}
	for k := range m {
		delete(m, map[string]string{"a": "b", "b": "a"}[k])
	}
	return m
}()

var regrown = func() (n int) { // kept: map-order
	m := letters()
	for k, v := range m {
		delete(m, k)
		if v > 0 {
			m[k] = 0
		}
		n++
	}
	return n
}()

var early = func() []string { // kept: map-order
	var list []string
	for k := range letters() {
		list = append(list, k)
	}
	head := list[0]
	sort.Strings(list)
	return append(list, head)
}()

var aliased = func() []string { // kept: map-order
	room := make([]string, 2)
	list := room[:0]
	for k := range letters() {
		list = append(list, k)
	}
	sort.Strings(list)
	return room
}()

// The second list outgrows the array of the first before it is sorted.
var reused = func() (lists [][]int) { // kept: map-order
	room := make([]int, 0, 2)
	for _, m := range []map[int]bool{{1: true, 2: true}, {3: true, 4: true, 5: true}} {
		list := room
		for k := range m {
			list = append(list, k)
		}
		sort.Ints(list)
		lists = append(lists, list)
	}
	return lists
}()

var apart = func() (lists [][]int) {
	for _, m := range []map[int]bool{{1: true, 2: true}, {3: true, 4: true, 5: true}} {
		list := make([]int, 0, 2)
		for k := range m {
			list = append(list, k)
		}
		sort.Ints(list)
		lists = append(lists, list)
	}
	return lists
}()

var deferred = func() (s *strings.Builder) { // kept: map-order
	s = new(strings.Builder)
	for k := range letters() {
		defer s.WriteString(k)
	}
	return s
}()

var underLock = register(func(r *registry, _ string, n int) { r.Lock(); r.latest = n; r.Unlock() }) // kept: map-order

var beforeLock = register(func(r *registry, name string, n int) { r.latest = n; r.add(name, n) }) // kept: map-order

var afterLock = register(func(r *registry, name string, n int) { r.add(name, n); r.latest = n }) // kept: map-order

var neverUnlocked = register(func(r *registry, name string, n int) { // kept: map-order
	if r.TryLock() {
		r.byName[name] = n
	}
})

var ticketed = func() map[string]int32 { // kept: map-order
	out, tickets := map[string]int32{}, new(atomic.Int32)
	for k := range letters() {
		out[k] = tickets.Add(1)
	}
	return out
}()

var unsorted = slices.Collect(maps.Keys(letters())) // kept: map-order

func main() {
	fmt.Println(copied["cc"], len(copied), inPlace, nested, totals, sorted, cap(sorted), keys, cap(keys), values, equal, merged)
	fmt.Println(len(inverted), len(numbered), len(counted), len(peeked), len(first), len(shrunk), len(early), len(aliased), deferred.Len(), len(unsorted), len(reused), apart)
	fmt.Println(locked.byName, locked.TryLock(), underLock.byName, beforeLock.byName, afterLock.byName, len(neverUnlocked.byName), len(ticketed))
	_, _, _, _, _, _, _, _ = mixed, alternating, reset, rounded, inFrame, onHeap, inGlobal, regrown
}
