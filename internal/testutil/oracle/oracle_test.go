package oracle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// A verdict records how a test would have ended.
type verdict struct {
	testing.TB
	text string
}

func (v *verdict) Skipf(format string, args ...any)  { v.end("skip: "+format, args) }
func (v *verdict) Fatalf(format string, args ...any) { v.end("fail: "+format, args) }

func (v *verdict) end(format string, args []any) {
	v.text = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func verdictOf(t *testing.T, test func(testing.TB)) string {
	v, done := &verdict{TB: t, text: "pass"}, make(chan struct{})
	go func() {
		defer close(done)
		test(v)
	}()
	<-done
	return v.text
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	oracle.NeedBuild(t, "clang")
	for _, tt := range []struct{ flag, missing string }{
		{"-nostdinc --target=x86_64-linux-musl", `stdio\.h for --target=x86_64-linux-musl`},
		{"-labsent", "-labsent"},
		{"-fuse-ld=absent", "-fuse-ld=absent"},
		{"-fsanitize=address -resource-dir=" + t.TempDir(), `\S+ for -fsanitize=address`},
	} {
		for ci, want := range map[string]string{"": "skip", "true": "fail"} {
			t.Setenv("CI", ci)
			got := verdictOf(t, func(t testing.TB) { oracle.NeedBuild(t, "clang", strings.Fields(tt.flag)...) })
			if !regexp.MustCompile("^" + want + ": (" + tt.missing + ") is not installed$").MatchString(got) {
				t.Errorf("%s with CI=%s: %s", tt.flag, ci, got)
			}
		}
	}
}

func TestOtherFailuresFail(t *testing.T) {
	oracle.NeedBuild(t, "clang")
	t.Setenv("CI", "")
	if got := verdictOf(t, func(t testing.TB) { oracle.NeedBuild(t, "clang", "-Dmain=1") }); got[:4] != "fail" {
		t.Error(got)
	}
}

func TestAnOlderReleaseDoesNotStandIn(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(oracle.Tool(t, "clang-14"), filepath.Join(dir, "clang")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	t.Setenv("CI", "")
	if got := verdictOf(t, func(t testing.TB) { oracle.Tool(t, "clang") }); got != "skip: clang-22 is not installed" {
		t.Error(got)
	}
}
