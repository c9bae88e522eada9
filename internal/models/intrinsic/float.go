package intrinsic

import (
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
	"github.com/globalopt/globalopt/internal/models/libm"
)

// floatKernel serves the constrained forms too: they only add operands that lanewise reads.
func floatKernel(name string, math libm.Options) lanewise.Kernel {
	name, constrained := strings.CutPrefix(name, "constrained.")
	for op := ir.OpFAdd; constrained && op <= ir.OpSIToFP; op++ {
		if name == op.String() && op != ir.OpTrunc {
			return lanewise.Instruction(op)
		}
	}
	switch name {
	case "fcmp", "fcmps":
		return constrainedCompare(name == "fcmps")
	case "fmuladd":
		return newMulAdd()
	case "powi":
		return libm.Powi
	case "is.fpclass":
		return isClass
	case "canonicalize":
		return canonicalize
	case "fptosi.sat", "fptoui.sat":
		return saturate(name == "fptosi.sat")
	case "convert.to.fp16":
		return func(l *lanewise.Lane) { l.PutFloat(l.Target.FPU.Convert(l.Float(0), fold.Half)) }
	case "convert.from.fp16":
		return func(l *lanewise.Lane) {
			l.PutFloat(l.Target.FPU.Convert(fold.Half.FromBits(l.Bits(0)), l.Format(l.NextType())))
		}
	case "minnum", "maxnum":
		name = "f" + name[:3]
	case "minimum", "maximum":
		name = "f" + name
	case "minimumnum", "maximumnum":
		name = "f" + name[:7] + "_num"
	}
	_, kernel := math.Function(name)
	return kernel
}

func constrainedCompare(signaling bool) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		in, spelling := &ir.Inst{Op: ir.OpFCmp}, l.Annotation("")
		for in.Pred.String() != spelling {
			if in.Pred++; in.Pred > ir.FTrue {
				l.Mistyped()
			}
		}
		z, status := l.Apply(in)
		if classes := l.Float(0).Class() | l.Float(1).Class(); classes&fold.SignalingNaN != 0 || signaling && classes&fold.NaN != 0 {
			status |= fold.Invalid
		}
		l.Put(z, status)
	}
}

func isClass(l *lanewise.Lane) {
	x := l.Float(0)
	var status fold.Status
	if !x.Canonical() || l.Target.MayFlush(x) { // the test may become a comparison
		status = fold.Unknown
	}
	l.Put(arith.Bool(x.Is(fold.Class(l.Uint(1)))), status)
}

func canonicalize(l *lanewise.Lane) {
	x := l.Float(0)
	one, _ := x.Format().FromFloat64(1)
	z, status := l.Target.FPU.Mul(x, one)
	if z.Is(fold.NaN) {
		status |= fold.Unknown
	}
	l.PutFloat(z, status)
}

func saturate(s fold.Signedness) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		z, status := l.Float(0).ToInt(l.NextType().Bits, s)
		l.Put(z, status&fold.Unknown)
	}
}
