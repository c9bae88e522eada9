package irtext_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func render(t testing.TB, e *irtext.Edit) string {
	t.Helper()
	var out strings.Builder
	if n, err := e.WriteTo(&out); err != nil || int(n) != out.Len() {
		t.Fatalf("wrote %d of %d bytes: %v", n, out.Len(), err)
	}
	return out.String()
}

// throughOpt has LLVM verify a module and print it its own way. It fails on invalid debug information.
func throughOpt(t *testing.T, version, text string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(text, "!dbg") && !strings.Contains(string(oracle.Run(t, "opt-"+version, "-S", path)), "!dbg") {
		t.Fatal("LLVM discarded the debug information")
	}
	out := string(oracle.Run(t, "opt-"+version, append(flags, "-S", path)...))
	return regexp.MustCompile(`(?m)^(; ModuleID|source_filename) = .*\n`).ReplaceAllString(out, "")
}

// reprint prints every definition from its parsed form.
func reprint(t *testing.T, f *irtext.File, fromFields bool) string {
	edit := f.Edit()
	for _, g := range f.Module.Globals {
		if init, err := g.Init(); err == nil && g.Kind == ir.Variable {
			edit.SetInit(g, init)
		} else if g.Defined && g.Kind == ir.Function && !f.HasAddressedBlocks(g) {
			for _, in := range instructions(t, g) {
				if fromFields && in.Flags&ir.Atomic == 0 && in.Op != ir.OpVAArg && in.Op != ir.OpUnknown {
					in.Source = nil
				}
			}
			edit.SetBody(g, irtext.Function{Body: bodyOf(t, g)})
		}
	}
	return render(t, edit)
}

// meaning drops what printing does not keep: local names, metadata and hints to the optimiser.
func meaning(t *testing.T, version, text string) string {
	text = throughOpt(t, version, text, "-passes=strip")
	hints := regexp.MustCompile(`(?m), ![\w.]+ !\d+|^!.*\n|\btail | *; .*|inrange(\(.*?\))? |^.*@llvm\.dbg.*\n|^.*noalias.scope.*\n`)
	return strings.TrimSpace(hints.ReplaceAllString(text, ""))
}

func TestReprintingKeepsTheMeaning(t *testing.T) {
	check := func(name, version string, text func(*testing.T) string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			original := text(t)
			if diff := cmp.Diff(meaning(t, version, original), meaning(t, version, reprint(t, mustLoad(t, original), false))); diff != "" {
				t.Error(diff)
			}
			throughOpt(t, version, reprint(t, mustLoad(t, original), true))
		})
	}
	for name, version := range map[string]string{"opaque.ll": "22", "typed.ll": "14", "funclets.ll": "22"} {
		check(name, version, func(t *testing.T) string { return readFile(t, name) })
	}
	for _, version := range []string{"14", "16", "19", "22"} {
		for _, flags := range [][]string{{"-O0"}, {"-O2", "-g"}} {
			check("clang-"+version+flags[0], version, func(t *testing.T) string { return compile(t, version, flags...) })
		}
	}
	for _, target := range []string{"aarch64-linux-gnu", "armv7-none-eabi", "wasm32", "avr", "powerpc64-linux-gnu", "arm64-apple-macos", "x86_64-windows-msvc"} {
		check(target, "22", func(t *testing.T) string { return compile(t, "22", "-O1", "-w", "--target="+target) })
	}
	for seed := range 4 {
		check(fmt.Sprint("llvm-stress-", seed), "22", func(t *testing.T) string {
			return string(oracle.Run(t, "llvm-stress", fmt.Sprint("-seed=", seed), "-size=400"))
		})
	}
}

