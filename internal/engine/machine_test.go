package engine_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/memory"
)

func newMachine(t *testing.T, text string, config engine.Config) *engine.Machine {
	t.Helper()
	f, err := irtext.Parse("in.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	config.Models = models.ForFolding(f.Module, models.Options{})
	return engine.NewMachine(f.Module, config)
}

// outcome calls a function, and returns its result as a constant or the reason for refusing it.
func outcome(t *testing.T, m *engine.Machine, name string) string {
	t.Helper()
	g := m.Module.Lookup(name)
	words, err := m.Call(t.Context(), g)
	if refusal := new(engine.Refusal); errors.As(err, &refusal) {
		return string(refusal.Reason)
	} else if err != nil {
		t.Fatal(err)
	}
	c, ok := m.Export(g.Content.Elem, words)
	if !ok {
		return "symbolic"
	}
	return irtext.FormatConstant(m.Module, c)
}

const globals = `
@a = global [4 x i32] zeroinitializer, align 16
@b = global [4 x i32] zeroinitializer, align 16
@k = constant i32 7
@hi = private unnamed_addr constant [3 x i8] c"hi\00"
@hi2 = private unnamed_addr constant [3 x i8] c"hi\00"
@ho = private unnamed_addr constant [3 x i8] c"ho\00"
@maybe = extern_weak global i32
@other = external global i32
@weak = weak global i32 1
@tls = thread_local global i32 1
define ptr @local() {
  %p = alloca [2 x i32]
  ret ptr %p
}
define void @forever() {
  call void @forever()
  ret void
}
`

func TestWhatIsKnownAheadOfTime(t *testing.T) {
	const addresses = "%a = ptrtoint ptr @a to i64; %b = ptrtoint ptr @b to i64; " +
		"%endA = getelementptr i8, ptr @a, i64 16; %endB = getelementptr i8, ptr @b, i64 16; %p = alloca [8 x i8]; "
	for _, tt := range []struct{ typ, code, want string }{
		{"i64", "%e = ptrtoint ptr %endA to i64; %r = sub i64 %e, %a", "16"},
		{"i64", "%n = xor i64 %a, -1; %e = add i64 %a, 9; %r = add i64 %n, %e", "8"},
		{"i64", "%x = add i64 %a, 5; %r = and i64 %x, 15", "5"},
		{"i64", "%r = and i64 %a, 16", "needs-address"}, // one bit beyond the alignment
		{"i64", "%x = load i64, ptr %p; %r = mul i64 %x, 0", "0"},
		{"i64", "%r = or i64 %a, -1", "-1"},
		{"i64", "%r = lshr i64 %a, 4", "needs-address"},
		{"i64", "%r = sub i64 %a, %b", "symbolic"},
		{"i1", "%r = icmp eq ptr @a, @b", "false"},
		{"i1", "%r = icmp eq ptr %endA, @b", "needs-address"}, // b may follow a
		{"i1", "%r = icmp eq ptr @hi, @hi2", "needs-address"}, // the linker may merge them
		{"i1", "%r = icmp eq ptr @hi, @ho", "false"},
		{"i1", "%r = icmp eq ptr @maybe, null", "needs-address"},
		{"i1", "%r = icmp ult ptr @a, @b", "symbolic"},
		{"i1", "%x = icmp ult ptr @a, %endB; %y = icmp ult ptr @b, %endA; %r = and i1 %x, %y", "false"}, // an overlap check
		{"i1", "%d = sub i64 %a, %b; %r = icmp ult i64 %d, 15", "false"},
		{"i1", "%d = sub i64 %a, %b; %r = icmp ult i64 %d, 17", "needs-address"},
		{"i8", "%x = load i8, ptr %p; %y = and i8 %x, -8; %z = or i8 %y, 5; %r = and i8 %z, 7", "5"}, // a bit-field
		{"i8", "%x = load i8, ptr %p; %r = udiv i8 1, %x", "undefined-behaviour"},
		{"i8", "%x = add nsw i8 127, 1; %r = select i1 false, i8 %x, i8 3", "3"},
		{"i8", "%c = load i1, ptr %p; %r = select i1 %c, i8 1, i8 3", "3"},
		{"i8", "%r = add nsw i8 127, 1", "poison"},
		{"i8", "%r = sdiv i8 -128, -1", "undefined-behaviour"},
		{"i32", "%r = load i32, ptr %endA", "undefined-behaviour"},
		{"i32", "%q = call ptr @local(); %r = load i32, ptr %q", "undefined-behaviour"},
		{"i32", "store i32 1, ptr @k; %r = load i32, ptr @k", "undefined-behaviour"},
		{"i32", "%r = load i32, ptr @other", "external-variable"},
		{"i32", "%r = load i32, ptr @weak", "interposable"},
		{"i32", "%r = load i32, ptr @tls", "thread-local"},
		{"i32", "%r = load volatile i32, ptr @a", "volatile"},
		{"i32", "%r = load i32, ptr inttoptr (i64 1073741824 to ptr)", "needs-address"},
		{"i32", "%q = alloca i8, i64 1099511627776; %r = add i32 0, 0", "memory-limit"},
		{"i32", "call void @forever(); %r = add i32 0, 0", "depth-limit"},
		{"i32", "%o = atomicrmw udec_wrap ptr @a, i32 9 seq_cst; %r = load i32, ptr @a", "9"},
		{"i32", "%o = cmpxchg ptr @a, i32 1, i32 2 seq_cst seq_cst; %r = load i32, ptr @a", "0"},
		{"i4", "%r = bitcast <4 x i1> <i1 1, i1 1, i1 0, i1 0> to i4", "3"},
	} {
		body := strings.ReplaceAll(addresses+tt.code, "; ", "\n")
		text := fmt.Sprintf("%sdefine %s @f() {\n%s\nret %[2]s %%r\n}", globals, tt.typ, body)
		for _, trace := range []io.Writer{nil, io.Discard} { // a trace takes the general path throughout
			if strings.Contains(tt.code, "forever") && trace != nil {
				continue
			}
			if got := outcome(t, newMachine(t, text, engine.Config{Trace: trace}), "f"); got != tt.want {
				t.Errorf("%s = %s, want %s (traced: %v)", tt.code, got, tt.want, trace != nil)
			}
		}
	}
}

// randomLoop writes a loop whose phis and variables feed each other at random, which is what sharing
// registers and ordering edge moves could get wrong.
func randomLoop(random *rand.Rand, name string) string {
	var body strings.Builder
	values := []string{"%a", "%b", "%c", "%i"}
	pick := func() string { return values[random.IntN(len(values))] }
	steps := func(prefix string) {
		for k := range 1 + random.IntN(5) {
			v, slot := fmt.Sprintf("%%%s%d", prefix, k), []string{"%x", "%y"}[random.IntN(2)]
			switch random.IntN(5) {
			case 0:
				fmt.Fprintf(&body, "%s = load i32, ptr %s\n", v, slot)
			case 1:
				fmt.Fprintf(&body, "%s = sub i32 %s, %s\nstore i32 %[1]s, ptr %[4]s\n", v, pick(), pick(), slot)
			case 2:
				pred := []string{"eq", "ne", "ult", "uge", "sgt", "sle"}[random.IntN(6)]
				fmt.Fprintf(&body, "%s.m = and i32 %s, 3\n%[1]s.c = icmp %[3]s i32 %[1]s.m, %[4]d\n%[1]s = select i1 %[1]s.c, i32 %[5]s, i32 %[6]s\n",
					v, pick(), pred, random.IntN(2), pick(), pick())
			default:
				fmt.Fprintf(&body, "%s = %s i32 %s, %s\n", v, []string{"add", "xor", "mul"}[random.IntN(3)], pick(), pick())
			}
			values = append(values, v)
		}
	}
	steps("h")
	fmt.Fprintf(&body, "%%t = icmp ult i32 %s, %s\nbr i1 %%t, label %%side, label %%latch\nside:\n", pick(), pick())
	shared, direct := len(values), pick()
	steps("s")
	fmt.Fprintf(&body, "br label %%latch\nlatch:\n%%j = phi i32 [ %s, %%loop ], [ %s, %%side ]\n", direct, pick())
	values = append(values[:shared], "%j")
	steps("l")
	return fmt.Sprintf(`define i32 @%s() {
entry:
%%x = alloca i32
%%y = alloca i32
store i32 11, ptr %%x
store i32 13, ptr %%y
br label %%loop
loop:
%%a = phi i32 [ 3, %%entry ], [ %s, %%latch ]
%%b = phi i32 [ 5, %%entry ], [ %s, %%latch ]
%%c = phi i32 [ 7, %%entry ], [ %s, %%latch ]
%%i = phi i32 [ 0, %%entry ], [ %%n, %%latch ]
%s%%n = add i32 %%i, 1
%%more = icmp ult i32 %%n, 9
br i1 %%more, label %%loop, label %%end
end:
%%last = load i32, ptr %%x
%%u = mul i32 %s, 31
%%v = add i32 %%u, %s
%%r = xor i32 %%v, %%last
ret i32 %%r
}
`, name, pick(), pick(), pick(), &body, pick(), pick())
}

func TestRandomLoopsMatchLLI(t *testing.T) {
	const count = 400
	random := rand.New(rand.NewPCG(1, 2))
	var functions, calls strings.Builder
	for i := range count {
		functions.WriteString(randomLoop(random, fmt.Sprint("f", i)))
		fmt.Fprintf(&calls, "%%r%d = call i32 @f%[1]d()\ncall i32 (ptr, ...) @printf(ptr @format, i32 %%r%[1]d)\n", i)
	}
	text := functions.String() + "@format = constant [4 x i8] c\"%d\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n" +
		"define i32 @main() {\n" + calls.String() + "ret i32 0\n}\n"
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	want := strings.Fields(string(oracle.Run(t, "lli", "-O0", path)))
	fast, general := newMachine(t, text, engine.Config{}), newMachine(t, text, engine.Config{Trace: io.Discard})
	for i := range count {
		name := fmt.Sprint("f", i)
		if a, b := outcome(t, fast, name), outcome(t, general, name); a != want[i] || b != want[i] {
			t.Fatalf("@%s = %s, traced %s, want %s", name, a, b, want[i])
		}
	}
	if fast.Steps() != general.Steps() {
		t.Errorf("%d steps, but %d when traced", fast.Steps(), general.Steps())
	}
}

// A library may call back with a wider argument than the function declares, as a register would hold.
func TestArgumentsFromOutsideAreCutToTheirWidth(t *testing.T) {
	m := newMachine(t, "define i1 @f(i32 %n) {\n%r = icmp eq i32 %n, 2\nret i1 %r\n}", engine.Config{})
	if got, err := m.Call(t.Context(), m.Module.Lookup("f"), memory.Bits(1<<32|2)); err != nil || got[0] != memory.Bits(1) {
		t.Errorf("got %v, %v, want true", got, err)
	}
}

// The second copy from a site skips memcpy's model.
func TestRepeatedCopyMatchesTheGeneralPath(t *testing.T) {
	for _, tt := range []struct{ args, want string }{
		{"ptr @a, ptr @k, i64 4", "7"},
		{"ptr null, ptr null, i64 0", "0"},
		{"ptr @b, ptr @a, i64 16", "0"},
		{"ptr @a, ptr @k, i64 5", "undefined-behaviour"},
		{"ptr @a, ptr getelementptr (i8, ptr @a, i64 1), i64 4", "undefined-behaviour"},
		{"ptr @a, ptr @k, i64 undef", "undefined-behaviour"},
		{"ptr @a, ptr @other, i64 4", "external-variable"},
	} {
		text := globals + `declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @copy(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret void
}
define i32 @f() {
  call void @copy(ptr @b, ptr @k, i64 4)
  call void @copy(` + tt.args + `)
  %r = load i32, ptr @a
  ret i32 %r
}`
		fast, general := newMachine(t, text, engine.Config{}), newMachine(t, text, engine.Config{Trace: io.Discard})
		if a, b := outcome(t, fast, "f"), outcome(t, general, "f"); a != tt.want || b != tt.want {
			t.Errorf("copy(%s) = %s, traced %s, want %s", tt.args, a, b, tt.want)
		}
		if fast.Steps() != general.Steps() || fast.Event() != general.Event() {
			t.Errorf("copy(%s): %d steps and %d events, but %d and %d when traced", tt.args, fast.Steps(), fast.Event(), general.Steps(), general.Event())
		}
	}
}

const callsInALoop = `
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i32 @llvm.ctpop.i32(i32)
@cell = global { ptr, i128 } { ptr @cell, i128 1 }
define i32 @leaf(i32 %n) {
  %copy = alloca { ptr, i128 }
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @cell, i64 24, i1 false)
  %p = load ptr, ptr %copy
  %same = icmp eq ptr %p, %copy
  %bits = call i32 @llvm.ctpop.i32(i32 %n)
  %r = select i1 %same, i32 0, i32 %bits
  ret i32 %r
}
define i32 @f(i32 %count) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %r = call i32 @leaf(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret i32 %r
}`

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	m := newMachine(t, callsInALoop, engine.Config{})
	allocations := func(count uint64) float64 {
		return testing.AllocsPerRun(3, func() {
			if _, err := m.Call(t.Context(), m.Module.Lookup("f"), memory.Bits(count)); err != nil {
				t.Fatal(err)
			}
		})
	}
	if few, many := allocations(2), allocations(2000); many > few {
		t.Errorf("%v allocations for 2000 calls, %v for 2", many, few)
	}
}

func TestBudgetIsCountedInInstructions(t *testing.T) {
	const countTo100 = `define i32 @f() {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %end
end:
  ret i32 %next
}`
	const steps = 1 + 100*4 + 1
	for budget, want := range map[uint64]string{steps: "100", steps - 8: "step-limit"} {
		m := newMachine(t, countTo100, engine.Config{})
		if m.SetBudget(budget); outcome(t, m, "f") != want || want == "100" && m.Steps() != steps {
			t.Errorf("budget %d: stopped after %d steps, want %s", budget, m.Steps(), want)
		}
	}
}
