// Objects that stay data although the program writes or drops them, since it never does both.
package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"weak"
)

type node struct {
	next *node
	name string
}

func chain(n int) (head *node) {
	for range n {
		head = &node{next: head}
	}
	return head
}

func numbers(n int) []int { return make([]int, n) }

func words() []string {
	s := make([]string, 2)
	s[1] = "b"
	return s
}

var (
	written = chain(3)
	dropped = chain(3)
	watched = chain(2)
	scratch = numbers(100)
	full    = words()
	pattern = regexp.MustCompile(`a+b`)
)

func main() {
	written.next.name = fmt.Sprint(len(os.Args))
	fmt.Println(dropped.next.next != nil, pattern.MatchString("aab"))
	w := weak.Make(watched.next)
	scratch[3]++
	dropped, scratch, full, pattern = chain(1), nil, append(full, "c"), regexp.MustCompile(`c+`)
	runtime.GC()
	fmt.Println(written.next.name, w.Value() != nil, full, pattern.MatchString("aab"))
}
