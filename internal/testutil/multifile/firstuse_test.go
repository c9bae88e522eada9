package multifile_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/globalopt/globalopt/internal/testutil/multifile"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/report"
)

var firstUseCount = flag.Uint64("first-uses", 8, "how many programs of first uses to generate")

// Every other program is built with ThreadSanitizer, which fails one that races.
func TestFirstUsesBehaveAlike(t *testing.T) {
	cc := launcher(t, strings.Fields(*launcherFlags)...)
	oracle.NeedBuild(t, "clang", "-fsanitize=thread")
	var compared, folded atomic.Int64
	forEachOf(t, multifile.GenerateFirstUses, *firstSeed, *firstUseCount, func(w *workspace) {
		w.usesLTO, w.tracksThreads = *foldAtLink, w.seed%2 == 0
		if v := w.compare(cc); v.difference != "" {
			w.t.Error(v.difference)
		}
		if compared.Add(1); w.hasFoldedFirstUse() {
			folded.Add(1)
		}
	})
	t.Logf("%d programs, %d with a first use folded", compared.Load(), folded.Load())
	if compared.Load() >= 8 && folded.Load() < compared.Load()/2 {
		t.Error("too few first uses are folded to test much")
	}
}

func (w *workspace) hasFoldedFirstUse() bool {
	paths, _ := filepath.Glob(filepath.Join(w.folder, "*.json")) // the pattern is sound
	return slices.ContainsFunc(paths, func(path string) bool {
		text, err := os.ReadFile(path)
		if err != nil {
			w.t.Fatal(err)
		}
		r, err := report.ReadJSON(bytes.NewReader(text))
		if err != nil {
			w.t.Fatal(err)
		}
		return slices.ContainsFunc(r.FirstUses, func(v report.Variable) bool { return v.State != report.Kept })
	})
}
