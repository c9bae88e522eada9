package evaluator_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/evaluator"
)

// open is for brevity. So is dropping errors, which a compiler would report.
func open(text string, o evaluator.Options) *evaluator.Instance {
	program, err := evaluator.Parse("example.ll", []byte(text))
	if err != nil {
		log.Fatal(err)
	}
	instance, err := program.Open(o)
	if err != nil {
		log.Fatal(err)
	}
	return instance
}

func ExampleInstance() {
	instance := open(`
@count = global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
define void @init() {
  store i32 100, ptr @count
  ret void
}
define i32 @next() {
  %old = atomicrmw add ptr @count, i32 1 monotonic
  ret i32 %old
}`, evaluator.Options{})
	ctx := context.Background()
	if err := instance.RunConstructors(ctx); err != nil {
		log.Fatal(err)
	}
	fmt.Println(instance.Call(ctx, "next"))
	snapshot, _ := instance.Snapshot()
	fmt.Println(instance.Call(ctx, "next"))
	if err := snapshot.Rollback(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(instance.Global("count"))
	// Output:
	// i32 100 <nil>
	// i32 101 <nil>
	// i32 101 <nil>
}

func ExampleMemory() {
	instance := open(`
define void @swap(ptr %pair) {
  %second = getelementptr i32, ptr %pair, i32 1
  %x = load i32, ptr %pair
  %y = load i32, ptr %second
  store i32 %y, ptr %pair
  store i32 %x, ptr %second
  ret void
}`, evaluator.Options{})
	type point struct{ X, Y int }
	pair := types.NewStruct(types.I32, types.I32)
	p, _ := instance.New(pair, point{3, 4})
	if _, err := instance.Call(context.Background(), "swap", p); err != nil {
		log.Fatal(err)
	}
	var swapped point
	contents, _ := instance.Load(p, pair)
	fmt.Println(contents.Decode(&swapped), swapped)

	_, err := instance.Load(p.Add(8), types.I32)
	fmt.Println(errors.Is(err, evaluator.ErrUndefinedBehavior), err)
	// Output:
	// <nil> {4 3}
	// true undefined-behaviour: access out of bounds: offset 8 of a heap block of 8 bytes
}

func ExampleInstance_Commit() {
	instance := open("@greeting = global ptr null\n", evaluator.Options{})
	err := instance.SetGlobal("greeting", "hello")
	if err == nil {
		err = instance.Commit()
	}
	if err == nil {
		_, err = instance.WriteTo(os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// @greeting = global ptr @heap.0
	//
	// @heap.0 = private global [6 x i8] c"hello\00", align 1
}

func ExampleOpen() {
	module := ir.NewModule()
	instance, err := evaluator.Open(module, evaluator.Options{})
	if err != nil {
		log.Fatal(err)
	}
	module.NewFunc("main", types.I32).NewBlock("unfinished")

	division := module.NewTypeDef("division", types.NewStruct(types.I32, types.I32))
	x, y := ir.NewParam("x", types.I32), ir.NewParam("y", types.I32)
	b := module.NewFunc("divide", division, x, y).NewBlock("")
	b.NewRet(b.NewInsertValue(b.NewInsertValue(constant.NewUndef(division), b.NewSDiv(x, y), 0), b.NewSRem(x, y), 1))

	result, err := instance.Call(context.Background(), "divide", 17, 5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Index(0).Int64(), result.Index(1).Int64())
	c, _ := instance.Constant(result)
	fmt.Println(module.NewGlobalDef("answer", c).LLString())
	// Output:
	// 3 2
	// @answer = global %division { i32 3, i32 2 }
}

func ExampleHostFunc() {
	sizes := map[string]int{"int": 4, "long": 8}
	sizeOf := func(call *evaluator.HostCall) error {
		name, err := call.Memory().ReadString(call.Arg(0))
		if err != nil {
			return err
		} else if sizes[name] == 0 {
			return fmt.Errorf("unknown type %q", name)
		}
		return call.Return(sizes[name])
	}
	instance := open(`declare i64 @host_sizeof(ptr)
define i64 @bits(ptr %name) {
  %bytes = call i64 @host_sizeof(ptr %name)
  %bits = mul i64 %bytes, 8
  ret i64 %bits
}`, evaluator.Options{Host: map[string]evaluator.HostFunc{"host_sizeof": sizeOf}})
	fmt.Println(instance.Call(context.Background(), "bits", "long"))
	fmt.Println(instance.Call(context.Background(), "bits", "quux"))
	// Output:
	// i64 64 <nil>
	// void example.ll:3:3: host-failure: @host_sizeof: unknown type "quux"
}

func ExampleStepper() {
	instance := open(`define i32 @factorial(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %less, %loop ]
  %product = phi i32 [ 1, %entry ], [ %more, %loop ]
  %more = mul i32 %product, %i
  %less = sub i32 %i, 1
  %done = icmp eq i32 %less, 1
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}`, evaluator.Options{})
	stepper := instance.Start(context.Background(), "factorial", 4)
	defer stepper.Close()
	for stepper.StepBlock() && stepper.Frames()[0].Block == "loop" {
		fmt.Println(stepper.Frames()[0].IR, stepper.Locals(0))
	}
	fmt.Println(stepper.Finish())
	// Output:
	// example.ll:7:3 [{n i32 4} {i i32 4} {product i32 1}]
	// example.ll:7:3 [{n i32 4} {i i32 3} {product i32 4}]
	// example.ll:7:3 [{n i32 4} {i i32 2} {product i32 12}]
	// i32 24 <nil>
}
