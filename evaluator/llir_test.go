package evaluator_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func i32(n int64) *constant.Int { return constant.NewInt(types.I32, n) }

// define adds a function that returns what body computes.
func define(m *ir.Module, name string, body func(*ir.Block) value.Value) *ir.Func {
	f := m.NewFunc(name, types.I32)
	b := f.NewBlock("")
	b.NewRet(body(b))
	return f
}

func TestAModuleGrows(t *testing.T) {
	m := ir.NewModule()
	in := must(evaluator.Open(m, evaluator.Options{Host: map[string]evaluator.HostFunc{
		"later": func(call *evaluator.HostCall) error { return call.Return(1) },
	}}))
	later, variable := m.NewFunc("later", types.I32), m.NewGlobal("variable", types.I32)
	define(m, "callsLater", func(b *ir.Block) value.Value { return b.NewCall(later) })
	define(m, "loads", func(b *ir.Block) value.Value { return b.NewLoad(types.I32, variable) })
	wantCall(t, in, "i32 1", "callsLater")
	if _, err := in.Call(t.Context(), "loads"); err == nil {
		t.Error("a declared variable was read")
	}

	unfinished := later.NewBlock("")
	sum := unfinished.NewAdd(i32(1), i32(1))
	variable.Init = i32(5)
	if _, err := in.Call(t.Context(), "callsLater"); err == nil || !strings.Contains(err.Error(), "in @later: the block %0 has no terminator") {
		t.Errorf("calling an unfinished function: %v", err)
	}
	unfinished.NewRet(sum)
	wantCall(t, in, "i32 2", "callsLater")
	wantCall(t, in, "i32 5", "loads")

	for n := range int64(2) { // one name serves again, and a definition outlasts a rollback
		before, late := must(in.Snapshot()), m.NewGlobal("", types.I32)
		define(m, "temporary", func(b *ir.Block) value.Value { return b.NewLoad(types.I32, late) })
		must(in.New(types.I32Ptr, late))
		late.Init = i32(n + 7)
		wantCall(t, in, fmt.Sprint("i32 ", n+7), "temporary")
		check(before.Rollback())
		wantCall(t, in, fmt.Sprint("i32 ", n+7), "temporary")
		m.Funcs = m.Funcs[:len(m.Funcs)-1]
	}
}

func TestInvalidObjectsAreInputErrors(t *testing.T) {
	wide := constant.NewInt(types.I64, 1)
	add := func(b *ir.Block, in ir.Instruction) value.Value {
		b.Insts = append(b.Insts, in)
		return i32(0)
	}
	for want, body := range map[string]func(*ir.Block) value.Value{
		"invalid operands for ret":    func(*ir.Block) value.Value { return wide },
		"invalid operands or indices": func(b *ir.Block) value.Value { return b.NewAdd(i32(1), wide) },
		"invalid operands for load":   func(b *ir.Block) value.Value { return b.NewLoad(types.I32, i32(0)) },
		"invalid operands for call":   func(b *ir.Block) value.Value { return b.NewCall(b.Parent, wide) },
		"invalid operands for store":  func(b *ir.Block) value.Value { return add(b, &ir.InstStore{Src: wide}) },
		"another function":            func(*ir.Block) value.Value { return ir.NewAdd(i32(1), i32(1)) },
		"is not in the module":        func(b *ir.Block) value.Value { return b.NewCall(ir.NewFunc("stray", types.I32)) },
		"one value for each branch":   func(b *ir.Block) value.Value { return b.NewPhi(ir.NewIncoming(i32(1), b)) },
		"not defined on every path": func(b *ir.Block) value.Value {
			sum := b.NewAdd(i32(1), i32(1))
			sum.X = sum
			return sum
		},
		"contains itself": func(b *ir.Block) value.Value {
			endless := types.NewStruct()
			endless.Fields = append(endless.Fields, endless)
			return add(b, ir.NewAlloca(endless))
		},
	} {
		m := ir.NewModule()
		m.Funcs = append(m.Funcs, nil, &ir.Func{})
		define(m, "bad", body)
		define(m, "good", func(*ir.Block) value.Value { return i32(1) })
		in := must(evaluator.Open(m, evaluator.Options{}))
		_, err := in.Call(t.Context(), "bad")
		if bad, ok := errors.AsType[*evaluator.InputError](err); !ok || !strings.Contains(bad.Message, want) {
			t.Errorf("the error is %v, want %q in it", err, want)
		}
		wantCall(t, in, "i32 1", "good")
	}
}

