package lanewise

import (
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
)

// CheckStatus refuses the call unless a result with this status may be used.
// When the machine is the whole process, it is also the target, and any plausible result will do.
func (l *Lane) CheckStatus(status fold.Status) {
	if status == 0 {
		return
	}
	if status&fold.Undefined != 0 {
		l.Refuse(engine.UndefinedBehavior, "@%s divides by zero or overflows", l.Func.Name)
	}
	if l.Machine.Config.Process {
		return
	}
	if status&arith.Exceptions != 0 && (l.Target.FlagsRead || l.observesExceptions()) {
		l.Refuse(engine.Rounding, "@%s raises a floating-point exception (%v) that the program may test", l.Func.Name, status&arith.Exceptions)
	}
	if status&(fold.Unknown|fold.Poison) == fold.Unknown {
		l.Refuse(engine.Unsupported, "the target decides the result of @%s on these operands", l.Func.Name)
	}
	if status&fold.Inexact != 0 {
		l.NeedNearest()
		if l.Inst != nil {
			l.Check(l.Machine.CheckRelaxed(l.Inst))
		}
	}
}

// NeedNearest refuses the call unless it rounds to nearest.
func (l *Lane) NeedNearest() {
	l.NeedRounding()
	if mode := l.Annotation("round."); mode != "" && mode != "dynamic" && mode != "tonearest" {
		l.Refuse(engine.Rounding, "@%s rounds %s", l.Func.Name, mode)
	}
}

func (l *Lane) observesExceptions() bool {
	if l.Inst == nil {
		return false
	}
	if strings.HasPrefix(l.Func.Name, "llvm.") {
		return l.Annotation("fpexcept.") == "strict"
	}
	return l.Inst.CallAttrs().StrictFP
}

// Annotation returns the rest of the first metadata string operand that starts with prefix.
// Constrained intrinsics take their predicate, rounding mode and exception behaviour so.
func (l *Lane) Annotation(prefix string) string {
	if l.Inst == nil {
		return ""
	}
	for _, arg := range l.Inst.Args {
		if v, ok := arg.(*ir.Verbatim); ok {
			if _, rest, found := strings.Cut(v.Text, `!"`+prefix); found {
				return strings.TrimSuffix(rest, `"`)
			}
		}
	}
	return ""
}
