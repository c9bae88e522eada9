package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/memory"
)

const loopGlobals = `
target triple = "x86_64-unknown-linux-gnu"
@turns = global i64 0
@a = global [65536 x i8] zeroinitializer, align 16
@b = global [65536 x i8] zeroinitializer, align 16
@ab = constant [3 x i8] c"ab\00"
@format = constant [4 x i8] c"%Lg\00"
@tiny = constant [8 x i8] c"1e-4900\00"
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @memset(ptr, i32, i64)
declare ptr @memmove(ptr, ptr, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @strstr(ptr, ptr)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare x86_fp80 @strtold(ptr, ptr)
declare double @tgamma(double)
declare double @llvm.powi.f64.i32(double, i32)
define void @pointers() {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %at = getelementptr ptr, ptr @a, i64 %i
  store ptr @b, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8192
  br i1 %more, label %loop, label %end
end:
  ret void
}
`

// loopMachine returns a machine whose @f runs setup, and then body until @turns reaches its argument.
func loopMachine(t *testing.T, setup, body string, config engine.Config) *engine.Machine {
	t.Helper()
	text := loopGlobals + strings.ReplaceAll(fmt.Sprintf(`define void @f(i64 %%n) {
entry:
  %s
  br label %%loop
loop:
  %s
  %%turn = load i64, ptr @turns
  %%next = add i64 %%turn, 1
  store i64 %%next, ptr @turns
  %%more = icmp ne i64 %%next, %%n
  br i1 %%more, label %%loop, label %%end
end:
  ret void
}`, setup, body), "; ", "\n")
	f, err := irtext.Parse("in.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	config.Models = models.ForFolding(f.Module, models.Options{RoundedMath: true})
	return engine.NewMachine(f.Module, config)
}

const endless = 0

func runTurns(ctx context.Context, m *engine.Machine, turns uint64) error {
	_, err := m.Call(ctx, m.Module.Lookup("f"), memory.Bits(turns))
	return err
}

func turnsRun(t *testing.T, m *engine.Machine) uint64 {
	t.Helper()
	v, err := m.Memory.Load(m.Object(m.Module.Lookup("turns")).Pointer(), 8)
	if err != nil {
		t.Fatal(err)
	}
	return v.Bits
}

func reasonOf(err error) engine.Reason {
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		return refusal.Reason
	}
	return ""
}

// Each floor is an eighth or so of the nanoseconds that a turn takes.
func TestATurnIsChargedForItsWork(t *testing.T) {
	const fill = "call ptr @memset(ptr @a, i32 97, i64 60000)"
	for name, tt := range map[string]struct {
		setup, body string
		least       uint64
	}{
		"vector":          {"", "%v = load <64 x i64>, ptr @a; %w = mul <64 x i64> %v, %v", 64},
		"huge vector":     {"%v = insertelement <65536 x i64> zeroinitializer, i64 %n, i32 0", "%w = mul <65536 x i64> %v, %v", 500_000},
		"aggregate phi":   {"", "%v = phi [4096 x i64] [ zeroinitializer, %entry ], [ %v, %loop ]", 2048},
		"huge integer":    {"%v = sext i64 %n to i4096", "%w = mul i4096 %v, %v", 500},
		"far remainder":   {"", "%w = frem fp128 0xL00000000000000007F00000000000000, 0xL00000000000000030100000000000000", 4000},
		"strstr":          {fill, "call ptr @strstr(ptr @a, ptr @ab)", 200_000},
		"move pointers":   {"call void @pointers()", "call ptr @memmove(ptr @a, ptr getelementptr (i8, ptr @a, i64 8), i64 65528)", 16_000},
		"tear pointers":   {"call void @pointers()", "call ptr @memmove(ptr getelementptr (i8, ptr @b, i64 1), ptr @a, i64 8192)", 100_000},
		"print tiny":      {"", "call i32 (ptr, i64, ptr, ...) @snprintf(ptr @a, i64 99, ptr @format, x86_fp80 0xK0100C000000000000001)", 1_000_000},
		"parse tiny":      {"", "call x86_fp80 @strtold(ptr @tiny, ptr null)", 10_000},
		"rounded math":    {"", "call double @tgamma(double 1.5)", 10_000},
		"repeated square": {"", "call double @llvm.powi.f64.i32(double 1.0, i32 2147483647)", 1000},
		"large block":     {"", "call ptr @malloc(i64 1073741824)", 250_000},
	} {
		t.Run(name, func(t *testing.T) {
			work := func(turns uint64) uint64 {
				m := loopMachine(t, tt.setup, tt.body, engine.Config{})
				if err := runTurns(t.Context(), m, turns); err != nil {
					t.Fatal(err)
				}
				return m.Steps() + m.Effort()
			}
			if got := (work(4) - work(2)) / 2; got < tt.least {
				t.Errorf("a turn is charged %d, want at least %d", got, tt.least)
			}
		})
	}
}

