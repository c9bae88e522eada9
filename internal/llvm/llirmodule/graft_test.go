package llirmodule_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/llir/llvm/asm"
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/globalopt/globalopt/internal/llvm/llirmodule"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

const original = `%pair = type { i32, %pair* }
@0 = global %pair zeroinitializer
@floats = global { float, double, double, double, x86_fp80, half } zeroinitializer
@shorts = common global [16 x i16] zeroinitializer
@union = global i64 0
@same = alias i64, i64* @union
define void @bystander() {
  ret void
}
define i64 @reader(%pair* byval(%pair) %unused) {
  %v = load i64, i64* @union
  ret i64 %v
}
define internal void @init() {
  ret void
}
declare void @free(i8*)
!named = !{!0}
!0 = !{i64* @union}
`

const folded = `%pair = type { i32, %pair* }
@0 = constant %pair { i32 -7, %pair* @0 }
@floats = global { float, double, double, double, x86_fp80, half } { float 0x3FB99999A0000000, double 0x7FF0000000000123, double 0x1, double -0.0, x86_fp80 0xK4000C000000000000001, half 0xH0001 }
@shorts = global [16 x i16] [i16 0, i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7, i16 8, i16 9, i16 10, i16 11, i16 12, i16 13, i16 14, i16 -32768]
@union = global i8* getelementptr (i8, i8* bitcast ([2 x i8]* @text to i8*), i64 1), align 8
@text = private constant [2 x i8] c"\FF\00"
@same = alias i64, i64* bitcast (i8** @union to i64*)
define void @bystander() {
  ret void
}
define i64 @reader(%pair* byval(%pair) %unused) {
  %v = load i64, i64* bitcast (i8** @union to i64*)
  ret i64 %v
}
define weak void @free(i8* %p) nounwind {
  ret void
}
define internal double @residual() {
  call void @bystander()
  call i64 @reader(%pair* byval(%pair) @0)
  ret double 0xFFF8000000000456
}
!named = !{!0}
!0 = !{i64* bitcast (i8** @union to i64*)}
`

func parse(t *testing.T) *llir.Module {
	m, err := asm.ParseString("in.ll", original)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func canonical(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`(?m)^(; ModuleID|source_filename) = .*\n`).ReplaceAllString(string(oracle.Run(t, "opt-14", "-S", path)), "")
}

func TestGraft(t *testing.T) {
	m := parse(t)
	pair, bystander, reader := m.Globals[0], m.Funcs[0], m.Funcs[1]
	block, param := bystander.Blocks[0], reader.Params[0]
	// The pass leaves what it does not change as llir printed it.
	text := strings.Replace(folded, "define void @bystander() {\n  ret void\n}", bystander.LLString(), 1)
	if err := llirmodule.Graft(m, []byte(text)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(canonical(t, folded), canonical(t, m.String())); diff != "" {
		t.Error(diff)
	}
	residual, init := m.Funcs[len(m.Funcs)-1], pair.Init.(*constant.Struct)
	for name, same := range map[string]bool{
		"global":         m.Globals[0] == pair && init.Fields[1] == pair,
		"named type":     init.Typ == m.TypeDefs[0],
		"unchanged code": bystander.Blocks[0] == block,
		"changed code":   m.Funcs[1] == reader && reader.Params[0] == param && reader.Blocks[0].Parent == reader,
		"new code":       residual.Blocks[0].Insts[0].(*llir.InstCall).Callee == bystander && residual.Parent == m,
	} {
		if !same {
			t.Errorf("%s: an object lost its identity", name)
		}
	}
}

func TestAChangeToAHeaderIsCarriedWhole(t *testing.T) {
	m := parse(t)
	reader := m.Funcs[1]
	block := reader.Blocks[0]
	text := strings.NewReplacer(
		"@shorts = common global [16 x i16] zeroinitializer", `@shorts = dso_local hidden unnamed_addr global [16 x i16] zeroinitializer, section "s"`,
		"define i64 @reader(%pair* byval(%pair) %unused)", "define dso_local i64 @reader(%pair* noalias byval(%pair) %unused) noinline optnone",
		"declare void @free", "declare dso_local void @free",
		"!named = !{!0}", "module asm \"nop\"\n!named = !{!0, !1}\n!1 = !{}",
	).Replace(m.String())
	if err := llirmodule.Graft(m, []byte(text)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(canonical(t, text), canonical(t, m.String())); diff != "" {
		t.Error(diff)
	}
	if reader.Blocks[0] != block {
		t.Error("the body lost its identity")
	}
}

func TestFailureLeavesTheModuleAlone(t *testing.T) {
	for _, text := range []string{"@broken =", folded + "@opaque = global ptr null"} {
		m := parse(t)
		before := m.String()
		if err := llirmodule.Graft(m, []byte(text)); err == nil || m.String() != before {
			t.Errorf("error %v; the module is now:\n%s", err, m)
		}
	}
}
