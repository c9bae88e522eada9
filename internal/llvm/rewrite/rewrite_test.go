package rewrite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/llvm/rewrite"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// header returns the data layout and triple of a target, or of the host.
func header(t *testing.T, version, target string) (lines string) {
	args := []string{"-w", "-S", "-emit-llvm", "-xc", os.DevNull, "-o", "-"}
	if target != "" {
		args = append(args, "--target="+target)
	}
	for line := range strings.Lines(string(oracle.Run(t, "clang-"+version, args...))) {
		if strings.HasPrefix(line, "target ") {
			lines += line
		}
	}
	return lines
}

// folded returns a plan that folds every constructor but those named keep….
func folded(t *testing.T, text string) (*irtext.File, *plan.Plan) {
	t.Helper()
	f, err := irtext.Parse("in.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	entries, err := startup.Constructors(f.Module)
	if err != nil {
		t.Fatal(err)
	}
	p := &plan.Plan{Module: f.Module}
	for _, e := range entries {
		c := &plan.Constructor{Func: e.Func, Holder: e.Holder, Index: e.Index, Key: e.Key, Outcome: plan.Folded}
		if e.Holder.Section != "" {
			c.Origin = plan.InitArray
		}
		if strings.HasPrefix(e.Func.Name, "keep") {
			c.Outcome = plan.Kept
		} else {
			c.Stages = []*plan.Stage{{Constructor: c}}
		}
		p.Constructors = append(p.Constructors, c)
	}
	return f, p
}

func apply(t *testing.T, f *irtext.File, p *plan.Plan, o rewrite.Options) (string, *rewrite.Result) {
	t.Helper()
	result, err := rewrite.Apply(f, p, o)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if _, err := result.WriteTo(&out); err != nil {
		t.Fatal(err)
	}
	return out.String(), result
}

// verified saves a module that llvm-as accepts, and returns its path.
func verified(t *testing.T, version, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.ll")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	oracle.Run(t, "llvm-as-"+version, path, "-o", os.DevNull)
	return path
}

func TestConstructorLists(t *testing.T) {
	const keep, fold = "define internal void @keep() { ret void }\n", "define internal void @fold() { ret void }\n"
	for name, tt := range map[string]struct{ in, want string }{
		"nothing to do": {
			"@llvm.global_ctors = appending global [1 x {i32,ptr,ptr}] [{i32,ptr,ptr} {i32 1,ptr @keep,ptr null}]\n" + keep,
			"@llvm.global_ctors = appending global [1 x {i32,ptr,ptr}] [{i32,ptr,ptr} {i32 1,ptr @keep,ptr null}]\n" + keep,
		},
		"two named fields": {
			"%e = type { i32, ptr }\n@llvm.global_ctors = appending global [2 x %e] [%e { i32 1, ptr @fold }, %e { i32 2, ptr @keep }]\n" + fold + keep,
			"%e = type { i32, ptr }\n@llvm.global_ctors = appending global [1 x %e] [%e { i32 2, ptr @keep }]\n" + keep,
		},
		"init_array": {
			keep + "@a = internal constant ptr @fold, section \".init_array\"\n@llvm.used = appending global [2 x ptr] [ptr @a, ptr @keep]\n" + fold,
			keep + "@llvm.used = appending global [1 x ptr] [ptr @keep]\n",
		},
		"part of an init_array": {
			"@a = internal global [2 x ptr] [ptr @fold, ptr @keep], section \".init_array.5\"\n" + fold + keep,
			"@a = internal global [1 x ptr] [ptr @keep], align 8, section \".init_array.5\"\n" + keep,
		},
		"visible init_array": {
			"@a = global ptr @fold, section \".init_array\"\n" + fold,
			"@a = global ptr @globalopt.folded, section \".init_array\"\n\n\ndefine internal void @globalopt.folded() {\nb0:\n  ret void\n}\n",
		},
	} {
		f, p := folded(t, tt.in)
		got, result := apply(t, f, p, rewrite.Options{})
		if diff := cmp.Diff(tt.want, got); diff != "" || result.Changed != (tt.in != tt.want) {
			t.Errorf("%s: changed = %v\n%s", name, result.Changed, diff)
		}
	}
}

func TestEntryRunsOnce(t *testing.T) {
	f, p := folded(t, `@done = internal global i1 false
@text = internal global ptr null
@stand_in = global i8 0
declare i32 @puts(ptr)
define void @init(i32 %v1) {
  ret void
}
define void @residual(i32) {
  %slot = alloca ptr
  store ptr @stand_in, ptr %slot
  %s = load ptr, ptr %slot
  tail call i32 @puts(ptr %s)
  ret void
}
define i32 @main() {
  call void @init(i32 1)
  call void @init(i32 2)
  %s = load ptr, ptr @text
  call i32 @puts(ptr %s)
  ret i32 0
}`)
	m := f.Module
	body, err := m.Lookup("residual").Body()
	if err != nil {
		t.Fatal(err)
	}
	c := &plan.Constructor{Func: m.Lookup("init"), Origin: plan.Entry, Outcome: plan.Split, Residual: body, Guard: m.Lookup("done")}
	c.Stages = []*plan.Stage{{Constructor: c, First: body.Blocks[0].Insts[1]}}
	b := &plan.Block{Symbol: &ir.Global{Typ: ir.Ptr}, Align: 16, Stage: c.Stages[0], Image: &plan.Image{Size: 6, Chunks: []plan.Chunk{{Bytes: []byte("hello")}}}}
	body.Blocks[0].Insts[1].Args[0] = &ir.Address{Typ: ir.Ptr, Base: b.Symbol, Offset: 3}
	p.Constructors, p.Blocks = []*plan.Constructor{c}, []*plan.Block{b}
	p.Data = []*plan.Datum{{Global: m.Lookup("text"), Image: &plan.Image{Size: 8, Relocs: []plan.Reloc{{Size: 8, Target: b.Symbol}}}}}

	text, _ := apply(t, f, p, rewrite.Options{})
	if got := string(oracle.Run(t, "lli", verified(t, "22", text))); got != "lo\nhello\n" {
		t.Errorf("the program prints %q:\n%s", got, text)
	}
}
