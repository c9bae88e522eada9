package models_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/report"
)

func fold(t *testing.T, text []byte) ([]byte, *report.Report) {
	t.Helper()
	options := globalopt.Options{WholeProgram: true, MaxGrowth: 1 << 30, Heap: globalopt.HeapStatic}
	folded, r, err := globalopt.Fold(t.Context(), globalopt.Source{Name: "in.ll", Text: text}, options)
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Warnings) > 0 {
		t.Errorf("a correct program is warned about: %+v", r.Warnings)
	}
	return folded, r
}

// foldAll folds a module and fails if any code is left, but to register destructors or for an allowed reason.
func foldAll(t *testing.T, text []byte, allowed ...report.Reason) []byte {
	t.Helper()
	folded, r := fold(t, text)
	if r.Steps == 0 {
		t.Error("nothing was evaluated")
	}
	for _, constructor := range r.Constructors {
		for _, cause := range constructor.Causes {
			if cause.Reason != report.ExitHandler && !slices.Contains(allowed, cause.Reason) {
				t.Fatalf("%s is left: %s: %s\n%s\n%v", constructor.Name, cause.Reason, cause.Detail, cause.Instruction, cause.Stack)
			}
		}
	}
	return folded
}

// output links a module, runs it, and returns the lines that it prints.
func output(t *testing.T, text []byte, link ...string) []string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program+".ll", text, 0o600); err != nil {
		t.Fatal(err)
	}
	oracle.Run(t, "clang++", append([]string{"-w", program + ".ll", "-o", program}, link...)...)
	return strings.Split(string(oracle.Run(t, program)), "\n")
}

func checkAlike(t *testing.T, text, folded []byte, link ...string) {
	t.Helper()
	if diff := cmp.Diff(output(t, text, link...), output(t, folded, link...)); diff != "" {
		t.Errorf("the folded program differs (-library +model):\n%.2000s", diff)
	}
}

func compileCxx(t *testing.T, name string, flags ...string) []byte {
	t.Helper()
	source := filepath.Join("testdata", "cxx", name+".cpp")
	return oracle.Run(t, "clang++", append([]string{"-std=c++17", "-w", "-S", "-emit-llvm", "-o", "-", source}, flags...)...)
}

func TestCxxModelsAgreeWithTheLibraries(t *testing.T) {
	for _, tt := range []struct{ program, library, levels string }{
		{"allocator", "libstdc++", "0"},
		{"allocator", "libc++", "0"},
		{"casts", "libstdc++", "0"},
		{"containers", "libstdc++", "0"},
		{"containers", "libc++", "0"},
		{"exceptions", "libstdc++", "0"},
		{"exceptions", "libc++", "0"},
		{"numbers", "libc++", "0"},
		{"streams", "libstdc++", "02"},
		{"strings", "libstdc++", "02"},
		{"strings", "libc++", "0"},
		{"survivors", "libstdc++", "0"},
		{"survivors", "libc++", "0"},
	} {
		for _, level := range tt.levels {
			t.Run(tt.program+"/"+tt.library+"/O"+string(level), func(t *testing.T) {
				t.Parallel()
				link := []string{"-stdlib=" + tt.library}
				if tt.library == "libc++" { // the shared library may be of another release than the headers
					link = append(link, "-static-libstdc++")
				}
				text := compileCxx(t, tt.program, link[0], "-O"+string(level))
				checkAlike(t, text, foldAll(t, text), link...)
			})
		}
	}
}

func TestStreamMembersOfCxx20(t *testing.T) {
	t.Parallel()
	text := compileCxx(t, "streams", "-std=c++20")
	checkAlike(t, text, foldAll(t, text))
}

// The module does not say which release it will be linked with, and these answers have changed since 12.
func TestWhatDiffersBetweenReleasesStays(t *testing.T) {
	t.Parallel()
	_, r := fold(t, compileCxx(t, "releases"))
	got := map[string]report.State{}
	for _, v := range r.Variables {
		got[v.Name] = v.State
	}
	want := map[string]report.State{
		"fits": report.Folded, "doubles": report.Folded, "small": report.Folded,
		"grows": report.Kept, "longest": report.Kept, "huge": report.Kept,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDeletingALibraryExceptionCallsTheSameOperator(t *testing.T) {
	t.Parallel()
	text := compileCxx(t, "sized")
	folded, _ := fold(t, text)
	checkAlike(t, text, folded)
}

func TestNewIsAlignedAsTheCompilerAssumes(t *testing.T) {
	for _, target := range []string{"riscv32-none-elf", "wasm32-wasip1", "x86_64-linux-gnux32"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			foldAll(t, compileCxx(t, "aligned", "--target="+target))
		})
	}
}

func TestLocalesAreFoundAgainAtRunTime(t *testing.T) {
	t.Parallel()
	text := compileCxx(t, "locales")
	checkAlike(t, text, foldAll(t, text, report.NeedsAddress))
}

func TestTheLibraryTakesOverHalfway(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			text := compileCxx(t, "handover", level)
			folded, r := fold(t, text)
			checkAlike(t, text, folded)
			if !slices.ContainsFunc(r.Variables, func(v report.Variable) bool { return v.Name == "folded" && v.State == report.Folded }) {
				t.Error("kept library calls stopped a later variable from folding")
			}
		})
	}
}

// The host's headers serve for any target as long as nothing is linked. Each log must come out as
// on the host, since these programs show no size that differs.
func TestOtherTargetsPassArgumentsDifferently(t *testing.T) {
	want := output(t, compileCxx(t, "portable"))
	flags := []string{"-fsigned-char", "-I", filepath.Join("testdata", "cxx", "stubs")}
	search := oracle.Run(t, "sh", "-c", `"$0" -E -x c++ -v /dev/null 2>&1 | grep '^ /[^ ]*$'`, oracle.Tool(t, "clang++"))
	for dir := range strings.FieldsSeq(string(search)) {
		flags = append(flags, "-isystem", dir)
	}
	for _, target := range []string{"aarch64-linux-gnu", "armv7-linux-gnueabihf", "i686-linux-gnu", "aarch64_be-linux-gnu", "armv7-linux-gnueabihf -fshort-enums", "mipsel-linux-gnu"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			folded := foldAll(t, compileCxx(t, "portable", append(strings.Fields("-nostdinc --target="+target), flags...)...))
			if !bytes.Contains(folded, []byte(strings.Join(want[:len(want)-1], `\0A`))) {
				t.Errorf("the folded log is not %q", want)
			}
		})
	}
}

func TestRustModelsAgreeWithTheLibrary(t *testing.T) {
	const pinned = "1.95.0"
	if version := string(oracle.Run(t, "rustc", "-V")); !strings.HasPrefix(version, "rustc "+pinned) {
		t.Skipf("the models are for Rust %s, not %s", pinned, version)
	}
	dir := strings.TrimSpace(string(oracle.Run(t, "rustc", "--print", "target-libdir")))
	library, err := filepath.Glob(filepath.Join(dir, "libstd-*.so"))
	if err != nil {
		t.Fatal(err)
	}
	for _, level := range []string{"0", "2"} {
		t.Run("O"+level, func(t *testing.T) {
			t.Parallel()
			text := oracle.Run(t, "rustc", "--edition=2021", "-Copt-level="+level, "-Ccodegen-units=1", "-Cprefer-dynamic",
				"--out-dir", t.TempDir(), "--emit=llvm-ir=-", filepath.Join("testdata", "rust", "startup.rs"))
			checkAlike(t, text, foldAll(t, text), append([]string{"-Wl,-rpath," + dir}, library...)...)
		})
	}
}
