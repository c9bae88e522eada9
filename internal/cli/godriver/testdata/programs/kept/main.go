// What must wait for run time, next to what need not. Each must see the values of its own moment.
package main

import (
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
)

var trace []string

func note(s string) int {
	trace = append(trace, s+os.Getenv("NO_SUCH_VARIABLE"))
	return len(trace)
}

func double(n int) int { return 2 * n }

// late comes first in the source, and waits for a variable that folds.
var (
	late   = note(fmt.Sprint("late", folded)) // kept: shared-state
	early  = note("early")                    // kept: external-call
	folded = double(21)
	tied   = double(early) // kept: shared-state
)

var (
	dynamic = regexp.MustCompile(`\w+.\pL` + strings.ToLower(os.Getenv("NO_SUCH_VARIABLE"))) // kept: external-call
	fixed   = regexp.MustCompile(`(?i)\w+.?\pL`)
)

var version = "unset"

var (
	banner    = "v" + version                                     // kept: external-variable
	started   = time.Now().Year() > 2000                          // kept: external-call
	checksums = crc32.MakeTable(crc32.Castagnoli)                 // kept: external-variable
	fields    = reflect.SliceOf(reflect.TypeOf(point{})).String() // kept: reflection
	queue     = filled()                                          // kept: concurrency
	total     = sum(map[int]int{1: 2, 3: 4})                      // kept: map-order
	rescued   = rescue()                                          // kept: panic
	ordered   = ambiguous()                                       // kept: evaluation-order
	invalid   = zero() / zero()                                   // kept: floating-point
	sparse    = mostlyZero()                                      // kept: growth
	where     = line()                                            // kept: external-call
)

var signalling = math.Float64frombits(0x7ff0_0000_0000_0bad)

// Some processors have an instruction for these, which quiets the NaN.
var (
	even  = math.RoundToEven(signalling) // kept: floating-point
	away  = math.Round(signalling)       // kept: floating-point
	fused = math.FMA(2, 3, signalling)   // kept: floating-point
	exact = math.FMA(2, 3, math.RoundToEven(2.5))
)

var ticket int

func take() int { ticket++; return ticket }

var tickets = &[]point{{take(), ticket + 10}, {ticket << 1, take()}, {y: ticket}} // kept: evaluation-order

type point struct{ x, y int }

func sum(m map[int]int) (n int) {
	for k, v := range m {
		n = k * v % 2
	}
	return n
}

func rescue() (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	return []string{}[double(1)]
}

func ambiguous() []int {
	p := &point{}
	bump := func() int { p.x++; return p.x }
	return []int{p.x, bump()}
}

func filled() chan int {
	c := make(chan int, 1)
	c <- 1
	return c
}

func zero() float64 { return 0 }

func mostlyZero() []byte {
	b := make([]byte, 32<<20)
	b[5] = 1
	return b
}

func line() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprint(file, ":", line)
}

// Kept code reaches these only through an interface, a stored function and a pointer.
var (
	hidden, called, pointed int
	stringer                fmt.Stringer = shower{}
	hook                                 = func() { called += 10 }
	handle                               = &pointed
	group                   sync.WaitGroup
	background              = []int{1}
)

type shower struct{}

func (shower) String() string { return fmt.Sprint(hidden) }

func init() { hidden, called, pointed = 1, 1, 1 }

func init() { // kept: shared-state
	if note("") > 0 {
		fmt.Println(stringer)
		hook()
		*handle *= 5
		group.Go(func() { background[0]++ })
	}
}

func init() { hidden = 2 }         // kept: shared-state
func init() { called *= 2 }        // kept: shared-state
func init() { pointed++ }          // kept: shared-state
func init() { group.Wait() }       // kept: shared-state
func init() { background[0] *= 3 } // kept: shared-state

var after int

func init() { after = hidden2() }

func hidden2() int { return folded + 1 }

func main() {
	fmt.Println(math.Float64bits(even), math.Float64bits(away), math.Float64bits(fused), exact)
	fmt.Println(trace, late, early, tied, dynamic.FindString("a é"), fixed.FindString("xé"), banner, started, checksums[1], fields)
	fmt.Println(tickets, cap(queue), total, rescued, ordered, invalid, sparse[5], where, hidden, called, pointed, background, after)
}