func TestEffortSpendsTheBudget(t *testing.T) {
	const budget = 1_000_000
	m := loopMachine(t, "", "call x86_fp80 @strtold(ptr @tiny, ptr null)", engine.Config{})
	m.SetBudget(budget)
	err := runTurns(t.Context(), m, endless)
	if work := m.Steps() + m.Effort(); reasonOf(err) != engine.StepLimit || m.Steps() > budget/2 || work > engine.FreeEffort+2*budget {
		t.Errorf("stopped after %d steps and %d in all: %v", m.Steps(), work, err)
	}
}

func TestOneLongCallIsStopped(t *testing.T) {
	const setup, body = "%p = call ptr @calloc(i64 1, i64 16777216)", "call i32 @memcmp(ptr %p, ptr %p, i64 16777216)"
	t.Run("by the budget", func(t *testing.T) {
		const budget = 1_200_000 // calloc takes a million, and memcmp four
		m := loopMachine(t, setup, body, engine.Config{})
		m.SetBudget(budget)
		if err := runTurns(t.Context(), m, endless); reasonOf(err) != engine.StepLimit || m.Steps() > budget {
			t.Errorf("stopped after %d steps: %v", m.Steps(), err)
		}
	})
	t.Run("by the context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		m := loopMachine(t, setup, body, engine.Config{TickSteps: 1000, Tick: func(m *engine.Machine, _ uint64) {
			if m.Steps() > 1_200_000 {
				cancel()
			}
		}})
		if err := runTurns(ctx, m, endless); !errors.Is(err, context.Canceled) || m.Steps() > 1_201_000 {
			t.Errorf("stopped after %d steps: %v", m.Steps(), err)
		}
	})
}

func TestReplaysDoNotRenewEffortForEver(t *testing.T) {
	m := loopMachine(t, "", "call x86_fp80 @strtold(ptr @tiny, ptr null)", engine.Config{})
	m.SetBudget(1_000_000)
	start, replays := m.Save(), 0
	for ; replays < 100; replays++ {
		m.Memory.Begin()
		if runTurns(t.Context(), m, 200) != nil { // about a quarter of the free effort
			break
		}
		m.Memory.Rollback()
		m.Restore(start)
	}
	if replays < 5 || replays > 10 {
		t.Errorf("%d replays, want about 8", replays)
	}
}

func TestFarAccessesCostEffort(t *testing.T) {
	const turns = 1_000_000
	effort := func(stride int, config engine.Config) uint64 {
		m := loopMachine(t, "%p = call ptr @calloc(i64 1, i64 33554432); call ptr @memset(ptr %p, i32 1, i64 4194304)",
			fmt.Sprintf("%%i = load i64, ptr @turns; %%j = mul i64 %%i, %d; %%k = and i64 %%j, 33554431; "+
				"%%at = getelementptr i8, ptr %%p, i64 %%k; %%v = load i8, ptr %%at", stride), config)
		if err := runTurns(t.Context(), m, turns); err != nil {
			t.Fatal(err)
		}
		return m.Effort()
	}
	near, far := effort(1, engine.Config{}), effort(1664525, engine.Config{})
	if near > turns || far < 4*turns {
		t.Errorf("effort %d in order and %d at random", near, far)
	}
	if profiled := effort(1664525, engine.Config{TickSteps: 97}); profiled != far {
		t.Errorf("effort %d with frequent ticks, and %d without", profiled, far)
	}
}

func TestHugeValuesCountAsMemory(t *testing.T) {
	body := strings.Repeat("add <65536 x i64> zeroinitializer, zeroinitializer; ", 3) // 9 MiB of registers
	for limit, want := range map[uint64]engine.Reason{1 << 20: engine.MemoryLimit, 1 << 30: ""} {
		m := loopMachine(t, "", body, engine.Config{MaxMemory: limit})
		if err := runTurns(t.Context(), m, 1); reasonOf(err) != want {
			t.Errorf("with %d bytes: %v", limit, err)
		}
	}
}

func TestSmallBlocksCountInFull(t *testing.T) {
	const limit = 1 << 20
	m := loopMachine(t, "", "%p = call ptr @malloc(i64 8); store ptr @a, ptr %p", engine.Config{MaxMemory: limit})
	err := runTurns(t.Context(), m, endless)
	if blocks := turnsRun(t, m); reasonOf(err) != engine.MemoryLimit || blocks > limit/90 || blocks < limit/100 {
		t.Errorf("stopped after %d blocks: %v", blocks, err)
	}
}
