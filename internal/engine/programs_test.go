package engine_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// What machine code takes for granted from one op to the next, and what a small object holds, show
// only in a later op. So these tests run whole loops of random statements.

// Each statement may set the i64 %r from the i64s %a and %b, and use the blocks %p and %q.
// T is a random integer type, N a random offset, and W one that is aligned for a pointer.
var statements = []string{
	"%r = add i64 %a, %b", "%r = xor i64 %b, %n", "%r = mul i64 %a, %n", "%r = and i64 %a, %b", "%r = or i64 %n, %a",
	"%r = lshr i64 %a, 9", "%r = shl i64 %a, 11", "%r = bitcast i64 %b to i64", "%r = freeze i64 %a",
	"%x = and i64 %n, 1; %y = icmp eq i64 %x, 0; %r = select i1 %y, i64 %a, i64 %b",
	"%x = getelementptr i8, ptr %p, i64 N; %y = load T, ptr %x; %r = zext T %y to i64",
	"%x = getelementptr i8, ptr %p, i64 W; %r = load i64, ptr %x",
	"%x = getelementptr i8, ptr %p, i64 N; %y = trunc i64 %a to T; store T %y, ptr %x; %r = add i64 %n, 1",
	"%x = getelementptr i8, ptr %p, i64 W; store i64 %a, ptr %x; %r = sub i64 %n, 3",
	"%x = getelementptr i8, ptr %p, i64 W; %y = load T, ptr %x; %z = and T %y, -16; %w = or T %z, 5; store T %w, ptr %x; %r = zext T %w to i64",
	"%x = getelementptr i8, ptr %p, i64 W; %y = load i64, ptr %x; %z = and i64 %y, -4096; %r = or i64 %z, %n; store i64 %r, ptr %x",
	"%x = getelementptr i8, ptr %p, i64 48; store ptr %q, ptr %x; %y = load ptr, ptr %x; %r = load i64, ptr %y",
	"%x = getelementptr i8, ptr %p, i64 N; call void @llvm.memmove.p0.p0.i64(ptr %x, ptr %q, i64 N, i1 false); %r = add i64 %n, 2",
	"call void @llvm.memset.p0.i64(ptr %p, i8 N, i64 N, i1 false); %r = add i64 %n, 4",
	"call void @llvm.lifetime.start.p0(i64 56, ptr %blockl); %r = add i64 %n, 5",
	"%x = trunc i64 %a to i48; %y = lshr i48 %x, 3; %z = trunc i48 %y to T; %r = zext T %z to i64",
	"%x = trunc i64 %n to i32; %y = mul i32 %x, 715827883; %z = srem i32 %y, 1N; %w = udiv i32 %y, 2N; %v = xor i32 %z, %w; %r = zext i32 %v to i64",
	"%r = call i64 @last(i64 %n, ptr %p, i64 %a, i64 7, i64 %n, i64 %b)",
	"%x = icmp ult i64 %n, 4; %y = select i1 %x, ptr %p, ptr %q; %z = load i8, ptr %y; %w = getelementptr i8, ptr %y, i64 W; " +
		"%r = load i64, ptr %w; store i8 %z, ptr %w",
	"%x = and i64 %n, 2; %y = icmp eq i64 %x, 0; br i1 %y, label %u, label %v; u:; %z = load i64, ptr %p; br label %t; " +
		"v:; store i64 %a, ptr %q; %w = add i64 %n, %n; br label %t; t:; %r = phi i64 [%z, %u], [%w, %v]",
	"switch i64 %n, label %t [i64 2, label %u i64 5, label %v i64 6, label %u]; u:; store i64 %b, ptr %p; br label %t; " +
		"v:; store i64 %n, ptr %var0; br label %t; t:; %r = load i64, ptr %p",
	"br label %t; t:; br label %u; u:; %x = phi i64 [0, %t], [%z, %u]; %w = phi i64 [%a, %t], [%r, %u]; %s = getelementptr i64, ptr %p, i64 %x; " +
		"%r = load i64, ptr %s; store i64 %w, ptr %s; %z = add i64 %x, 1; %y = icmp ult i64 %z, 4; br i1 %y, label %u, label %v; v:",
	"%x = getelementptr i8, ptr %p, i64 48; store ptr %q, ptr %x; br label %t; t:; br label %u; u:; %w = phi ptr [%p, %t], [%z, %u]; " +
		"%s = getelementptr i8, ptr %w, i64 48; %z = load ptr, ptr %s; %y = icmp eq ptr %w, %q; br i1 %y, label %v, label %u; v:; %r = load i64, ptr %w",
	"%x = and i64 %n, 1; %y = getelementptr ptr, ptr @pairs, i64 %x; %z = load ptr, ptr %y; " +
		"%w = call { i64, i64 } %z(i64 %a, i64 %b); %r = extractvalue { i64, i64 } %w, 1",
}

