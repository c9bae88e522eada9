// Each form of value that the compiler is trusted to lay out by itself. The first set is left to
// it; the second is read and changed by an init function, and so replaced.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unsafe"
)

type (
	raw     []byte
	handler func() int
	pair    struct {
		a int16
		_ int
		b float32
	}
	twin        pair
	cell[T any] struct{ v T }
	all         struct {
		number, text, record, pointer, function, boxed, nothing any
		stringer                                                fmt.Stringer
		address                                                 unsafe.Pointer
		foreign                                                 *error
		bytes                                                   raw
		sparse                                                  []*pair
		grid                                                    [2][2]complex64
		upper                                                   func(string) string
		empty                                                   []int
		file                                                    *os.File
	}
)

func (h handler) String() string { return fmt.Sprint(h()) }

func one() int { return 1 }

var target = 5

var left = all{
	7, "text", twin(pair{a: -1, b: 0.1}), &cell[int]{3}, handler(func() int { return 2 }), any([1]*int{&target}), (*int)(nil),
	handler(one), unsafe.Pointer(&target), &io.EOF, raw("abc"), []*pair{2: {a: 1}, 0: nil}, [...][2]complex64{1: {1i}}, strings.ToUpper, []int{}, nil,
}

var replaced = all{
	7, "text", twin(pair{a: -1, b: 0.1}), &cell[int]{3}, handler(func() int { return 2 }), any([1]*int{&target}), (*int)(nil),
	handler(one), unsafe.Pointer(&target), &io.EOF, raw("abc"), []*pair{2: {a: 1}, 0: nil}, [...][2]complex64{1: {1i}}, strings.ToUpper, []int{}, nil,
}

var shared = replaced.sparse[2]

func init() { shared.a += int16(replaced.function.(handler)()) }

// Only the first of two readings of one expression names this.
const hidden = 3

func main() {
	const (
		hidden = hidden * 2
		again
	)
	fmt.Println(again)
	shared.b = 9
	for _, v := range []all{left, replaced} {
		fmt.Println(v.number, v.text, v.record, v.pointer, v.function, *v.boxed.([1]*int)[0], v.nothing, v.stringer, *(*int)(v.address))
		fmt.Println(*v.foreign, v.bytes, cap(v.bytes), len(v.sparse), *v.sparse[2], v.grid, v.upper("up"), v.empty == nil, v.file == nil)
	}
}
