package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func emit(t testing.TB, source string, flags ...string) []byte {
	return oracle.Run(t, "clang++", append(flags, "-std=c++20", "-ffp-contract=off", "-S", "-emit-llvm", "-o", "-", source)...)
}

// The kernels update variables that other files can name, which fold whole only under this option.
var runsFirst = pass.Options{RunsFirst: true}

// fold runs the whole pass and returns the steps that it evaluated.
func fold(t testing.TB, text []byte, options pass.Options, out io.Writer) (steps uint64) {
	f, err := irtext.Parse("in.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	result, err := pass.Run(t.Context(), f, options)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := result.Output.WriteTo(out); err != nil {
		t.Fatal(err)
	}
	for _, c := range result.Plan.Constructors {
		if c.Outcome != plan.Folded && !strings.HasPrefix(c.Func.Name, "_GLOBAL__") { // <iostream> has its own
			t.Fatalf("@%s is not folded: %v", c.Func.Name, c.Refusals)
		}
		steps += c.Steps
	}
	return steps
}

func eachKernel(visit func(name, source, level string)) {
	sources, _ := filepath.Glob("testdata/*.cpp") // the pattern is valid
	for _, source := range sources {
		for _, level := range []string{"-O0", "-O1"} {
			visit(strings.TrimSuffix(filepath.Base(source), ".cpp")+level, source, level)
		}
	}
}

// A benchmark of a wrong answer would be worth nothing.
func TestKernelsFoldToTheNativeResult(t *testing.T) {
	eachKernel(func(name, source, level string) {
		t.Run(name, func(t *testing.T) {
			text := emit(t, source, level)
			var folded strings.Builder
			fold(t, text, runsFirst, &folded)
			if want, got := run(t, string(text)), run(t, folded.String()); got != want {
				t.Errorf("folded: %+v, original: %+v", got, want)
			}
		})
	})
}

func run(t *testing.T, module string) oracle.Behaviour {
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(module), 0o600); err != nil {
		t.Fatal(err)
	}
	return oracle.Observe(t, oracle.Tool(t, "lli"), path)
}

func BenchmarkKernel(b *testing.B) {
	eachKernel(func(name, source, level string) {
		b.Run(name, func(b *testing.B) {
			text := emit(b, source, level)
			var steps uint64
			for b.Loop() {
				steps += fold(b, text, runsFirst, io.Discard)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(steps), "ns/step")
		})
	})
}

func BenchmarkLargeModule(b *testing.B) {
	text := emit(b, "testdata/large.cc", "-g")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		fold(b, text, runsFirst, io.Discard)
	}
}

func BenchmarkManyConstructors(b *testing.B) {
	const n = 10000
	var text strings.Builder
	entries := make([]string, n)
	for i := range n {
		fmt.Fprintf(&text, "@g%d = global i32 0\ndefine internal void @f%[1]d() {\n  store i32 %[1]d, ptr @g%[1]d\n  ret void\n}\n", i)
		entries[i] = fmt.Sprintf("{ i32, ptr, ptr } { i32 65535, ptr @f%d, ptr null }", i)
	}
	fmt.Fprintf(&text, "@llvm.global_ctors = appending global [%d x { i32, ptr, ptr }] [%s]\n", n, strings.Join(entries, ", "))
	for b.Loop() {
		fold(b, []byte(text.String()), runsFirst, io.Discard)
	}
}