const loopStart = `
@blockg = global [56 x i8] zeroinitializer, align 8
@pairs = constant [2 x ptr] [ptr @keep, ptr @swap]
@log = global [4096 x i64] zeroinitializer
declare ptr @malloc(i64)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(i64, ptr)
define { i64, i64 } @keep(i64 %a, i64 %b) {
  %x = insertvalue { i64, i64 } zeroinitializer, i64 %a, 0
  %y = insertvalue { i64, i64 } %x, i64 %b, 1
  ret { i64, i64 } %y
}
define { i64, i64 } @swap(i64 %a, i64 %b) {
  %x = call { i64, i64 } @keep(i64 %b, i64 %a)
  ret { i64, i64 } %x
}
define i64 @last(i64 %a, ptr %p, i64 %c, i64 %d, i64 %e, i64 %f) {
  %own = alloca [2 x i64]
  store i64 %c, ptr %own
  store i64 %f, ptr %p
  %x = sub i64 %a, %d
  %y = mul i64 %x, %e
  %z = load i64, ptr %own
  %r = xor i64 %y, %z
  ret i64 %r
}
define void @f() {
entry:
  %blockl = alloca [56 x i8], align 8
  %blockh = call ptr @malloc(i64 56)
  %blockb = call ptr @malloc(i64 300)
`

// loggingLoop returns a loop of eight turns that stores each statement's result in @log.
func loggingLoop(random *rand.Rand) string {
	const variables, length = 3, 16
	var text strings.Builder
	text.WriteString(loopStart)
	for i := range variables {
		fmt.Fprintf(&text, "%%var%d = alloca i64; store i64 %d, ptr %%var%[1]d; ", i, random.Int64())
	}
	text.WriteString("br label %loop; loop:; %n = phi i64 [8, %entry], [%left, %turn]; ")
	block := func() string { return []string{"%blockl", "%blockh", "%blockh", "%blockb", "@blockg"}[random.IntN(5)] }
	for i := range length {
		renames := []string{
			"%block", "%block", "%var", "%var", "%p", block(), "%q", block(),
			"T", fmt.Sprint("i", []int{8, 16, 24, 32}[random.IntN(4)]), "N", fmt.Sprint(random.IntN(24)), "W", fmt.Sprint(8 * random.IntN(4)),
		}
		for _, name := range "abrstuvwxyz" {
			renames = append(renames, "%"+string(name), fmt.Sprintf("%%%c%d", name, i), string(name)+":", fmt.Sprintf("%c%d:", name, i))
		}
		text.WriteString(strings.NewReplacer(renames...).Replace(fmt.Sprintf(
			"%%a = load i64, ptr %%var%d; %%b = load i64, ptr %%var%d; %s; store i64 %%r, ptr %%var%d; "+
				"%%log%d = getelementptr [%d x i64], ptr @log, i64 %%n, i64 %[5]d; store i64 %%r, ptr %%log%[5]d; ",
			random.IntN(variables), random.IntN(variables), statements[random.IntN(len(statements))], random.IntN(variables), i, length)))
	}
	text.WriteString("br label %turn; turn:; %left = sub i64 %n, 1; %done = icmp eq i64 %left, 0; br i1 %done, label %end, label %loop; end:; ret void; }")
	return strings.ReplaceAll(text.String(), "; ", "\n")
}

// runLoop returns what a random loop has logged.
func runLoop(t *testing.T, m *engine.Machine) string {
	t.Helper()
	if _, err := m.Call(t.Context(), m.Module.Lookup("f")); err != nil {
		t.Fatal(err)
	}
	var log []byte
	for offset := uint64(0); offset < 9*16*8; offset += 8 {
		v, err := m.Memory.Load(m.Object(m.Module.Lookup("log")).Pointer().Add(offset), 8)
		if err != nil {
			t.Fatal(err)
		}
		log = fmt.Appendf(log, "%x\n", v)
	}
	return fmt.Sprint(string(log), m.Steps())
}

func TestMachineCodeAndOpcodesAgreeOnRandomLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 120 {
		text := loggingLoop(random)
		general := newMachine(t, text, engine.Config{Trace: io.Discard})
		opcodes, native := newMachine(t, text, engine.Config{NoMachineCode: true}), newMachine(t, text, engine.Config{})
		for range 3 { // all but the first are in machine code
			want := runLoop(t, general)
			if diff := cmp.Diff(want, runLoop(t, opcodes)) + cmp.Diff(want, runLoop(t, native)); diff != "" || opcodes.Effort() != native.Effort() {
				t.Fatalf("%s\n%s\neffort %d and %d", text, diff, opcodes.Effort(), native.Effort())
			}
			native.TranslateAll()
		}
	}
}

