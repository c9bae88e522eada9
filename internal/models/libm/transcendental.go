package libm

import (
	"slices"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
	"github.com/globalopt/globalopt/internal/models/rounded"
)

// roundedSteps is what a call is taken to save at run time.
const roundedSteps = 500

func (o Options) transcendental(name string) (lanewise.Signature, lanewise.Kernel) {
	switch name {
	case "sincos":
		return "v:fpp", o.sincos
	case "lgamma":
		return "f:f", o.lgamma
	case "lgamma_r":
		return "f:fp", o.lgamma
	case "cabs": // where the ABI passes a complex number as two floats
		return "f:ff", o.kernel(rounded.Hypot, 0, 1)
	case "carg":
		return "f:ff", o.kernel(rounded.Atan2, 1, 0)
	case "cexp":
		return "c:ff", o.cexp
	case "j0", "j1", "y0", "y1":
		return "f:f", keep
	case "jn", "yn":
		return "f:nf", keep
	case "csqrt", "clog", "csin", "ccos", "ctan", "csinh", "ccosh", "ctanh", "casin", "cacos", "catan":
		return "c:ff", keep
	case "cpow":
		return "c:ffff", keep
	case "__exp10":
		name = "exp10"
	}
	switch fn := rounded.Func(name); {
	case !slices.Contains(rounded.Funcs[:], fn):
		return "", nil
	case fn.Operands() == 2:
		return "f:ff", o.kernel(fn, 0, 1)
	default:
		return "f:f", o.kernel(fn, 0, 0)
	}
}

// kernel applies fn to the operands at two positions.
func (o Options) kernel(fn rounded.Func, first, second int) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		z, status := o.evaluate(l, fn, l.Float(first), l.Float(second))
		put(l, z, status)
	}
}

func (o Options) evaluate(l *lanewise.Lane, fn rounded.Func, x, y fold.Float) (fold.Float, fold.Status) {
	if z, status, ok := fn.Special(l.Target.FPU, x, y); ok {
		return z, status
	}
	if !o.Rounded && !l.Machine.Config.Process {
		if z, ok := fn.Exact(x, y, l.Exert); ok && isFaithful(l, fn, x.Format()) {
			l.NeedNearest()
			return z, 0
		}
		l.Refuse(engine.Libm, "the last bit of @%s depends on the target's libm; --math=rounded folds it", l.Func.Name)
	}
	l.Charge(roundedSteps)
	return fn.Rounded(l.Target.FPU, x, y, l.Exert)
}

// isFaithful reports whether the target's fn errs by less than one unit in the last place, and so
// returns the true value whenever that is a float.
func isFaithful(l *lanewise.Lane, fn rounded.Func, format fold.Format) bool {
	return (fn == rounded.Pow || fn == rounded.Exp2 || fn == rounded.Log2) &&
		(format == fold.Single || format == fold.Double) && onLinux(l) &&
		(l.Inst == nil || l.Inst.Flags&ir.Relaxed == 0 && l.Inst.Typ.Kind != ir.VectorKind) // another library may serve those
}

func (o Options) sincos(l *lanewise.Lane) {
	x := l.Float(0)
	sin, status := o.evaluate(l, rounded.Sin, x, x)
	cos, cosStatus := o.evaluate(l, rounded.Cos, x, x)
	status |= cosStatus
	reportErrors(l, sin, status)
	l.CheckStatus(l.Target.Doubt(status, sin, x))
	outFloat(l, 1, sin)
	outFloat(l, 2, cos)
}

func (o Options) lgamma(l *lanewise.Lane) {
	if l.NumArgs() == 1 && !l.Machine.Config.Process {
		l.Refuse(engine.ExternalCall, "@%s, which sets signgam", l.Func.Name)
	}
	x := l.Float(0)
	z, status := o.evaluate(l, rounded.Lgamma, x, x)
	put(l, z, status)
	if l.NumArgs() == 1 {
		return
	}
	sign := 1
	if !x.Is(fold.NaN) && rounded.GammaIsNegative(x.Big()) {
		sign = -1
	}
	outInt(l, 1, sign)
}

// cexp folds e to an imaginary power, which is how twiddle factors are often written.
func (o Options) cexp(l *lanewise.Lane) {
	x, y := l.Float(0), l.Float(1)
	if !x.Is(fold.Zero) || !y.Is(fold.Finite) {
		keep(l)
	}
	for _, fn := range [...]rounded.Func{rounded.Cos, rounded.Sin} {
		z, status := o.evaluate(l, fn, y, y)
		put(l, z, status)
	}
}

// keep stands for a function that is known to touch no memory, but is not evaluated.
func keep(l *lanewise.Lane) { l.Refuse(engine.ExternalCall, "@%s", l.Func.Name) }
