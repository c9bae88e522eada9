package pass_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

var update = flag.Bool("update", false, "rewrite the .out.ll files under testdata/golden")

// A golden is one case under testdata/golden, named by its path without an extension:
//
//	NAME.ll        the module; its first comment states a rule, and may end in "; options: FLAG…"
//	NAME.out.ll    the folded module, and then what became of each constructor
//	NAME.other.c   if it exists, another file of the program, whose constructors run first
type golden string

func eachGolden(t *testing.T, check func(*testing.T, golden)) {
	const folder = "testdata/golden/"
	paths, err := filepath.Glob(folder + "*/*.ll")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		if stem := strings.TrimSuffix(filepath.ToSlash(path), ".ll"); !strings.HasSuffix(stem, ".out") {
			t.Run(strings.TrimPrefix(stem, folder), func(t *testing.T) {
				t.Parallel()
				check(t, golden(stem))
			})
		}
	}
}

func (g golden) path(extension string) string { return string(g) + extension }

func (g golden) read(t *testing.T, extension string) string {
	t.Helper()
	text, err := os.ReadFile(g.path(extension))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var optionsLine = regexp.MustCompile(`(?m)^; options: (.*)$`)

// TestGolden compares each folded module with the text that was checked in. It needs no tool.
func TestGolden(t *testing.T) {
	eachGolden(t, func(t *testing.T, g golden) {
		input := g.read(t, ".ll")
		var flags []string
		if match := optionsLine.FindStringSubmatch(input); match != nil {
			flags = strings.Fields(match[1])
		}
		output, p := fold(t, g.path(".ll"), input, parseOptions(t, filepath.Dir(string(g)), flags))
		got := output + "\n" + describeOutcomes(p)
		if *update {
			if err := os.WriteFile(g.path(".out.ll"), []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want := g.read(t, ".out.ll"); got != want {
			t.Errorf("%s: %s\nIf the change is meant, run the test with -update.", g.path(".out.ll"), firstDifference(got, want))
		}
	})
}

// describeOutcomes returns a comment for each constructor, with the reasons for what stayed of it.
func describeOutcomes(p *plan.Plan) string {
	var text strings.Builder
	for _, c := range p.Constructors {
		name := "null"
		if c.Func != nil {
			name = "@" + c.Func.Name
		}
		var reasons []string
		for _, r := range c.Refusals {
			if !slices.Contains(reasons, string(r.Reason)) {
				reasons = append(reasons, string(r.Reason))
			}
		}
		if fmt.Fprintf(&text, "; %s: %s", name, outcomeNames[c.Outcome]); reasons != nil {
			fmt.Fprintf(&text, " (%s)", strings.Join(reasons, ", "))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// TestGoldenOutputsAreRight has LLVM verify each checked-in output. One that has a main must behave
// as its input does, both alone and after the case's other file.
func TestGoldenOutputsAreRight(t *testing.T) {
	oracle.Tool(t, "llvm-as")
	harness := filepath.Join(t.TempDir(), "harness.o")
	oracle.Run(t, "clang", "-c", "testdata/golden/harness.c", "-o", harness)
	eachGolden(t, func(t *testing.T, g golden) {
		oracle.Run(t, "llvm-as", "-disable-output", g.path(".out.ll"))
		if !definesMain.MatchString(g.read(t, ".ll")) {
			return
		}
		needNative(t)
		g.compareRuns(t, harness)
		if _, err := os.Stat(g.path(".other.c")); err == nil {
			g.compareRuns(t, g.path(".other.c"), harness)
		}
	})
}

// compareRuns links the input and the output after the same files, and runs both.
func (g golden) compareRuns(t *testing.T, before ...string) {
	t.Helper()
	observe := func(module string) oracle.Behaviour {
		executable := filepath.Join(t.TempDir(), "program")
		oracle.Run(t, "clang", slices.Concat(before, []string{module, "-w", "-lstdc++", "-lm", "-o", executable})...)
		return oracle.Observe(t, executable)
	}
	want := observe(g.path(".ll"))
	if want.Stdout == "" || want.ExitCode != 0 {
		t.Fatalf("after %s, the original gives %+v", before, want)
	}
	if got := observe(g.path(".out.ll")); got != want {
		t.Errorf("after %s, the output gives %+v, want %+v", before, got, want)
	}
}
