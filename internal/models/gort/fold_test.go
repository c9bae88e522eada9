package gort_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/oracle"
)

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
