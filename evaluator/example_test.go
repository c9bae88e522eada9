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

func ExampleProgram_Call() {
	program, err := evaluator.Parse("fib.ll", []byte(`
@calls = global i32 0

define i32 @fib(i32 %n) {
  atomicrmw add ptr @calls, i32 1 monotonic
  %small = icmp ult i32 %n, 2
  br i1 %small, label %done, label %recur
recur:
  %n1 = sub i32 %n, 1
  %n2 = sub i32 %n, 2
  %a = call i32 @fib(i32 %n1)
  %b = call i32 @fib(i32 %n2)
  %sum = add i32 %a, %b
  ret i32 %sum
done:
  ret i32 %n
}`))
	if err != nil {
		log.Fatal(err)
	}
	result, err := program.Call(context.Background(), "fib", evaluator.Options{}, evaluator.Text("20"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Value)
	for _, v := range result.Changed {
		fmt.Printf("@%s = %s\n", v.Name, v.Value)
	}
	// Output:
	// i32 6765
	// @calls = i32 21891
}

func ExampleFromModule() {
	module := ir.NewModule()
	x := ir.NewParam("x", types.I64)
	body := module.NewFunc("square", types.I64, x).NewBlock("")
	body.NewRet(body.NewMul(x, x))

	program, err := evaluator.FromModule(module)
	if err != nil {
		log.Fatal(err)
	}
	result, err := program.Call(context.Background(), "square", evaluator.Options{}, constant.NewInt(types.I64, 12))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Value)
	// Output: i64 144
}

func ExampleProgram_Run() {
	program, err := evaluator.Parse("hello.ll", []byte(`
@format = constant [11 x i8] c"hello, %s\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main(i32 %argc, ptr %argv) {
  %slot = getelementptr ptr, ptr %argv, i32 1
  %name = load ptr, ptr %slot
  call i32 (ptr, ...) @printf(ptr @format, ptr %name)
  ret i32 %argc
}`))
	if err != nil {
		log.Fatal(err)
	}
	process := evaluator.Process{Args: []string{"hello", "world"}, Stdout: os.Stdout}
	status, err := program.Run(context.Background(), process, evaluator.Options{})
	fmt.Println(status, err)
	// Output:
	// hello, world
	// 2 <nil>
}

func ExampleError() {
	program, err := evaluator.Parse("bug.ll", []byte(`@table = global [4 x i8] zeroinitializer
define i32 @main() {
  %p = getelementptr i8, ptr @table, i32 4
  store i8 1, ptr %p
  ret i32 0
}`))
	if err != nil {
		log.Fatal(err)
	}
	_, err = program.Run(context.Background(), evaluator.Process{}, evaluator.Options{})
	if stopped, ok := errors.AsType[*evaluator.Error](err); ok {
		fmt.Print(stopped.Report())
	}
	// Output:
	// bug.ll:4:3: undefined-behaviour: access out of bounds: offset 4 of @table
	//     #0 main bug.ll:4:3
}
