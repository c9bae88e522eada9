// Maps that outlive start-up: shared, nested, empty, and with every kind of key.
package main

import (
	"fmt"
	"maps"
	"runtime"
)

type (
	point struct {
		x, y  int8
		label string
	}
	index map[string][]int
	huge  [300]byte
)

var a, b int

func squares(n int) map[int]int {
	m := map[int]int{}
	for i := range n {
		m[i] += i * i
	}
	delete(m, 3)
	return m
}

func only(m map[string]int) (key string, total int) {
	for k, v := range m {
		key, total = k, total+v
	}
	return key, total
}

var (
	many       = squares(5000)
	same       = many
	copied     = maps.Clone(many)
	nested     = map[point]index{{1, 2, "p"}: {"a": {1, 2}, "b": nil}, {}: nil}
	mixed      = map[any]string{1: "int", "1": "string", 1.0: "float", point{}: "point", nil: "nil", [2]bool{true}: "array"}
	byAddress  = map[*int]string{&a: "a", &b: "b"}
	large      = map[huge]huge{{1}: {2}}
	set        = map[struct{}]struct{}{{}: {}}
	none       = map[string]func(){}
	unused     = squares(100)
	key, total = only(map[string]int{"only": 5})
	self       = map[string]any{}
	repeated   = map[int]int{identity(1): 1, 2: 2, identity(1): 3, identity(2): 4}
)

func identity(n int) int { return n }

func init() {
	self["self"] = self
	clear(copied)
	copied[len(many)] = many[70]
}

func main() {
	same[-1] = 1
	none["f"] = runtime.GC
	for i := range 3000 {
		nested[point{label: fmt.Sprint(i)}] = index{"n": {i}}
	}
	none["f"]()
	_, has := many[3]
	fmt.Println(len(many), many[-1], many[4999], has, copied, nested[point{1, 2, "p"}], nested[point{label: "7"}], len(set), key, total)
	fmt.Println(mixed[1], mixed["1"], mixed[1.0], mixed[point{}], mixed[nil], mixed[[2]bool{true}], byAddress[&b], large[huge{1}][0])
	self["self"].(map[string]any)["new"] = 1
	fmt.Println(len(self), repeated)
}
