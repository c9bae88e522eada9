package libc_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// A build is one way to compile the programs in testdata. It decides which names they call.
type build struct {
	name, linker string
	flags        []string
	skipped      []string
}

var builds = []build{
	{name: "glibc", linker: "clang"},
	{name: "fortified", linker: "clang", flags: []string{"-O2", "-D_FORTIFY_SOURCE=2"}},
	{
		name: "musl", linker: "musl-gcc", skipped: []string{"glibc.c", "process.c"},
		flags: []string{"--target=x86_64-linux-musl", "-nostdlibinc", "-isystem", "/usr/include/x86_64-linux-musl"},
	},
}

func needLinuxAMD64(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the real libraries are those of x86-64 Linux")
	}
}

// compile returns IR in which clang has left every library call for us to evaluate.
func compile(t *testing.T, source string, flags ...string) []byte {
	t.Helper()
	text := oracle.Run(t, "clang", append(slices.Clone(flags), "-w", "-fno-builtin", "-S", "-emit-llvm", "-o", "-", source)...)
	return bytes.ReplaceAll(text, []byte(" nobuiltin "), []byte(" "))
}

func link(t *testing.T, b build, source string) string {
	t.Helper()
	object, program := filepath.Join(t.TempDir(), "main.o"), filepath.Join(t.TempDir(), "main")
	oracle.Run(t, "clang", append(slices.Clone(b.flags), "-w", "-fno-builtin", "-fPIE", "-c", source, "-o", object)...)
	oracle.Run(t, b.linker, object, "-o", program)
	return program
}

// evaluate calls a function with the models that folding uses.
func evaluate(t *testing.T, text []byte, name string) (*engine.Machine, error) {
	t.Helper()
	f, err := irtext.Parse("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	m := engine.NewMachine(f.Module, engine.Config{Models: models.ForFolding(f.Module, models.Options{})})
	_, err = m.Call(t.Context(), f.Module.Lookup(name))
	return m, err
}

func foldedTranscript(t *testing.T, text []byte) string {
	t.Helper()
	m, err := evaluate(t, text, "work")
	if err != nil {
		t.Fatalf("folding: %v", err)
	}
	object := m.Object(m.Module.Lookup("transcript"))
	data, err := m.Memory.ReadUntil(nil, object.Pointer(), 0, object.Size())
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func runTranscript(t *testing.T, text []byte) string {
	t.Helper()
	program, err := evaluator.Parse("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if _, err := program.Run(t.Context(), evaluator.Process{Stdout: &out}, evaluator.Options{}); err != nil {
		t.Fatalf("running: %v", err)
	}
	return out.String()
}

func compareLines(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s: line %d is\n%s\nand the real library gives\n%s", what, i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) || want == "" {
		t.Fatalf("%s: %d lines, and the real library gives %d", what, len(gotLines), len(wantLines))
	}
}

func TestModelsAgreeWithTheRealLibrary(t *testing.T) {
	needLinuxAMD64(t)
	files, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range builds {
		for _, file := range files {
			if filepath.Ext(file.Name()) != ".c" || slices.Contains(b.skipped, file.Name()) {
				continue
			}
			t.Run(b.name+"/"+file.Name(), func(t *testing.T) {
				t.Parallel()
				source := filepath.Join("testdata", file.Name())
				want := oracle.Observe(t, link(t, b, source)).Stdout
				text := compile(t, source, b.flags...)
				if file.Name() != "process.c" {
					compareLines(t, "folding", foldedTranscript(t, text), want)
				}
				compareLines(t, "running", runTranscript(t, text), want)
			})
		}
	}
}
