// Functions that a sync.Once guards. Each line that gives one to it says what becomes of that.
package main

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/globalopt/globalopt/internal/cli/godriver/testdata/programs/firstuse/tables"
)

// work takes enough steps to be worth saving.
func work(seed int) int {
	for i := range 5000 {
		seed = (seed*31 + i) % 1000003
	}
	return seed
}

type node struct {
	name string
	next *node
	load *[64]byte
}

var words = strings.Fields("one two three") // nothing changes it

var (
	pattern = sync.OnceValue(func() *regexp.Regexp { // first use: copied
		return regexp.MustCompile(`^(\w+)@(example|test)\.(com|org)$`)
	})
	index  = sync.OnceValues(makeIndex) // first use: copied
	large  = sync.OnceValue(makeLarge)  // first use: copied
	marked = sync.OnceFunc(func() {     // first use: copied
		mark = work(1)
	})
	mark int
)

func makeIndex() (byName map[string]*node, err error) {
	byName = map[string]*node{}
	for _, w := range words {
		byName[w] = &node{name: fmt.Sprint(work(len(w))), next: byName["one"]}
	}
	return byName, errors.New("partly")
}

func makeLarge() (table [300]uint16) {
	for i := range table {
		table[i] = uint16(i * i)
	}
	table[0] = uint16(work(2))
	return table
}

// The guard, the result and a field that others write share a variable.
var state struct {
	small int8
	sync.Once
	other int16
	sum   int
	head  *node
}

func useState() {
	state.Do(func() { // first use: copied
		state.small, state.sum, state.head = -3, work(3), &node{name: "head", next: &node{name: "tail"}}
	})
}

// The program looks at these before their first use, writes them, and uses them again.
var (
	early, again sync.Once
	loaded       bool
	total        = 7
	fresh        *node
)

func accumulate() { loaded, total = true, total+work(4) }

func renew() { fresh = &node{name: fmt.Sprint(work(5))} }

var (
	setting                                  int
	byCaller, bySetting, nested, locking, io sync.Once
	valued, failing, tiny, huge              sync.Once
	result                                   int
	ready                                    atomic.Bool
	sparse                                   []int
)

func asValue() { result = work(6) }

func kept(n int) (list []any) {
	byCaller.Do(func() { // first use: first-use
		result = work(n)
	})
	list = append(list, result)
	bySetting.Do(func() { // first use: first-use
		result = work(setting)
	})
	list = append(list, result)
	nested.Do(func() { // first use: first-use
		useState()
	})
	locking.Do(func() { // first use: first-use
		ready.Store(work(7) > 0)
	})
	io.Do(func() { // first use: external-call
		result = work(len(os.Getenv("NO_SUCH_VARIABLE")))
	})
	valued.Do(asValue) // first use: first-use
	tiny.Do(func() {   // first use: kept
		result++
	})
	huge.Do(func() { // first use: growth
		sparse = make([]int, 1<<20+work(8)%2)
	})
	defer func() {
		list = append(list, recover(), reflect.ValueOf(asValue).Pointer() != 0, ready.Load(), len(sparse))
	}()
	failing.Do(func() { // first use: panic
		panic(work(9))
	})
	return list
}

var deferred, named sync.Once

func rescue() {
	_ = recover()
	result = work(10)
}

// seenThrough uses guarded functions in ways that would show a stand-in.
func seenThrough() {
	literal := func() { result = work(11) }
	named.Do(literal) // first use: first-use
	fmt.Println(reflect.ValueOf(literal).Pointer() != 0)
	deferred.Do(rescue) // first use: first-use
	defer rescue()
	panic("lost")
}

// isCollected reports whether a part of a result is let go, with what it has come to hold.
func isCollected() bool {
	state.head.next.load = new([64]byte)
	w := weak.Make(state.head.next.load)
	state.head = nil
	runtime.GC()
	return w.Value() == nil
}

func race() {
	var group sync.WaitGroup
	sums := make([]int, 8)
	for i := range sums {
		group.Go(func() {
			useState()
			tables.NeedCubes()
			tables.NeedOdd()
			marked()
			byName, _ := index()
			if sums[i] = state.sum + tables.Cubes[998] + mark + len(byName); tables.Odd[997] && pattern().MatchString("a@test.org") {
				sums[i]++
			}
		})
	}
	group.Wait()
	fmt.Println(sums)
}

func main() {
	fmt.Println(mark, state.sum, tables.Cubes == nil, tables.Odd[1], loaded, total)
	race()
	byName, err := index()
	byName["four"] = byName["two"].next
	fmt.Println(len(byName), byName["four"] == byName["one"], byName["three"].name, err, large()[0], large()[299], cap(tables.Cubes))
	state.other++
	fmt.Println(state.small, state.other, state.head.next.name)
	fmt.Println(isCollected())

	total += len(os.Args)
	early.Do(accumulate) // first use: copied
	fmt.Println(loaded, total)

	again.Do(renew) // first use: copied
	first := fresh
	first.name, fresh, again = "changed", nil, sync.Once{}
	again.Do(renew)
	fmt.Println(first == fresh, fresh.name)

	setting = len(os.Args)
	fmt.Println(kept(len(os.Args) + 1))
	seenThrough()
}
