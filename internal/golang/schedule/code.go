package schedule

import (
	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// Code has the functions that a plan depends on. Each list may have repeats.
type Code struct {
	Evaluated []string        // by name, with those that they mention; none is in the standard library
	Starting  []*ssa.Function // that kept initializers may run
	Running   []*ssa.Function // that may run at any time; set only in a plan for a link
}

// Printers returns the functions that are taken to run after start-up whether any code calls them or
// not, so that to add or remove a line of output never changes a plan.
func Printers(program *source.Program) (list []*ssa.Function) {
	for _, pkg := range program.Packages {
		if pkg.Standard && pkg.Path == "fmt" {
			for _, name := range gc.Printers() {
				list = append(list, pkg.SSA.Func(name))
			}
		}
	}
	return list
}

// noteRunning takes from a function that may run what is needed of it once start-up is planned.
func (p *planner) noteRunning(fn *ssa.Function) {
	if p.code != nil {
		p.code.Add(fn)
	}
	for in := range instructions(fn) {
		if call, ok := in.(*ssa.Call); ok && isOnceDo(call.Call.Value) {
			p.onceCalls = append(p.onceCalls, call)
		}
	}
}

// noteEvaluated adds the functions that an attempt for a link has run. One that is given up counts
// too, since it has decided which packages are sealed.
func (p *planner) noteEvaluated(code *Code) {
	if p.journal != nil {
		code.Evaluated = append(code.Evaluated, p.journal.Evaluated()...)
	}
}
