// Interfaces, closures, methods, generics, defer and loops over functions.
package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"runtime"
)

type named interface{ name() string }

type (
	word    string
	pointer struct{ p *int }
	wide    struct{ a, b [40]int }
	counter struct{ n int }
	wrapper struct {
		*counter
		named
	}
	box[T any] struct{ value T }
)

func (w word) name() string      { return string(w) }
func (p pointer) name() string   { return fmt.Sprint("p", *p.p) }
func (w wide) name() string      { return fmt.Sprint("w", w.b[39]) }
func (c *counter) add(n int) int { c.n += n; return c.n }
func (b box[T]) name() string    { return fmt.Sprintf("%T", b.value) }

func identity[T any](x T) T { return x }

func classify(values ...any) (out []string) {
	for _, v := range values {
		switch v := v.(type) {
		case nil:
			out = append(out, "nil")
		case word, pointer:
			out = append(out, "either")
		case named:
			out = append(out, v.name())
		case int:
			out = append(out, string(rune('0'+v)))
		default:
			out = append(out, "other")
		}
	}
	return out
}

func sequence() func() int {
	n := 10
	return func() int { n++; return n }
}

func affine(scale, offset int, label string) func(int) string {
	calls := 0
	return func(x int) string {
		calls++
		return fmt.Sprint(offset+x*scale, label, calls)
	}
}

func pair() (set func(int), get func() int) {
	shared := 1
	set = func(n int) { shared = n }
	get = func() int { return shared }
	return set, get
}

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func deferred() (log []int) {
	defer func() { log = append(log, -1) }()
	for i := range upTo(10) {
		defer func(twice int) { log = append(log, i, twice) }(2 * i)
		if i == 2 {
			return []int{99}
		}
	}
	return nil
}

func deferredInLoopOnly(log *[]int) {
	for i := range upTo(2) {
		defer func() { *log = append(*log, i) }()
	}
}

func init() { deferredInLoopOnly(&order) }

func local() any {
	type secret struct{ n int }
	return []any{secret{4}, struct {
		X int `tag:"x"`
		y string
	}{1, "y"}}
}

func comparisons(a, b any) []bool {
	return []bool{a == b, a == nil, a == any(word("x")), [2]any{a, 1} == [2]any{b, 1}, wide{} == identity(wide{})}
}

type state struct {
	label string
	next  func(*state) *state
	peer  *state
}

var first = &state{label: "first", next: func(s *state) *state { return s.peer }}

func init() { first.peer = &state{label: "second", next: first.next, peer: first} }

var (
	seven     = identity(7)
	tally     = &counter{identity(3)}
	names     = []named{identity(word("x")), pointer{&seven}, wide{b: [40]int{39: seven}}, box[[]byte]{}, wrapper{tally, word("in")}}
	kinds     = classify(nil, word("a"), wide{}, 3, 2.5, wrapper{named: word("embedded")})
	next      = sequence()
	eleven    = next()
	line      = affine(3, 100, "x")
	set, get  = pair()
	bound     = tally.add
	unbound   = (*counter).add
	generic   = identity[string]
	order     = deferred()
	locals    = local()
	equal     = comparisons(word("x"), names[0])
	kindsOf   = []reflect.Type{reflect.TypeFor[named](), reflect.TypeFor[map[word][]*counter]().Elem().Elem(), reflect.TypeOf(tally)}
	isPointer = kindsOf[1].Kind() == reflect.Pointer && kindsOf[1] == kindsOf[2]
	wrapped   = fmt.Errorf("reading %d: %w", seven, io.EOF)
	literals  = identity([]func() int{func() int { return 1 }, func() int { return 2 }})
)

func main() {
	runtime.GC()
	for _, n := range names {
		fmt.Printf("%T %s\n", n, n.name())
	}
	fmt.Println(kindsOf, isPointer, reflect.TypeOf(word("")).Implements(kindsOf[0]), kindsOf[1] == reflect.TypeOf(&counter{}))
	set(42)
	seven++
	fmt.Println(kinds, eleven, next(), next(), line(1), line(2), get(), bound(1), unbound(tally, 1), tally.n, names[1].name())
	fmt.Printf("%s %v %#v %v\n", generic("g"), order, locals, equal)
	fmt.Println(wrapped, errors.Is(wrapped, io.EOF), names[0] == named(word("x")), literals[0](), literals[1]())
	fmt.Println(first.next(first).label, first.next(first.peer) == first)
}