// Clang's output has most kinds of instruction. The native run says what each must give.
func TestObjectsMeanWhatTheirTextDoes(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			text := string(oracle.Run(t, "clang-14", level, "-g", "-fno-unwind-tables", "-fno-asynchronous-unwind-tables", "-S", "-emit-llvm", "-o", "-", "testdata/operations.c"))
			var printed, trace strings.Builder
			in := must(evaluator.Open(must(asm.ParseString("test.ll", text)), evaluator.Options{Trace: &trace, Host: map[string]evaluator.HostFunc{
				"printf": func(call *evaluator.HostCall) error {
					fmt.Fprintln(&printed, call.Arg(1).Int64())
					return call.Return(0)
				},
			}}))
			s := in.Start(t.Context(), "main")
			if !s.Until(func(f evaluator.Frame) bool { return f.Function == "choose" && f.Source.Line > 0 }) {
				t.Fatal(s.Finish())
			}
			if place := s.Frames()[0].Source; !strings.HasSuffix(place.File, "operations.c") || place.Line != 12 {
				t.Errorf("@choose starts at %s", place)
			}
			must(s.Finish())
			if want := runNatively(t, must(parse(t, text).Open(evaluator.Options{}))); printed.String() != want {
				t.Errorf("it printed:\n%s\nwant:\n%s", &printed, want)
			}
			if !strings.Contains(trace.String(), "atomicrmw add i64* @total") {
				t.Error("the trace lacks the text of instructions")
			}
		})
	}
}

func TestAConstantIsACopy(t *testing.T) {
	m := must(asm.ParseString("test.ll", counter))
	in := must(evaluator.Open(m, evaluator.Options{}))
	before := must(in.Snapshot())
	boxed := must(in.Constant(must(in.Call(t.Context(), "box", 42))))
	check(before.Rollback())
	define(m, "main", func(b *ir.Block) value.Value { return b.NewLoad(types.I32, boxed) })
	wantCall(t, in, "i32 42", "main")
}

func TestFloatsKeepTheirBits(t *testing.T) {
	m := ir.NewModule()
	in := must(evaluator.Open(m, evaluator.Options{}))
	for _, bits := range []uint64{1, 0x7ff8000000000123, 1 << 63, math.Float64bits(0.1), math.Float64bits(math.Inf(-1))} {
		c := must(in.Constant(must(in.Load(must(in.New(types.I64, bits)), types.Double))))
		if got := uint64(must(in.Load(must(in.New(types.Double, c)), types.I64)).Int64()); got != bits {
			t.Errorf("%#x comes back from %s as %#x", bits, c, got)
		}
	}
}

// manyFunctions returns a module in which @f7 adds its argument to a variable, as do all the others.
func manyFunctions(count int) *ir.Module {
	m := ir.NewModule()
	total := m.NewGlobalDef("total", i32(0))
	for i := range count {
		x := ir.NewParam("x", types.I32)
		f := m.NewFunc(fmt.Sprint("f", i), types.I32, x)
		f.Linkage = enum.LinkageInternal
		b := f.NewBlock("")
		sum := b.NewAdd(b.NewLoad(types.I32, total), x)
		b.NewStore(sum, total)
		b.NewRet(sum)
	}
	return m
}

func BenchmarkOpenAndCall(b *testing.B) {
	m := manyFunctions(2000)
	b.ReportAllocs()
	for b.Loop() {
		must(must(evaluator.Open(m, evaluator.Options{})).Call(b.Context(), "f7", 1))
	}
}

func BenchmarkFurtherCall(b *testing.B) {
	in := must(evaluator.Open(manyFunctions(2000), evaluator.Options{}))
	b.ReportAllocs()
	for b.Loop() {
		must(in.Call(b.Context(), "f7", 1))
	}
}

func BenchmarkAddAndCall(b *testing.B) {
	m := manyFunctions(2000)
	in := must(evaluator.Open(m, evaluator.Options{}))
	b.ReportAllocs()
	for b.Loop() {
		must(in.Call(b.Context(), define(m, "", func(block *ir.Block) value.Value { return block.NewCall(m.Funcs[7], i32(1)) })))
	}
}
