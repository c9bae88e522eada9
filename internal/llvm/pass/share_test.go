package pass_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/pass"
)

func TestSharedBlockIsChargedToTheVariableSetFirst(t *testing.T) {
	f, err := irtext.Parse("in.ll", []byte(`target triple = "x86_64-unknown-linux-gnu"
@second = global ptr null
@first = global ptr null
@in_data = global i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
declare ptr @malloc(i64)
define internal void @init() {
  %outer = call ptr @malloc(i64 16)
  %inner = call ptr @malloc(i64 100)
  store i8 1, ptr %inner
  store ptr %inner, ptr %outer
  store ptr %outer, ptr @first
  store ptr %outer, ptr @second
  store i32 2, ptr @in_data
  ret void
}
`))
	if err != nil {
		t.Fatal(err)
	}
	result, err := pass.Run(t.Context(), f, pass.Options{StaticHeap: true})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]int64{}
	for _, v := range result.Plan.Variables {
		got[v.Global.Name] = 0 // the table yields no zeros
	}
	for g, size := range result.BytesAdded.All() {
		got[g.Name] = size
	}
	if diff := cmp.Diff(map[string]int64{"first": 8 + 16 + 100, "second": 8, "in_data": 0}, got); diff != "" {
		t.Error(diff)
	}
}
