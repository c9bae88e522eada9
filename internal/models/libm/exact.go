package libm

import (
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// exact finds a function whose result the standards fix.
func exact(name string) (lanewise.Signature, lanewise.Kernel) {
	switch name {
	case "fabs":
		return "f:f", func(l *lanewise.Lane) { l.Put(l.Float(0).Abs().Bits(), 0) }
	case "copysign":
		return "f:ff", func(l *lanewise.Lane) { l.Put(l.Float(0).CopySign(l.Float(1)).Bits(), 0) }
	case "sqrt":
		return "f:f", sqrt
	case "fma":
		return "f:fff", fma
	case "floor":
		return "f:f", round(fold.Downward, 0)
	case "ceil":
		return "f:f", round(fold.Upward, 0)
	case "trunc":
		return "f:f", round(fold.TowardZero, 0)
	case "round":
		return "f:f", round(fold.NearestAway, 0)
	case "roundeven":
		return "f:f", round(fold.NearestEven, 0)
	case "rint", "nearbyint":
		return "f:f", round(fold.NearestEven, fold.Inexact)
	case "lround", "llround":
		return "n:f", roundToInt(fold.NearestAway, 0)
	case "lrint", "llrint":
		return "n:f", roundToInt(fold.NearestEven, fold.Inexact)
	case "fmod":
		return "f:ff", fmod
	case "remainder", "drem":
		return "f:ff", remainder
	case "remquo":
		return "f:ffp", remainder
	case "frexp":
		return "f:fp", frexp
	case "modf":
		return "f:fp", modf
	case "ldexp", "scalbn", "scalbln":
		return "f:fn", ldexp
	case "logb":
		return "f:f", logb
	case "ilogb":
		return "n:f", ilogb
	case "nextafter":
		return "f:ff", nextafter
	case "nexttoward":
		return "f:fg", nextafter
	case "fdim":
		return "f:ff", fdim
	case "fmin":
		return "f:ff", Binary(MinNum)
	case "fmax":
		return "f:ff", Binary(MaxNum)
	case "fminimum":
		return "f:ff", Binary(fold.FPU.Minimum)
	case "fmaximum":
		return "f:ff", Binary(fold.FPU.Maximum)
	case "fminimum_num":
		return "f:ff", Binary(preferNumber(fold.FPU.Minimum))
	case "fmaximum_num":
		return "f:ff", Binary(preferNumber(fold.FPU.Maximum))
	case "nan":
		return "f:p", nan
	}
	return "", nil
}

func sqrt(l *lanewise.Lane) {
	x := l.Float(0)
	if x.Format().Width() > 64 {
		l.Exert(arith.SoftRootEffort)
	}
	z, status := l.Target.FPU.Sqrt(x)
	put(l, z, status)
}

func fma(l *lanewise.Lane) {
	x, y, addend, fpu := l.Float(0), l.Float(1), l.Float(2), l.Target.FPU
	z, status := fpu.FMA(x, y, addend)
	if z.Is(fold.Zero) {
		l.NeedNearest() // for its sign
	}
	if !roundsOnce(l) {
		_, product := fpu.Mul(x, y)
		status |= unknownIf((product|status)&fold.Inexact != 0)
	}
	put(l, z, status)
}

// roundsOnce reports whether the target's fma is a true one. Small C libraries multiply and add,
// and code generators widen a 16-bit format.
func roundsOnce(l *lanewise.Lane) bool {
	t, caller := l.ArgType(0), l.Caller()
	return t.Lane().Bits > 16 && (onLinux(l) || strings.Contains(l.Machine.Module.Triple, "apple") ||
		caller != nil && l.Target.FusionOf(caller.Attrs, t) == arith.Fused)
}

// round rounds to a whole number. inexact is what to report when that changes it: nothing,
// unless the function follows the rounding mode.
func round(mode fold.Rounding, inexact fold.Status) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		z, status := l.Target.FPU.Round(l.Float(0), mode)
		l.PutFloat(z, status&(inexact|^fold.Inexact))
	}
}

func roundToInt(mode fold.Rounding, inexact fold.Status) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		x := l.Float(0)
		whole, status := l.Target.FPU.Round(x, mode)
		z, fit := whole.ToInt(l.NextType().Bits, fold.Signed)
		if status &= inexact; fit != 0 {
			z, status = fold.MinInt(z.Width(), fold.Signed), fold.Invalid|fold.Unknown
		}
		l.Put(z, status|l.Target.Doubt(0, x))
	}
}

func fmod(l *lanewise.Lane) {
	x, y := l.Float(0), l.Float(1)
	l.Exert(arith.SpanEffort(x, y))
	z, status := l.Target.FPU.Mod(x, y)
	put(l, z, status)
}

func remainder(l *lanewise.Lane) {
	x, y := l.Float(0), l.Float(1)
	l.Exert(arith.SpanEffort(x, y))
	z, quo, status := l.Target.FPU.Remainder(x, y)
	if l.NumArgs() == 2 {
		put(l, z, status)
		return
	}
	// Only three bits of the quotient are promised, and some libraries give more.
	if limit, _ := l.Target.FPU.Ldexp(y.Abs(), 3); quo >= 8 || x.Abs().Compare(limit) != fold.Less {
		status |= fold.Unknown
	}
	put(l, z, status)
	if n := int(quo % 8); x.Negative() != y.Negative() {
		outInt(l, 2, -n)
	} else {
		outInt(l, 2, n)
	}
}

