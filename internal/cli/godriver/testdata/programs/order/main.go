// The language leaves the order of a read and a call to the compiler, and each of these can tell.
package main

import (
	"fmt"
	"os"
	"unsafe"
)

type (
	point   struct{ x, y int }
	twin    point
	wrapper struct{ *point }
)

//go:noinline
func (p point) first(int) int { return p.x }

//go:noinline
func id(n int) int { return n }

func text() (string, int) {
	b := []byte("abc")
	return string(b), func() int { b[0] = 'x'; return 0 }()
}

func receiver() int {
	p := &point{x: 1}
	return p.first(func() int { p.x = 2; return 0 }())
}

func promoted() int {
	w := &wrapper{&point{x: 1}}
	return w.x + func() int { w.point = &point{x: 5}; return 0 }()
}

func promotedTarget() int {
	w := &wrapper{&point{x: 1}}
	w.x = func() int { w.point = &point{x: 2}; return 9 }()
	return w.x
}

func either(done bool) (int, bool) {
	n := 1
	seen, ok := n, done || func() bool { n = 2; return true }()
	return id(seen), ok
}

// An operator's target is read after the call in any case.
func added() int {
	m := map[int]int{1: 1}
	m[1] += func() int { m[1] = 10; return 1 }()
	return m[1]
}

func repeated(key int) int { return map[int]int{key: 1, 2: 5}[2] }

// A loop's variable is read before the body starts.
func running() (sum int) {
	s := []int{1, 2, 3}
	for i, v := range s {
		sum += v + func() int { s[i] = 0; return 0 }()
	}
	return sum
}

var (
	a, _ = text()           // kept: evaluation-order
	b    = receiver()       // kept: evaluation-order
	c    = promoted()       // kept: evaluation-order
	d    = promotedTarget() // kept: evaluation-order
	e, _ = either(false)    // kept: evaluation-order
	f, _ = either(true)
	g    = added()
	h    = repeated(2) // kept: evaluation-order
	i    = repeated(3)
	j    = running()
)

// What is indexed comes before its index, unless it is only read.
func indexed(form int) (byte, int) {
	s, calls := "abc", 0
	text := func() string { calls = 10*calls + 1; return s }
	array := func() [1]byte { return [1]byte{text()[0]} }
	index := func() int { s, calls = "xyz", 10*calls+2; return 0 }
	var c byte
	switch boxed := any(s); form {
	case 0:
		c = text()[index()]
	case 1:
		c = array()[index()]
	case 2:
		c = s[1:][index()]
	case 3:
		c = boxed.(string)[func() int { boxed = "xyz"; return 0 }()]
	default:
		c = s[index()] + "abc"[index()] + text()[len("a")]
	}
	return c, calls
}

var (
	ofText, textCalls   = indexed(0) // kept: evaluation-order
	ofArray, arrayCalls = indexed(1) // kept: evaluation-order
	ofSlice, _          = indexed(2) // kept: evaluation-order
	ofAssertion, _      = indexed(3) // kept: evaluation-order
	ofVariable, _       = indexed(4)
)

func overFunction() (a [3]int) {
	i := 0
	for i, a[i] = range func(yield func(int, int) bool) { _ = yield(1, 5) && yield(2, 6) } {
	}
	return a
}

func overSlice() (keys, values [3]int) {
	i := 0
	for keys[i], values[func() int { i++; return 0 }()] = range []int{5, 6} {
	}
	return keys, values
}

func overChanged() (values [1]int) {
	s := []int{5}
	for _, values[func() int { s[0]++; return 0 }()] = range s {
	}
	return values
}

var (
	yielded  = overFunction() // kept: evaluation-order
	moved, _ = overSlice()    // kept: evaluation-order
	changed  = overChanged()  // kept: evaluation-order
)

// The operand is not evaluated, even where its size is not a constant.
func measured[T any]() (size uintptr, calls int) {
	next := func() (x T) { calls++; return x }
	size = unsafe.Sizeof(next())
	return size, calls
}

var size, sizeCalls = measured[int16]() // kept: evaluation-order

func sized() (calls int) {
	size := func(n int) int { calls = 10*calls + n; return n }
	_ = make([]int, size(1), size(2))
	return calls
}

var ofSizes = sized() // kept: evaluation-order

// gc drops the value of a blank field.
var blank = struct {
	a, _ int
	_    point
}{id(1), id(2), point{id(3), 4}}

// At package level the elements of a literal are set one by one, also when it is kept.
var (
	count  int
	action = func() int { return 1 }
)

//go:noinline
func bump() int {
	_ = os.Getenv("NO_SUCH_VARIABLE")
	count, action = count+1, func() int { return 2 }
	return 0
}

type job struct {
	run func() int
	n   int
}

var (
	withFunction = job{action, bump()}            // kept: external-call
	boxed        = any(point{count, bump()})      // kept: shared-state
	converted    = twin(point{count, bump()})     // kept: shared-state
	shifted      = point{1 << count, bump()}      // kept: shared-state
	generic      = job{constant[[3]byte], bump()} // kept: external-call
)

func constant[T any]() int { return 3 }

func main() {
	fmt.Println(ofSizes)
	fmt.Println(a, b, c, d, e, f, g, h, i, j, blank)
	fmt.Println(ofText, textCalls, ofArray, arrayCalls, ofSlice, ofAssertion, ofVariable)
	fmt.Println(yielded, moved, changed, size, sizeCalls)
	fmt.Println(withFunction.run(), boxed, converted, shifted, generic.run())
}
