// Package tables has start-up work of both kinds.
package tables

func squares(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i * i
	}
	return s
}

var Literal = []int{1, 2, 3}

var Squares = squares(10)

func ready() chan int {
	c := make(chan int)
	close(c)
	return c
}

var Ready = ready() // want `Ready runs at start-up: concurrency: uses a channel`

var Cubes = squares(len(Squares))

func init() { // want `init runs at start-up: external-call: println`
	println(Cubes[3])
}
