// Closures whose captures have one type, so that only their order tells them apart.
package main

import (
	"fmt"
	"iter"
	"slices"
	"unsafe"
)

//go:noinline
func nested(outer, inner iter.Seq[int]) func() int {
	return func() (n int) {
		for x := range outer {
			inner(func(y int) bool { n = 10*x + y; return true })
		}
		return n
	}
}

func ones(yield func(int) bool) { yield(1) }
func twos(yield func(int) bool) { yield(2) }

//go:noinline
func afterReturn(a, b int) func(bool) int {
	return func(stop bool) int {
		if stop {
			return 0
			println(a)
		}
		return b - a
	}
}

//go:noinline
func assigned(to, from []int) func() []int {
	return func() []int {
		for _, to[0] = range from {
		}
		return slices.Concat(to, from)
	}
}

//go:noinline
func counted(limit, step, each int) func() int {
	return func() (n int) {
		for i := 0; i < limit; i += step {
			n += each
		}
		return n
	}
}

//go:noinline
func keyed(a, b int) func() [2]int { return func() [2]int { return [2]int{1: a, 0: b} } }

// weighted first uses its weights in the body, since the loop needs only their number.
//
//go:noinline
func weighted(weights, values *[2]int) func() int {
	return func() (n int) {
		for i := range weights {
			n += 10*values[i] + weights[i]
		}
		return n
	}
}

//go:noinline
func summed(weights, values *[2]int) func() int {
	return func() (n int) {
		for i, weight := range weights {
			n += 10*values[i] + weight
		}
		return n
	}
}

//go:noinline
func called(rows func() [2]int, scale func() [2]int) func() int {
	return func() (n int) {
		for i := range rows() {
			n += 10*scale()[i] + rows()[i]
		}
		return n
	}
}

func low() [2]int  { return [2]int{1, 2} }
func high() [2]int { return [2]int{3, 4} }

//go:noinline
func counter(places *[2]int) func() int {
	return func() (n int) {
		for range places {
			n++
		}
		return n
	}
}

//go:noinline
func sized[T any](a, b T) func() []any {
	return func() []any { return []any{unsafe.Sizeof(a), b, a} }
}

var (
	h = weighted(&[2]int{1, 2}, &[2]int{3, 4})
	i = summed(&[2]int{1, 2}, &[2]int{3, 4})
	j = called(low, high)
	k = counter(nil) // kept: no-symbol
	l = sized(1, 2)
)

var (
	a = nested(ones, twos) // kept: no-symbol
	b = afterReturn(1, 5)  // kept: no-symbol
	c = assigned([]int{1}, []int{2, 3})
	d = counted(10, 2, 7)
	e = keyed(1, 2)
)

// Inlining makes copies of the innermost literal that have a number built in.
func boxed(n int) func() any {
	return func() func() any {
		return func() any { return n }
	}()
}

var f, g = boxed(1000), boxed(2000)

func main() { fmt.Println(a(), b(false), c(), d(), e(), f(), g(), h(), i(), j(), k(), l()) }
