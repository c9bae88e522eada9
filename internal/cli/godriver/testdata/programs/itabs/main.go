// An interface value that comes from an assertion, or from another interface, has an itab that the
// runtime would make. It must equal those that the running program makes.
package main

import (
	"fmt"
	"io"
	"reflect"
	"strings"
)

// The methods are declared in another order than an itab has them.
type shape interface {
	sides() int
	Name() string
	Ångle() int
	Area() int
	never()
}

type named interface{ Name() string }

type square struct{ side, spare int }

func (s square) Name() string { return "square" }
func (s square) Area() int    { return s.side * s.side }
func (square) Ångle() int     { return 90 }
func (square) sides() int     { return 4 }
func (square) never()         {}

// A direct is stored in an interface as it is, though it is no pointer.
type direct struct{ *square }

type label string

func (l *label) Name() string { return string(*l) }

type generic[T any] struct{ value T }

func (g generic[T]) Name() string { return fmt.Sprint(g.value) }

type table map[string]int

func (t table) Name() string { return fmt.Sprint(len(t)) }

//go:noinline
func hide(v any) any { return v }

func values() []any {
	l := label("label")
	return []any{square{side: 2}, &square{side: 3}, direct{&square{side: 4}}, &l, generic[int]{5}, table(nil)}
}

func assertAll[I any](list []any) (out []I) {
	for _, v := range list {
		if i, ok := v.(I); ok {
			out = append(out, i)
		}
	}
	return out
}

var (
	all          = values()
	shapes       = assertAll[shape](all)
	names        = assertAll[named](all)
	narrow named = shapes[0]
	keys         = map[named]int{narrow: 1, names[3]: 2}
	reader       = hide(strings.NewReader("text")).(io.ByteScanner)
	sized        = hide(reader).(interface{ Size() int64 })
)

func has(v any, name string) bool {
	_, found := reflect.TypeOf(v).MethodByName(name)
	return found
}

var (
	lacking  = []bool{has(square{}, "Volume"), has(label(""), "Name"), has(1, ""), reflect.ValueOf(all[1]).MethodByName("Volume").IsValid()}
	own      = has(square{}, "Area") // kept: reflection
	promoted = has(direct{}, "Area") // kept: reflection
)

func main() {
	for i, s := range shapes {
		fmt.Println(s.Name(), s.Area(), s.Ångle(), s.sides(), s == hide(all[i]).(shape), named(s) == names[i])
	}
	for i, n := range names {
		switch n := n.(type) {
		case shape:
			fmt.Print(n.sides(), " ")
		case *label: // the compiler has this itab
			fmt.Print(*n, " ")
		}
		fmt.Printf("%T %s %t\n", n, n.Name(), i < 5 && n == hide(all[i]).(named))
	}
	first, err := reader.ReadByte()
	fmt.Println(keys[hide(square{side: 2}).(named)], keys[hide(all[3]).(named)], first, err, sized.Size(), lacking, own, promoted)
}
