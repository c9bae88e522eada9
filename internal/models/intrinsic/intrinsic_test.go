package intrinsic_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/testutil/numerictest"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
)

var (
	callPattern = regexp.MustCompile(`call (?:reassoc |nnan )?(.+?) (@llvm[\w.]+)\((.*)\)`)
	argPattern  = regexp.MustCompile(`(<\d+ x \w+>) <[^>]*>|(<\d+ x \w+>|\w+) [^,]+`)
)

// module wraps statements, separated by semicolons, in a function @f that returns %r.
func module(result, code string) string {
	code = strings.ReplaceAll(code, "; ", "\n")
	text, declared := "", map[string]bool{}
	for _, call := range callPattern.FindAllStringSubmatch(code, -1) {
		if !declared[call[2]] {
			declared[call[2]] = true
			text += fmt.Sprintf("declare %s %s(%s)\n", call[1], call[2], argPattern.ReplaceAllString(call[3], "$1$2"))
		}
	}
	return text + fmt.Sprintf(`target triple = %q
@data = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@table = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @data to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
define %s @f() {
%s
ret %[2]s %%r
}`, native.Triple, result, code)
}

func TestRules(t *testing.T) {
	const (
		divide  = "%r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, "
		nearest = `, metadata !"round.dynamic", metadata !"fpexcept.ignore")`
		strict  = `, metadata !"round.dynamic", metadata !"fpexcept.strict")`
		tainted = "%v = shl <2 x i8> <i8 7, i8 7>, <i8 0, i8 8>; "
		span    = "%p = ptrtoint ptr @data to i64; %q = add i64 %p, 12; "
	)
	for _, tt := range []struct{ result, code, want string }{
		{"i8", "%r = call i8 @llvm.ctlz.i8(i8 0, i1 true)", "poison"},
		{"i8", "%r = call i8 @llvm.abs.i8(i8 -128, i1 true)", "poison"},
		{"<2 x i8>", tainted + "%r = call <2 x i8> @llvm.ctpop.v2i8(<2 x i8> %v)", "3 poison"},
		{"i8", tainted + "%r = call i8 @llvm.vector.reduce.or.v2i8(<2 x i8> %v)", "poison"},
		{"i8", "%r = call i8 @llvm.fshl.i8(i8 5, i8 undef, i8 0)", "5"},
		{"i8", "%x = call i8 @llvm.ctpop.i8(i8 undef); %c = icmp eq i8 %x, 0; br i1 %c, label %a, label %a; a:; %r = add i8 0, 0", "undefined-behaviour"},
		{"<2 x i8>", "%r = call <2 x i8> @llvm.stepvector.v2i8()", "0 1"},
		{"{ <2 x i8>, <2 x i1> }", "%r = call { <2 x i8>, <2 x i1> } @llvm.uadd.with.overflow.v2i8(<2 x i8> <i8 1, i8 255>, <2 x i8> <i8 2, i8 5>)", "3 4 0 1"},
		{"float", "%r = call nnan float @llvm.sqrt.f32(float -1.0)", "poison"},
		{"float", "%r = call float @llvm.minnum.f32(float 0.0, float -0.0)", "unsupported"},
		{"float", "%r = call float @llvm.sin.f32(float 1.0)", "libm"},
		{"float", "%r = call float @llvm.log.f32(float 0.0)", "ff800000"},
		{"float", "%r = call reassoc float @llvm.vector.reduce.fadd.v2f32(float 1.0, <2 x float> <float 1.0e10, float -1.0e10>)", "unsupported"},

		{"float", divide + "float 3.0" + nearest, "3eaaaaab"},
		{"float", divide + "float 3.0" + strict, "rounding-mode"},
		{"float", divide + "float 0.0" + strict, "rounding-mode"},
		{"float", divide + "float 2.0" + strict, "3f000000"},
		{"float", divide + `float 3.0, metadata !"round.upward", metadata !"fpexcept.ignore")`, "rounding-mode"},
		{"i1", `%r = call i1 @llvm.experimental.constrained.fcmps.f32(float 1.0, float 2.0, metadata !"olt", metadata !"fpexcept.strict")`, "1"},
		{"i1", `%r = call i1 @llvm.experimental.constrained.fcmps.f32(float 1.0, float 0x7FF8000000000000, metadata !"olt", metadata !"fpexcept.strict")`, "rounding-mode"},

		{"i64", span + "%m = call i64 @llvm.umax.i64(i64 %p, i64 %q); %r = sub i64 %m, %p", "c"},
		{"i64", span + "%r = call i64 @llvm.usub.sat.i64(i64 %q, i64 %p)", "c"},
		{"i64", span + "%r = call i64 @llvm.ctpop.i64(i64 %p)", "needs-address"},
		{"i32", "%p = call ptr @llvm.load.relative.i32(ptr @table, i32 0); %r = load i32, ptr %p", "1"},
		{"i64", "%r = call i64 @llvm.objectsize.i64.p0(ptr @data, i1 false, i1 true, i1 false)", "10"},

		{"i32", "call void @llvm.memcpy.p0.p0.i64(ptr null, ptr null, i64 0, i1 false); %r = add i32 0, 0", "0"},
		{"i32", "%p = getelementptr i8, ptr @data, i64 4; call void @llvm.memcpy.p0.p0.i64(ptr @data, ptr %p, i64 8, i1 false); %r = add i32 0, 0", "undefined-behaviour"},
		{"i32", "call void @llvm.memset.p0.i64(ptr @data, i8 0, i64 8, i1 true); %r = add i32 0, 0", "volatile"},
		{"<4 x i32>", "call void @llvm.experimental.memset.pattern.p0.i32.i64(ptr @data, i32 9, i64 3, i1 false); %r = load <4 x i32>, ptr @data", "9 9 9 4"},
		{"<2 x i32>", "%p = getelementptr i8, ptr @data, i64 12; %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, i32 4, <2 x i1> <i1 true, i1 false>, <2 x i32> zeroinitializer)", "4 0"},
		{"i32", "call void @llvm.trap(); %r = add i32 0, 0", "no-return"},
	} {
		m := numerictest.Machine(t, module(tt.result, tt.code), engine.Config{Models: models})
		if got := numerictest.Outcome(t, m); got != tt.want {
			t.Errorf("%s\ngives %s, want %s", tt.code, got, tt.want)
		}
	}
}

