package schedule

import (
	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// Code has the functions that a plan depends on. Each list may have repeats.
type Code struct {
	Evaluated []*ssa.Function // and those that the evaluated code names
	Starting  []*ssa.Function // that kept initializers may run
	Running   []*ssa.Function // that may run at any time; set only in a plan for a link
}

// Printers returns the functions that are taken to run after start-up whether any code calls them or
// not, so that to add or remove a line of output never changes a plan.
func Printers(program *source.Program) []*ssa.Function {
	for _, pkg := range program.Packages {
		if pkg.Standard && pkg.Path == "fmt" {
			return []*ssa.Function{pkg.SSA.Func("Print"), pkg.SSA.Func("Printf"), pkg.SSA.Func("Println")}
		}
	}
	return nil
}

// noteCode adds the functions that an attempt has looked at.
func (p *planner) noteCode(code *Code) {
	code.Evaluated, code.Starting = append(code.Evaluated, p.evaluated()...), append(code.Starting, p.analysis.Functions()...)
}

func (p *planner) evaluated() (list []*ssa.Function) {
	for _, g := range p.Globals {
		if fn, ok := p.Meaning(g).(lower.Code); ok {
			list = append(list, fn.Function)
		}
	}
	return list
}
