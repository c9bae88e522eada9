// An init function that does not fold whole is divided. What is kept must find its own stack, and
// the values of its own moment.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
)

var (
	wide          bool
	labels, trace []string
	current       string
	before, after int
	scale         func(int) int
)

func stack() {
	for depth := 1; depth <= 3; depth++ {
		_, file, line, _ := runtime.Caller(depth)
		trace = append(trace, filepath.Base(file)+":"+strconv.Itoa(line))
	}
}

func setUp() {
	wide = os.Getenv("NO_SUCH_VARIABLE") == ""
	stack()
	for i := range 20 {
		labels = append(labels, strconv.Itoa(i*i))
	}
}

func init() { // kept: external-call
	before = 1
	setUp()
	current = labels[1]
	if wide {
		current = labels[2]
	}
	factor := len(labels)
	scale = func(n int) int { return n * factor }
	fmt.Println(before, current)
	before = 2
	after = 3
}

var left, skipped, late, jumped int

func init() { // kept: external-call
	left = 1
	defer func() { late = left }()
	if os.Getenv("NO_SUCH_VARIABLE") == "" {
		left = 2
		return
	}
	skipped = 1
}

func init() { // kept: external-call
	if os.Getenv("NO_SUCH_VARIABLE") == "" {
		goto done
	}
	jumped += 10
done:
	jumped++
}

func main() {
	fmt.Println(wide, labels, trace, current, before, after, scale(2), left, skipped, late, jumped)
}
