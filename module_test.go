package globalopt_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"golang.org/x/tools/txtar"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// halfBuilt returns a module with unnamed globals, locals and metadata, whose @setup folds in part.
func halfBuilt() *ir.Module {
	m, seven := ir.NewModule(), constant.NewInt(types.I32, 7)
	log := m.NewFunc("log", types.I32, ir.NewParam("", types.I32))
	m.NewGlobalDef("", seven)
	n := m.NewGlobalDef("", constant.NewInt(types.I32, 0))
	n.Linkage = enum.LinkageInternal
	for _, name := range []string{"setup", "other"} {
		b := m.NewFunc(name, types.Void).NewBlock("")
		b.NewStore(b.NewAdd(seven, seven), n)
		b.NewCall(log, b.NewCall(log, seven))
		b.NewRet(nil)
	}
	m.MetadataDefs = append(m.MetadataDefs, &metadata.Tuple{MetadataID: -1})
	return m
}

// goOn adds something unnamed before all else of its kind, and prints the module.
func goOn(m *ir.Module) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	one := constant.NewInt(types.I32, 1)
	m.Globals = slices.Insert(m.Globals, 0, ir.NewGlobalDef("", one))
	m.MetadataDefs = append(m.MetadataDefs, &metadata.Tuple{MetadataID: 0})
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			if b.Insts = slices.Insert(b.Insts, 0, ir.Instruction(ir.NewAdd(one, one))); b.Term == nil {
				b.NewUnreachable()
			}
		}
	}
	_, err = asm.ParseString("out.ll", m.String())
	return err
}

func TestTheCallerCanGoOnBuilding(t *testing.T) {
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	fold := func(ctx context.Context, entries ...string) func(*ir.Module) error {
		return func(m *ir.Module) error {
			r, err := globalopt.FoldModule(ctx, m, globalopt.Options{Entries: entries})
			if err == nil && r.Changed != (len(entries) > 0) {
				t.Errorf("with the entries %q, Changed is %t", entries, r.Changed)
			}
			return err
		}
	}
	read := func(m *ir.Module) error {
		_, err := evaluator.FromModule(m)
		return err
	}
	for name, tt := range map[string]struct {
		call              func(*ir.Module) error
		unfinished, fails bool
	}{
		"folded":              {call: fold(t.Context(), "setup")},
		"nothing to fold":     {call: fold(t.Context())},
		"bad option":          {call: fold(t.Context(), "absent"), fails: true},
		"canceled":            {call: fold(canceled, "setup"), fails: true},
		"unfinished":          {call: fold(t.Context(), "setup"), unfinished: true, fails: true},
		"read":                {call: read},
		"read but unfinished": {call: read, unfinished: true, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			m := halfBuilt()
			if tt.unfinished {
				m.NewFunc("later", types.Void).NewBlock("")
			}
			if err := tt.call(m); (err != nil) != tt.fails {
				t.Fatalf("the call gives the error %v", err)
			}
			if err := goOn(m); err != nil {
				t.Error(err)
			}
		})
	}
}

// programs writes out the C and C++ programs of the tests that have start-up code to fold.
func programs(t *testing.T) map[string]string {
	sources := map[string]string{"tables": "examples/tables/tables.cpp"}
	archives, err := filepath.Glob("internal/llvm/pass/testdata/*/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		for _, file := range archive.Files {
			if err := os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o600); err != nil {
				t.Fatal(err)
			}
			if file.Name == "in.c" || file.Name == "in.cpp" {
				sources[strings.TrimSuffix(filepath.Base(path), ".txtar")] = filepath.Join(dir, file.Name)
			}
		}
	}
	return sources
}

// canonical has LLVM spell a module.
func canonical(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	_, module, _ := strings.Cut(string(oracle.Run(t, "opt-14", "-S", path)), "\n") // the first line names the file
	return module
}

func parseWithLlir(text []byte) (m *ir.Module, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	return asm.ParseBytes("in.ll", text)
}

func TestBothDoorsGiveTheSameModule(t *testing.T) {
	for name, source := range programs(t) {
		for _, way := range []struct {
			flags string
			heap  globalopt.Heap
		}{{"-O0 -g", globalopt.HeapRebuild}, {"-O1", globalopt.HeapStatic}} {
			t.Run(name+way.flags, func(t *testing.T) {
				t.Parallel()
				flags := append(strings.Fields(way.flags), "--target=x86_64-linux-gnu", "-w", "-S", "-emit-llvm", "-o", "-", source)
				if filepath.Ext(source) == ".cpp" {
					flags = append(flags, "-std=c++20")
				}
				text := oracle.Run(t, "clang-14", flags...)
				m, err := parseWithLlir(text)
				if err != nil {
					t.Skipf("llir cannot read it: %v", err)
				}
				// llir loses some of what it reads, so the text is that of a twin.
				twin, _ := parseWithLlir(text)
				options := globalopt.Options{Heap: way.heap, MaxSteps: 2_000_000}
				want, _ := fold(t, globalopt.Source{Name: "in.ll", Text: []byte(twin.String())}, options)
				if _, err := globalopt.FoldModule(t.Context(), m, options); err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(canonical(t, want), canonical(t, m.String())); diff != "" {
					t.Errorf("through text (-) and through llir (+):\n%s", diff)
				}
			})
		}
	}
}
