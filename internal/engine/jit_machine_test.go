package engine_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// warm runs @f on both twins, once to compile what it calls and once more to translate it.
func warm(t *testing.T, pair [2]*engine.Machine, args ...engine.Value) {
	t.Helper()
	for range 2 {
		var results [2]string
		for i, m := range pair {
			words, err := m.Call(t.Context(), m.Module.Lookup("f"), args...)
			if err != nil {
				t.Fatal(err)
			}
			results[i] = fmt.Sprint(words, m.Steps(), m.Effort())
			m.TranslateAll()
		}
		if diff := cmp.Diff(results[0], results[1]); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestMachineCodeForACallDoesNotGrowWithItsArguments(t *testing.T) {
	pair := twins(t, `
define void @take([10000 x i64] %all) {
  ret void
}
define i64 @f(i64 %n) {
  %all = insertvalue [10000 x i64] zeroinitializer, i64 %n, 0
  call void @take([10000 x i64] %all)
  ret i64 %n
}`, engine.Config{})
	*pair[1].CodeRoom() = 1 << 17
	if warm(t, pair, memory.Bits(1)); !pair[1].IsTranslated("f") || *pair[1].CodeRoom() <= 0 {
		t.Error("one call took all the room")
	}
}

func TestMachineCodeKeepsToItsRoom(t *testing.T) {
	var cases strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&cases, "i64 %d, label %%end\n", i)
	}
	pair := twins(t, "define i64 @f(i64 %n) {\nswitch i64 %n, label %end ["+cases.String()+"]\nend:\nret i64 %n\n}", engine.Config{})
	*pair[1].CodeRoom() = 1 << 17
	if warm(t, pair, memory.Bits(1)); pair[1].IsTranslated("f") {
		t.Error("a switch of 10,000 cases fitted in 128 KiB")
	}
}

// A restored frame must return to its own caller, whatever has used its place on the stack since.
func TestRestoreBringsBackFramesThatMachineCodeMade(t *testing.T) {
	pair := twins(t, recursion, engine.Config{})
	warm(t, pair, memory.Bits(14))
	for distance := range uint64(60) {
		var results [2][]string
		for i, m := range pair {
			m.BreakAt(m.Event() + 2 + distance)
			if err := m.Start(m.Module.Lookup("f"), memory.Bits(14)); err != nil {
				t.Fatal(err)
			}
			if err := m.Resume(t.Context()); !errors.Is(err, engine.ErrBreak) {
				t.Fatalf("got %v, want a break", err)
			}
			m.Frames()[0].Watch = true
			saved := m.Save()
			for range 2 {
				m.Memory.Begin()
				err := m.Resume(t.Context())
				results[i] = append(results[i], fmt.Sprint(err, m.Steps(), m.Top().Operand(m.Top().Inst(), 0)))
				m.Memory.Rollback()
				m.Restore(saved)
			}
			m.Abandon()
		}
		if diff := cmp.Diff(results[0], results[1]); diff != "" || results[1][0] != results[1][1] {
			t.Fatalf("%d events in: interpreted %q, machine code %q", distance, results[0], results[1])
		}
	}
}

// Go's runtime knows nothing of machine code, yet its signals land there and its collector unmaps it.
func TestMachineCodeBearsTheCollectorAndTheProfiler(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil { // else it is running already
		t.Cleanup(pprof.StopCPUProfile)
	}
	ctx := t.Context()
	go func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	}()
	t.Run("machines", func(t *testing.T) {
		for range 4 {
			t.Run("", func(t *testing.T) {
				t.Parallel()
				for range 5 {
					pair := twins(t, strings.ReplaceAll(recursion, "@odd]", "@even]"), engine.Config{}) // no alloca to stop at
					if warm(t, pair, memory.Bits(100)); !pair[1].IsTranslated("even") {
						t.Fatal("no machine code ran")
					}
				}
			})
		}
	})
}