func frexp(l *lanewise.Lane) {
	x := l.Float(0)
	fraction, exp := x.Frexp()
	l.PutFloat(fraction, unknownIf(!x.Is(fold.Finite))) // the exponent is then unspecified
	outInt(l, 1, exp)
}

func modf(l *lanewise.Lane) {
	x := l.Float(0)
	whole, _ := l.Target.FPU.Round(x, fold.TowardZero)
	fraction, _ := l.Target.FPU.Sub(x, whole)
	if x.Is(fold.Inf) {
		fraction = x.Format().Zero()
	}
	l.PutFloat(fraction.CopySign(x), unknownIf(x.Is(fold.NaN)))
	outFloat(l, 1, whole)
}

func ldexp(l *lanewise.Lane) {
	const far = 1 << 20
	z, status := l.Target.FPU.Ldexp(l.Float(0), int(min(max(l.Bits(1).Int64(), -far), far)))
	put(l, z, status)
}

func logb(l *lanewise.Lane) {
	switch x := l.Float(0); {
	case x.Is(fold.Zero):
		put(l, x.Format().Inf().Neg(), fold.DivideByZero)
	case x.Is(fold.Finite):
		_, exp := x.Frexp()
		z, _ := x.Format().FromInt(fold.NewInt(32, int64(exp-1)), fold.Signed)
		l.PutFloat(z, 0)
	default:
		l.PutFloat(x.Abs(), unknownIf(x.Is(fold.NaN)))
	}
}

func ilogb(l *lanewise.Lane) {
	switch x, width := l.Float(0), l.NextType().Bits; {
	case x.Is(fold.Normal | fold.Subnormal):
		_, exp := x.Frexp()
		l.PutInt(exp - 1)
	case x.Is(fold.Inf):
		l.Put(fold.MaxInt(width, fold.Signed), fold.Invalid|fold.Unknown)
	default:
		l.Put(fold.MinInt(width, fold.Signed), fold.Invalid|fold.Unknown)
	}
}

func nextafter(l *lanewise.Lane) {
	x, y, fpu := l.Float(0), l.Format(l.ArgType(1)).FromBits(l.Bits(1)), l.Target.FPU
	wide, _ := fpu.Convert(x, y.Format())
	var z fold.Float
	switch wide.Compare(y) {
	case fold.Unordered:
		l.PutFloat(x.Format().NaN(0), fold.Unknown)
		return
	case fold.Equal:
		l.PutFloat(x.CopySign(y), 0)
		return
	case fold.Less:
		z = x.NextUp()
	case fold.Greater:
		z = x.Neg().NextUp().Neg()
	}
	var status fold.Status
	if z.Is(fold.Inf) {
		status = fold.Overflow
	} else if !z.Is(fold.Normal) {
		status = fold.Underflow
	}
	put(l, z, status)
}

func fdim(l *lanewise.Lane) {
	x, y := l.Float(0), l.Float(1)
	if x.Compare(y)&(fold.Less|fold.Equal) != 0 {
		l.PutFloat(x.Format().Zero(), 0)
		return
	}
	z, status := l.Target.FPU.Sub(x, y)
	put(l, z, status|unknownIf(z.Is(fold.NaN)))
}

// An Operator is arithmetic on two floats.
type Operator func(fpu fold.FPU, x, y fold.Float) (fold.Float, fold.Status)

// Binary returns the kernel of an operator that never sets errno.
func Binary(op Operator) lanewise.Kernel {
	return func(l *lanewise.Lane) { l.PutFloat(op(l.Target.FPU, l.Float(0), l.Float(1))) }
}

// MinNum is fmin.
func MinNum(fpu fold.FPU, x, y fold.Float) (fold.Float, fold.Status) {
	z, status := preferNumber(fold.FPU.Minimum)(fpu, x, y)
	// C leaves open which zero is the lesser, and what a signaling NaN does.
	return z, status | unknownIf(x.Class()|y.Class() == fold.Zero || x.Is(fold.SignalingNaN) || y.Is(fold.SignalingNaN))
}

// MaxNum is fmax.
func MaxNum(fpu fold.FPU, x, y fold.Float) (fold.Float, fold.Status) {
	z, status := MinNum(fpu, x.Neg(), y.Neg())
	return z.Neg(), status
}

// preferNumber makes op ignore one NaN operand.
func preferNumber(op Operator) Operator {
	return func(fpu fold.FPU, x, y fold.Float) (fold.Float, fold.Status) {
		if x.Is(fold.NaN) {
			x, y = y, x
		}
		if y.Is(fold.NaN) && !x.Is(fold.NaN) {
			return x, 0
		}
		return op(fpu, x, y)
	}
}

func nan(l *lanewise.Lane) {
	text, format, triple := string(l.CString(l.Arg(0))), l.Format(l.ResultType()), l.Machine.Module.Triple
	digits, base := text, 10
	if hex, ok := strings.CutPrefix(strings.ToLower(text), "0x"); ok {
		digits, base = hex, 16
	} else if strings.HasPrefix(text, "0") {
		base = 8
	}
	payload, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		payload = 0
	}
	// Only some libraries read the payload, and MIPS may have the quiet bit the other way round.
	known := text == "" || err == nil && strings.Contains(triple, "linux-gnu")
	if !l.Machine.Config.Process && (!known || strings.HasPrefix(triple, "mips")) {
		l.Refuse(engine.Unsupported, "the target's library decides the bits of @%s(%q)", l.Func.Name, text)
	}
	l.Put(format.NaN(payload).Bits(), 0)
}

func unknownIf(condition bool) fold.Status {
	if condition {
		return fold.Unknown
	}
	return 0
}
