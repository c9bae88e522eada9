package libc_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// TestKeptCallsSeeWhatTheyDid folds programs that mix evaluated and kept calls. Each has a variable
// that must become data, and must behave as before.
func TestKeptCallsSeeWhatTheyDid(t *testing.T) {
	needLinuxAMD64(t)
	for _, name := range []string{"effects.c", "errno.c", "locale.c", "locks.c"} {
		for _, b := range builds[:2] {
			t.Run(b.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				source := filepath.Join("testdata", "kept", name)
				text := compile(t, source, b.flags...)
				folded, _, err := globalopt.Fold(t.Context(), globalopt.Source{Name: name, Text: text}, globalopt.Options{RunsFirst: true})
				if err != nil {
					t.Fatal(err)
				}
				if !bytes.Contains(folded, []byte("global i64 1234567")) {
					t.Error("the variable `folded` is not data")
				}
				path := filepath.Join(t.TempDir(), "folded.ll")
				if err := os.WriteFile(path, folded, 0o600); err != nil {
					t.Fatal(err)
				}
				want := oracle.Observe(t, link(t, b, source))
				if got := oracle.Observe(t, link(t, b, path)); got != want || want.ExitCode != 0 {
					t.Errorf("folded: %+v\noriginal: %+v", got, want)
				}
			})
		}
	}
}
