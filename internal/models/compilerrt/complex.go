package compilerrt

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// complexModel is the product or quotient of a+bi and c+di. The libraries use different
// formulas, some of them fused, so it folds only where no step of any formula rounds.
func complexModel(multiply bool) *engine.Model {
	model := lanewise.Model(func(l *lanewise.Lane) {
		first := l.NumArgs() - 4 // after the address of the result, where the ABI passes one
		for i := range 4 {
			if first < 0 || !l.ArgType(first+i).Equal(l.ArgType(first)) {
				l.Mistyped()
			}
		}
		a, b, c, d := l.Float(first), l.Float(first+1), l.Float(first+2), l.Float(first+3)
		e := arithmetic{lane: l}
		var z [2]fold.Float
		if multiply {
			z = e.product(a, b, c, d)
		} else {
			z = e.quotient(a, b, c, d)
		}
		if l.NeedNearest(); e.status != 0 || !z[0].Is(fold.Finite) || !z[1].Is(fold.Finite) {
			l.CheckStatus(e.status | fold.Unknown)
		}
		putComplex(l, z, first > 0)
	})
	model.Effects.Args = engine.Uses{engine.Writes, engine.Ignores}
	return model
}

func putComplex(l *lanewise.Lane, z [2]fold.Float, indirect bool) {
	switch t := l.ResultType(); {
	case indirect:
		l.StoreTyped(l.Arg(0), ir.ArrayOf(2, l.ArgType(1)), l.AppendWords(l.AppendWords(nil, z[0].Bits()), z[1].Bits()))
	case t.Kind == ir.VectorKind && t.Len == 2:
		l.Put(z[l.Index].Bits(), 0)
	case t.Kind == ir.StructKind:
		l.Put(z[0].Bits(), 0)
		l.Put(z[1].Bits(), 0)
	default:
		l.Mistyped()
	}
}

// An arithmetic gathers the status of several operations.
type arithmetic struct {
	lane   *lanewise.Lane
	status fold.Status
}

func (e *arithmetic) note(z fold.Float, status fold.Status) fold.Float {
	e.lane.Exert(arith.SoftFloatEffort)
	e.status |= e.lane.Target.Doubt(status, z)
	return z
}

func (e *arithmetic) add(x, y fold.Float) fold.Float { return e.note(e.lane.Target.FPU.Add(x, y)) }
func (e *arithmetic) sub(x, y fold.Float) fold.Float { return e.note(e.lane.Target.FPU.Sub(x, y)) }
func (e *arithmetic) mul(x, y fold.Float) fold.Float { return e.note(e.lane.Target.FPU.Mul(x, y)) }
func (e *arithmetic) div(x, y fold.Float) fold.Float { return e.note(e.lane.Target.FPU.Div(x, y)) }

func (e *arithmetic) textbook(a, b, c, d fold.Float) [2]fold.Float {
	return [2]fold.Float{e.sub(e.mul(a, c), e.mul(b, d)), e.add(e.mul(a, d), e.mul(b, c))}
}

func (e *arithmetic) product(a, b, c, d fold.Float) [2]fold.Float {
	z := e.textbook(a, b, c, d)
	if lost(z) && (isInfinite(a, b) || isInfinite(c, d)) {
		a, b = direction(a, b)
		c, d = direction(c, d)
		return e.scale(e.textbook(a, b, c, d), a.Format().Inf())
	}
	return z
}

func (e *arithmetic) quotient(a, b, c, d fold.Float) [2]fold.Float {
	z := e.smith(a, b, c, d)
	switch format := a.Format(); {
	case lost(z) && c.Is(fold.Zero) && d.Is(fold.Zero):
		return e.scale([2]fold.Float{a, b}, format.Inf().CopySign(c))
	case lost(z) && isInfinite(a, b) && !isInfinite(c, d):
		a, b = direction(a, b)
		return e.scale(e.textbook(a, b, c, d.Neg()), format.Inf())
	case lost(z) && isInfinite(c, d) && !isInfinite(a, b):
		c, d = direction(c, d)
		return e.scale(e.textbook(a, b, c, d.Neg()), format.Zero())
	}
	top, norm := e.textbook(a, b, c, d.Neg()), e.add(e.mul(c, c), e.mul(d, d))
	if z != [2]fold.Float{e.div(top[0], norm), e.div(top[1], norm)} {
		e.status |= fold.Unknown
	}
	return z
}

// smith divides through by the larger part of the divisor first.
func (e *arithmetic) smith(a, b, c, d fold.Float) [2]fold.Float {
	if c.Abs().Compare(d.Abs()) == fold.Less {
		ratio := e.div(c, d)
		den := e.add(e.mul(c, ratio), d)
		return [2]fold.Float{e.div(e.add(e.mul(a, ratio), b), den), e.div(e.sub(e.mul(b, ratio), a), den)}
	}
	ratio := e.div(d, c)
	den := e.add(e.mul(d, ratio), c)
	return [2]fold.Float{e.div(e.add(e.mul(b, ratio), a), den), e.div(e.sub(b, e.mul(a, ratio)), den)}
}

func (e *arithmetic) scale(z [2]fold.Float, by fold.Float) [2]fold.Float {
	return [2]fold.Float{e.mul(by, z[0]), e.mul(by, z[1])}
}

// lost reports whether a result is one from which C's Annex G recovers an infinity or a zero.
func lost(z [2]fold.Float) bool { return z[0].Is(fold.NaN) && z[1].Is(fold.NaN) }

func isInfinite(x, y fold.Float) bool { return x.Is(fold.Inf) || y.Is(fold.Inf) }

// direction shrinks an infinite number to parts of ±1 and ±0, and clears the NaNs of any other.
func direction(x, y fold.Float) (fold.Float, fold.Float) {
	part := func(v fold.Float) fold.Float {
		switch {
		case v.Is(fold.Inf):
			one, _ := v.Format().FromFloat64(1)
			return one.CopySign(v)
		case v.Is(fold.NaN) || isInfinite(x, y):
			return v.Format().Zero().CopySign(v)
		}
		return v
	}
	return part(x), part(y)
}
