package engine_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// Each of these is the body of a function of the pointers %p and %q and the number %n, and sets %r.
// A result that is a pointer to a new block joins the pointers in use.
var heapActions = []string{
	"%r = call ptr @malloc(i64 %n)", "%r = call ptr @malloc(i64 24)", "%r = call ptr @_Znwm(i64 40)",
	"%r = call ptr @calloc(i64 %n, i64 3)", "%r = call ptr @calloc(i64 1, i64 %n)", "%r = call ptr @calloc(i64 5, i64 4)",
	"call void @free(ptr %p); %r = inttoptr i64 0 to ptr", "call void @_ZdlPv(ptr %p); %r = inttoptr i64 0 to ptr",
	"%r = call ptr @memmove(ptr %p, ptr %q, i64 %n)", "%r = call ptr @memcpy(ptr %p, ptr %q, i64 16)",
	"%r = call ptr @memcpy(ptr %p, ptr %q, i64 7)", "%r = call ptr @memcpy(ptr %p, ptr %q, i64 72)",
	"%r = call ptr @memset(ptr %p, i32 353, i64 %n)", "%r = call ptr @memset(ptr %p, i32 0, i64 11)",
	"%r = call ptr @strlen(ptr %p)", "%r = call ptr @strcpy(ptr %p, ptr %q)",
	"%x = call i32 @strcmp(ptr %p, ptr %q); %r = inttoptr i32 %x to ptr",
	"%x = call i32 @memcmp(ptr %p, ptr %q, i64 %n); %r = inttoptr i32 %x to ptr",
	"store ptr %q, ptr %p; %x = getelementptr i8, ptr %p, i64 8; %r = load ptr, ptr %x",
	"%x = getelementptr i8, ptr %p, i64 12; %y = load i32, ptr %x; %z = load i8, ptr %p; store i8 %z, ptr %x; %r = inttoptr i32 %y to ptr",
	"%x = getelementptr i16, ptr %p, i64 %n; %y = load i16, ptr %p; store i16 %y, ptr %x; %z = load i16, ptr %x; %r = inttoptr i16 %z to ptr",
	"%x = getelementptr i8, ptr %p, i64 %n; %y = load i24, ptr %q; store i24 %y, ptr %x; %z = load i40, ptr %x; %r = inttoptr i40 %z to ptr",
	"store ptr %p, ptr %q; %r = call ptr @memcpy(ptr %p, ptr %q, i64 24)",
	"%r = call ptr @frame(ptr %p, ptr %q, i64 %n)",
	"call void @llvm.lifetime.start.p0(i64 24, ptr %p); %r = inttoptr i64 0 to ptr",
}

const heapModule = `
target triple = "x86_64-linux-gnu"
@text = global [48 x i8] c"the same at first, the same at last\00\00\00\00\00\00\00\00\00\00\00\00\00", align 8
@fixed = constant [24 x i8] c"the same at first, then\00", align 8
@long = global [4150 x i8] zeroinitializer, align 8
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @free(ptr)
declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)
declare ptr @strlen(ptr)
declare ptr @strcpy(ptr, ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
declare void @llvm.lifetime.start.p0(i64, ptr)
define ptr @frame(ptr %p, ptr %q, i64 %n) {
  %small = alloca [24 x i8], align 8
  %other = alloca [70 x i8], align 8
  store ptr %q, ptr %small
  call void @llvm.lifetime.start.p0(i64 24, ptr %small)
  store ptr %q, ptr %other
  call ptr @memcpy(ptr %small, ptr %q, i64 5)
  %second = getelementptr i8, ptr %small, i64 8
  store ptr %other, ptr %second
  call ptr @memcpy(ptr %p, ptr %small, i64 16)
  ret ptr %small
}
`

// A heapWalk does the same random actions on the general path, the dispatch loop and machine code.
type heapWalk struct {
	*testing.T
	random   *rand.Rand
	machines []*engine.Machine
	pointers []engine.Value // live or not
	depth    int            // of checkpoints
}

