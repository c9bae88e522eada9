// Panics that are recovered at start-up, and calls of recover that must not stop one.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"sync"
	"text/template"
)

var log []any

func note(values ...any) { log = append(log, values...) }

// try returns the value of the panic that leaves f.
func try(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return "none"
}

type catcher struct{ name string }

func (c catcher) catch() { note(c.name, recover()) }

type outer struct {
	n int
	catcher
}

func generic[T any]() { note("generic", recover()) }

func indirect() { note("indirect", recover()) }

func named() (a, b int) {
	defer func() { b += 10; recover() }()
	a, b = 1, 2
	panic(a)
}

func unnamed(early bool) [40]int {
	defer func() { recover() }()
	if early {
		panic("early")
	}
	defer func() { panic("late") }()
	return [40]int{7}
}

func deep(n int) {
	defer note(n)
	if n == 0 {
		panic(errors.New("bottom"))
	}
	deep(n - 1)
}

func each(yield func(int) bool) {
	defer note("left the iterator")
	_ = yield(1) && yield(2)
}

func swallowing(yield func(int) bool) {
	defer func() { recover() }()
	yield(1)
}

func failIn(loop iter.Seq[int]) func() {
	return func() {
		for n := range loop {
			panic(n)
		}
	}
}

type angry struct{}

func (angry) String() string { panic("no name") }

var results = []any{
	try(func() {}),
	try(func() { deep(3) }),
	try(func() { defer catcher{"method"}.catch(); panic(1) }),
	try(func() { f := catcher{"bound"}.catch; defer f(); panic(2) }),
	try(func() { var c interface{ catch() } = &outer{0, catcher{"promoted"}}; defer c.catch(); panic(3) }),
	try(func() { defer generic[int](); panic(4) }),
	try(func() { defer func() { indirect() }(); panic(5) }),
	try(func() { defer func() { note(recover(), recover()) }(); panic(6) }),
	try(func() { defer func() { panic(8) }(); panic(7) }),
	try(func() { defer func() { panic(fmt.Sprint(recover(), "again")) }(); panic(9) }),
	try(func() { defer indirect(); defer func() { panic(11) }(); panic(10) }),
	try(func() { defer func() { note(try(func() { panic(13) })) }(); panic(12) }),
	try(func() { defer func() { note(try(func() {})) }(); panic(14) }),
	try(func() { defer func() { defer indirect() }(); panic(15) }),
	try(func() { defer indirect(); defer indirect(); panic(16) }),
	try(func() {
		for range each {
			defer indirect()
		}
		panic(17)
	}),
	try(failIn(each)),
	fmt.Sprint(named()),
	unnamed(true)[0], unnamed(false)[0],
	fmt.Sprint(angry{}),
}

var once sync.Once

var (
	abandoned   = try(func() { once.Do(func() { panic("once") }) })
	badPattern  = try(func() { regexp.MustCompile("a(") })
	_, badText  = template.New("t").Parse("{{if}}")
	_, badValue = json.Marshal(make(chan int))
)

var (
	swallowed = try(failIn(swallowing))                    // kept: panic
	nothing   = try(func() { panic(nil) })                 // kept: panic
	deferred  = try(func() { defer recover(); panic(18) }) // kept: panic
	inLoop    = try(func() {                               // kept: panic
		for range map[int]int{1: 1, 2: 2} {
			try(func() { panic(19) })
		}
	})
)

func main() {
	once.Do(func() { note("ran again") })
	fmt.Println(results, log)
	fmt.Println(abandoned, badPattern, badText, badValue)
	fmt.Println(swallowed, nothing, deferred, inLoop)
}