// A site that has called one function through a pointer must still check the next.
func TestACallThroughAPointerChecksEachCallee(t *testing.T) {
	m := newMachine(t, `
define i64 @same(i64 %n) {
  ret i64 %n
}
define i64 @real(double %x) {
  ret i64 0
}
define i64 @f(ptr %callee) {
  %r = call i64 %callee(i64 1)
  ret i64 %r
}
define i64 @g(ptr %callee) {
  %r = call i64 %callee(double 1.0)
  ret i64 %r
}`, engine.Config{})
	for range 3 {
		for _, tt := range []struct {
			caller, callee string
			want           engine.Reason
		}{{"f", "same", ""}, {"g", "real", ""}, {"f", "real", engine.Unsupported}, {"g", "same", engine.Unsupported}} {
			_, err := m.Call(t.Context(), m.Module.Lookup(tt.caller), m.Object(m.Module.Lookup(tt.callee)).Pointer())
			if reasonOf(err) != tt.want {
				t.Errorf("@%s calls @%s: %v", tt.caller, tt.callee, err)
			}
		}
		m.TranslateAll()
	}
}

// The first turn links each call, and later ones may be quick. A trace takes the models throughout.
func TestQuickCallsAgreeWithTheirModels(t *testing.T) {
	const text = `
@text = global [40 x i8] c"the same at first, the same at last\00\00\00\00\00"
@fixed = constant [24 x i8] c"the same at first, then\00"
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @strncmp(ptr, ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @calloc(i64, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
define i64 @f(i64 %%i, i64 %%j, i64 %%n) {
  %%h = call ptr @malloc(i64 40)
  call ptr @memcpy(ptr %%h, ptr @fixed, i64 20)
  %%p = getelementptr i8, ptr %s, i64 %%i
  %%q = getelementptr i8, ptr %s, i64 %%j
  %s
  ret i64 %%r
}`
	const sum = "; %r = load i64, ptr %p"
	random := rand.New(rand.NewPCG(9, 10))
	for _, call := range []string{
		"%r = call i64 @strlen(ptr %p)",
		"%x = call i32 @strcmp(ptr %p, ptr %q); %r = zext i32 %x to i64",
		"%x = call i32 @strncmp(ptr %p, ptr %q, i64 %n); %r = zext i32 %x to i64",
		"%x = call ptr @strcpy(ptr %p, ptr %q); %r = call i64 @strlen(ptr %x)",
		"%x = call ptr @calloc(i64 %n, i64 %i); %y = getelementptr i8, ptr %x, i64 %j; %r = load i64, ptr %y",
		"%x = call i32 @memcmp(ptr %p, ptr %q, i64 %n); %r = zext i32 %x to i64",
		"%x = call ptr @memcpy(ptr %p, ptr %q, i64 %n); %r = load i64, ptr %x",
		"call ptr @memmove(ptr %p, ptr %q, i64 %n)" + sum,
		"call ptr @memset(ptr %p, i32 300, i64 %n)" + sum,
		"call void @free(ptr %p); %r = load i64, ptr %q",
		"%x = call ptr @_Znwm(i64 %n); %y = icmp eq i64 %i, 0; %z = select i1 %y, ptr %x, ptr %q; call void @_ZdlPv(ptr %z); %r = add i64 %n, 0",
	} {
		for _, places := range [][2]string{{"%h", "@text"}, {"@text", "@fixed"}, {"@fixed", "%h"}, {"%h", "%h"}} {
			module := `target triple = "x86_64-linux-gnu"` + fmt.Sprintf(text, places[0], places[1], strings.ReplaceAll(call, "; ", "\n"))
			pair := [2]*engine.Machine{newMachine(t, module, engine.Config{}), newMachine(t, module, engine.Config{Trace: io.Discard})}
			for range 60 {
				offset := func() engine.Value { return memory.Bits([]uint64{0, 0, 0, 1, 19, 39}[random.IntN(6)]) }
				args := []engine.Value{offset(), offset(), memory.Bits(random.Uint64N(26))}
				var seen [2]string
				for i, m := range pair {
					words, err := m.Call(t.Context(), m.Module.Lookup("f"), args...)
					if seen[i] = fmt.Sprint(err, m.Steps()); err == nil {
						seen[i] += fmt.Sprint(words)
					}
				}
				if seen[0] != seen[1] {
					t.Fatalf("%s in %s on %v: %s, but traced %s", call, places, args, seen[0], seen[1])
				}
			}
		}
	}
}

func TestForgottenBytesAreNeverLoaded(t *testing.T) {
	m := newMachine(t, "define i32 @f(ptr %p) {\n%r = load i32, ptr %p\nret i32 %r\n}", engine.Config{})
	o := m.Memory.Declare(8, 8, memory.Open, nil, func(o *memory.Object) error {
		m.Memory.Forget(o)
		return m.Memory.Store(o.Pointer(), 2, memory.Bits(1))
	})
	for range 3 {
		for _, offset := range []uint64{0, 4} { // some of the bytes, and all
			if words, err := m.Call(t.Context(), m.Module.Lookup("f"), o.Pointer().Add(offset)); reasonOf(err) != engine.SharedState {
				t.Errorf("at %d: got %v, %v", offset, words, err)
			}
		}
		m.TranslateAll()
	}
}
