package main

import (
	"strings"
	"testing"

	"github.com/globalopt/globalopt"
)

func TestLoopsBecomeData(t *testing.T) {
	module, err := compile([]string{"squares[4] = i * i", "gaps[3] = squares[i+1] - squares[i]"})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := globalopt.FoldModule(t.Context(), module, globalopt.Options{}); err != nil {
		t.Fatal(err)
	}
	const want = `@squares = global [4 x i32] [i32 0, i32 1, i32 4, i32 9]
@gaps = global [3 x i32] [i32 1, i32 3, i32 5]`
	if got := strings.TrimSpace(module.String()); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