func TestMachineCodeDoesWhatTheLibrarysModelsDo(t *testing.T) {
	text := heapModule
	for i, action := range heapActions {
		text += fmt.Sprintf("define ptr @f%d(ptr %%p, ptr %%q, i64 %%n) {\n%s\nret ptr %%r\n}\n", i, strings.ReplaceAll(action, "; ", "\n"))
	}
	random := rand.New(rand.NewPCG(11, 12))
	for round := range 12 {
		config := engine.Config{MaxMemory: []uint64{0, 0, 40 << 10}[round%3]}
		pair := twins(t, text, config)
		pair[1].TranslateAll()
		w := heapWalk{T: t, random: random, machines: pair[:]}
		if config.MaxMemory == 0 { // what a block costs depends on the path that has read it
			w.machines = append(w.machines, newMachine(t, text, engine.Config{Trace: io.Discard}))
		}
		for _, name := range each("text,fixed,long") {
			var p engine.Value
			for _, m := range w.machines {
				p = m.Object(m.Module.Lookup(name)).Pointer()
			}
			w.pointers = append(w.pointers, p)
		}
		for range 1500 {
			if w.act(); random.IntN(60) == 0 {
				w.disturb()
			}
		}
	}
}

func (w *heapWalk) pointer() engine.Value {
	p := w.pointers[w.random.IntN(len(w.pointers))]
	switch w.random.IntN(40) {
	case 0:
		return engine.Value{}
	case 1:
		return memory.Undef()
	case 2:
		return w.pointers[2].Add(4080 + w.random.Uint64N(20))
	}
	return p.Add([]uint64{0, 0, 0, 0, 0, 0, 8, 8, 1, 5, 19, ^uint64(7)}[w.random.IntN(12)])
}

func (w *heapWalk) act() {
	n := w.random.IntN(len(heapActions))
	args := []engine.Value{w.pointer(), w.pointer(), memory.Bits(w.random.Uint64N([]uint64{10, 30, 30, 200}[w.random.IntN(4)]))}
	var seen, costs [][]any
	var result engine.Value
	for _, m := range w.machines {
		words, err := m.Call(w.Context(), m.Module.Lookup(fmt.Sprint("f", n)), args...)
		if result = (engine.Value{}); err == nil {
			result = words[0]
		}
		seen = append(seen, []any{fmt.Sprint(err), result, m.Steps(), m.Event(), contentsAt(m, args[0], result)})
		costs = append(costs, []any{m.Effort(), m.ModelEvent(), m.Memory.Writes(), m.Memory.Used()})
	}
	if !slices.Equal(seen[0], seen[1]) || !slices.Equal(seen[0], seen[len(seen)-1]) || !slices.Equal(costs[0], costs[1]) {
		w.Fatalf("%s on %x:\n%v\n%v", heapActions[n], args, seen, costs)
	}
	const globals, most = 3, 12
	switch {
	case result.Kind() != memory.Pointer || result == args[0] || result.Bits != 0:
	case len(w.pointers) < most:
		w.pointers = append(w.pointers, result)
	default:
		i := globals + w.random.IntN(most-globals)
		w.each(w.pointers[i], func(m *memory.Memory, o *memory.Object) { // so that there are freed blocks to take
			if o.Region() == memory.Heap {
				m.Free(o)
			}
		})
		w.pointers[i] = result
	}
}

func (w *heapWalk) each(p engine.Value, change func(*memory.Memory, *memory.Object)) {
	for _, m := range w.machines {
		if o := m.Memory.Object(p.Tag); o != nil {
			change(m.Memory, o)
		}
	}
}

// disturb does what a driver of the machine might between two calls.
func (w *heapWalk) disturb() {
	p := w.pointers[3%len(w.pointers)+w.random.IntN(max(len(w.pointers)-3, 1))]
	switch choice := w.random.IntN(6); {
	case choice == 0:
		w.each(p, func(m *memory.Memory, o *memory.Object) { m.SetAccess(o, memory.Fixed) })
	case choice == 1:
		w.each(p, func(m *memory.Memory, o *memory.Object) { _ = m.Pin(o.Pointer().Add(9), 1) })
	case choice == 2 && w.depth > 0:
		w.depth--
		w.each(w.pointers[0], func(m *memory.Memory, _ *memory.Object) { m.Rollback() })
	default:
		w.depth++
		w.each(w.pointers[0], func(m *memory.Memory, _ *memory.Object) { m.Begin() })
	}
}

// contentsAt returns what can be loaded near two pointers, without changing how it is kept.
func contentsAt(m *engine.Machine, p, q engine.Value) (words [2][10][2]engine.Value) {
	for i, p := range [...]engine.Value{p, q} {
		for k := range words[i] {
			offset := p.Bits&^7 + 8*uint64(k)
			v, _ := m.Memory.TryLoad(p.Tag, offset, 8)
			half, _ := m.Memory.TryLoad(p.Tag, offset, 4)
			words[i][k] = [2]engine.Value{v, memory.Bits(uint64(half.Kind()))}
		}
	}
	return words
}
