package intrinsic_test

import (
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/models/intrinsic"
	"github.com/globalopt/globalopt/internal/models/libm"
	"github.com/globalopt/globalopt/internal/testutil/numerictest"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
)

var models = intrinsic.Models(libm.Options{})

// mangle spells a type as in the name of an overloaded intrinsic.
var mangle = strings.NewReplacer("<", "v", " x ", "", ">", "", "half", "f16", "float", "f32", "double", "f64", "x86_fp80", "f80", "fp128", "f128").Replace

// withLanes returns the type that has t's length and another element.
func withLanes(t, element string) string {
	if length, _, ok := strings.Cut(t, " x "); ok {
		return length + " x " + element + ">"
	}
	return element
}

type suite []native.Snippet

// add calls each of some intrinsics, overloaded on the listed types.
func (s *suite) add(result, names string, overloads []string, params ...string) {
	for name := range strings.FieldsSeq(names) {
		*s = append(*s, numerictest.Call(result, "llvm."+name+"."+mangle(strings.Join(overloads, ".")), params...))
	}
}

func TestIntegersMatchCompiledCode(t *testing.T) {
	var s suite
	for _, i := range []string{"i8", "i16", "i24", "i32", "i64", "i96", "i128", "i256", "<4 x i32>", "<2 x i128>"} {
		on := []string{i}
		s.add(i, "ctpop bitreverse", on, i)
		if i != "i8" && i != "i24" {
			s.add(i, "bswap", on, i)
		}
		s.add(i, "ctlz cttz abs", on, i, "i1 false")
		s.add(i, "ctlz cttz abs", on, i, "i1 true")
		s.add(i, "fshl fshr", on, i, i, i)
		s.add(i, "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat", on, i, i)
		s.add(withLanes(i, "i8"), "scmp ucmp", []string{withLanes(i, "i8"), i}, i, i)
		if i[0] != '<' {
			s.add("{ "+i+", i1 }",
				"sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow", on, i, i)
			s.add(i, "sshl.sat ushl.sat", on, i, i)
		}
	}
	for _, lane := range []string{"i1", "i8", "i64"} {
		v := "<8 x " + lane + ">"
		for op := range strings.FieldsSeq("add mul and or xor smin smax umin umax") {
			s.add(lane, "vector.reduce."+op, []string{v}, v)
		}
	}
	const short, long = "<4 x i16>", "<8 x i16>"
	s.add(long, "vector.reverse", []string{long}, long)
	s.add(long, "vector.interleave2", []string{long}, short, short)
	s.add("{ "+short+", "+short+" }", "vector.deinterleave2", []string{long}, long)
	s.add(short, "vector.extract", []string{short, long}, long, "i64 4")
	s.add(long, "vector.insert", []string{long, short}, long, short, "i64 4")
	s.add("i16", "experimental.vector.extract.last.active", []string{long}, long, "<8 x i1>", "i16")
	s.add("i32", "experimental.cttz.elts", []string{"i32", "<8 x i1>"}, "<8 x i1>", "i1 false")
	s.add("<8 x i1>", "get.active.lane.mask", []string{"<8 x i1>", "i32"}, "i32", "i32")
	numerictest.Check(t, models, 25, s)
}

func TestFloatsMatchCompiledCode(t *testing.T) {
	var s suite
	for _, f := range []string{"half", "float", "double", "x86_fp80", "fp128", "<4 x float>"} {
		on, i32 := []string{f}, withLanes(f, "i32")
		s.add(f, "fabs", on, f)
		s.add(f, "copysign", on, f, f)
		s.add(f, "fmuladd", on, f, f, f)
		for _, mask := range []string{"i32 1", "i32 682", "i32 340", "i32 240"} {
			s.add(withLanes(f, "i1"), "is.fpclass", on, f, mask)
		}
		for _, i := range []string{withLanes(f, "i8"), withLanes(f, "i64")} {
			s.add(i, "fptosi.sat fptoui.sat", []string{i, f}, f)
		}
		s.add(f, "sqrt floor ceil trunc round roundeven rint nearbyint", on, f)
		s.add(f, "minnum maxnum", on, f, f)
		s.add(f, "ldexp", []string{f, i32}, f, i32)
		s.add("{ "+f+", "+i32+" }", "frexp", []string{f, i32}, f)
		s.add(f, "powi", []string{f, "i32"}, f, "i32")
		s.add(f, "fma", on, f, f, f)
		if f != "half" {
			s.add("{ "+f+", "+f+" }", "modf", on, f)
		}
		if f != "x86_fp80" && f != "fp128" {
			s.add(f, "minimum maximum minimumnum maximumnum", on, f, f)
			s.add(f, "canonicalize", on, f)
		}
		if f != "half" && f[0] != '<' {
			s.add("i64", "lround llround lrint llrint", []string{"i64", f}, f)
		}
	}
	const v = "<4 x double>"
	s.add("double", "vector.reduce.fadd vector.reduce.fmul", []string{v}, "double", v)
	s.add("double", "vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum", []string{v}, v)
	numerictest.Check(t, models, 10, s)
}
