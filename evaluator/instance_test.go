package evaluator_test

import (
	"context"
	"errors"
	"math/big"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// The modules here have typed pointers, so that llir can read them too.
const counter = `
@count = global i32 0
@seven = constant i32 7
declare i8* @malloc(i64)

define i32 @next() {
  %old = load i32, i32* @count
  %new = add i32 %old, 1
  store i32 %new, i32* @count
  ret i32 %new
}
define i32 @nextThenDivide(i32 %by) {
  %n = call i32 @next()
  %q = sdiv i32 %n, %by
  ret i32 %q
}
define void @forever() {
  br label %loop
loop:
  %n = call i32 @next()
  br label %loop
}
define i32* @box(i32 %x) {
  %block = call i8* @malloc(i64 4)
  %p = bitcast i8* %block to i32*
  store i32 %x, i32* %p
  ret i32* %p
}
define i32 @unbox(i32* %p) {
  %x = load i32, i32* %p
  ret i32 %x
}`

// eachReader runs a test on an instance of the text, and on one of llir's objects.
func eachReader(t *testing.T, text string, o evaluator.Options, test func(*testing.T, *evaluator.Instance)) {
	t.Helper()
	t.Run("text", func(t *testing.T) { test(t, must(parse(t, text).Open(o))) })
	t.Run("llir", func(t *testing.T) { test(t, must(evaluator.Open(must(asm.ParseString("test.ll", text)), o))) })
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantCall(t *testing.T, in *evaluator.Instance, want string, fn any, args ...any) {
	t.Helper()
	if got, err := in.Call(t.Context(), fn, args...); err != nil || got.String() != want {
		t.Errorf("%v%v = %s, %v; want %s", fn, args, got, err, want)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("the error is %v, want %v", err, want)
	}
}

func second[T any](_ T, err error) error { return err }

// runNatively compiles a module with clang, and returns what it prints.
func runNatively(t *testing.T, in *evaluator.Instance) string {
	t.Helper()
	var text strings.Builder
	must(in.WriteTo(&text))
	path := filepath.Join(t.TempDir(), "program")
	check(os.WriteFile(path+".ll", []byte(text.String()), 0o600))
	oracle.Run(t, "clang-14", "-w", path+".ll", "-o", path)
	return string(oracle.Run(t, path))
}

func TestAFailedCallLeavesNoTrace(t *testing.T) {
	eachReader(t, counter, evaluator.Options{MaxSteps: 1000}, func(t *testing.T, in *evaluator.Instance) {
		wantCall(t, in, "i32 1", "next")
		wantError(t, second(in.Call(t.Context(), "nextThenDivide", 0)), evaluator.ErrUndefinedBehavior)
		wantError(t, second(in.Call(t.Context(), "forever")), evaluator.ErrBudget)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		wantError(t, second(in.Call(cancelled, "next")), context.Canceled)
		wantCall(t, in, "i32 2", "next")
		if in.Steps() != 4 {
			t.Errorf("four instructions took %d steps", in.Steps())
		}
		in.SetMaxSteps(2)
		wantError(t, second(in.Call(t.Context(), "next")), evaluator.ErrBudget)
	})
}

func TestSnapshotsNest(t *testing.T) {
	eachReader(t, counter, evaluator.Options{}, func(t *testing.T, in *evaluator.Instance) {
		old, outer := must(in.Call(t.Context(), "box", 1)), must(in.Snapshot())
		wantCall(t, in, "i32 1", "next")
		released := must(in.Snapshot())
		wantCall(t, in, "i32 2", "next")
		check(released.Release())
		wantCall(t, in, "i32 3", "next")
		inner, young := must(in.Snapshot()), must(in.Call(t.Context(), "box", 2))
		check(in.Store(old, types.I32, 5))
		check(outer.Rollback())
		wantError(t, inner.Rollback(), evaluator.ErrClosed)
		wantCall(t, in, "i32 1", "next")
		wantCall(t, in, "i32 1", "unbox", old)
		must(in.Call(t.Context(), "box", 3)) // it may take the place of the block that is gone
		wantError(t, second(in.Call(t.Context(), "unbox", young)), evaluator.ErrUndefinedBehavior)
	})
}

func TestMemoryIsChecked(t *testing.T) {
	eachReader(t, counter, evaluator.Options{}, func(t *testing.T, in *evaluator.Instance) {
		block, freed := must(in.Allocate(4)), must(in.Allocate(4))
		check(in.Free(freed))
		for _, err := range []error{
			in.Store(block, types.NewArray(2, types.I32), []int{1, 2}), // the first element fits
			in.Write(block.Add(-1), []byte{1}),
			in.SetGlobal("seven", 8),
			in.Free(freed),
			in.Free(must(in.Address("count"))),
			second(in.Load(freed, types.I8)),
			second(in.Load(block, types.NewArray(1<<40, types.I8))),
			second(in.Read(constant.NewNull(types.I8Ptr), 1)),
		} {
			wantError(t, err, evaluator.ErrUndefinedBehavior)
		}
		wantError(t, second(in.Allocate(1<<62)), evaluator.ErrBudget)
		wantCall(t, in, "i32 0", "unbox", block)
	})
}

func TestUnfitArgumentsAreInputErrors(t *testing.T) {
	foreign := must(must(parse(t, counter).Open(evaluator.Options{})).Allocate(4))
	eachReader(t, counter, evaluator.Options{}, func(t *testing.T, in *evaluator.Instance) {
		call := func(fn any, args ...any) error { return second(in.Call(t.Context(), fn, args...)) }
		for i, err := range []error{
			call("absent"), call("count"), call("malloc", 1), call(3), call(nil), call(must(in.Address("count"))),
			call("box"), call("box", 1<<32), call("box", -1<<31-1), call("box", 1.5), call("box", "text"), call("box", true),
			call("box", (*big.Int)(nil)), call("box", evaluator.Value{}), call("box", constant.NewInt(types.I64, 1)),
			call("box", (*constant.Int)(nil)), call("box", make(chan int)), call("unbox", foreign), call("unbox", 0),
			second(in.Global("next")), second(in.Load(foreign, types.I8)), second(in.New(nil, 0)), second(in.New(types.Void, nil)),
			second(in.New(types.NewArray(2, types.I8), "long")), second(in.New(types.NewStruct(types.I8), struct{ hidden int }{1})),
		} {
			if _, ok := errors.AsType[*evaluator.InputError](err); !ok {
				t.Errorf("case %d: the error is %v", i, err)
			}
		}
		wantCall(t, in, "i32 -1", "unbox", must(in.Call(t.Context(), "box", uint32(1<<32-1))))
		wantCall(t, in, "i32 -2147483648", "unbox", must(in.Call(t.Context(), "box", -1<<31)))
	})
}

func TestGoValuesMakeTheRoundTrip(t *testing.T) {
	const text = `target datalayout = "E-p:32:32"
%record = type { i1, i16, float, [4 x i8], [2 x i32], <2 x double> }
@record = global %record zeroinitializer
define %record @same(%record %r) {
  ret %record %r
}`
	type record struct {
		Flag  bool
		Small int16
		Ratio float32
		Name  string
		Pair  []uint32
		Lanes [2]float64
	}
	want := record{true, -2, 0.1, "abc", []uint32{0x01020304, 1<<32 - 1}, [2]float64{0.5, -1e300}}
	eachReader(t, text, evaluator.Options{}, func(t *testing.T, in *evaluator.Instance) {
		check(in.SetGlobal("record", must(in.Call(t.Context(), "same", want))))
		value := must(in.Global("record"))
		var got record
		check(value.Decode(&got))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if data := must(in.Read(must(in.Address("record")).Add(12), 4)); string(data) != "\x01\x02\x03\x04" {
			t.Errorf("a big-endian target holds % x", data)
		}
		var narrow []uint8
		for _, err := range []error{value.Decode(got), value.Decode(new(int)), value.Index(4).Decode(&narrow), value.Index(6).Decode(new(int))} {
			if err == nil {
				t.Error("a value was decoded into what it does not fit")
			}
		}
	})
}

// list has a constructor that builds a ring on the heap, and stores a pointer among bytes.
const list = `
%node = type { %node*, i32 }
@head = global %node* null
@runs = common global i32 0
@bytes = global [8 x i8] zeroinitializer, align 8
@format = constant [10 x i8] c"%d %d %d\0A\00"
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 65535, void ()* @init, i8* null }]
declare i8* @malloc(i64)
declare i32 @printf(i8*, ...)

define %node* @push(%node* %next, i32 %x) {
  %block = call i8* @malloc(i64 16)
  %n = bitcast i8* %block to %node*
  %half = insertvalue %node undef, %node* %next, 0
  %whole = insertvalue %node %half, i32 %x, 1
  store %node %whole, %node* %n
  ret %node* %n
}
define internal void @init() {
  %last = call %node* @push(%node* null, i32 20)
  %first = call %node* @push(%node* %last, i32 10)
  %link = getelementptr %node, %node* %last, i32 0, i32 0
  store %node* %first, %node** %link
  store %node* %first, %node** @head
  %field = getelementptr %node, %node* %last, i32 0, i32 1
  store i32* %field, i32** bitcast ([8 x i8]* @bytes to i32**)
  %old = atomicrmw add i32* @runs, i32 1 monotonic
  ret void
}
define i32 @main() {
  %first = load %node*, %node** @head
  %link = getelementptr %node, %node* %first, i32 0, i32 0
  %last = load %node*, %node** %link
  %field = getelementptr %node, %node* %last, i32 0, i32 1
  %x = load i32, i32* %field
  %slot = getelementptr [8 x i8], [8 x i8]* @bytes, i32 0, i32 0
  %typed = bitcast i8* %slot to i32**
  %alias = load i32*, i32** %typed
  %y = load i32, i32* %alias
  %runs = load i32, i32* @runs
  %r = call i32 (i8*, ...) @printf(i8* getelementptr ([10 x i8], [10 x i8]* @format, i32 0, i32 0), i32 %x, i32 %y, i32 %runs)
  ret i32 0
}`

func TestTheCommittedProgramStartsWhereTheInstanceIs(t *testing.T) {
	eachReader(t, list, evaluator.Options{}, func(t *testing.T, in *evaluator.Instance) {
		t.Parallel()
		undone := must(in.Snapshot())
		check(in.RunConstructors(t.Context()))
		check(undone.Rollback())
		check(in.RunConstructors(t.Context()))
		check(in.RunConstructors(t.Context()))
		check(in.Commit())
		if got := runNatively(t, in); got != "20 20 1\n" {
			t.Errorf("after the first commit it prints %q", got)
		}
		// The second block changes, and the first gets another link.
		first := must(in.Global("head"))
		check(in.Store(must(in.Load(first, types.I8Ptr)).Add(8), types.I32, 21))
		check(in.Store(first, types.I8Ptr, must(in.Call(t.Context(), "push", nil, 30))))
		check(in.Commit())
		if got := runNatively(t, in); got != "30 21 1\n" {
			t.Errorf("after the second commit it prints %q", got)
		}
	})
}

func TestAnAddressCannotBeCommitted(t *testing.T) {
	const text = `@n = global i32 0
@hash = global i64 0
define void @f() {
  store i32 1, i32* @n
  %h = mul i64 ptrtoint (i32* @n to i64), 31
  store i64 %h, i64* @hash
  ret void
}`
	eachReader(t, text, evaluator.Options{}, func(t *testing.T, in *evaluator.Instance) {
		must(in.Call(t.Context(), "f"))
		var after strings.Builder
		err := in.Commit()
		if must(in.WriteTo(&after)); err == nil || !strings.Contains(after.String(), "@n = global i32 0") {
			t.Errorf("the error is %v, and the module:\n%s", err, &after)
		}
	})
}

func TestGoroutines(t *testing.T) {
	const goroutines, calls = 4, 50
	program := parse(t, counter)
	shared := must(program.Open(evaluator.Options{}))
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			own := must(program.Open(evaluator.Options{}))
			for range calls {
				must(own.Call(t.Context(), "next"))
				for errors.Is(second(shared.Call(t.Context(), "next")), evaluator.ErrBusy) {
					runtime.Gosched()
				}
			}
			wantCall(t, own, "i32 51", "next")
		})
	}
	group.Wait()
	wantCall(t, shared, "i32 201", "next")
}
