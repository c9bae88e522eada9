package goruntime_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// A store after a call that can come back must wait for that call.
func TestCallsBack(t *testing.T) {
	const module = `
@demo.level = %[1]s global i32 0
%[2]s
declare void @%[3]s()
define i32 @%[4]s() {
  %%level = load i32, ptr @demo.level
  ret i32 %%level
}
define void @%[5]s() {
  call void @%[3]s()
  store i32 2, ptr @demo.level
  ret void
}
`
	const guard = `@"demo.init$guard" = global i1 false`
	const reset = "define void @Reset_Handler() {\n  call void @runtime.initAll()\n  store i32 3, ptr @demo.level\n  ret void\n}"
	for _, tt := range []struct {
		name, linkage, extra, callee, reader, entry string
		folds                                       bool
	}{
		{"TinyGo, no export", "internal", reset, "ask", "demo.answer", "runtime.initAll", true},
		{"TinyGo, an export", "internal", reset, "ask", "answer", "runtime.initAll", false},
		{"llgo, no export", "", guard, "lib.init", "demo.answer", "demo.init", true},
		{"llgo, an export", "", guard, "lib.init", "answer", "demo.init", false},
		{"llgo, a linkname", "", guard, "lib.init", "lib.answer", "demo.init", false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			text := fmt.Appendf(nil, module, tt.linkage, tt.extra, tt.callee, tt.reader, tt.entry)
			folded, _, err := globalopt.Fold(t.Context(), globalopt.Source{Name: "in.ll", Text: text}, globalopt.Options{Entries: []string{tt.entry}})
			if err != nil {
				t.Fatal(err)
			}
			if folds := bytes.Contains(folded, []byte("global i32 2")); folds != tt.folds {
				t.Errorf("the store folds: %t, want %t\n%s", folds, tt.folds, folded)
			}
		})
	}
}

func TestEntriesBecomeData(t *testing.T) {
	for _, tt := range []struct {
		file, entry string
		data        []string // patterns in the output
		kept, gone  []string // in the entry's body
	}{
		{
			file: "tinygo.ll", entry: "runtime.initAll",
			data: []string{`@main.area = global i32 49`, `@main.digits = global ptr @`, `c"123"`, `@main.tag = global i32 2`},
			kept: []string{"@runtime.printint32", "@os.runtime_args", "@main.args"},
			gone: []string{"@runtime.alloc", "@runtime.sliceCopy", "@main.digits", "@main.area"},
		},
		{
			file: "llgo.ll", entry: "demo.init",
			// The i64 after an i8 lies at offset 8, although the module has no data layout.
			data: []string{`@demo.greeting = global %String \{ ptr @.*, i64 7 \}`, `c"worldwo"`, `c"(\\00){8}A`},
			kept: []string{"init$guard", "@fmt.init", "MakeMap", "@demo.counts"},
			gone: []string{"AllocZ", "StringCat", "@demo.greeting", "@demo.record"},
		},
	} {
		t.Run(tt.file, func(t *testing.T) {
			source := globalopt.Source{Name: tt.file, Text: read(t, tt.file)}
			folded, _, err := globalopt.Fold(t.Context(), source, globalopt.Options{Entries: []string{tt.entry}})
			if err != nil {
				t.Fatal(err)
			}
			for _, pattern := range tt.data {
				if !regexp.MustCompile(pattern).Match(folded) {
					t.Errorf("the output lacks %s", pattern)
				}
			}
			body := regexp.MustCompile(`(?ms)^define void @` + tt.entry + `\(.*?^}`).Find(folded)
			for i, name := range append(tt.kept, tt.gone...) {
				if kept := bytes.Contains(body, []byte(name)); kept != (i < len(tt.kept)) {
					t.Errorf("whether the entry names %s is %t", name, kept)
				}
			}
			if t.Failed() {
				t.Logf("%s", folded)
			}
			path := filepath.Join(t.TempDir(), "folded.ll")
			if err := os.WriteFile(path, folded, 0o600); err != nil {
				t.Fatal(err)
			}
			oracle.Run(t, "llvm-as", "--disable-output", path)
		})
	}
}
