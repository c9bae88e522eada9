package globalopt_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/report"
)

// A host function lets a language's own allocator fold.
func Example_hostFunction() {
	source := globalopt.Source{Name: "box.ll", Text: []byte(`@box = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
declare ptr @GC_malloc(i64)
define internal void @init() {
  %p = call ptr @GC_malloc(i64 2)
  store i8 65, ptr %p
  store ptr %p, ptr @box
  ret void
}`)}
	allocate := func(call *evaluator.HostCall) error {
		block, err := call.Memory().Allocate(uint64(call.Arg(0).Int64()))
		if err != nil {
			return err
		}
		return call.Return(block)
	}
	options := globalopt.Options{Host: map[string]evaluator.HostFunc{"GC_malloc": allocate}}
	_, r, err := globalopt.Fold(context.Background(), source, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Constructors[0].State, r.Constructors[0].StaticBlocks)
	// Output: folded 1
}

func hosting(name string, f evaluator.HostFunc) globalopt.Options {
	return globalopt.Options{RunsFirst: true, Host: map[string]evaluator.HostFunc{name: f}}
}

func TestARefusedHostCallStaysAndItsWritesGo(t *testing.T) {
	folded, r := fold(t, usesSensor, hosting("sensor", func(call *evaluator.HostCall) error {
		return errors.Join(call.Memory().SetGlobal("n", 9), call.Refuse("it is hardware"))
	}))
	cause := r.Constructors[0].Causes[0]
	if !strings.Contains(folded, "call i32 @sensor()") || strings.Contains(folded, "i32 9") ||
		cause.Reason != report.ExternalCall || !strings.Contains(cause.Detail, "it is hardware") {
		t.Errorf("the cause is %v, and the module:\n%s", cause, folded)
	}
}

func TestAHostFunctionSeesNoRunTimeValue(t *testing.T) {
	const globals = "@n = global i32 0\ndeclare i32 @sensor()\ndeclare i32 @twice(i32, ptr)"
	for _, args := range []string{"i32 %v, ptr null", "i32 0, ptr %slot"} {
		source := constructor(globals, "%slot = alloca i32\n%v = call i32 @sensor()\nstore i32 %v, ptr %slot\n"+
			"%w = call i32 @twice("+args+")\nstore i32 %w, ptr @n\nret void")
		folded, _ := fold(t, source, hosting("twice", func(call *evaluator.HostCall) error {
			x := call.Arg(0)
			if !call.Arg(1).IsNull() {
				x, _ = call.Memory().Load(call.Arg(1), types.I32) // carelessly
			}
			return call.Return(2 * x.Int64())
		}))
		if !strings.Contains(folded, "call i32 @twice(") {
			t.Errorf("@twice(%s) was folded:\n%s", args, folded)
		}
	}
}

func TestAHostFunctionsErrorAndPanicAreTheCallers(t *testing.T) {
	broken := errors.New("broken")
	_, _, err := globalopt.Fold(t.Context(), usesSensor, hosting("sensor", func(*evaluator.HostCall) error { return broken }))
	if !errors.Is(err, broken) || err.Error() != "in.ll:5:1: @sensor: broken" {
		t.Errorf("the error is %v", err)
	}
	defer func() {
		if r := recover(); r != "a bug" {
			t.Errorf("the panic is %v", r)
		}
	}()
	_, _, _ = globalopt.Fold(t.Context(), usesSensor, hosting("sensor", func(*evaluator.HostCall) error { panic("a bug") }))
}
