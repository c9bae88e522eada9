package intrinsic

import (
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
	"github.com/globalopt/globalopt/internal/models/libm"
	"github.com/globalopt/globalopt/memory"
)

func reductionKernel(name string) lanewise.Kernel {
	name, ok := strings.CutPrefix(name, "vector.reduce.")
	if !ok {
		return nil
	}
	for _, op := range [...]ir.Op{ir.OpAdd, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor} {
		if name == op.String() {
			return reduceInts(func(x, y fold.Int) fold.Int {
				z, _ := arith.IntBinary(op, 0, x, y)
				return z
			})
		}
	}
	switch name {
	case "smin", "umin":
		return reduceInts(extreme(name == "smin", fold.Less))
	case "smax", "umax":
		return reduceInts(extreme(name == "smax", fold.Greater))
	case "fadd":
		return reduceFloats(fold.FPU.Add)
	case "fmul":
		return reduceFloats(fold.FPU.Mul)
	case "fmin":
		return reduceFloats(libm.MinNum)
	case "fmax":
		return reduceFloats(libm.MaxNum)
	case "fminimum":
		return reduceFloats(fold.FPU.Minimum)
	case "fmaximum":
		return reduceFloats(fold.FPU.Maximum)
	}
	return nil
}

func extreme(s fold.Signedness, wanted fold.Order) func(x, y fold.Int) fold.Int {
	return func(x, y fold.Int) fold.Int {
		if order, _ := x.Compare(y, s, 0); order == wanted {
			return x
		}
		return y
	}
}

// putPoisonLane ends a reduction if any lane of its vector is poison.
func putPoisonLane(l *lanewise.Lane, vector int) bool {
	for _, word := range l.Words(vector) {
		if word.Kind() == memory.Poison {
			l.Put(fold.NewInt(l.NextType().Bits, 0), fold.Poison)
			return true
		}
	}
	return false
}

func reduceInts(op func(x, y fold.Int) fold.Int) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		if putPoisonLane(l, 0) {
			return
		}
		z := l.Bits(0)
		for l.Index = 1; l.Index < l.ArgType(0).Lanes(); l.Index++ {
			z = op(z, l.Bits(0))
		}
		l.Put(z, 0)
	}
}

// reduceFloats combines the lanes in order, after the starting value if there is one.
func reduceFloats(op libm.Operator) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		vector := min(l.NumArgs()-1, 1)
		if putPoisonLane(l, vector) {
			return
		}
		z, all, target := l.Float(0), fold.Status(0), l.Target.For(l.ArgType(vector))
		for l.Index = 1 - vector; l.Index < l.ArgType(vector).Lanes(); l.Index++ {
			x := l.Float(vector)
			next, status := op(target.FPU, z, x)
			z, all = next, all|target.Doubt(status, next, z, x)
		}
		// The order is the code generator's if it may reassociate, and so may be the width of a
		// narrow format's partial results.
		free := l.Inst != nil && l.Inst.Flags&ir.Relaxed != 0 || z.Format().Width() == 16
		if z.Is(fold.NaN) || free && all&fold.Inexact != 0 {
			all |= fold.Unknown
		}
		if z.Is(fold.Zero) {
			l.NeedNearest() // for its sign
		}
		l.PutFloat(z, all)
	}
}