// LLVM folds a bitcast of an integer to a float, and so says how those bits are spelled.
func TestFloatSpellings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var casts strings.Builder
	var want []*ir.Scalar
	for _, typ := range []*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double, ir.FP128} {
		for i := range 300 {
			c := ir.ConstInt(typ, int64(random.Uint64()>>(i%64)<<(i%7*9)))
			if i%5 == 0 {
				c = ir.ConstInt(typ, ^int64(random.Uint64N(1<<(i%60))))
			}
			bits := irtext.FormatConstant(nil, &ir.Scalar{Typ: ir.Int(typ.Bits), Words: c.Words})
			fmt.Fprintf(&casts, "@g%d = global %s bitcast (i%d %s to %[2]s)\n", len(want), typ, typ.Bits, bits)
			want = append(want, c)
		}
	}
	spelled := throughOpt(t, "22", casts.String())
	f := mustLoad(t, spelled)
	for i, g := range f.Module.Globals {
		if got, err := g.Init(); err != nil || !cmp.Equal(got.(*ir.Scalar).Words, want[i].Words) {
			t.Errorf("%s: read %x, want %x", g.Content, got, want[i].Words)
		}
	}
	if diff := cmp.Diff(spelled, throughOpt(t, "22", reprint(t, f, false))); diff != "" {
		t.Error(diff)
	}
}

func TestParseConstant(t *testing.T) {
	f := mustLoad(t, "@g = global i8 0")
	for _, tt := range []struct {
		typ        *ir.Type
		text, want string
	}{
		{ir.I8, "255", "-1"},
		{ir.I32, "u0xFF", "255"},
		{ir.Int(128), "-170141183460469231731687303715884105728", "-170141183460469231731687303715884105728"},
		{ir.Double, "0.5", "5.000000e-01"},
		{ir.Float, "-inf", "0xFFF0000000000000"},
		{ir.Half, "f0x3C00", "0xH3C00"},
		{ir.Ptr, "@g", "@g"},
		{ir.Ptr, "@h", `"@h":1:1: @h is not defined`},
		{ir.I8, "1 2", `"1 2":1:3: expected the end of the constant, found "2"`},
	} {
		v, err := irtext.ParseConstant(f, tt.typ, tt.text)
		got := fmt.Sprint(err)
		if err == nil {
			got = irtext.FormatConstant(f.Module, v)
		}
		if got != tt.want {
			t.Errorf("%s %s = %s, want %s", tt.typ, tt.text, got, tt.want)
		}
	}
}

