package irtext_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// load parses a module and every definition in it.
func load(text string) (*irtext.File, error) {
	f, err := irtext.Parse("in.ll", []byte(text))
	if err != nil {
		return nil, err
	}
	for _, g := range f.Module.Globals {
		switch {
		case !g.Defined:
		case g.Kind == ir.Function:
			_, err = g.Body()
		default:
			_, err = g.Init()
		}
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

func mustLoad(t testing.TB, text string) *irtext.File {
	t.Helper()
	f, err := load(text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func bodyOf(t testing.TB, g *ir.Global) *ir.Body {
	t.Helper()
	body, err := g.Body()
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func instructions(t testing.TB, g *ir.Global) (all []*ir.Inst) {
	for _, b := range bodyOf(t, g).Blocks {
		all = append(all, b.Insts...)
	}
	return all
}

func inFunction(code string) string { return "define void @f(i32 %x, ptr %p) {\n" + code + "\n}" }

var badInputs = []struct{ text, want string }{
	{"", "1:1: the file is empty"},
	{"\xef\xbb\xbf \r\n", "1:1: the file is empty"},
	{"BC\xc0\xde\x35\x14", "1:1: this is LLVM bitcode"},
	{"\xff\xfe;\x00", "1:1: the file is in UTF-16"},
	{"@a =\u00a0global i8 0", "1:5: unexpected character U+00A0"},
	{"int main() {}", `1:1: expected a definition or declaration, found "int"`},
	{"@a = global i32", "1:16: expected a constant, found the end of the file"},
	{"@a = global [2 x i8] c\"a", "1:23: the string is not closed"},
	{"define void @f() {\n  ret void\n", `1:18: the file ends before this "{" is closed`},
	{"@a = global ptr @b", "1:17: @b is not defined"},
	{"@a = global i8 0\n@\"a\" = global i8 0", `2:1: @"a" is defined twice`},
	{"@a = global %T zeroinitializer", "1:13: the type %T is not defined"},
	{"@a = global i8 0, comdat", "1:1: the comdat $a is not defined"},
	{"@a = global i8 0, align 3", "1:25: the alignment 3 is not a power of two"},
	{"!0 = !{!1}", "1:8: the metadata !1 is not defined"},
	{"%A = type { [2 x %B] }\n%B = type { %A }", "1:1: the type %A contains itself"},
	{`target datalayout = "p:x"`, `invalid item "p:x" in the data layout`},
	{"@a = global [2 x i8] [i8 1]", "1:22: too few elements for [2 x i8]"},
	{"@a = global { i8 } { i8 1, i8 2 }", "1:28: too many elements"},
	{"@a = global [2 x i8] c\"abc\"", "has type [3 x i8], but [2 x i8] is needed"},
	{"@a = global { i8 } { i16 1 }", "1:22: the value has type i16, but i8 is needed"},
	{"@a = global float 0.1", "expected a constant that float holds exactly"},
	{"@a = global i64 @a", "has type ptr, but i64 is needed"},
	{"@a = global i0 0", "an integer's width must be"},
	{"@a = global " + strings.Repeat("[1 x ", 2000) + "i8", "deeper than the limit of 1000"},
	{"@a = global i8" + strings.Repeat("*", 2000) + " null", "deeper than the limit of 1000"},
	{"@a = global i8 " + strings.Repeat("add (i8 1, i8 ", 2000) + "1" + strings.Repeat(")", 2000), "deeper than the limit of 1000"},
	{inFunction("%y = add i64 %x, 1\nret void"), "2:14: the value has type i32, but i64 is needed"},
	{inFunction("%y = fadd i32 %x, %x\nret void"), "invalid operands or indices for fadd"},
	{inFunction("%y = zext i32 %x to i8\nret void"), "zext cannot convert i32 to i8"},
	{inFunction("%y = bitcast ptr %p to i64\nret void"), "bitcast cannot convert ptr to i64"},
	{inFunction("%y = getelementptr { i8 }, ptr %p, i32 0, i32 1\nret void"), "indices for getelementptr"},
	{inFunction("%y = getelementptr { i8 }, ptr %p, i32 0, i32 %x\nret void"), "indices for getelementptr"},
	{inFunction("%y = extractvalue { i8 } undef, 1\nret void"), "indices for extractvalue"},
	{inFunction("%y = shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>\nret void"), "indices for shufflevector"},
	{inFunction("%y = load i8, i32 %x\nret void"), "has type i32, but a pointer is needed"},
	{inFunction("call void (i8) %p(i32 %x)\nret void"), "the arguments do not match the type void (i8)"},
	{inFunction("ret i32 %x"), "2:5: @f returns void"},
	{inFunction("br i32 %x, label %a, label %a\na: ret void"), "has type i32, but i1 is needed"},
	{inFunction("br label %nowhere"), "2:10: %nowhere is not defined"},
	{inFunction("br label %x"), "%x is a value, not a label"},
	{inFunction("a: br label %a"), "the entry block cannot be branched to"},
	{inFunction("%x = add i32 1, 1\nret void"), "2:1: %x is defined twice"},
	{inFunction("%y = add i32 %x, 1"), `3:1: expected an instruction, found "}"`},
	{inFunction("%y = add i32 %y, 1\nret void"), "%y is not defined on every path"},
	{inFunction("br i1 true, label %a, label %b\na: %y = add i32 1, 1\nbr label %b\nb: store i32 %y, ptr %p\nret void"), "%y is not defined on every path"},
	{inFunction("br i1 true, label %a, label %b\na: br label %b\nb: %y = phi i8 [1, %a]\nret void"), "a phi needs one value for each branch"},
}

func TestBadInput(t *testing.T) {
	for _, tt := range badInputs {
		_, err := load(tt.text)
		if bad := new(ir.Error); !errors.As(err, &bad) || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%.80q:\n got %v\nwant %s", tt.text, err, tt.want)
		}
	}
}

func TestChainOfNamedTypesIsLimited(t *testing.T) {
	var text strings.Builder
	for i := range 2 * irtext.MaxNesting {
		fmt.Fprintf(&text, "%%t%d = type { %%t%d }\n", i, i+1)
	}
	fmt.Fprintf(&text, "%%t%d = type { i8 }\n", 2*irtext.MaxNesting)
	if _, err := load(text.String()); err == nil || !strings.Contains(err.Error(), "deeper than the limit") {
		t.Errorf("got %v, want the nesting limit", err)
	}
}

// outline lists what a module means, without regard to how it is laid out.
func outline(t *testing.T, f *irtext.File) (lines []string) {
	for _, g := range f.Module.Globals {
		lines = append(lines, fmt.Sprint(irtext.GlobalName(g), g.Kind, g.Linkage, g.Content, g.Align, g.Section, g.Comdat, g.Attrs, len(g.Refs())))
		if g.Defined && g.Kind == ir.Function {
			for _, in := range instructions(t, g) {
				lines = append(lines, fmt.Sprint(in.Block.Name, in.Op, in.Typ, in.Flags, len(in.Args), len(in.Targets)))
			}
		} else if init, err := g.Init(); err == nil {
			lines = append(lines, irtext.FormatConstant(f.Module, init))
		}
	}
	return lines
}

func TestLayoutOfTheTextDoesNotMatter(t *testing.T) {
	clean := readFile(t, "opaque.ll")
	want := outline(t, mustLoad(t, clean))
	for name, text := range map[string]string{
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":           "\xef\xbb\xbf" + clean,
		"tight":         strings.NewReplacer("16 x ", "16x ", " = ", "=", ", ", ",").Replace(clean),
		"one line":      strings.ReplaceAll(clean, "\n", " "),
		"split":         strings.ReplaceAll(clean, ", ", ",\n\n"),
		"comments":      strings.ReplaceAll(clean, "\n", " ; } @ghost \"\n"),
		"block comment": strings.ReplaceAll(clean, ", ", ", /* ) @ghost */ "),
	} {
		if diff := cmp.Diff(want, outline(t, mustLoad(t, text))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestHeaders(t *testing.T) {
	m := mustLoad(t, readFile(t, "opaque.ll")).Module
	odd, pure, tls := m.Lookup("a \"b\"\xff"), m.Lookup("pure"), m.Lookup("tls")
	for name, ok := range map[string]bool{
		"comdat":       odd.Comdat == "group" && odd.Linkage == ir.LinkOnceODR && odd.Section == ".data.odd" && odd.Align == 2,
		"thread_local": tls.ThreadLocal && !tls.Defined,
		"groups":       pure.Attrs.NoUnwind && pure.Attrs.Strings["key"] == "value",
		"memory":       pure.Attrs.Memory == ir.OnlyReads|ir.OnlyArgMem,
		"parameters":   pure.Params[0].ByVal.Name == "%pair" && pure.Params[0].Align == 8 && pure.Params[1].SignExt,
		"personality":  m.Lookup("unwinds").Personality == m.Lookup("personality"),
		"alias":        m.Lookup("second").Kind == ir.Alias && m.Lookup("chosen").Kind == ir.IFunc,
		"refs":         slices.Equal(m.Lookup("second").Refs(), []*ir.Global{m.Lookup("pair")}),
		"asm":          m.Asm == "# one\n# two\n",
		"dialect":      !m.TypedPointers && mustLoad(t, readFile(t, "typed.ll")).Module.TypedPointers,
	} {
		if !ok {
			t.Errorf("%s is misread", name)
		}
	}
}

func TestDialect(t *testing.T) {
	for text, typed := range map[string]bool{
		"@a = global i8 0 ; a*b": false,
		"@a = global i8 0\ndefine void @f() { store i8 1, i8* @a ret void }": true,
		"@a = global i8* null\n@b = global ptr @a":                           false,
	} {
		if m := mustLoad(t, text).Module; m.TypedPointers != typed || (m.Globals[0].Typ.Elem != nil) != typed {
			t.Errorf("%q: typed pointers = %v, want %v", text, m.TypedPointers, typed)
		}
	}
}

func TestUnknownInstructions(t *testing.T) {
	f := mustLoad(t, `@g = global i32 0
define i32 @f(ptr %p) {
  %a = transmute fancy(1, 2) ptr %p, ptr @g, !tag !{}
  %v = load <vscale x 4 x i32>, ptr %p
  leap i32 %a, label %next
next:
  %n = call i32 @llvm.undeclared(i32 %a)
  ret i32 %n
}`)
	var got []string
	for _, in := range instructions(t, f.Module.Lookup("f")) {
		got = append(got, fmt.Sprintf("%s %s %s %d %d", in.Op, in.Detail, in.Typ, len(in.Args), len(in.Targets)))
	}
	want := []string{"unknown transmute i32 2 0", "unknown load unknown 1 0", "unknown leap void 1 1", "call  i32 2 0", "ret  void 1 0"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPositionOfInstructionOverTwoLines(t *testing.T) {
	f := mustLoad(t, inFunction("add i32 %x, ; why\n  1, !tag !{}\nret void"))
	in := instructions(t, f.Module.Lookup("f"))[0]
	if got, want := f.Position(in).String(), "in.ll:2:1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func compile(t testing.TB, version string, flags ...string) string {
	args := slices.Concat([]string{"-S", "-emit-llvm", "-o", "-", "testdata/program.cpp"}, flags)
	return string(oracle.Run(t, "clang-"+version, args...))
}

func TestSourceLocations(t *testing.T) {
	for _, version := range []string{"14", "22"} {
		f := mustLoad(t, compile(t, version, "-g"))
		if pos, ok := f.Declared(f.Module.Lookup("counter")); !ok || pos.String() != "testdata/program.cpp:1:1" {
			t.Errorf("clang %s: counter is declared at %v", version, pos)
		}
		code := instructions(t, f.Module.Lookup("bump"))
		i := slices.IndexFunc(code, func(in *ir.Inst) bool { return in.Op == ir.OpAdd })
		if pos, ok := f.SourceLocation(code[i]); !ok || pos.String() != "testdata/program.cpp:3:13" {
			t.Errorf("clang %s: the addition is at %v", version, pos)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(readFile(f, "opaque.ll"))
	f.Add(readFile(f, "typed.ll"))
	f.Add(readFile(f, "funclets.ll"))
	for _, bad := range badInputs {
		f.Add(bad.text[:min(len(bad.text), 200)])
	}
	f.Fuzz(checkAnyText)
}

// Swapping whole tokens reaches the type checks, which random bytes seldom do.
func TestShuffledTokens(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, name := range []string{"opaque.ll", "typed.ll", "funclets.ll"} {
		tokens := regexp.MustCompile(`([%@c]?"[^"]*"|[\w.%@!#$-]+|\S)\s*`).FindAllString(readFile(t, name), -1)
		for range 2000 {
			mutant := slices.Clone(tokens)
			for range 1 + random.IntN(2) {
				from := random.IntN(len(tokens))
				mutant[random.IntN(len(tokens))] = strings.Join(tokens[from:min(from+random.IntN(3), len(tokens))], "") + " "
			}
			checkAnyText(t, strings.Join(mutant, ""))
		}
	}
}

// checkAnyText requires an error with a position, or a module that prints and reads back.
func checkAnyText(t *testing.T, text string) {
	file, err := load(text)
	if err != nil {
		if bad := new(ir.Error); !errors.As(err, &bad) || bad.Pos.Line == 0 {
			t.Fatalf("an error without a position: %v", err)
		}
		return
	}
	if out := render(t, file.Edit()); out != text {
		t.Fatal("an empty edit changed the text")
	}
	edit := file.Edit()
	for _, g := range file.Module.Globals {
		file.Declared(g)
		if init, err := g.Init(); err == nil && g.Kind == ir.Variable {
			edit.SetInit(g, init)
		} else if g.Kind == ir.Function && g.Defined {
			for _, in := range instructions(t, g) {
				file.SourceLocation(in)
			}
		}
	}
	if out := render(t, edit); out != text {
		if _, err := load(out); err != nil {
			t.Fatalf("the output does not read back: %v\n%s", err, out)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	source := filepath.Join(b.TempDir(), "large.cpp")
	program := `#include <regex>
bool f() { return std::regex_match("a", std::regex("a")) && std::regex_match(L"b", std::wregex(L"b")); }`
	if err := os.WriteFile(source, []byte(program), 0o600); err != nil {
		b.Fatal(err)
	}
	text := oracle.Run(b, "clang", "-g", "-S", "-emit-llvm", "-o", "-", source)
	b.Run("index", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			if _, err := irtext.Parse("large.ll", text); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("everything", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for source := string(text); b.Loop(); {
			mustLoad(b, source)
		}
	})
}
