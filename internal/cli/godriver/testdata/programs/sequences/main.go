// Strings, arrays and slices, with the capacities that the runtime gives.
package main

import (
	_ "embed"
	"fmt"
	"unsafe"
)

var sink any

var (
	//go:embed lines.txt
	lines string
	//go:embed lines.txt
	raw []byte
)

var firstWord, tail = lines[:5], append(raw[6:8], '!')

func growth[T any](steps ...int) (capacities []int) {
	holder := new([]T)
	sink = holder
	for _, n := range steps {
		*holder = append(*holder, make([]T, n)...)
		capacities = append(capacities, cap(*holder))
	}
	sink = nil
	return capacities
}

func allGrowth() (out [][]int) {
	for _, steps := range [][]int{{1, 1, 1, 1, 1, 0, 4, 8, 16, 32, 64, 128, 256, 300, 900, 5000}, {5, 60, 1, 700, 40000}, {64, 1, 4030, 1}} {
		out = append(out, growth[byte](steps...), growth[*int](steps...), growth[[3]int16](steps...),
			growth[string](steps...), growth[struct{}](steps...), growth[[5]any](steps...))
	}
	return out
}

// The compiler builds these slices in a buffer on the stack, which changes their capacities.

//go:noinline
func collected[T any](n int) []T {
	var s []T
	for range n {
		s = append(s, *new(T))
	}
	return s
}

//go:noinline
func seeded(n int) (s []int16) {
	s = []int16{1}
	for range n {
		s = append(s, 2, 3)
	}
	return
}

//go:noinline
func spread(n int) []byte {
	var s []byte
	s = append(s, 1)
	s = append(s, make([]byte, n)...)
	s = append(s, 2)
	return s
}

//go:noinline
func twoExits(n int) []int {
	var s []int
	for range n {
		s = append(s, n)
	}
	if n > 100 {
		return s
	}
	return s
}

var escaped [][]int

func buffered() (out []int) {
	for n := range 40 {
		escaped = append(escaped, twoExits(n))
		out = append(out, cap(collected[byte](n)), cap(collected[int32](n)), cap(collected[*int](n)), cap(collected[[3]int32](n)),
			cap(seeded(n)), cap(spread(n)), cap(escaped[n]))
	}
	return out
}

func runes(s string) (out []int) {
	for i, r := range s {
		out = append(out, i, int(r))
	}
	return out
}

func big() (table [5000]uint16) {
	for i := range table {
		table[i] = uint16(i * i)
	}
	before := table
	for i, v := range table {
		table[len(table)-1-i] += v + before[i/2]
	}
	return table
}

func shift() []int {
	s := []int{1, 2, 3, 4, 5, 6, 7}
	copy(s[2:], s)
	clear(s[5:6])
	pair := [2]int(s[3:])
	(*[2]int)(s)[1] = pair[1] * 100
	return append(s[:1:1], s[1:]...)
}

func text() string { return "h\xffé世\U0001F600\xe4\xb8" }

type padded struct {
	a    byte
	b    int64
	tail struct{}
}

var (
	capacities = allGrowth()
	moved      = buffered()
	decoded    = runes(text())
	asRunes    = []rune(text())
	asBytes    = []byte(text() + "!")
	fromRunes  = string(append(asRunes, -1, 0xd800, 0x110000))
	joined     = text()[1:4] + string(asBytes[:1]) + min(text(), "h", "i")
	table      = big()
	shifted    = shift()
	window     = table[10:12:20]
	end        = shifted[len(shifted):]
	empty      = make([]string, 0)
	none       = append([]int(nil), end...)
	viewed     = unsafe.String(&asBytes[2], 2)
	second     = (*uint16)(unsafe.Add(unsafe.Pointer(&table), 2))
	isNull     = (*int)(unsafe.Pointer(uintptr(0))) == nil
	pads       = append([]padded{{a: 1}}, padded{b: -1})
	scratch    = make([]byte, 1<<20)
)

func main() {
	fmt.Println(capacities, moved, decoded, asRunes, asBytes, cap(asBytes), table, shifted, cap(shifted))
	fmt.Println(firstWord, tail, raw, cap(raw), lines)
	window[0], asBytes[2], scratch[1000] = 7, 'x', 1
	*second = 9
	fmt.Printf("%q %q %q\n", fromRunes, joined, viewed)
	fmt.Println(table[:12], cap(window), len(end), empty == nil, none == nil, isNull, pads, len(scratch), scratch[999:1002])
}