func TestEditsTouchNothingElse(t *testing.T) {
	f := mustLoad(t, "; head\r\n@a = global   i32 0 ; why\r\n@b = global i8 1 @c = global [2 x i32] undef, section \"s\"\r\n@d = global i8 0\r\n; no newline")
	m, e := f.Module, f.Edit()
	e.SetInit(m.Lookup("a"), ir.ConstInt(ir.I32, 7))
	e.MarkConstant(m.Lookup("a"))
	e.SetInit(m.Lookup("c"), &ir.Address{Typ: ir.Ptr, Base: m.Lookup("b"), Offset: 1})
	e.Delete(m.Lookup("d"))
	want := "; head\r\n@a = constant   i32 7 ; why\r\n@b = global i8 1 @c = global ptr getelementptr (i8, ptr @b, i64 1), align 4, section \"s\"\r\n; no newline"
	if got := render(t, e); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestRetypingWithTypedPointers(t *testing.T) {
	f := mustLoad(t, readFile(t, "typed.ll"))
	m, e := f.Module, f.Edit()
	g := m.Lookup("pair")
	self := &ir.Address{Typ: m.PointerTo(ir.I8, 0), Base: g, Offset: 3}
	e.SetInit(g, &ir.Aggregate{Typ: &ir.Type{Kind: ir.StructKind, Packed: true, Fields: []*ir.Type{self.Typ, self.Typ}}, Elems: []ir.Value{self, self}})
	if out := throughOpt(t, "14", render(t, e)); !regexp.MustCompile(`@pair = global %globalopt.type.0 <{.*}>, align 16`).MatchString(out) {
		t.Errorf("@pair did not change its type and keep its alignment:\n%s", out)
	}
}

func TestPrune(t *testing.T) {
	f := mustLoad(t, `module asm ; a comment
  "call by_asm"
$key = comdat any
@root = global [11 x ptr] [ptr @dead, ptr @shared, ptr @by_asm, ptr @by_metadata, ptr @0, ptr @public, ptr @key, ptr @listed, ptr @by_inline, ptr @by_split, ptr @by_tight]
@text = private constant i8 0
@listed = internal global i8 0, section "table"
@0 = private constant i8 0
@key = internal global i8 0, comdat
@member = linkonce_odr global i8 0, comdat($key)
@never_used = internal global ptr @shared
@by_inline = internal global i8 0
@by_split = internal global i8 0
@by_tight = internal global i8 0
define internal void @dead() { call void @cycle(ptr @text) ret void }
define internal void @cycle(ptr) { call void @dead() ret void }
define internal void @shared() { ret void }
define internal void @by_asm() { ret void }
define internal void @by_metadata() { ret void }
define void @public() { call void asm sideeffect "incb by_inline(%rip)", ""() ret void }
define void @spread() {
  call void asm
    sideeffect ; a comment
    "incb by_split(%rip)" ; another
    , ""()
  call void asm"incb by_tight(%rip)",""()
  ret void
}
!named = !{!0}
!0 = !{ptr @by_metadata, !"dead", !"cycle"}
`)
	e := f.Edit()
	e.Delete(f.Module.Lookup("root"))
	e.Prune()
	after := mustLoad(t, throughOpt(t, "14", render(t, e), "-opaque-pointers")).Module
	var gone []string
	for _, g := range f.Module.Globals {
		if after.Lookup(g.Name) == nil {
			gone = append(gone, g.Name)
		}
	}
	if diff := cmp.Diff([]string{"root", "text", "dead", "cycle"}, gone); diff != "" {
		t.Error(diff)
	}
}

func TestCopiedCodeKeepsItsLocations(t *testing.T) {
	for _, version := range []string{"14", "22"} {
		f := mustLoad(t, compile(t, version, "-g"))
		m, e := f.Module, f.Edit()
		caller := m.Lookup("twice")
		var call *ir.Inst
		for _, in := range instructions(t, caller) {
			if in.Op == ir.OpCall {
				call = in
			}
		}
		for _, in := range instructions(t, m.Lookup("bump")) {
			in.InlinedAt = []*ir.Inst{call}
		}
		g := e.Add(&ir.Global{Name: "bump", Kind: ir.Function, Linkage: ir.Internal, Content: m.Lookup("bump").Content, Typ: m.Lookup("bump").Typ})
		e.SetBody(g, irtext.Function{Body: bodyOf(t, m.Lookup("bump")), Like: caller})
		out := throughOpt(t, version, render(t, e))
		if !regexp.MustCompile(`!DILocation\(line: 3, column: 13, scope: !\d+, inlinedAt: !\d+\)`).MatchString(out) || !strings.Contains(out, "@bump.1(") {
			t.Errorf("clang %s: the copy has no inlined location", version)
		}
	}
}

func TestStaleSummaryIsDropped(t *testing.T) {
	f := mustLoad(t, compile(t, "22", "-flto=thin"))
	e := f.Edit()
	if !strings.Contains(render(t, e), `gv: (name: "twice"`) {
		t.Fatal("the input has no summary")
	}
	e.Delete(f.Module.Lookup("twice"))
	if out := render(t, e); strings.Contains(out, `"twice"`) || throughOpt(t, "22", out) == "" {
		t.Error("the summary still names the deleted function")
	}
}

func TestUsesAreRecognizedInAnyLayout(t *testing.T) {
	for _, gap := range []string{"", " ", "\r\n", " ; a comment\n"} {
		f := mustLoad(t, strings.ReplaceAll(`%T = type { i8 }
@label = global ptr blockaddress(~@jumps~,~%to~)
declare void @old(ptr, %T)
declare void @new(ptr, %T)
define void @jumps() { br label %to to: ret void }
define void @calls() { call void @old~(ptr @old, %T undef) call void @new(~ptr @calls~,~%T undef) ret void }
`, "~", gap))
		if m := f.Module; !f.HasAddressedBlocks(m.Lookup("jumps")) || f.HasAddressedBlocks(m.Lookup("calls")) {
			t.Errorf("gap %q: only @jumps has an addressed block", gap)
		}
		e := f.Edit()
		e.RedirectCalls(f.Module.Lookup("old"), "new")
		if out := throughOpt(t, "22", render(t, e)); !strings.Contains(out, "call void @new(ptr @old,") {
			t.Errorf("gap %q: the call was not redirected:\n%s", gap, out)
		}
	}
}
