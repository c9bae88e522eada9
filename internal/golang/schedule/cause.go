package schedule

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A Cause says why an initializer is kept.
type Cause struct {
	Reason report.Reason
	Detail string
	// Pos is where the initializer's own package met the obstacle, or called what did.
	Pos token.Pos
	// Function is the name of the function that has Pos.
	Function string
	// Root is the kept initializer that this one waits on, through any others, or nil.
	Root *Root

	usesOwn bool // the obstacle is a variable that the initializer has yet to set
	isPure  bool // only the result is an obstacle; see [pureRunError]
}

// A Root is an initializer that is kept for a cause of its own.
type Root struct {
	*source.Initializer
	Cause *Cause
}

// rootOf returns the kept code that has closed an object, or that which it waits on in turn.
func (p *planner) rootOf(o *memory.Object) *Root {
	by := p.marks[o].by
	if cause := p.causes[by]; cause != nil {
		return cmp.Or(cause.Root, &Root{by, cause})
	}
	return nil
}

func (p *planner) explain(in *source.Initializer, r *engine.Refusal) *Cause {
	cause := &Cause{Reason: r.Reason, Detail: r.Detail}
	if o := p.Memory.Object(r.Object); o != nil && o.Access() >= memory.Fixed {
		cause.Reason, cause.Detail = p.explainObject(o)
		cause.usesOwn = slices.ContainsFunc(in.Vars, func(v *types.Var) bool { return p.Variable(v) == o })
	}
	if len(r.Stack) > 0 && r.Stack[0].Inst != nil && r.Stack[0].Inst.Typ.Kind == ir.FloatKind && r.Reason == report.Unsupported {
		cause.Reason, cause.Detail = report.FloatingPoint, "computes a NaN"
	}
	callee := ""
	for _, frame := range r.Stack {
		code, ok := p.Meaning(frame.Func).(lower.Code)
		if !ok || frame.Inst == nil {
			continue
		}
		if pos, _ := frame.Inst.Origin.(token.Pos); p.Program.DeclaringPackage(code.Function) == in.Package && pos.IsValid() {
			cause.Pos, cause.Function = pos, p.functionName(in, code.Function)
			break
		}
		callee = code.String()
		if pkg := p.Program.DeclaringPackage(code.Function); pkg != nil && pkg.Standard && pkg.Path == "reflect" && isAboutDescriptors(r.Reason) {
			cause.Reason, cause.Detail = report.Reflection, callee
		}
		// Which of its variables the way to the operating system stumbles on is of no interest.
		if pkg := p.Program.DeclaringPackage(code.Function); pkg != nil && pkg.Standard && (pkg.Path == "os" || pkg.Path == "syscall") {
			cause.Reason, cause.Detail = report.ExternalCall, callee
		}
	}
	if cause.Reason == report.SharedState {
		cause.Root = p.rootOf(p.Memory.Object(r.Object))
	}
	if r.Reason == report.Requested {
		cause.Detail = "calls a function that" + keptByPattern
	}
	if callee != "" && callee != cause.Detail {
		cause.Detail = fmt.Sprintf("in %s: %s", callee, cause.Detail)
	}
	return cause
}

// isAboutDescriptors reports whether a refusal within package reflect is for want of something that
// only the executable has, such as a method's code or the list of all types.
func isAboutDescriptors(reason report.Reason) bool {
	return reason == report.NeedsAddress || reason == report.ExternalCall || reason == report.UndefinedBehavior
}

func (p *planner) functionName(in *source.Initializer, fn *ssa.Function) string {
	if source.IsSynthetic(p.Program.Outermost(fn)) {
		return describe(in)
	}
	return in.Package.Original(p.Program.Outermost(fn)).RelString(in.Package.Types)
}

func (p *planner) explainObject(o *memory.Object) (report.Reason, string) {
	meaning := p.MeaningOf(o)
	if d, ok := meaning.(lower.Descriptor); ok {
		return report.Reflection, fmt.Sprintf("inspects the type %s", d.Type)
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
	case isVariable && p.options.keeps(v.Var):
		return report.Requested, what + keptByPattern
	case isVariable && v.Pkg().Path() == "internal/cpu":
		return report.ExternalVariable, what + " depends on the processor"
	case isVariable && p.Program.Exposure(v.Var) != source.Hidden:
		return report.ExternalVariable, what + " " + string(p.Program.Exposure(v.Var))
	case isVariable && !p.replaceable(v.Var):
		return report.ExternalVariable, what + " is in a package that " + p.sealed[p.Program.PackageOf(v)]
	case !marked:
		return report.SharedState, what + " is not initialized yet"
	case m.by != nil && slices.Contains(m.by.Vars, v.Var):
		return report.SharedState, what + " is set at run time"
	}
	verb := "read"
	if o.Access() == memory.Shared {
		verb = "written"
	}
	if what += " may be " + verb + " at run time"; m.by != nil {
		what += " by " + describe(m.by)
	}
	return report.SharedState, what
}

func describe(in *source.Initializer) string {
	if in.Vars == nil {
		return "an init function of " + in.Package.Path
	}
	return "the initializer of " + in.Package.Types.Name() + "." + in.Name()
}
