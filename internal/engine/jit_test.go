package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/jit"
	"github.com/globalopt/globalopt/memory"
)

// twins returns a machine that only interprets and one that uses machine code.
func twins(t *testing.T, text string, config engine.Config) [2]*engine.Machine {
	t.Helper()
	if !jit.Supported {
		t.Skip("this build has no machine code")
	}
	interpreted := config
	interpreted.NoMachineCode = true
	return [2]*engine.Machine{newMachine(t, text, interpreted), newMachine(t, text, config)}
}

// Machine code must complete just the ops that the dispatch loop does, and leave the same state.
func TestMachineCodeDoesWhatTheDispatchLoopDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	compareProbes(t, random, engine.Config{}, 64, 60, integerProbes(random))
	compareProbes(t, random, engine.Config{}, 64, 500, append(floatProbes(), wideProbes()...))
	compareProbes(t, random, engine.Config{AnyLink: true, KeepRelaxed: true}, 64, 300, floatProbes())
	for _, pointerBits := range []int{64, 32, 16} {
		compareProbes(t, random, engine.Config{}, pointerBits, 500, pointerProbes())
	}
}

func compareProbes(t *testing.T, random *rand.Rand, config engine.Config, pointerBits, tries int, probes []probe) {
	pair := twins(t, probeModule(pointerBits, probes), config)
	grounds := [2]playground{newPlayground(t, pair[0]), newPlayground(t, pair[1])}
	for _, n := range random.Perm(len(probes)) {
		stores := strings.Contains(probes[n].code, "store")
		for range tries {
			args := grounds[0].arguments(random, probes[n], pointerBits)
			fuel, env := int64(random.IntN(40)-2), engine.Environment{RoundingUnknown: random.IntN(20) == 0}
			event := uint64(random.IntN(20))
			var stops [2]engine.Stop
			for i, m := range pair {
				m.BreakAt(m.Event() + event)
				m.SetEnvironment(env)
				if err := m.Start(m.Module.Lookup(fmt.Sprint("f", n)), args...); err != nil {
					t.Fatalf("%s: %v", probes[n].code, err)
				}
				stops[i] = m.RunFastPaths(fuel)
			}
			if !reflect.DeepEqual(stops[0], stops[1]) {
				t.Fatalf("%s\non %x: interpreted %x, machine code %x", probes[n].code, args, stops[0], stops[1])
			}
			for _, m := range pair {
				for stores && m.StepGenerally() == nil { // so that pages get owned and tagged
				}
				m.Abandon()
			}
		}
		if stores && !reflect.DeepEqual(grounds[0].contents(t, pair[0]), grounds[1].contents(t, pair[1])) {
			t.Fatalf("%s: memory differs", probes[n].code)
		}
	}
}

const recursion = `
@next = global [2 x ptr] [ptr @even, ptr @odd]
define i64 @even(i64 %n, ptr %p) {
  %done = icmp ult i64 %n, 2
  br i1 %done, label %end, label %more
more:
  %m = sub i64 %n, 1
  %half = lshr i64 %n, 1
  %which = and i64 %half, 1
  %at = getelementptr ptr, ptr @next, i64 %which
  %f = load ptr, ptr %at
  %x = call i64 %f(i64 %m, ptr %p)
  %y = call i64 @even(i64 %half, ptr %p)
  %sum = add i64 %x, %y
  ret i64 %sum
end:
  %leaf = load i64, ptr %p
  ret i64 %leaf
}
define i64 @odd(i64 %n, ptr %p) {
  %own = alloca [1 x i64]
  store i64 %n, ptr %own
  %r = call i64 @even(i64 %n, ptr %own)
  ret i64 %r
}
define i64 @f(i64 %n) {
  %r = call i64 @odd(i64 %n, ptr null)
  ret i64 %r
}`

// moments runs @f to its end or to a refusal, and describes the stack at each pause.
// After a breakpoint it watches the top frame.
func moments(t *testing.T, m *engine.Machine, args ...engine.Value) (seen []string) {
	t.Helper()
	defer m.TranslateAll()
	defer m.Abandon()
	err := m.Start(m.Module.Lookup("f"), args...)
	for paused := err == nil; paused; {
		err = m.Resume(t.Context())
		seen = append(seen, fmt.Sprint(err, m.Steps(), m.Effort(), m.Event(), m.Memory.Writes()))
		for _, f := range m.Frames() {
			seen = append(seen, fmt.Sprint(f.Func().Name, f.Inst().ID, f.Event, m.StepsIn(&f), f.Operand(f.Inst(), 0)))
		}
		if paused = errors.Is(err, engine.ErrBreak); paused {
			m.Top().Watch = true
		}
	}
	return seen
}

func TestMachineCodeStopsWhereTheDispatchLoopDoes(t *testing.T) {
	pair := twins(t, recursion, engine.Config{TickSteps: 50})
	for try := range uint64(400) {
		for _, m := range pair {
			m.SetBudget(5 * try)
			m.BreakAt(m.Event() + try%90)
		}
		if diff := cmp.Diff(moments(t, pair[0], memory.Bits(14)), moments(t, pair[1], memory.Bits(14))); diff != "" {
			t.Fatalf("try %d: %s", try, diff)
		}
	}
}

// @f nests %a deep in itself and %b deep in @g, and then calls %leaf.
const nesting = `
@cell = global i64 1
define i64 @f(i64 %a, i64 %b, ptr %leaf) {
  %done = icmp eq i64 %a, 0
  br i1 %done, label %end, label %more
more:
  %n = sub i64 %a, 1
  %x = call i64 @f(i64 %n, i64 %b, ptr %leaf)
  ret i64 %x
end:
  %y = call i64 @g(i64 %b, ptr %leaf)
  ret i64 %y
}
define i64 @g(i64 %b, ptr %leaf) {
  %done = icmp eq i64 %b, 0
  br i1 %done, label %end, label %more
more:
  %n = sub i64 %b, 1
  %x = call i64 @g(i64 %n, ptr %leaf)
  ret i64 %x
end:
  %y = call i64 %leaf(ptr byval(i64) @cell)
  ret i64 %y
}
define i64 @plain(ptr byval(i64) %copy) {
  store i64 2, ptr %copy
  ret i64 0
}`

func TestMachineCodeMakesOnlyTheCallsThatTheDispatchLoopDoes(t *testing.T) {
	for _, leaf := range []string{nesting, strings.ReplaceAll(nesting, " byval(i64)", "")} {
		pair := twins(t, leaf, engine.Config{MaxMemory: 1 << 18}) // which allows 256 frames
		for _, tt := range []struct{ a, b, offset uint64 }{
			{0, 0, 0}, {0, 0, 0}, {0, 0, 1}, // the last is a call into the middle of a function
			{100, 0, 0}, {0, 100, 0}, {100, 100, 0}, // registers are at hand, but the stack must grow
			{200, 0, 0}, {0, 200, 0}, {200, 200, 0}, // too deep
		} {
			var seen [2][]string
			for i, m := range pair {
				seen[i] = moments(t, m, memory.Bits(tt.a), memory.Bits(tt.b), m.Object(m.Module.Lookup("plain")).Pointer().Add(tt.offset))
			}
			if diff := cmp.Diff(seen[0], seen[1]); diff != "" {
				t.Fatalf("%v: %s", tt, diff)
			}
		}
	}
}
