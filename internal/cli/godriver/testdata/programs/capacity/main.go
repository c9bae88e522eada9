// Small slices whose capacities depend on escape analysis or on inlining.
package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"
)

func local(n int) int {
	var s []int
	s = append(s, n)
	return cap(s)
}

func aliased(n int) int {
	s := append([]int(nil), n)
	first, second := append(s, 1), append(s, 2)
	return 10*first[1] + second[1]
}

//go:noinline
func written(s string) int {
	b := []byte(s)
	b[0]++
	return cap(b) + int(b[0])
}

//go:noinline
func full(s string) bool {
	b := []byte(s)
	return cap(b) == len(b)
}

//go:noinline
func runes(s string) int { return cap([]rune(s)) }

func extended(s []int, n int) []int {
	for i := range n {
		s = append(s, i)
	}
	return s
}

//go:noinline
func total(s []int) (sum int) {
	for _, n := range s {
		sum += n
	}
	return sum
}

//go:noinline
func passed(n int) []int {
	var s []int
	for range n {
		s = append(s, total(s)+1)
	}
	return s
}

func named(n int) (s []int) {
	for i := range n {
		s = append(s, i)
	}
	return s
}

//go:noinline
func traced(n int) []int {
	const debug = false
	var s []int
	for i := range n {
		s = append(s, i)
	}
	if debug {
		fmt.Println(s)
	}
	return s
}

//go:noinline
func captured(n int) []int {
	var s []int
	for i := range n {
		func() { s = append(s, i) }()
	}
	return s
}

func bytesOf(s string) []byte { return []byte(s) }

var (
	a = local(1)         // kept: slice-capacity
	b = aliased(1)       // kept: slice-capacity
	c = written("abc")   // kept: slice-capacity
	d = full("abc")      // kept: slice-capacity
	e = runes("abc")     // kept: slice-capacity
	f = extended(nil, 3) // kept: slice-capacity
	g = passed(3)        // kept: slice-capacity
	h = bytesOf("abc")   // kept: slice-capacity
)

var (
	inlined = named(3)    // kept: slice-capacity
	pruned  = traced(3)   // kept: slice-capacity
	joined  = captured(3) // kept: slice-capacity
)

func packed() int { return cap(binary.BigEndian.AppendUint32(nil, 1)) }

// The standard library's small functions are inlined too.
var (
	word   = packed()                     // kept: slice-capacity
	buffer = bytes.NewBufferString("abc") // kept: slice-capacity
)

//go:noinline
func escape(s []int) *[]int { return &s }

// Each of these gives the same with both slices on the stack as with both on the heap.

//go:noinline
func sameCapacity(n int) bool {
	a, b := append([]int(nil), n), append([]int(nil), n)
	escape(b)
	return cap(a) == cap(b)
}

//go:noinline
func sameSharing(n int) bool {
	a, b := append([]int(nil), n), append([]int(nil), n)
	escape(b)
	longA, longB := append(a, 0), append(b, 0)
	longA[0], longB[0] = 0, 0
	return a[0] == b[0]
}

// sumOfCapacities gives what it would with any mixture, but has too many to try.
func sumOfCapacities(n int) (sum int) {
	for i := range n {
		sum += min(cap(append([]int(nil), i)), 1)
	}
	return sum
}

var (
	mixed  = sameCapacity(1)     // kept: slice-capacity
	shared = sameSharing(1)      // kept: slice-capacity
	many   = sumOfCapacities(20) // kept: slice-capacity
	few    = sumOfCapacities(2)
)

func reversed(words ...string) (out []string) {
	for _, word := range words {
		b := []byte(word)
		slices.Reverse(b)
		out = append(out, string(b))
	}
	return out
}

func paths(path []int, depth int) (sum int) {
	if depth == 0 {
		return total(path)
	}
	return paths(append(path, 1), depth-1) + 2*paths(append(path, depth), depth-1)
}

func variable() []byte {
	s := "abc"
	return []byte(s)
}

func converted(words ...string) (out [][]byte) {
	for _, word := range words {
		out = append(out, []byte(word))
	}
	return out
}

// These come out the same wherever the compiler puts their slices.
var (
	i = reversed("", "ab", "cde")
	j = paths(nil, 6)
	k = extended(nil, 9)
	l = passed(4)
	m = variable()
	n = converted("", "abc")
)

// The compiler sees no parentheses, no operand of a constant, and no append of nothing.
func bracketed(v int) []int {
	var s []int
	(s) = append(s, v)
	s = (append((s), v))
	s = append(s, v)
	return (s)
}

func measured(v int) []int {
	var s []int
	s = append(s, v)
	s = append(s, int(unsafe.Sizeof(s)))
	s = append(s, v)
	return s
}

func idle(v int) []int {
	var s []int
	s = append(s)
	s = append(s, v, v, v)
	s = append(s, v)
	return s
}

var inBrackets, withSize, afterNothing = bracketed(1), measured(1), idle(1)

// A slice gets the buffer also if its type is a parameter.
func thrice[S ~[]E, E any](v E) S {
	var s S
	for range 3 {
		s = append(s, v)
	}
	return s
}

var (
	generic   = thrice[[]int](1)
	collected = slices.Collect(slices.Values([]int{1, 2, 3}))
	appended  = slices.AppendSeq([]int{}, slices.Values([]int{1, 2, 3})) // kept: slice-capacity
)

// Once it is inlined, a function has one buffer for all the turns of its caller's loop.
func lastOf(turns int) (s []int) {
	for range turns {
		s = thrice[[]int](1)
	}
	return s
}

var (
	oneTurn  = lastOf(1)
	twoTurns = lastOf(2) // kept: slice-capacity
	twoCalls = [][]int{thrice[[]int](1), thrice[[]int](2)}
)

func four(yield func() bool) { _ = yield() && yield() && yield() && yield() }

// The body of a loop over a function shares the buffer with the code around it.
func afterBody(more ...int32) []int32 {
	var s []int32
	for range four {
		s = append(s, 1)
	}
	s = append(s, more...)
	return s
}

func aroundBody() []string {
	var s []string
	s = append(s, "")
	for range four {
		s = append(s, "", "")
	}
	s = append(s, "")
	return s
}

func fill[S ~[]E, E any](s S, v E) S {
	for range 3 {
		s = append(s, v)
	}
	return s
}

// The buffer of fill gives another capacity only if the loop has none.
func mixture(loop func(func() bool)) []int {
	s := fill[[]int](nil, 1)
	for range loop {
		s = append(s, 1)
		s = append(s, 1)
	}
	return s
}

var (
	afterLoop  = afterBody(1)  // kept: slice-capacity
	aroundLoop = aroundBody()  // kept: slice-capacity
	twoDoubts  = mixture(four) // kept: slice-capacity
)

func main() {
	fmt.Println(cap(oneTurn), cap(twoTurns), cap(twoCalls[1]), cap(afterLoop), cap(aroundLoop), cap(twoDoubts))
	fmt.Println(cap(inBrackets), cap(withSize), cap(afterNothing), cap(generic), cap(collected), cap(appended))
	fmt.Println(a, b, c, d, e, cap(f), cap(g), cap(h), cap(inlined), cap(pruned), cap(joined))
	fmt.Println(word, buffer.Cap(), mixed, shared, many, few)
	fmt.Println(i, cap(i), j, cap(k), cap(l), cap(m), cap(n[0]), cap(n[1]), n[0] == nil)
}
