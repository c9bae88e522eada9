package goruntime_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/evaluator"
)

func read(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(text, []byte(`@"rt.`), []byte(`@"github.com/goplus/llgo/runtime/internal/runtime.`))
}

// checkCalls evaluates each "name argument…". What it gives, or its error, must hold the wanted text.
func checkCalls(t *testing.T, name string, cases map[string]string) {
	t.Helper()
	program, err := evaluator.Parse(name, read(t, name))
	if err != nil {
		t.Fatal(err)
	}
	for call, want := range cases {
		words := strings.Fields(call)
		var args []fmt.Stringer
		for _, word := range words[1:] {
			args = append(args, evaluator.Text(word))
		}
		result, err := program.Call(t.Context(), words[0], evaluator.Options{}, args...)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(result.Value, result.Changed)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s = %s, want %s", call, got, want)
		}
	}
}

func spelled(s string) string {
	text := `c"`
	for _, b := range []byte(s) {
		if b < 0x7f {
			text += string(b)
		} else {
			text += fmt.Sprintf(`\%02X`, b)
		}
	}
	return text + `"`
}

func TestLLGoHelpers(t *testing.T) {
	hello := "hé\xfflo "
	cases := map[string]string{
		"capacityAfterAppend 1 4 3":     "i64 4 ",
		"capacityAfterAppend 4 4 1":     "i64 8 ",
		"capacityAfterAppend 4 4 9":     "i64 13 ",
		"capacityAfterAppend 512 512 1": "i64 832 ",
		"capacityAfterAppend 5 4 1":     "panics",
		"capacityAfterAppend -1 4 1":    "panics",
		"reslice 1 3 4":                 "i64 1), i64 2, i64 3 }",
		"reslice 5 5 5":                 "{ ptr @world, i64 0, i64 0 }",
		"reslice 1 3 6":                 "panics",
		"substring 2 5":                 "i64 2), i64 3 }",
		"substring 3 2":                 "panics",
		"compare 2 2":                   "[i1 true, i1 false]",
		"compare 2 3":                   "[i1 false, i1 true]",
		"index false":                   "void",
		"index true":                    "panics",
		"edited":                        spelled("horldwo"),
		"throughRunes":                  spelled(string([]rune(hello)) + "世"),
		"runeNumber 6":                  "zeroinitializer",
	}
	n := 0
	for at, r := range hello {
		cases[fmt.Sprint("runeNumber ", n)] = fmt.Sprintf("{ i1 true, i64 %d, i32 %d }", at, r)
		n++
	}
	checkCalls(t, "llgo.ll", cases)
}

func TestTinyGoInterfaces(t *testing.T) {
	checkCalls(t, "tinygo.ll", map[string]string{
		"assertions @int":    "[i1 true, i1 false, i1 false]",
		"assertions @square": "[i1 false, i1 true, i1 false]",
		"assertions null":    "zeroinitializer",
		"area @square":       "i32 49",
		"area null":          "panics",
	})
}
