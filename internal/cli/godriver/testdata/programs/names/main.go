// The names that the runtime gives to the code of initializers, some of which fold.
package main

import (
	"fmt"
	"os"
	"runtime"
)

func caller() string {
	pcs := make([]uintptr, 1)
	runtime.Callers(2, pcs)
	frame, _ := runtime.CallersFrames(pcs).Next()
	return fmt.Sprint(frame.Function, ":", frame.Line)
}

func tagged(n int) func() string { return func() string { return fmt.Sprint(n, caller()) } }

//go:noinline
func opaque(n int) func() string { return func() string { return fmt.Sprint(n, caller()) } }

// Only generic code calls shared, so the compiler has no function for its instance.
//
//go:noinline
func shared[T any](v T) func() string { return func() string { return fmt.Sprint(v, caller()) } }

//go:noinline
func through[T any](v T) func() string { return shared(v) }

func once(yield func() bool) { yield() }

func pass(_ int, f func() string) func() string { return f }

var (
	static  = func() string { return caller() }
	folded  = pass(1, func() string { return caller() })
	direct  = caller()                                             // kept: external-call
	called  = func() string { return caller() }()                  // kept: external-call
	passed  = pass(os.Getpid(), func() string { return caller() }) // kept: external-call
	inlined = tagged(os.Getpid() * 0)                              // kept: external-call
	again   = tagged(os.Getpid()*0 + 1)                            // kept: external-call
	apart   = opaque(2)
	generic = through("v")
	looped  = func() (name string) { // kept: external-call
		for range once {
			name = caller()
		}
		return name
	}()
)

func main() {
	fmt.Println(static(), folded(), direct, called, passed(), inlined(), again(), apart(), generic(), looped)
}
