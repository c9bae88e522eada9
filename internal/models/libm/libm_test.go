package libm_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/libm"
	"github.com/globalopt/globalopt/internal/models/rounded"
	"github.com/globalopt/globalopt/internal/testutil/numerictest"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
)

var suffixes = [][2]string{{"float", "f"}, {"double", ""}, {"x86_fp80", "l"}, {"fp128", "f128"}}

func TestExactFunctionsMatchTheLibrary(t *testing.T) {
	var snippets []native.Snippet
	for _, pair := range suffixes {
		f, suffix := pair[0], pair[1]
		add := func(result, names string, params ...string) {
			for name := range strings.FieldsSeq(names) {
				snippets = append(snippets, numerictest.Call(result, name+suffix, params...))
			}
		}
		add(f, "fabs sqrt floor ceil trunc round roundeven rint nearbyint logb", f)
		add(f, "copysign fmod remainder nextafter fdim fmin fmax fminimum fmaximum fminimum_num fmaximum_num", f, f)
		add(f, "fma", f, f, f)
		add(f, "ldexp scalbn", f, "i32")
		add(f, "scalbln", f, "i64")
		add("i64", "lround llround lrint llrint", f)
		add("i32", "ilogb __isnan __isinf __signbit __fpclassify __issignaling", f)
		if f != "x86_fp80" {
			add("i32", "__finite", f)
		}
		if f != "fp128" {
			add(f, "nexttoward", f, "x86_fp80")
		}
		snippets = append(snippets,
			numerictest.WithOutput(f, "i32", "frexp"+suffix, f),
			numerictest.WithOutput(f, f, "modf"+suffix, f),
			numerictest.WithOutput(f, "i32", "remquo"+suffix, f, f))
	}
	numerictest.Check(t, libm.Models(libm.Options{}), 25, snippets)
}

func TestTranscendentalsFoldOnlyToWhatTheLibraryGives(t *testing.T) {
	var snippets []native.Snippet
	for _, pair := range suffixes {
		for _, fn := range rounded.Funcs {
			if fn != rounded.Lgamma {
				snippets = append(snippets, numerictest.Call(pair[0], string(fn)+pair[1], slices.Repeat(pair[:1], fn.Operands())...))
			}
		}
		snippets = append(snippets, numerictest.WithOutput(pair[0], "i32", "lgamma"+pair[1]+"_r", pair[0]))
	}
	numerictest.Check(t, libm.Models(libm.Options{}), 0, snippets)
}

// call returns a module whose @f makes one call on doubles.
func call(triple, name, attrs string, args ...string) string {
	return fmt.Sprintf("target triple = %q\ndeclare double @%s(%s)\ndefine double @f() {\n%%r = call double @%[2]s(double %[4]s) %s\nret double %%r\n}",
		triple, name, strings.Repeat(", double", len(args))[2:], strings.Join(args, ", double "), attrs)
}

func TestWhatFolds(t *testing.T) {
	const linux, one, sinOfOne = native.Triple, "3ff0000000000000", "3feaed548f090cee"
	for _, tt := range []struct{ text, plain, rounded string }{
		{call(linux, "cos", "", "0.0"), one, one},
		{call(linux, "sin", "", "1.0"), "libm", sinOfOne},
		{call(linux, "sin", "strictfp", "1.0"), "libm", "rounding-mode"},
		{call(linux, "sin", "nobuiltin", "1.0"), "external-call", sinOfOne},
		{call(linux, "sin", "", "1.0", "1.0"), "external-call", "external-call"}, // not the library's
		{call(linux, "pow", "", "2.0", "10.0"), "4090000000000000", "4090000000000000"},
		{call("avr", "pow", "", "2.0", "10.0"), "libm", "4090000000000000"},
		{call(linux, "fma", "", "0.1", "10.0", "-1.0"), "3c90000000000000", "3c90000000000000"},
		{call("thumbv6m-none-eabi", "fma", "", "0.1", "10.0", "-1.0"), "unsupported", "unsupported"},
		{call(linux, "sqrt", "", "-1.0"), "errno", "errno"},
		{call(linux, "log", "", "0.0"), "errno", "errno"},
		{call(linux, "log", "readnone", "0.0"), "fff0000000000000", "fff0000000000000"},
		{call(linux, "exp", "", "1000.0"), "libm", "errno"},
		{call(linux, "exp", "", "-740.0"), "libm", "errno"},
		{call(linux, "lgamma", "", "3.0"), "external-call", "external-call"},
	} {
		for rounded, want := range map[bool]string{false: tt.plain, true: tt.rounded} {
			m := numerictest.Machine(t, tt.text, engine.Config{Models: libm.Models(libm.Options{Rounded: rounded})})
			if got := numerictest.Outcome(t, m); got != want {
				t.Errorf("%s\nwith Rounded %v gives %s, want %s", tt.text, rounded, got, want)
			}
		}
	}
}

func TestRefusalNamesTheFlag(t *testing.T) {
	m := numerictest.Machine(t, call(native.Triple, "sin", "", "1.0"), engine.Config{Models: libm.Models(libm.Options{})})
	if _, err := m.Call(t.Context(), m.Module.Lookup("f")); err == nil || !strings.Contains(err.Error(), "--math=rounded") {
		t.Errorf("got %v, want a refusal that names --math=rounded", err)
	}
}

func TestProcessSetsErrno(t *testing.T) {
	for text, want := range map[string]uint64{
		call(native.Triple, "sqrt", "", "-1.0"):  33,
		call(native.Triple, "exp", "", "1000.0"): 34,
		call(native.Triple, "exp", "", "1.0"):    0,
	} {
		m := numerictest.Machine(t, text, engine.Config{Models: libm.Models(libm.Options{}), Process: true})
		if _, err := m.Call(t.Context(), m.Module.Lookup("f")); err != nil {
			t.Fatal(err)
		}
		if got, err := m.Memory.Load(m.Errno().Pointer(), 4); err != nil || got.Bits != want {
			t.Errorf("%s\nleaves errno at %d (%v), want %d", text, got.Bits, err, want)
		}
	}
}

func TestComplexExponential(t *testing.T) {
	const text = `declare { double, double } @cexp(double, double)
define { double, double } @f() {
  %%r = call { double, double } @cexp(double %s, double 1.0)
  ret { double, double } %%r
}`
	for re, want := range map[string]string{
		"0.0": fmt.Sprintf("%x %x", math.Float64bits(0.5403023058681397174), math.Float64bits(0.8414709848078965067)),
		"1.0": "external-call",
	} {
		m := numerictest.Machine(t, fmt.Sprintf(text, re), engine.Config{Models: libm.Models(libm.Options{Rounded: true})})
		if got := numerictest.Outcome(t, m); got != want {
			t.Errorf("cexp(%s+i) = %s, want %s", re, got, want)
		}
	}
}
