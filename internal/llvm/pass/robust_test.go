package pass_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

var (
	stressCount = flag.Int("stress", 12, "how many llvm-stress modules to fold")
	modulesGlob = flag.String("modules", "", "a pattern of .ll files to fold twice")
)

// FuzzRun checks that any text is refused as bad input, or gives a module that reads back, at a bounded cost.
func FuzzRun(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		if archive.Files[0].Name == "in.ll" {
			f.Add(string(archive.Files[0].Data), uint8(0))
		}
	}
	seed, err := os.ReadFile("testdata/mixed.ll")
	if err != nil {
		f.Fatal(err)
	}
	for _, mode := range []uint8{0, 1, 2, 4} {
		f.Add(string(seed), mode)
	}
	f.Fuzz(func(t *testing.T, text string, mode uint8) {
		o := pass.Options{MaxSteps: 20_000, MaxMemory: 1 << 20, StaticHeap: mode&1 != 0, StrictOrder: mode&2 != 0, WholeProgram: mode&4 != 0}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		out, p, err := tryFold(t.Context(), "in.ll", text, o)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 512<<20+uint64(len(text))<<12 {
			t.Errorf("%d bytes were allocated", allocated)
		}
		if bad := new(ir.Error); errors.As(err, &bad) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if r := refusalFor(p, engine.InternalError); r != nil {
			t.Fatal(r)
		}
		if err := readAll(out); err != nil && readAll(text) == nil {
			t.Fatalf("the output does not read back: %v\n%s", err, out)
		}
	})
}

func readAll(text string) error {
	f, err := irtext.Parse("out.ll", []byte(text))
	if err != nil {
		return err
	}
	for _, g := range f.Module.Globals {
		if g.Defined && g.Kind == ir.Function {
			_, err = g.Body()
		} else if g.Defined {
			_, err = g.Init()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stressCaller gives llvm-stress's function three buffers, and a run-time value that makes it split.
const stressCaller = `
@a = internal global [512 x i8] zeroinitializer, align 128
@b = internal global [512 x i8] zeroinitializer, align 128
@c = internal global [512 x i8] zeroinitializer, align 128
@done = global i8 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
declare i32 @rand()
define internal void @start() {
  %%r = call i32 @rand()
  %%wide = zext i32 %%r to i64
  store i32 %%r, ptr @b
  store ptr @a, ptr @c
  call void @autogen_SD%d(ptr @a, ptr @b, ptr @c, i32 %%r, i64 %%wide, i8 3)
  store i8 1, ptr @done
  ret void
}
`

var undefinedOperand = regexp.MustCompile(`br i1 (undef|poison)`)

// TestStress folds llvm-stress's odd types and control flow, and verifies the output.
func TestStress(t *testing.T) {
	folder := t.TempDir()
	for seed := range *stressCount {
		text := string(oracle.Run(t, "llvm-stress", fmt.Sprint("-seed=", seed), fmt.Sprint("-size=", 10+seed%5*20)))
		// A branch on undef would keep the whole call.
		text = undefinedOperand.ReplaceAllString(text, "br i1 false") + fmt.Sprintf(stressCaller, seed)
		out, _ := fold(t, fmt.Sprint("seed ", seed), text, pass.Options{MaxSteps: 100_000})
		if !strings.Contains(out, "@done = global i8 1") {
			t.Errorf("seed %d: the store after the call is not folded", seed)
		}
		oracle.Run(t, "llvm-as", "--disable-output", write(t, folder, fmt.Sprint(seed, ".ll"), out))
	}
}

// TestFoldingTwiceChangesNothing takes further modules from -modules.
func TestFoldingTwiceChangesNothing(t *testing.T) {
	paths, err := filepath.Glob(*modulesGlob)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(paths, "testdata/mixed.ll") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		o := pass.Options{MaxSteps: 20_000_000}
		once, _ := fold(t, path, string(text), o)
		if twice, _ := fold(t, path, once, o); twice != once {
			t.Errorf("%s: %s", path, firstDifference(twice, once))
		}
	}
}

const twoConstructors = `
@first = global i32 0
@second = internal global i32 0
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 1, ptr @unlucky, ptr null }, { i32, ptr, ptr } { i32 2, ptr @lucky, ptr null }]
define internal void @unlucky() {
  store i32 1, ptr @first
  br label %next
next:
  store i32 77, ptr @first
  ret void
}
define internal void @lucky() {
  store i32 2, ptr @second
  ret void
}
`

// A trap is a trace writer that stands in for a bug.
type trap string

func (word trap) Write(p []byte) (int, error) {
	if strings.Contains(string(p), string(word)) {
		panic("a bug")
	}
	return len(p), nil
}

func TestInternalErrorCostsOneConstructor(t *testing.T) {
	out, p, err := tryFold(t.Context(), "in.ll", twoConstructors, pass.Options{Trace: trap("i32 77")})
	if err != nil {
		t.Fatal(err)
	}
	if p.Constructors[0].Outcome != plan.Kept || refusalFor(p, engine.InternalError) == nil {
		t.Errorf("the first constructor is not kept for an internal error: %+v", p.Constructors[0])
	}
	for _, want := range []string{"@first = global i32 0", "@second = internal global i32 2", "ptr @unlucky"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is not in:\n%s", want, out)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := tryFold(ctx, "in.ll", twoConstructors, pass.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]pass.Options{
		`no function "missing"`: {Entries: []string{"missing"}},
		`no function "first"`:   {Entries: []string{"first"}},
		"pattern":               {Keep: []string{"["}},
	} {
		if _, _, err := tryFold(t.Context(), "in.ll", twoConstructors, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives the error %v, want one with %q", o, err, want)
		}
	}
}