func TestUnknownRoundingMode(t *testing.T) {
	for code, want := range map[string]string{
		"%r = call float @llvm.sqrt.f32(float 2.0)":                           "rounding-mode",
		"%r = call float @llvm.sqrt.f32(float 4.0)":                           "40000000",
		"%r = call float @llvm.rint.f32(float 2.5)":                           "rounding-mode",
		"%r = call float @llvm.floor.f32(float 2.5)":                          "40000000",
		"%r = call float @llvm.fmuladd.f32(float 1.0, float 1.0, float -1.0)": "rounding-mode",
	} {
		m := numerictest.Machine(t, module("float", code), engine.Config{Models: models})
		m.SetEnvironment(engine.Environment{RoundingUnknown: true})
		if got := numerictest.Outcome(t, m); got != want {
			t.Errorf("%s gives %s, want %s", code, got, want)
		}
	}
}

// The code generator is the oracle: its assembly shows whether it fused.
func TestMulAddFusesAsTheTargetDoes(t *testing.T) {
	const fused, separate = "3e10000000000000", "0" // (2¹⁵+2⁻¹⁵)² less its rounded value
	source := filepath.Join(t.TempDir(), "muladd.c")
	if err := os.WriteFile(source, []byte("double x = 0x1p15 + 0x1p-15, y = -0x1p30 - 2; double f(void) { return x*x + y; }"), 0o600); err != nil {
		t.Fatal(err)
	}
	instruction := regexp.MustCompile(`\b(v?fmadd|vfma|xsmadd|madb)`)
	for target, sure := range map[string]bool{
		"x86_64-linux-gnu": true, "x86_64-linux-gnu -march=haswell": true, "x86_64-linux-gnu -march=bdver1": true,
		"x86_64-linux-gnu -march=x86-64-v2": true, "aarch64-linux-gnu": true, "arm64-apple-macos": true,
		"riscv64-linux-gnu": true, "riscv32 -march=rv32imafc": true, "wasm32": true, "armv7a-linux-gnueabihf": true,
		"thumbv6m-none-eabi": true, "thumbv7em-none-eabihf -mcpu=cortex-m4": true,
		"thumbv7em-none-eabihf -mcpu=cortex-m7": false, "powerpc64le-linux-gnu": false,
	} {
		args := append(strings.Fields("-O2 -S -o - --target="+target), source)
		want := separate
		if !sure {
			want = string(engine.Unsupported)
		} else if instruction.Match(oracle.Run(t, "clang", args...)) {
			want = fused
		}
		text := oracle.Run(t, "clang", append(args, "-emit-llvm")...)
		if got := numerictest.Outcome(t, numerictest.Machine(t, string(text), engine.Config{Models: models})); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}

func TestVAArgInstruction(t *testing.T) {
	const text = `target triple = %q
declare void @llvm.va_start(ptr)
define { i64, double } @last(i32 %%n, ...) {
entry:
  %%list = alloca [4 x i64]
  call void @llvm.va_start(ptr %%list)
  br label %%loop
loop:
  %%i = phi i32 [ 1, %%entry ], [ %%next, %%loop ]
  %%a = va_arg ptr %%list, i64
  %%b = va_arg ptr %%list, double
  %%next = add i32 %%i, 1
  %%more = icmp ult i32 %%i, %%n
  br i1 %%more, label %%loop, label %%done
done:
  %%half = insertvalue { i64, double } undef, i64 %%a, 0
  %%r = insertvalue { i64, double } %%half, double %%b, 1
  ret { i64, double } %%r
}
define { i64, double } @f() {
  %%r = call { i64, double } (i32, ...) @last(i32 %d%s)
  ret { i64, double } %%r
}`
	var args string
	for i := 1; i <= 10; i++ {
		args += fmt.Sprintf(", i64 %d, double 0x%016X", i, i<<52)
	}
	for _, triple := range []string{native.Triple, "aarch64-linux-gnu", "x86_64-pc-windows-msvc"} {
		for n := 1; n <= 11; n++ {
			want := fmt.Sprintf("%x %x", n, n<<52)
			if n == 11 {
				want = string(engine.UndefinedBehavior)
			}
			if got := numerictest.Outcome(t, numerictest.Machine(t, fmt.Sprintf(text, triple, n, args), engine.Config{Models: models})); got != want {
				t.Errorf("%s: pair %d is %s, want %s", triple, n, got, want)
			}
		}
	}
}

func TestAListOfAnotherConventionIsNotABugInTheProgram(t *testing.T) {
	const text = `target triple = "x86_64-unknown-linux-gnu"
declare void @llvm.va_start(ptr)
define win64cc void @start(...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  ret void
}
define void @f() {
  call win64cc void (...) @start(i32 1)
  ret void
}`
	if got := numerictest.Outcome(t, numerictest.Machine(t, text, engine.Config{Models: models})); got != string(engine.Unsupported) {
		t.Errorf("got %s, want the call to stay", got)
	}
}

func BenchmarkCall(b *testing.B) {
	const loop = "br label %%loop; loop:; %%i = phi i32 [ 0, %%0 ], [ %%r, %%loop ]; %s; %%r = add i32 %%i, 1; " +
		"%%more = icmp ult i32 %%r, %d; br i1 %%more, label %%loop, label %%done; done:"
	for name, call := range map[string]string{
		"fshl":    "%x = call i32 @llvm.fshl.i32(i32 %i, i32 %i, i32 5)",
		"umax":    "%x = call i32 @llvm.umax.i32(i32 %i, i32 5)",
		"fmuladd": "%x = call double @llvm.fmuladd.f64(double 1.1, double 1.2, double 1.3)",
		"sqrt":    "%x = call double @llvm.sqrt.f64(double 1.1)",
		"floor":   "%x = call double @llvm.floor.f64(double 1.1)",
	} {
		b.Run(name, func(b *testing.B) {
			m := numerictest.Machine(b, module("i32", fmt.Sprintf(loop, call, b.N)), engine.Config{Models: models})
			if _, err := m.Call(b.Context(), m.Module.Lookup("f")); err != nil {
				b.Fatal(err)
			}
		})
	}
}
