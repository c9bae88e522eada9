package godriver_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/globalopt/globalopt/gopass"
	"github.com/globalopt/globalopt/internal/cli/godriver"
	"github.com/globalopt/globalopt/report"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"globalopt": func() {
		os.Exit(godriver.Main(context.Background(), os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

// everyBuild says whether to run the tests that cost the most. Each link plans the standard library
// too, and each set of compiler flags compiles it again.
var everyBuild = os.Getenv("CI") != ""

// quickPrograms are built in every run. Between them they need each kind of edit to an archive.
var quickPrograms = []string{"collector", "firstuse", "kept", "parts", "reflection"}

// run returns the standard output and error of a command that must succeed.
func run(t *testing.T, env []string, name string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), &out, &errs
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, &errs)
	}
	return out.String(), errs.String()
}

// TestPrograms takes the plain build of each program as the oracle. A line of the program that
// ends in "// kept: reason" must be reported so, and every other initializer must fold. A program
// with none of those has start-up code only if a comment in it starts with "Maps that" or
// "Start-up copies".
func TestPrograms(t *testing.T) {
	const stamp, portable = "-ldflags=-X main.version=1.2", "GOAMD64=v1"
	if runtime.GOARCH != "amd64" {
		t.Skip("the programs say what folds on a processor that fuses no multiplications")
	}
	dirs, err := filepath.Glob("testdata/programs/*")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	// On a cold cache, builds in parallel would each compile the standard library.
	run(t, []string{portable}, "globalopt", "go", "build", "fmt", "regexp")
	run(t, []string{portable}, "go", "build", "fmt", "regexp")
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if !everyBuild && !slices.Contains(quickPrograms, filepath.Base(dir)) {
				t.Skip("set CI to build every program")
			}
			t.Parallel()
			pattern, plain, folded := "./"+filepath.ToSlash(dir), filepath.Join(t.TempDir(), "plain.exe"), filepath.Join(t.TempDir(), "folded.exe")
			run(t, []string{portable}, "go", "build", stamp, "-o", plain, pattern)
			if _, notes := run(t, []string{portable}, "globalopt", "go", "build", stamp, "-o", folded, pattern); notes != "" {
				t.Fatalf("the build says: %s", notes)
			}
			want, _ := run(t, nil, plain)
			got, trace := run(t, []string{"GOGC=1", "GODEBUG=inittrace=1,gccheckmark=1"}, folded)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("the output differs (-plain +folded):\n%s", diff)
			}
			text, err := os.ReadFile(filepath.Join(dir, "main.go"))
			if err != nil {
				t.Fatal(err)
			}
			checkReport(t, string(text), pattern, stamp)
			if strings.Contains(string(text), firstUseMark) {
				checkFirstUses(t, pattern, folded)
			}
			if needed := regexp.MustCompile(`// kept:|Maps that|Start-up copies`).Match(text); strings.Contains(trace, "init main @") != needed {
				t.Errorf("package main has start-up code: %t, want %t", !needed, needed)
			}
		})
	}
}

func checkReport(t *testing.T, text, pattern, flag string) {
	t.Helper()
	list, err := gopass.Analyze(t.Context(), gopass.Options{Flags: []string{flag}}, pattern)
	if err != nil {
		t.Fatal(err)
	}
	lines, kept := strings.Split(text, "\n"), 0
	for _, in := range list {
		_, want, _ := strings.Cut(strings.TrimSpace(lines[in.Position.Line-1]), "// kept: ")
		if in.Kept != nil {
			kept++
		}
		if in.Kept == nil && want != "" || in.Kept != nil && in.Kept.Reason != want {
			t.Errorf("%s: %s: kept for %v, want %q", in.Position, in.Name, in.Kept, want)
		}
	}
	if want := strings.Count(text, "// kept: "); kept != want || len(list) == 0 {
		t.Errorf("%d of %d initializers are kept, want %d", kept, len(list), want)
	}
}

const firstUseMark = "// first use: "

// checkFirstUses compares the report with the comments that give each a state or a reason, and
// counts the stand-ins that the executable's code uses.
func checkFirstUses(t *testing.T, pattern, executable string) {
	t.Helper()
	r, err := gopass.Report(t.Context(), gopass.Options{Globalopt: "globalopt"}, pattern+"/...")
	if err != nil {
		t.Fatal(err)
	}
	copied := 0
	for _, use := range r.FirstUses {
		text, err := os.ReadFile(use.Declared.File)
		if err != nil {
			t.Fatal(err)
		}
		_, want, _ := strings.Cut(strings.TrimSpace(strings.Split(string(text), "\n")[use.Declared.Line-1]), firstUseMark)
		got := string(use.State)
		if use.Cause != nil {
			got = string(use.Cause.Reason)
		} else if use.State == report.Copied {
			copied++
		}
		if got != want {
			t.Errorf("%s: %s: %s %v, want %q", use.Declared, use.Name, use.State, use.Cause, want)
		}
	}
	symbols, _ := run(t, nil, "go", "tool", "nm", executable)
	if linked := len(regexp.MustCompile(`( main|/programs/.*)\.\.first_`).FindAllString(symbols, -1)); linked != copied || copied == 0 {
		t.Errorf("%d first uses are linked, and %d are reported", linked, copied)
	}
}

func TestScripts(t *testing.T) {
	cache, _ := run(t, nil, "go", "env", "GOCACHE")
	cgo, _ := run(t, nil, "go", "env", "CGO_ENABLED")
	holds := func(condition string) (bool, error) {
		return condition == "cgo" && strings.TrimSpace(cgo) == "1" || condition == "ci" && everyBuild, nil
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/script", RequireExplicitExec: true, Condition: holds, Setup: func(e *testscript.Env) error {
		e.Setenv("GOCACHE", strings.TrimSpace(cache))
		e.Setenv("HOME", e.WorkDir)
		e.Setenv("GOFLAGS", "-buildvcs=false")
		e.Setenv("GOPROXY", "off")
		e.Setenv("GOTOOLCHAIN", "local")
		return nil
	}})
}
