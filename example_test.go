package globalopt_test

import (
	"context"
	"fmt"
	"log"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt"
)

func ExampleFold() {
	const text = `@answer = internal global i32 6
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
define internal void @init() {
  %old = load i32, ptr @answer
  %new = mul i32 %old, 7
  store i32 %new, ptr @answer
  ret void
}
`
	source := globalopt.Source{Name: "answer.ll", Text: []byte(text)}
	folded, report, err := globalopt.Fold(context.Background(), source, globalopt.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("complete:", report.Complete())
	fmt.Printf("%s", folded)
	// Output:
	// complete: true
	// @answer = internal global i32 42
}

// Code that needs the running program is not an error. The report says what stays and why.
func ExampleFold_report() {
	const text = `@limit = global i32 0
@started = global i64 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
declare i64 @time(ptr)
define internal void @init() {
  store i32 100, ptr @limit
  %now = call i64 @time(ptr null)
  store i64 %now, ptr @started
  ret void
}
`
	source := globalopt.Source{Name: "clock.ll", Text: []byte(text)}
	_, report, err := globalopt.Fold(context.Background(), source, globalopt.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range report.Variables {
		fmt.Println(v.Name, "is", v.State)
		if v.Cause != nil {
			fmt.Printf("%s: %s: %s\n", v.Cause.Stack[0].IR, v.Cause.Reason, v.Cause.Detail)
		}
	}
	// Output:
	// limit is folded
	// started is kept
	// clock.ll:7:3: external-call: @time
}

// A compiler need not build llvm.global_ctors: it can name its initializer as an entry.
func ExampleFoldModule() {
	m := ir.NewModule()
	area := m.NewGlobalDef("area", constant.NewInt(types.I32, 0))
	setup := m.NewFunc("setup", types.Void)
	block := setup.NewBlock("")
	block.NewStore(block.NewMul(constant.NewInt(types.I32, 640), constant.NewInt(types.I32, 480)), area)
	block.NewRet(nil)

	options := globalopt.Options{Entries: []string{"setup"}}
	if _, err := globalopt.FoldModule(context.Background(), m, options); err != nil {
		log.Fatal(err)
	}
	fmt.Println(area.Init.(*constant.Int).X)
	// Output: 307200
}
