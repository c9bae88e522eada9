package evaluator_test

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"sync"
	"testing"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/fold"
)

const functions = `
target datalayout = "e-i64:64"
target triple = "x86_64-linux-gnu"
@count = global i32 5
@same = global i32 1
@last = global ptr null
@table = constant [2 x i16] [i16 3, i16 4]
@alias = alias i8 (i8), ptr @byte
declare ptr @strdup(ptr)
declare i32 @puts(ptr)
declare double @sin(double)

define i8 @byte(i8 %x) {
  ret i8 %x
}
define float @single(float %x) {
  ret float %x
}
define i128 @square(i128 %x) {
  %y = mul nsw i128 %x, %x
  ret i128 %y
}
define i8 @second({ i32, i8 } %pair) {
  %y = extractvalue { i32, i8 } %pair, 1
  ret i8 %y
}
define i16 @first(ptr %p) {
  %y = load i16, ptr %p
  ret i16 %y
}
define i32 @bump() {
  %old = atomicrmw add ptr @count, i32 1 monotonic
  store i32 1, ptr @same
  ret i32 %old
}
define ptr @copy(ptr %text) {
  %p = call ptr @strdup(ptr %text)
  ret ptr %p
}
define void @leak() {
  %p = alloca i8
  store ptr %p, ptr @last
  ret void
}
define i64 @hash() {
  %a = ptrtoint ptr @count to i64
  %h = udiv i64 %a, 1000
  ret i64 %h
}
define void @greet() {
  call i32 @puts(ptr null)
  ret void
}
define double @sine(double %x) {
  %y = call double @sin(double %x)
  ret double %y
}
`

// call evaluates "name; argument; …" and spells the outcome on one line.
func call(t *testing.T, p *evaluator.Program, o evaluator.Options, line string) (string, error) {
	words := strings.Split(line, "; ")
	var args []fmt.Stringer
	for _, word := range words[1:] {
		args = append(args, evaluator.Text(word))
	}
	result, err := p.Call(t.Context(), words[0], o, args...)
	if err != nil {
		return "", err
	}
	text := result.Value.String()
	for _, v := range result.Changed {
		text += fmt.Sprintf("; @%s = %s", v.Name, v.Value)
	}
	return text, nil
}

func TestCall(t *testing.T) {
	program := parse(t, functions)
	for _, tt := range []struct{ call, want string }{
		{"byte; 255", "i8 -1"},
		{"byte; i8 -128", "i8 -128"},
		{"alias; 7", "i8 7"},
		{"single; 2", "float 2.000000e+00"},
		{"single; 0.1", "float 0x3FB99999A0000000"},
		{"square; 4294967296", "i128 18446744073709551616"},
		{"square; 18446744073709551616", "i128 poison"},
		{"second; { i32 1, i8 2 }", "i8 2"},
		{"first; @table", "i16 3"},
		{`first; "\01\\"`, "i16 23553"},
		{"bump", "i32 5; @count = i32 6"},
		{"bump", "i32 5; @count = i32 6"}, // nothing is left of the last call
		{`copy; "hi"`, `ptr @heap.0; @heap.0 = [3 x i8] c"hi\00"`},
		{"leak", "void; @last = ptr @dangling.0"},
	} {
		if got, err := call(t, program, evaluator.Options{}, tt.call); got != tt.want {
			t.Errorf("%s = %s, %v; want %s", tt.call, got, err, tt.want)
		}
	}
}

func TestCallErrors(t *testing.T) {
	program := parse(t, functions)
	for _, tt := range []struct {
		call, says string
		badInput   bool
	}{
		{"absent", "there is no function @absent", true},
		{"count", "@count is not a function", true},
		{"puts; null", "declared but not defined", true},
		{"byte", "number of arguments is 0", true},
		{"byte; 256", "out of range", true},
		{"byte; -129", "out of range", true},
		{"byte; i32 1", "not a constant of type i8", true},
		{"byte; 1 2", "not a constant of type i8", true},
		{"first; @absent", "not a constant of type ptr", true},
		{`first; "`, "not a constant of type ptr", true},
		{"first; null", "undefined-behaviour: null pointer", false},
		{"hash", "needs-address", false},
		{"greet", "external-call: @puts", false},
		{"sine; 1", "libm", false},
	} {
		_, err := call(t, program, evaluator.Options{}, tt.call)
		_, badInput := errors.AsType[*evaluator.InputError](err)
		_, stopped := errors.AsType[*evaluator.Error](err)
		if badInput != tt.badInput || stopped == tt.badInput || !strings.Contains(err.Error(), tt.says) {
			t.Errorf("%s: got %T %[2]v, want %q", tt.call, err, tt.says)
		}
	}
}

func TestRoundedMath(t *testing.T) {
	result, err := parse(t, functions).Call(t.Context(), "sine", evaluator.Options{RoundedMath: true}, evaluator.Text("1"))
	if err != nil {
		t.Fatal(err)
	}
	if x, _ := result.Value.Float(); x.Float64() != 0.8414709848078965066525023 {
		t.Errorf("sin(1) = %s", result.Value)
	}
}

func TestBadModules(t *testing.T) {
	_, err := evaluator.Parse("bad.ll", []byte("\nnonsense"))
	if bad, ok := errors.AsType[*evaluator.InputError](err); !ok || bad.Position.Line != 2 {
		t.Errorf("Parse: %v", err)
	}
	unfinished := llir.NewModule()
	unfinished.NewFunc("f", types.Void).NewBlock("")
	if _, err = evaluator.FromModule(unfinished); !errors.As(err, new(*evaluator.InputError)) {
		t.Errorf("FromModule: %v", err)
	}
}

func TestConcurrentCalls(t *testing.T) {
	program := parse(t, functions)
	var group sync.WaitGroup
	for n := range int64(16) {
		group.Go(func() {
			result, err := program.Call(t.Context(), "square", evaluator.Options{}, evaluator.Text(fmt.Sprint(n)))
			if err != nil {
				t.Error(err)
			} else if got, _ := result.Value.Int(fold.Signed); got.Int64() != n*n {
				t.Errorf("%d squared is %s", n, got)
			}
		})
	}
	group.Wait()
}

func TestValuesOfFoldAreArguments(t *testing.T) {
	same := func(typ string, arg fmt.Stringer) evaluator.Constant {
		program, err := evaluator.Parse("in.ll", fmt.Appendf(nil, "define %[1]s @same(%[1]s %%x) {\nret %[1]s %%x\n}", typ))
		if err != nil {
			t.Fatal(err)
		}
		result, err := program.Call(t.Context(), "same", evaluator.Options{}, arg)
		if err != nil {
			t.Fatal(err)
		}
		return result.Value
	}
	for _, format := range []fold.Format{fold.Half, fold.BFloat, fold.Single, fold.Double, fold.X87, fold.Quad} {
		third, _ := format.FromRat(big.NewRat(-1, 3))
		for _, x := range []fold.Float{third, format.Zero(), format.Zero().NextUp(), format.Inf(), format.NaN(5)} {
			if got, _ := same(format.String(), x).Float(); got != x {
				t.Errorf("%v came back as %v", x, got)
			}
		}
	}
	for _, width := range []int{1, 8, 64, 200} {
		x := fold.MinInt(width, fold.Signed)
		if got, _ := same(fmt.Sprint("i", width), x).Int(fold.Signed); got.Cmp(x.Big(fold.Signed)) != 0 {
			t.Errorf("%v came back as %v", x, got)
		}
	}
}
