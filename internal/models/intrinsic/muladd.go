package intrinsic

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// newMulAdd returns a kernel for one overload. It remembers its last caller's fusion.
func newMulAdd() lanewise.Kernel {
	var caller *ir.Global
	var choice arith.Fusion
	return func(l *lanewise.Lane) {
		x, y, z := l.Float(0), l.Float(1), l.Float(2)
		if g := l.Caller(); g != caller {
			caller, choice = g, l.Target.FusionOf(g.Attrs, l.ArgType(0))
		}
		var result fold.Float
		var status fold.Status
		if choice == arith.Fused {
			result, status = l.Target.FPU.FMA(x, y, z)
		} else {
			product, first := l.Target.FPU.Mul(x, y)
			result, status = l.Target.FPU.Add(product, z)
			status |= l.Target.Doubt(first, product)
			if choice == arith.Unsure && !l.Machine.Config.Process {
				requireAgreement(l, result, x, y, z)
			}
		}
		if result.Is(fold.Zero) {
			l.NeedNearest() // for its sign
		}
		l.PutFloat(result, status)
	}
}

func requireAgreement(l *lanewise.Lane, twice, x, y, z fold.Float) {
	once, status := l.Target.FPU.FMA(x, y, z)
	if once != twice || status&fold.Unknown != 0 {
		l.Refuse(engine.Unsupported, "the result of @%s depends on whether the code generator fuses it", l.Func.Name)
	}
}
