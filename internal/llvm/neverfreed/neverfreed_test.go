package neverfreed_test

import (
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/neverfreed"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/models"
)

const prelude = `@root = internal global ptr null
@other = global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr null }]
define internal void @init() { call void @discard() ret void }
define internal void @discard() { %p = load ptr, ptr @root call void @free(ptr %p) ret void }
declare void @free(ptr)
declare void @opaque(...)
declare i64 @strlen(ptr)
define internal ptr @same(ptr %p) { ret ptr %p }
define weak void @replaceable(ptr %p) { ret void }
define void @frees(ptr %p) { call void @free(ptr %p) ret void }
`

// isStatic folds @init into a block that @root points to. A deep block points to itself.
func isStatic(t *testing.T, text string, deep bool, adjust func(*plan.Plan)) bool {
	t.Helper()
	f, err := irtext.Parse("in.ll", []byte(prelude+text))
	if err != nil {
		t.Fatal(err)
	}
	m := f.Module
	b := &plan.Block{Symbol: &ir.Global{Typ: ir.Ptr}, Image: &plan.Image{Size: 16}}
	pointer := []plan.Reloc{{Size: 8, Target: b.Symbol}}
	if deep {
		b.Image.Relocs = pointer
	}
	p := &plan.Plan{
		Module:       m,
		Constructors: []*plan.Constructor{{Func: m.Lookup("init"), Holder: m.Lookup("llvm.global_ctors"), Outcome: plan.Folded}},
		Data:         []*plan.Datum{{Global: m.Lookup("root"), Image: &plan.Image{Size: 8, Relocs: pointer}}},
		Blocks:       []*plan.Block{b},
	}
	if adjust != nil {
		adjust(p)
	}
	if err := neverfreed.MarkStatic(p, engine.Config{Models: models.ForFolding(m, models.Options{}), WholeProgram: strings.Contains(text, "; whole program")}); err != nil {
		t.Fatal(err)
	}
	return b.Static
}

func TestUses(t *testing.T) {
	for _, tt := range []struct {
		code       string
		flat, deep bool
	}{
		{"store i8 1, ptr %p", true, true},
		{"call i64 @strlen(ptr %p)", true, true},
		{"%q = call ptr @same(ptr %p) %c = icmp eq ptr %q, null", true, true},
		{"%s = alloca ptr store ptr %p, ptr %s %q = load ptr, ptr %s store i8 1, ptr %q", true, true},
		{"%q = load ptr, ptr %p call void @free(ptr %q)", true, false},
		{"%n = load i8, ptr %p store i8 %n, ptr @other", true, false}, // a pointer can leave byte by byte
		{"call void @llvm.memcpy.p0.p0.i64(ptr @other, ptr %p, i64 8, i1 false)", true, false},
		{"call void @llvm.memcpy.p0.p0.i64(ptr @other, ptr @root, i64 8, i1 false)", false, false},
		{"call void @free(ptr %p)", false, false},
		{"call void @frees(ptr %p)", false, false},
		{"call void @replaceable(ptr %p)", false, false},
		{"call void @discard()", false, false},
		{"call void (...) @opaque(ptr getelementptr (i8, ptr @root, i64 1))", false, false},
		{"%q = call ptr @same(ptr %p) call void @free(ptr %q)", false, false},
		{"%n = ptrtoint ptr %p to i64 %m = xor i64 %n, 1 store i64 %m, ptr @other", false, false},
		{"%s = alloca ptr store ptr %p, ptr %s call void (...) @opaque(ptr %s)", false, false},
		{"%s = alloca ptr store ptr %p, ptr %s %q = load ptr, ptr %s call void @free(ptr %q)", false, false},
		{"%q = atomicrmw xchg ptr @root, ptr null seq_cst", false, false},
	} {
		text := "define void @main() { %p = load ptr, ptr @root " + tt.code + " ret void }"
		if flat, deep := isStatic(t, text, false, nil), isStatic(t, text, true, nil); flat != tt.flat || deep != tt.deep {
			t.Errorf("%s: static = %v and, if deep, %v; want %v and %v", tt.code, flat, deep, tt.flat, tt.deep)
		}
	}
}

func TestOtherWaysOut(t *testing.T) {
	for _, text := range []string{
		"@back = global ptr @root",
		"@also = alias ptr, ptr @root",
		`module asm "movq root(%rip), %rdi"`,
		"define ptr @get() { %p = load ptr, ptr @root ret ptr %p }",
		"@callback = global ptr @discard",
	} {
		if isStatic(t, text, false, nil) {
			t.Errorf("static despite %s", text)
		}
	}
	for name, adjust := range map[string]func(*plan.Plan){
		"visible variable": func(p *plan.Plan) { p.Data[0].Global = p.Module.Lookup("other") },
		"exposed":          func(p *plan.Plan) { p.Blocks[0].Exposed = true },
		"kept constructor": func(p *plan.Plan) { p.Constructors[0].Outcome = plan.Kept },
		"residual code": func(p *plan.Plan) {
			p.Constructors[0].Outcome = plan.Split
			p.Constructors[0].Residual, _ = p.Module.Lookup("discard").Body()
		},
	} {
		if isStatic(t, "", false, adjust) {
			t.Errorf("static despite %s", name)
		}
	}
}

func TestWholeProgram(t *testing.T) {
	if !isStatic(t, "; whole program", false, func(p *plan.Plan) { p.Data[0].Global = p.Module.Lookup("other") }) {
		t.Error("a visible variable counts as a way out")
	}
}
