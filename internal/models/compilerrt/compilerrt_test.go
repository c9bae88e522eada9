package compilerrt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/compilerrt"
	"github.com/globalopt/globalopt/internal/testutil/numerictest"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
)

func TestHelpersMatchTheLibrary(t *testing.T) {
	var snippets []native.Snippet
	add := func(result, names string, params ...string) {
		for name := range strings.FieldsSeq(names) {
			snippets = append(snippets, numerictest.Call(result, "__"+name, params...))
		}
	}
	add("i128", "multi3 divti3 udivti3 modti3 umodti3 addvti3 subvti3 mulvti3", "i128", "i128")
	add("i128", "ashlti3 ashrti3 lshrti3", "i128", "i32")
	add("i128", "negti2", "i128")
	add("i32", "cmpti2 ucmpti2", "i128", "i128")
	add("i32", "popcountti2 parityti2 clzti2 ctzti2 ffsti2 clrsbti2", "i128")
	add("i32", "popcountdi2 paritydi2 clzdi2 ctzdi2 ffsdi2", "i64")
	add("i64", "bswapdi2", "i64")
	add("fp128", "addtf3 subtf3 multf3 divtf3", "fp128", "fp128")
	add("fp128", "negtf2", "fp128")
	add("fp128", "extenddftf2", "double")
	add("float", "trunctfsf2", "fp128")
	add("i128", "fixdfti fixunsdfti", "double")
	add("i32", "fixtfsi", "fp128")
	add("double", "floattidf floatuntidf", "i128")
	add("fp128", "floatsitf floatunsitf", "i32")
	add("double", "powidf2", "double", "i32")
	snippets = append(snippets,
		numerictest.WithOutput("i128", "i128", "__udivmodti4", "i128", "i128"),
		numerictest.WithOutput("i128", "i128", "__divmodti4", "i128", "i128"))
	numerictest.Check(t, compilerrt.Models, 15, snippets)
}

func TestAConversionOutOfRangeStays(t *testing.T) {
	m := numerictest.Machine(t, `declare i32 @__fixunsdfsi(double)
define i32 @f() {
  %r = call i32 @__fixunsdfsi(double -5.0)
  ret i32 %r
}`, engine.Config{Models: compilerrt.Models})
	if got := numerictest.Outcome(t, m); got != string(engine.Unsupported) {
		t.Errorf("got %s, want the call to stay", got)
	}
}

func TestComplexArithmeticMatchesTheLibrary(t *testing.T) {
	var snippets []native.Snippet
	for _, tt := range []struct {
		result, mode string
		format       fold.Format
	}{{"<2 x float>", "sc", fold.Single}, {"{ double, double }", "dc", fold.Double}, {"{ x86_fp80, x86_fp80 }", "xc", fold.X87}} {
		var small native.Source
		for _, v := range []float64{0, 1, -1, 2, -3, 0.1} {
			x, _ := tt.format.FromFloat64(v)
			small.Edges = append(small.Edges, x.Bits())
		}
		for _, op := range []string{"mul", "div"} {
			s := numerictest.Call(tt.result, "__"+op+tt.mode+"3", slices.Repeat([]string{tt.format.String()}, 4)...)
			s.Inputs = append(s.Inputs, native.Inputs(0, small, small, small, small)...)
			snippets = append(snippets, s)
		}
	}
	numerictest.Check(t, compilerrt.Models, 5, snippets)
}

func TestAtomicsMatchTheLibrary(t *testing.T) {
	var snippets []native.Snippet
	for _, size := range []int{1, 4, 8, 16} {
		i := fmt.Sprint("i", 8*size)
		for name := range strings.FieldsSeq("exchange fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_nand") {
			s := numerictest.Call("[2 x "+i+"]", "unused", i, i)
			s.Decls = []string{fmt.Sprintf("%s @__atomic_%s_%d(ptr, %[1]s, i32)", i, name, size), fmt.Sprintf("%s @__atomic_load_%d(ptr, i32)", i, size)}
			s.Code = fmt.Sprintf(`%%cell = alloca %[1]s, align 16
store %[1]s %%a, ptr %%cell
%%old = call %[1]s @__atomic_%[2]s_%[3]d(ptr %%cell, %[1]s %%b, i32 5)
%%new = call %[1]s @__atomic_load_%[3]d(ptr %%cell, i32 5)
%%half = insertvalue %[4]s undef, %[1]s %%old, 0
%%r = insertvalue %[4]s %%half, %[1]s %%new, 1`, i, name, size, s.Result)
			snippets = append(snippets, s)
		}
	}
	numerictest.Check(t, compilerrt.Models, 100, snippets, "-Wl,--no-as-needed", "-latomic")
}
