// Package outline tells whether an edit to a package can change the plan of a program.
//
// A plan depends on the whole text of the code that it evaluates. Of the code that is left for run
// time, packages effects and placement see only what it mentions and where its pointers go: not its
// numbers, strings, branches or positions. An outline is a package with all else left out, so a plan
// holds for every version of the package that has the same one. An analysis that comes to look at
// more must have it added here.
package outline

import (
	"cmp"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// A Use says how much a plan depends on a function.
type Use uint8

const (
	unused    Use = iota
	late          // it may run, but only after start-up
	early         // it may run during start-up, so what it can reach then matters
	evaluated     // or it is mentioned by such code, into which the compiler may inline it
)

// Uses is what a plan has made of a program's functions, by their names.
type Uses struct {
	Own map[string]Use // outside the standard library
	// Ordinary has those that may run, and whose calls mean no more to the analyses than that.
	Ordinary map[string]bool
	Printers []string // see [schedule.Printers]
}

// of takes a closure to run if any function around it does.
func (u Uses) of(fn *ssa.Function) Use {
	if fn.Parent() == nil {
		return u.Own[fn.String()]
	}
	return max(u.Own[fn.String()], min(u.of(fn.Parent()), late))
}

// UsesOf returns the uses in a plan for a link.
func UsesOf(program *source.Program, code schedule.Code) Uses {
	u := Uses{Own: map[string]Use{}, Ordinary: map[string]bool{}}
	note := func(fn *ssa.Function, use Use) {
		if pkg := program.DeclaringPackage(fn); pkg != nil && !pkg.Standard {
			u.Own[fn.String()] = max(u.Own[fn.String()], use)
		}
	}
	running := map[*ssa.Function]bool{}
	for _, fn := range code.Running {
		running[fn] = true
	}
	for _, fn := range code.Running {
		if fn.Parent() != nil && running[program.Outermost(fn)] { // see [Uses.of]
			continue
		}
		note(fn, late)
		pkg := program.DeclaringPackage(fn)
		if pkg != nil && fn.Blocks != nil && len(fn.TypeArgs()) == 0 && pkg.Path != "reflect" {
			u.Ordinary[fn.String()] = true
		}
	}
	for _, fn := range schedule.Printers(program) {
		u.Printers = append(u.Printers, fn.String())
	}
	for _, fn := range code.Starting {
		note(fn, early)
	}
	for _, name := range code.Evaluated {
		u.Own[name] = evaluated
	}
	graph.Walk(code.Kept, func(fn *ssa.Function, visit func(*ssa.Function)) {
		note(cmp.Or(fn.Origin(), fn), evaluated)
		for mentioned := range program.Mentions(fn) {
			if !program.StaysInLibrary(mentioned) {
				visit(mentioned)
			}
		}
	})
	return u
}
