// Closures whose captures have one type, so that only their order tells them apart.
package main

import (
	"fmt"
	"iter"
	"slices"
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

func main() { fmt.Println(a(), b(false), c(), d(), e(), f(), g()) }
