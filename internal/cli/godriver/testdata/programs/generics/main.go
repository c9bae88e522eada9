// Closures of generic functions, whose code several instances share.
package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

type (
	celsius float64
	left    struct{ n int }
	right   struct{ s string }
)

func (c celsius) String() string { return fmt.Sprint(float64(c), "C") }

func (l *left) String() string { return fmt.Sprint("left ", l.n) }

func (r *right) String() string { return "right " + r.s }

func describe[T any](label string, v T) func() string {
	return func() string { return fmt.Sprintf("%v %s %T", v, label, v) }
}

func call[T fmt.Stringer](v T) func() string { return func() string { return v.String() } }

// swapper captures one variable by its address, and a pointer by its value.
func swapper[T any](held T, counter *int, spare *T) func(T) T {
	return func(next T) T {
		*counter++
		held, *spare = next, held
		return *spare
	}
}

func pair[T any](v T) (get func() T, set func(T)) {
	return func() T { return v }, func(to T) { v = to }
}

// The compiler makes a closure of its own for v.String, and numbers it before the literal.
func label[T fmt.Stringer](v T) func() string {
	show := v.String
	text := show()
	return func() string { return "<" + text + ">" }
}

// So it does for cmp.Compare[T].
func sorted[T cmp.Ordered](list ...T) func() string {
	slices.SortFunc(list, cmp.Compare[T])
	return func() string { return fmt.Sprint(list) }
}

var count int

var (
	shown = []func() string{
		describe("a", 1.5), describe("b", celsius(2)), describe("c", &left{3}), describe("d", &right{"4"}),
		describe("e", [40]int{5}), describe[any]("f", nil), call(&left{6}), call(&right{"7"}), call(celsius(8)),
		label(celsius(14)), sorted(16, 15),
	}
	swapPointer = swapper(&left{9}, &count, new(*left))
	swapText    = swapper("ten", &count, new(string))
	sequence    = slices.Values(strings.Fields("x y z"))
	answer      = sync.OnceValue(func() int { count += 100; return count })
	early       = answer()
	get, set    = pair(11) // kept: no-symbol
)

type (
	boxed   struct{ *left }
	wrapped struct{ fmt.Stringer }
	gauge   struct {
		level int
		seen  *int
	}
)

func (g gauge) note() { *g.seen = g.level }

// These two follow a pointer to the receiver only when they call the method.
func valueAfter[T fmt.Stringer](v T, change func(T)) string {
	show := v.String
	change(v)
	return show()
}

func deferAfter[T interface{ note() }](v T, change func(T)) {
	defer v.note()
	change(v)
}

func noted() (seen int) {
	deferAfter(&gauge{1, &seen}, func(g *gauge) { g.level = 2 })
	return seen
}

var (
	pointed  = valueAfter(&left{1}, func(l *left) { l.n = 2 })
	copied   = valueAfter(new(celsius), func(c *celsius) { *c = 2 })                      // kept: unsupported
	promoted = valueAfter(&boxed{&left{1}}, func(b *boxed) { b.left = &left{2} })         // kept: unsupported
	dynamic  = valueAfter(&wrapped{&left{1}}, func(w *wrapped) { w.Stringer = &left{2} }) // kept: unsupported
	deferred = noted()                                                                    // kept: unsupported
)

// These convert values that are not constants, though their operands are.
func whole[T ~float64]() int                { return int(T(2.5)) }
func widened[T ~float32]() float64          { return float64(T(0.1)) }
func lowByte[T ~int]() int                  { return int(uint8(+T(300))) }
func nearest[T ~float32]() T                { return T(16777217.000000001) }
func vanishing[T ~float32]() T              { return T(-1e-60) }
func lowLength[T ~[300]byte](a T) int       { return int(uint8(len(a))) }
func letters[T ~rune, S ~string]() string   { return string(T(65)) + string(S(rune(66))) }
func harmless[T ~float32, S ~[]byte](s S) T { return T(0.1) + T(uint8(T(3))) + T(uint8(len(s))) }

func block() (a [300]byte) { return a }

var (
	truncated    = whole[float64]()         // kept: unsupported
	rounded      = widened[float32]()       // kept: unsupported
	narrowed     = lowByte[int]()           // kept: unsupported
	roundedTwice = nearest[float32]()       // kept: unsupported
	negativeZero = vanishing[float32]()     // kept: unsupported
	ofParameter  = lowLength(block())       // kept: unsupported
	ofResult     = int(uint8(len(block()))) // kept: unsupported
	spelled      = letters[rune, string]()
	unchanged    = harmless[float32](make([]byte, 300))
)

func main() {
	fmt.Println(truncated, rounded, narrowed, roundedTwice, negativeZero, ofParameter, ofResult, spelled, unchanged)
	fmt.Println(pointed, copied, promoted, dynamic, deferred)
	for _, f := range shown {
		fmt.Println(f())
	}
	set(12)
	fmt.Println(swapPointer(&left{13}), swapPointer(nil), swapText("a"), swapText("b"), slices.Collect(sequence), answer(), early, count, get())
}
