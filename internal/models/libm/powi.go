package libm

import (
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// Powi raises a float to an integer power by repeated squaring, from the low bit up. libgcc,
// compiler-rt and LLVM's inline expansion all multiply in this order.
func Powi(l *lanewise.Lane) {
	x, n := l.Float(0), l.Bits(1)
	one, _ := x.Format().FromFloat64(1)
	z, all := one, fold.Status(0)
	step := func(v fold.Float, status fold.Status) fold.Float {
		l.Exert(arith.SoftFloatEffort)
		all |= l.Target.Doubt(status, v)
		return v
	}
	for rest := n.Abs().Uint64(); rest != 0; rest >>= 1 {
		if rest&1 != 0 {
			z = step(l.Target.FPU.Mul(z, x))
		}
		if rest > 1 {
			x = step(l.Target.FPU.Mul(x, x))
		}
	}
	if n.Negative() {
		z = step(l.Target.FPU.Div(one, z))
	}
	// Narrow formats are widened for the whole loop, and MSVC's library has only pow.
	differs := x.Format().Width() == 16 || strings.Contains(l.Machine.Module.Triple, "msvc")
	l.PutFloat(z, all|unknownIf(z.Is(fold.NaN) || differs && all&fold.Inexact != 0))
}
