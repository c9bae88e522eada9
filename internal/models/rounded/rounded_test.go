package rounded_test

import (
	"fmt"
	"math/big"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/models/rounded"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
)

type call struct {
	fn   rounded.Func
	x, y fold.Float
}

func (c call) String() string {
	f, y := c.x.Format(), "none"
	if c.fn.Operands() == 2 {
		y = spell(c.y)
	}
	return fmt.Sprintln(c.fn, f.Precision(), f.MaxExp(), spell(c.x), y)
}

func spell(x fold.Float) string {
	if x.Is(fold.NaN) {
		return "nan"
	}
	return x.Big().Text('p', 0)
}

func double(v float64) fold.Float {
	x, _ := fold.Double.FromFloat64(v)
	return x
}

// hardCalls have results that are exact, ties, or what is left after much cancellation.
var hardCalls = []call{
	{rounded.Pow, double(3), double(34)},
	{rounded.Pow, double(9), double(17)},
	{rounded.Pow, double(81), double(8.5)},
	{rounded.Pow, double(-0.5), double(1075)},
	{rounded.Pow, double(0.25), double(-1.5)},
	{rounded.Pow, double(1 + 0x1p-52), double(0x1p61)},
	{rounded.Hypot, double(3e10), double(4e10)},
	{rounded.Hypot, double(0x1p-1074 * 5), double(0x1p-1074 * 12)},
	{rounded.Atan2, double(0x1p-1074 * 3), double(2)},
	{fn: rounded.Exp2, x: double(-1075)},
	{fn: rounded.Exp10, x: double(22)},
	{fn: rounded.Exp10, x: double(23)},
	{fn: rounded.Exp, x: double(0x1p-53)},
	{fn: rounded.Log10, x: double(1e22)},
	{fn: rounded.Log10, x: double(1e23)},
	{fn: rounded.Cbrt, x: double(-3.375)},
	{fn: rounded.Cos, x: double(6381956970095103 * 0x1p797)},
	{fn: rounded.Tan, x: double(1.5707963267948966)},
	{fn: rounded.Tgamma, x: double(23)},
	{fn: rounded.Tgamma, x: double(171.5)},
	{fn: rounded.Lgamma, x: double(1 + 0x1p-52)},
	{fn: rounded.Lgamma, x: double(-2.4570247382208006)},
	{fn: rounded.Erfc, x: double(11.3)},
	{fn: rounded.Erfc, x: double(27)},
}

func allCalls() []call {
	calls := slices.Clone(hardCalls)
	for _, fn := range rounded.Funcs {
		for _, f := range native.Formats {
			for _, input := range native.Inputs(150, slices.Repeat([]native.Source{native.Floats(f)}, fn.Operands())...) {
				c := call{fn, f.FromBits(input[0]), f.FromBits(input[len(input)-1])}
				if !c.x.Is(fold.SignalingNaN) && !c.y.Is(fold.SignalingNaN) { // MPFR has none
					calls = append(calls, c)
				}
			}
		}
	}
	return calls
}

func TestRoundedMatchesMPFR(t *testing.T) {
	native.Require(t)
	program := filepath.Join(t.TempDir(), "mpfr")
	oracle.Run(t, "gcc", "-D_GNU_SOURCE", "-o", program, "testdata/mpfr.c", "-l:libmpfr.so.6", "-ldl")
	calls := allCalls()
	var input strings.Builder
	for _, c := range calls {
		input.WriteString(c.String())
	}
	cmd := exec.Command(program)
	cmd.Stdin = strings.NewReader(input.String())
	output, err := cmd.Output()
	fields := strings.Fields(string(output))
	if err != nil || len(fields) != 2*len(calls) {
		t.Fatalf("MPFR gave %d results for %d calls: %v", len(fields)/2, len(calls), err)
	}
	for i, c := range calls {
		want, inexact := fields[2*i], fields[2*i+1] == "1"
		if v, _, err := big.ParseFloat(want, 0, 128, big.ToZero); err == nil {
			want = v.Text('p', 0)
		}
		z, status := c.fn.Rounded(fold.X86, c.x, c.y, func(uint64) {})
		if spell(z) != want || inexact != (status&fold.Inexact != 0) || z.Is(fold.NaN) != (status&fold.Unknown != 0) {
			t.Errorf("%sgives %s, %v; want %s, inexact %v", c, spell(z), status, want, inexact)
		}
	}
}

func BenchmarkRounded(b *testing.B) {
	for _, fn := range []rounded.Func{rounded.Sin, rounded.Exp, rounded.Log, rounded.Atan, rounded.Pow, rounded.Erf, rounded.Lgamma} {
		b.Run(string(fn), func(b *testing.B) {
			for b.Loop() {
				fn.Rounded(fold.X86, double(2.345), double(2.2), func(uint64) {})
			}
		})
	}
}
