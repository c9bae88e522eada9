package libm

import (
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// classifier finds a function behind one of the classification macros.
func classifier(name string) (lanewise.Signature, lanewise.Kernel) {
	switch strings.TrimPrefix(name, "__") {
	case "isnan":
		return "n:f", predicate(func(x fold.Float) bool { return x.Is(fold.NaN) })
	case "finite", "isfinite":
		return "n:f", predicate(func(x fold.Float) bool { return x.Is(fold.Finite) })
	case "issignaling":
		return "n:f", predicate(func(x fold.Float) bool { return x.Is(fold.SignalingNaN) })
	case "signbit":
		return "n:f", func(l *lanewise.Lane) { answer(l, l.Float(0).Negative(), false) }
	case "isinf":
		return "n:f", isinf
	case "fpclassify":
		return "n:f", fpclassify
	}
	return "", nil
}

// answer gives 0 or 1. C promises only that a yes is not zero, so the caller says if 1 is sure.
func answer(l *lanewise.Lane, yes, sure bool) {
	l.CheckStatus(unknownIf(yes && !sure))
	l.PutBool(yes)
}

func predicate(test func(fold.Float) bool) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		x := l.Float(0)
		l.CheckStatus(unknownIf(!x.Canonical()))
		answer(l, test(x), x.Format() != fold.X87)
	}
}

func isinf(l *lanewise.Lane) {
	if x := l.Float(0); x.Is(fold.NegInf) {
		l.CheckStatus(unknownIf(!strings.Contains(l.Machine.Module.Triple, "linux-gnu")))
		l.PutInt(-1)
	} else {
		answer(l, x.Is(fold.PosInf), true)
	}
}

func fpclassify(l *lanewise.Lane) {
	x := l.Float(0)
	l.CheckStatus(unknownIf(!onLinux(l) || !x.Canonical()))
	for number, class := range [...]fold.Class{fold.NaN, fold.Inf, fold.Zero, fold.Subnormal, fold.Normal} {
		if x.Is(class) {
			l.PutInt(number)
		}
	}
}
