package schedule

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// The planner's own reasons for keeping an initializer.
const (
	Sealed   engine.Reason = "sealed-package" // nothing in its package may change
	Capacity engine.Reason = "slice-capacity" // its result depends on escape analysis or inlining
)

// A Cause says why an initializer is kept.
type Cause struct {
	Reason engine.Reason
	Detail string
	// Pos is where the initializer's own package met the obstacle, or called what did.
	Pos token.Pos

	usesOwn bool // the obstacle is a variable that the initializer has yet to set
}

func (p *planner) explain(in *source.Initializer, r *engine.Refusal) *Cause {
	cause := &Cause{Reason: r.Reason, Detail: r.Detail}
	if o := p.Memory.Object(r.Object); o != nil && o.Access() >= memory.Fixed {
		cause.Reason, cause.Detail = p.explainObject(o)
		cause.usesOwn = slices.ContainsFunc(in.Vars, func(v *types.Var) bool { return p.Variable(v) == o })
	}
	if len(r.Stack) > 0 && r.Stack[0].Inst != nil && r.Stack[0].Inst.Typ.Kind == ir.FloatKind && r.Reason == engine.Unsupported {
		cause.Reason, cause.Detail = lower.FloatingPoint, "computes a NaN"
	}
	callee := ""
	for _, frame := range r.Stack {
		code, ok := p.Meaning(frame.Func).(lower.Code)
		if !ok || frame.Inst == nil {
			continue
		}
		if pos, _ := frame.Inst.Origin.(token.Pos); p.Program.DeclaringPackage(code.Function) == in.Package && pos.IsValid() {
			cause.Pos = pos
			break
		}
		callee = code.String()
		// Which of its variables the way to the operating system stumbles on is of no interest.
		if pkg := p.Program.DeclaringPackage(code.Function); pkg != nil && pkg.Standard && (pkg.Path == "os" || pkg.Path == "syscall") {
			cause.Reason, cause.Detail = engine.ExternalCall, callee
		}
	}
	if callee != "" && callee != cause.Detail {
		cause.Detail = fmt.Sprintf("in %s: %s", callee, cause.Detail)
	}
	return cause
}

func (p *planner) explainObject(o *memory.Object) (engine.Reason, string) {
	meaning := p.MeaningOf(o)
	if d, ok := meaning.(lower.Descriptor); ok {
		return lower.Reflection, fmt.Sprintf("inspects the type %s", d.Type)
	}
	v, isVariable := meaning.(lower.Variable)
	m, marked := p.marks[o]
	what := ""
	if isVariable {
		what = v.Pkg().Name() + "." + v.Name()
	} else if marked {
		what = "the data of " + m.through.Pkg().Name() + "." + m.through.Name()
	}
	switch {
	case isVariable && v.Pkg().Path() == "internal/cpu":
		return engine.ExternalVariable, what + " depends on the processor"
	case isVariable && p.Program.Exposure(v.Var) != source.Hidden:
		return engine.ExternalVariable, what + " " + string(p.Program.Exposure(v.Var))
	case isVariable && !p.replaceable(v.Var):
		return engine.ExternalVariable, what + " is in a package that " + p.sealed[p.Program.PackageOf(v)]
	case !marked || m.by == nil:
		return engine.SharedState, what + " is not initialized yet"
	case slices.Contains(m.by.Vars, v.Var):
		return engine.SharedState, what + " is set at run time"
	}
	verb := "read"
	if o.Access() == memory.Shared {
		verb = "written"
	}
	return engine.SharedState, fmt.Sprintf("%s may be %s at run time by %s", what, verb, describe(m.by))
}

func describe(in *source.Initializer) string {
	if in.Vars == nil {
		return "an init function of " + in.Package.Path
	}
	return "the initializer of " + in.Package.Types.Name() + "." + in.Name()
}
