package fold_test

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/globalopt/globalopt/fold"
)

var formats = rapid.SampledFrom([]fold.Format{fold.Half, fold.BFloat, fold.Single, fold.Double, fold.X87, fold.Quad})

// exact returns a number with room for any sum or product of floats.
func exact() *big.Float { return new(big.Float).SetPrec(1 << 17) }

func scaled(v *big.Float, exp int) *big.Float { return new(big.Float).SetMantExp(v, exp) }

// drawFinite returns a float, and its value as math/big made it.
func drawFinite(t *rapid.T, f fold.Format) (fold.Float, *big.Float) {
	least, most := 2-f.MaxExp()-f.Precision(), f.MaxExp()+1-f.Precision()
	exp := rapid.OneOf(rapid.IntRange(least, most), rapid.IntRange(-f.Precision()-4, 2)).Draw(t, "exp")
	v := scaled(new(big.Float).SetInt(drawBits(t, f.Precision())), exp)
	if rapid.Bool().Draw(t, "negative") {
		v.Neg(v)
	}
	x, status := f.FromBig(v)
	if status != 0 || x.Big().Cmp(v) != 0 {
		t.Fatalf("%s became %v, %v", v.Text('p', 0), x, status)
	}
	return x, v
}

// nearest rounds v to a format with math/big alone.
func nearest(f fold.Format, v *big.Float) *big.Float {
	magnitude, leastNormal := new(big.Float).Abs(v), scaled(big.NewFloat(1), 1-f.MaxExp())
	z := new(big.Float).SetPrec(uint(f.Precision()))
	if magnitude.Cmp(leastNormal) < 0 {
		z.Add(magnitude, leastNormal).Sub(z, leastNormal) // the sum has the spacing of the subnormals
	} else if z.Set(magnitude).MantExp(nil) > f.MaxExp()+1 {
		z.SetInf(false)
	}
	if v.Signbit() {
		z.Neg(z)
	}
	return z
}

// rounds returns a check that a result is the true value v, correctly rounded.
func rounds(t *rapid.T, name string, v *big.Float) func(fold.Float, fold.Status) {
	return func(got fold.Float, status fold.Status) {
		want := nearest(got.Format(), v)
		if got.Is(fold.NaN) || got.Big().Cmp(want) != 0 || got.Negative() != want.Signbit() {
			t.Fatalf("%s = %v, want %s", name, got, want.Text('p', 0))
		}
		if inexact := want.Cmp(v) != 0; inexact != (status&fold.Inexact != 0) || want.IsInf() != (status&fold.Overflow != 0) {
			t.Fatalf("%s = %v is %v, but inexact is %v", name, got, status, inexact)
		}
	}
}

// precise has enough bits that rounding a quotient or root twice does no harm.
func precise() *big.Float { return new(big.Float).SetPrec(512) }

func TestFloatArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, u := formats.Draw(t, "format"), fold.AnyFPU
		x, a := drawFinite(t, f)
		y, b := drawFinite(t, f)
		z, c := drawFinite(t, f)
		product := exact().Mul(a, b)
		rounds(t, "add", exact().Add(a, b))(u.Add(x, y))
		rounds(t, "sub", exact().Sub(a, b))(u.Sub(x, y))
		rounds(t, "mul", product)(u.Mul(x, y))
		rounds(t, "fma", exact().Add(product, c))(u.FMA(x, y, z))
		if p, _ := u.Mul(x, y); p.Is(fold.Finite) {
			rounds(t, "cancelling fma", exact().Sub(product, p.Big()))(u.FMA(x, y, p.Neg()))
		}
		if b.Sign() != 0 {
			rounds(t, "div", precise().Quo(a, b))(u.Div(x, y))
		}
		root := precise().Sqrt(new(big.Float).Abs(a))
		rounds(t, "sqrt", root.SetPrec(400))(u.Sqrt(x.Abs()))
		exp := rapid.IntRange(-2*f.MaxExp(), 2*f.MaxExp()).Draw(t, "scale")
		rounds(t, "ldexp", scaled(a, exp))(u.Ldexp(x, exp))
		if got := x.Compare(y); got != []fold.Order{fold.Less, fold.Equal, fold.Greater}[a.Cmp(b)+1] {
			t.Fatalf("%v and %v compare as %v", x, y, got)
		}
	})
}

func TestFloatRemainders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := formats.Draw(t, "format")
		x, a := drawFinite(t, f)
		y, b := drawFinite(t, f)
		if b.Sign() == 0 {
			return
		}
		ratio := new(big.Float).SetPrec(uint(max(a.MantExp(nil)-b.MantExp(nil), 0))+512).Quo(a, b)
		less := func(mode fold.Rounding) (*big.Float, *big.Int) {
			whole := toInteger(ratio, mode)
			rem := exact().Sub(a, exact().Mul(exact().SetInt(whole), b))
			if rem.Sign() == 0 && rem.Signbit() != a.Signbit() {
				rem.Neg(rem)
			}
			return rem, whole.Abs(whole)
		}
		want, _ := less(fold.TowardZero)
		rounds(t, "mod", want)(fold.AnyFPU.Mod(x, y))
		want, wantQuo := less(fold.NearestEven)
		rem, quo, status := fold.AnyFPU.Remainder(x, y)
		if rounds(t, "remainder", want)(rem, status); quo != read(wantQuo, 64, fold.Unsigned).Uint64() {
			t.Fatalf("quotient of %v and %v = %d, want %d", x, y, quo, wantQuo)
		}
	})
}

