package gopass_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/globalopt/globalopt/gopass"
)

// module writes a module of one file and returns its directory.
func module(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module example.com/p\n\ngo 1.26\n", "p.go": text} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAnalyzer(t *testing.T) {
	text, err := os.ReadFile("testdata/tables/tables.go")
	if err != nil {
		t.Fatal(err)
	}
	results := analysistest.Run(t, module(t, string(text)), gopass.Analyzer, "example.com/p")
	if list := results[0].Result.([]gopass.Initializer); len(list) != 4 {
		t.Errorf("the result has %d initializers, want 4", len(list))
	}
}

// TestReasons gives the reason for the last initializer of each package, or "" if it folds.
func TestReasons(t *testing.T) {
	const keep = "func keep(any) bool { println(); return true }\n"
	for _, tt := range []struct{ name, arch, text, want string }{
		{"separate product", "amd64", `func f(x float64) float64 { return x*x + 1 }; var v = f(0.1)`, ""},
		{"fusable product", "arm64", `func f(x float64) float64 { return x*x + 1 }; var v = f(0.1)`, "floating-point"},
		{"rounded product", "arm64", `func f(x float64) int { return int(x * x) }; var v = f(3)`, ""},
		{"float out of range", "amd64", `func f(x float64) int32 { return int32(x) }; var v = f(3e9)`, "floating-point"},
		{"32-bit index", "386", `func f(i int64) byte { return "ab"[i] }; var v = f(1 << 32)`, "panic"},
		{"nil field", "amd64", `var p *struct{ a, b int }; var v = &p.b`, "panic"},
		{"nil map", "amd64", `var m map[int]int; func init() { m[1] = 1 }`, "panic"},
		{"unhashable key", "amd64", `var v = map[any]int{[]int{}: 1}`, "panic"},
		{"empty values", "amd64", `var v = new(struct{}) == new(struct{})`, "needs-address"},
		{"address bits", "amd64", `import "unsafe"; var x int; var v = uintptr(unsafe.Pointer(&x)) % 64`, "needs-address"},
		{"endless loop", "amd64", `func init() { for {} }`, "step-limit"},
		{"huge block", "amd64", `var v = make([]byte, 1<<40)`, "memory-limit"},
		{"goroutine", "amd64", `func init() { go func() {}() }`, "concurrency"},
		{"generic closure", "amd64", `func f[T any](x T) func() T { f := func() T { return x }; return func() T { return f() } }; var v = f(1)`, "no-symbol"},
		{"read after read", "amd64", keep + `var s = []int{1}; var _ = keep(s[0]); var v = s[0] + 1`, ""},
		{"write after read", "amd64", keep + `var s = []int{1}; var _ = keep(s[0]); func init() { s[0]++ }`, "shared-state"},
		{"write by a callee", "amd64", keep + `var s = []int{1}; func at(s []int) *int { return &s[0] }
			func init() { if keep(0) { *at(s) = 2 } }; func init() { _ = s[0] }`, "shared-state"},
		{"write through a local", "amd64", keep + `var s = []int{1}
			func init() { if keep(0) { var l [2][]int; l[1] = s; l[1][0] = 2 } }; func init() { _ = s[0] }`, "shared-state"},
		{"write to a map", "amd64", keep + `var m = map[int]int{}; func init() { if keep(0) { m[1] = 1 } }; func init() { _ = len(m) }`, "shared-state"},
		{"uncalled method", "amd64", keep + `type T int; var n int; func (T) Bump() { n++ }; var _ = keep(T(0)); func init() { n = 1 }`, ""},
		{"method by reflection", "amd64", `import "reflect"; type T int; var n int; func (T) Bump() { n++ }
			var _ = reflect.ValueOf(T(0)).Method(0).Call(nil); func init() { n = 1 }`, "shared-state"},
		{"number after a kept one", "amd64", `import "math/big"; var a = func() *big.Int { println(); return new(big.Int).Not(big.NewInt(1)) }()
			var v = new(big.Int).Not(big.NewInt(2))`, ""},
		{"byte order mark and CRLF", "amd64", "func f() string { return `a\r\nb` }\r\nvar v = [4]int{}[len(f())]\r\n", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			options := gopass.Options{MaxSteps: 50_000_000, Dir: module(t, "\ufeffpackage p\n"+tt.text), Env: append(os.Environ(), "GOOS=linux", "GOARCH="+tt.arch, "GOAMD64=v1")}
			list, err := gopass.Analyze(t.Context(), options, ".")
			if err != nil {
				t.Fatal(err)
			}
			got := list[len(list)-1].Kept
			if got == nil && tt.want != "" || got != nil && got.Reason != tt.want {
				t.Errorf("kept for %v, want %q", got, tt.want)
			}
		})
	}
}

func TestCommandArguments(t *testing.T) {
	dir := t.TempDir()
	cmd, err := gopass.Command(t.Context(), "my tools/globalopt", gopass.Options{Flags: []string{"-race"}}, "test", "-C", dir, "./...")
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"go", "test", "-C", dir, "-toolexec='my tools/globalopt' go toolexec", "-race", "./..."}
	if diff := cmp.Diff(want, cmd.Args); diff != "" {
		t.Error(diff)
	}
}

func TestUntestedVersion(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for the go command is a shell script")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "go"), []byte("#!/bin/sh\necho '{\"GOVERSION\": \"go1.99.1\"}'\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	_, err := gopass.Command(t.Context(), "globalopt", gopass.Options{}, "build")
	if !errors.Is(err, gopass.ErrUnsupported) || !strings.Contains(err.Error(), "go1.99.1") {
		t.Errorf("the error is %v, want ErrUnsupported with the version", err)
	}
}
