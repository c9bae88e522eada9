package godriver_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// unpack returns a new directory with the files of an archive.
func unpack(t *testing.T, archive []byte) string {
	t.Helper()
	dir := t.TempDir()
	files, err := txtar.FS(txtar.Parse(archive))
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// TestGo127 needs the go command of that release, and can itself be built with either.
func TestGo127(t *testing.T) {
	if version, _ := run(t, nil, "go", "env", "GOVERSION"); !strings.HasPrefix(version, "go1.27") {
		t.Skip("the go command is not that of Go 1.27")
	}
	archive, err := os.ReadFile("testdata/releases/go1.27.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := unpack(t, archive)
	for _, name := range []string{"literals", "closures", "methods"} {
		t.Run(name, func(t *testing.T) {
			folded := filepath.Join(t.TempDir(), "folded.exe")
			_, notes := run(t, nil, "globalopt", "go", "build", "-C", dir, "-o", folded, "./"+name)
			_, want := run(t, nil, "go", "run", "-C", dir, "./"+name)
			if _, got := run(t, []string{"GOGC=1"}, folded); got != want {
				t.Errorf("the program prints %q, want %q", got, want)
			}
			if name == "methods" && strings.HasPrefix(runtime.Version(), "go1.26") {
				if !strings.Contains(notes, "not folded") || !strings.Contains(notes, "was built with go1.26") {
					t.Errorf("the build says %q, and not that globalopt is too old", notes)
				}
				return
			}
			if _, trace := run(t, []string{"GODEBUG=inittrace=1"}, folded); notes != "" || strings.Contains(trace, "init main @") {
				t.Errorf("package main has start-up code; the build says %q", notes)
			}
			run(t, nil, "globalopt", "go", "report", "--require-all", "-C", dir, "./"+name)
		})
	}
}

// TestARM64 runs folded programs under an emulator. What they print is the same on every target.
func TestARM64(t *testing.T) {
	if !everyBuild || runtime.GOOS != "linux" {
		t.Skip("set CI, on Linux, to build for another processor")
	}
	t.Parallel()
	emulator := oracle.Tool(t, "qemu-aarch64")
	for _, name := range []string{"collector", "maps", "values"} {
		pattern, folded := "./testdata/programs/"+name, filepath.Join(t.TempDir(), name)
		if _, notes := run(t, []string{"GOARCH=arm64"}, "globalopt", "go", "build", "-o", folded, pattern); notes != "" {
			t.Fatalf("%s: the build says: %s", name, notes)
		}
		want, _ := run(t, nil, "go", "run", pattern)
		got, _ := run(t, []string{"GOGC=1"}, emulator, folded)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: the output differs (-plain +folded):\n%s", name, diff)
		}
	}
}
