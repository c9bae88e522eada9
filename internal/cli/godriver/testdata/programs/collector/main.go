// Objects that the program drops. Start-up copies them to the heap, so that the collector finds
// them, and all that they have come to hold, to be dead.
package main

import (
	"container/list"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"
)

// A load is allocated at run time, and given to a folded object.
type load [64]byte

var loads = map[string]weak.Pointer[load]{}

func newLoad(name string) *load {
	l := new(load)
	loads[name] = weak.Make(l)
	return l
}

// build keeps the compiler from laying out its result as data.
//
//go:noinline
func build[T any]() *T { return new(T) }

// Each way of writing has a type of its own, so that no case can pass thanks to another.
type (
	plain    struct{ a *load }
	inner    struct{ b *load }
	outer    struct{ inner *inner }
	interior struct {
		n int
		c *load
	}
	boxed     struct{ d *load }
	entry     struct{ e *load }
	keyed     struct{ f *load }
	reflected struct{ G *load }
	punned    struct{ h *load }
	swapped   struct{ i *load }
	sent      struct{ j *load }
	bound     struct{ k *load }
	whole     struct{ l *load }
	copied    struct{ m *load }
	generic   struct{ n *load }
	listed    struct{ o *load }
	captured  struct{ r *load }
	ring      struct {
		next *ring
		p    *load
	}
	large struct {
		pad [5000]*int
		q   *load
	}
)

type setter interface{ set(*load) }

func (b *boxed) set(l *load) { b.d = l }
func (b *bound) set(l *load) { b.k = l }

func first[T any](s []T) T { return s[0] }

//go:noinline
func capture() func(*load) *load {
	var kept *load
	return func(l *load) (old *load) { old, kept = kept, l; return old }
}

// enclose captures a pointer that never changes, so the closure holds a copy of it.
//
//go:noinline
func enclose(c *captured) func(*load) { return func(l *load) { c.r = l } }

func newRing() *ring {
	a, b := build[ring](), build[ring]()
	a.next, b.next = b, a
	return a
}

func newList() *list.List {
	l := list.New()
	l.PushBack(1)
	return l
}

var (
	direct    = build[plain]()
	nested    = &outer{build[inner]()}
	deep      = func() *[]*plain { s := make([]*plain, 1); s[0] = build[plain](); return &s }()
	field     = &build[interior]().c
	iface     = setter(build[boxed]())
	closure   = capture()
	byValue   = enclose(build[captured]())
	method    = build[bound]().set
	array     = make([]*load, 3)
	spare     = make([][1]*load, 0, 4)
	shortened = make([][2]*load, 2)
	table     = map[int]*load{1: nil}
	entries   = map[string]*entry{"x": build[entry]()}
	keys      = map[any]int{struct{ k *keyed }{build[keyed]()}: 7}
	mirror    = build[reflected]()
	raw       = build[punned]()
	current   atomic.Pointer[swapped]
	message   = build[sent]()
	assigned  = build[whole]()
	original  = struct{ c *copied }{build[copied]()}
	instances = []*generic{build[generic]()}
	literal   = []*listed{build[listed]()} // the compiler makes this array data
	cycle     = newRing()
	big       = build[large]()
	queue     = newList()
)

func init() { current.Store(build[swapped]()) }

//go:noinline
func fill() {
	direct.a = newLoad("direct")
	nested.inner.b = newLoad("nested")
	(*deep)[0].a = newLoad("deep")
	*field = newLoad("field")
	iface.set(newLoad("interface"))
	closure(newLoad("closure"))
	byValue(newLoad("captured by value"))
	method(newLoad("method value"))
	copy(array, []*load{newLoad("copy")})
	spare = append(spare, [1]*load{newLoad("append")})
	shortened = append(shortened[:1], [2]*load{newLoad("append after reslicing")})
	table[2] = newLoad("map")
	entries["x"].e = newLoad("entry")
	for k := range keys {
		k.(struct{ k *keyed }).k.f = newLoad(fmt.Sprint("key ", keys[k]))
	}
	reflect.ValueOf(mirror).Elem().Field(0).Set(reflect.ValueOf(newLoad("reflection")))
	*(**load)(unsafe.Pointer(raw)) = newLoad("unsafe")
	current.Load().i = newLoad("atomic")
	channel := make(chan *sent, 1)
	channel <- message
	(<-channel).j = newLoad("channel")
	*assigned = whole{newLoad("whole")}
	for _, duplicate := range []struct{ c *copied }{original} {
		duplicate.c.m = newLoad("through a copy")
	}
	first(instances).n = newLoad("generic")
	literal[0].o = newLoad("literal")
	cycle.next.p = newLoad("cycle")
	big.q = newLoad("large")
	queue.Front().Value = newLoad("list")
}

//go:noinline
func drop() {
	direct, nested.inner, deep, field, iface, closure, method = nil, nil, nil, nil, nil, nil, nil
	array, spare, shortened, table, mirror, raw, message, assigned = nil, nil, nil, nil, nil, nil, nil, nil
	byValue, original.c, literal, cycle, big = nil, nil, nil, nil, nil
	delete(entries, "x")
	clear(keys)
	clear(instances)
	current.Store(nil)
	queue.Remove(queue.Front())
}

func alive() (names []string) {
	runtime.GC()
	for name, l := range loads {
		if l.Value() != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// These hold no pointers, but their end is awaited.
var (
	finalized = build[[40]byte]()
	cleaned   = make([]int32, 100)
	text      = string(make([]byte, 100))
	observed  = &build[struct{ x, y [4]int }]().y
	// The compiler lays this one out as data.
	immortal = &[4]int{len(cleaned)}
)

//go:noinline
func watch(ended chan string) (a, b weak.Pointer[[4]int]) {
	runtime.SetFinalizer(finalized, func(*[40]byte) { ended <- "finalizer" })
	runtime.AddCleanup(&cleaned[0], func(name string) { ended <- name }, "cleanup")
	runtime.AddCleanup(unsafe.StringData(text), func(name string) { ended <- name }, "string")
	a, b = weak.Make(observed), weak.Make(immortal)
	finalized, cleaned, text, observed, immortal = nil, nil, "", nil, nil
	return a, b
}

func main() {
	fill()
	fmt.Println(len(alive()), "of", len(loads), "are alive")
	drop()
	fmt.Println("still alive:", alive())

	ended := make(chan string, 3)
	a, b := watch(ended)
	for try := 0; len(ended) < cap(ended) && try < 1000; try++ {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	fmt.Println(len(ended), a.Value() == nil, b.Value() == nil)
}
