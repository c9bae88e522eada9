// Maps that are printed at start-up, by code that sorts their keys and by code that does not.
package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template"
)

type point struct{ X, Y int }

func nested() any {
	return map[string]any{"z": map[int]bool{3: true, -1: false, 2: true}, "a": map[point][]float64{{2, 1}: {1.5}, {1, 9}: nil}, "m": map[bool]int{}}
}

func render(data any) string {
	var out strings.Builder
	if err := template.Must(template.New("").Parse("{{range $k, $v := .}}{{$k}}={{$v}};{{end}}")).Execute(&out, data); err != nil {
		panic(err)
	}
	return out.String()
}

func keys(m any) (list []string) {
	for _, key := range reflect.ValueOf(m).MapKeys() {
		list = append(list, key.String())
	}
	return list
}

func grown() int {
	m := map[int]int{0: 0}
	for entries := reflect.ValueOf(m).MapRange(); entries.Next(); {
		m[1] = 1
	}
	return len(m)
}

var (
	printed  = fmt.Sprintf("%v %#[1]v", nested())
	rendered = render(nested())
	single   = keys(map[string]int{"only": 1})
	several  = keys(map[string]int{"b": 1, "a": 2}) // kept: map-order
	added    = grown()                              // kept: map-order
)

func main() { fmt.Println(printed, rendered, single, slices.Sorted(slices.Values(several)), added) }