func toInteger(v *big.Float, mode fold.Rounding) *big.Int {
	whole, _ := v.Int(nil)
	rest := exact().Sub(v, exact().SetInt(whole))
	half := new(big.Float).Abs(rest).Cmp(big.NewFloat(0.5))
	if mode == fold.Downward && rest.Sign() < 0 || mode == fold.Upward && rest.Sign() > 0 ||
		mode == fold.NearestAway && half >= 0 || mode == fold.NearestEven && half+int(whole.Bit(0)) > 0 {
		whole.Add(whole, big.NewInt(int64(rest.Sign())))
	}
	return whole
}

func TestFloatConversions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, to := formats.Draw(t, "format"), formats.Draw(t, "to")
		x, a := drawFinite(t, f)
		rounds(t, "convert", a)(fold.AnyFPU.Convert(x, to))

		width, s := drawWidth(t), fold.Signedness(rapid.Bool().Draw(t, "signed"))
		n := read(drawBits(t, width), width, s)
		rounds(t, "from int", exact().SetInt(n))(f.FromInt(fold.IntFromBig(width, n), s))
		rounds(t, "from ratio", precise().Quo(exact().SetInt(n), big.NewFloat(1000)))(f.FromRat(new(big.Rat).SetFrac(n, big.NewInt(1000))))

		whole := toInteger(a, fold.TowardZero)
		got, status := x.ToInt(width, s)
		if got.Big(s).Cmp(clamp(whole, width, s)) != 0 || fits(whole, width, s) != (status&fold.Poison == 0) {
			t.Fatalf("%v to integer = %v, %v; want %v", x, got, status, whole)
		}
		for mode := fold.NearestEven; mode <= fold.Upward; mode++ {
			z, _ := fold.AnyFPU.Round(x, mode)
			if want := toInteger(a, mode); z.Big().Cmp(exact().SetInt(want)) != 0 || z.Negative() != x.Negative() {
				t.Fatalf("%v rounds in mode %d to %v, want %v", x, mode, z, want)
			}
		}
	})
}

func TestFrexpAndNextUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := formats.Draw(t, "format")
		x, a := drawFinite(t, f)
		want := new(big.Float)
		if fraction, exp := x.Frexp(); exp != a.MantExp(want) || fraction.Big().Cmp(want) != 0 {
			t.Fatalf("frexp of %v = %v, %d", x, fraction, exp)
		}
		// If a float lay between them, their middle would round to it.
		next := x.NextUp().Big()
		middle := nearest(f, scaled(exact().Add(a, next), -1))
		if next.Cmp(a) <= 0 || middle.Cmp(a) != 0 && middle.Cmp(next) != 0 {
			t.Fatalf("next after %v = %v", x, x.NextUp())
		}
	})
}

// The rules are those of the architecture manuals. Compiled code checks those of x86 too.
func TestNaNRules(t *testing.T) {
	const (
		one, inf, unknown         = 0x3f800000, 0x7f800000, 0
		quiet1, quiet2, signaling = 0x7fc00001, 0xffc00002, 0x7f800003
	)
	for _, tt := range []struct {
		name       string
		op         func(x, y fold.Float) (fold.Float, fold.Status)
		x, y, want uint64
	}{
		{"x86 makes a negative NaN", fold.X86.Sub, inf, inf, 0xffc00000},
		{"ARM makes a positive one", fold.ARM.Sub, inf, inf, 0x7fc00000},
		{"so does RISC-V", fold.RISCV.Mul, inf, 0, 0x7fc00000},
		{"others might make any", fold.AnyFPU.Div, 0, 0, unknown},
		{"so might fmod", fold.X86.Mod, one, 0, unknown},
		{"a subtrahend keeps its sign", fold.ARM.Sub, one, quiet2, quiet2},
		{"x86 takes the first", fold.X86.Div, quiet1, signaling, quiet1},
		{"ARM takes the signaling one", fold.ARM.Add, quiet1, signaling, 0x7fc00003},
		{"and else the first", fold.ARM.Div, quiet2, quiet1, quiet2},
		{"factors may be swapped", fold.ARM.Mul, quiet1, quiet2, unknown},
		{"RISC-V may drop a payload", fold.RISCV.Add, quiet1, one, unknown},
	} {
		z, status := tt.op(fold.Single.FromWords(tt.x), fold.Single.FromWords(tt.y))
		got := z.Bits().Uint64()
		if status&fold.Unknown != 0 {
			got = unknown
		}
		if got != tt.want || !z.Is(fold.NaN) {
			t.Errorf("%s: got %v, %v; want %#x", tt.name, z, status, tt.want)
		}
	}
}
