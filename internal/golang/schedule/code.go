package schedule

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/effects"
	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/golang/summary"
)

// Code has the functions that a plan for a link depends on. Each list may have repeats.
type Code struct {
	Evaluated []string        // by name, with those that they mention; none is in the standard library
	Kept      []*ssa.Function // of the initializers outside that library which are kept, and so may not have been evaluated
	Starting  []*ssa.Function // that kept initializers may run
	Running   []*ssa.Function // that may run at any time; without the closures of one that has a summary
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

// noteRunning takes from a function that may run what is needed of it once start-up is planned. It is [effects.Analysis.Recall].
func (p *planner) noteRunning(fn *ssa.Function) (*effects.Summary, *source.Referents) {
	if p.summaries != nil {
		if s, referents := p.summaries.Find(fn); s != nil {
			p.code.Recall(fn, &s.Flows, referents)
			return &s.Effects, referents
		}
	}
	if p.Program.Code(fn); p.code != nil {
		p.code.Add(fn)
	}
	p.onceCalls = append(p.onceCalls, onceCallsIn(fn)...)
	return nil, nil
}

// summarize is the [summary.Maker]. A first use needs its code, and whether a function without any is
// foreign depends on the program's linknames.
func (p *planner) summarize(fn *ssa.Function, referents *source.Referents) *summary.Function {
	functions := p.Program.WithClosures(fn)
	if slices.ContainsFunc(functions, func(fn *ssa.Function) bool { return onceCallsIn(fn) != nil }) {
		return nil
	}
	s := &summary.Function{Effects: p.analysis.Summarize(functions, referents)} // first, so that they are in the order of the code
	var ok bool
	s.Flows, ok = p.code.Summarize(functions, referents)
	if !ok || slices.ContainsFunc(referents.Functions.List, p.Program.MayBeForeign) {
		return nil
	}
	return s
}

// noteEvaluated adds the functions that an attempt for a link has run. One that is given up counts
// too, since it has decided which packages are sealed.
func (p *planner) noteEvaluated(code *Code) {
	if p.journal != nil {
		code.Evaluated = append(code.Evaluated, p.journal.Evaluated()...)
		for in := range p.causes {
			if !in.Package.Standard {
				code.Kept = append(code.Kept, in.Func)
			}
		}
	}
}
