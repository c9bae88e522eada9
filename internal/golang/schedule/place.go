package schedule

import (
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/placement"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
)

// findLaidOut notes the objects in the values of an initializer's variables that the compiler lays
// out as data, as it does the T in &T{f()}.
func (p *planner) findLaidOut(in *source.Initializer, symbols image.Symbols) {
	var visit func(o *memory.Object, symbol string)
	visit = func(o *memory.Object, symbol string) {
		theirs := symbols.Pointers(in.Package, symbol)
		if len(theirs) == 0 {
			return
		}
		for _, cell := range p.pointersIn(o) {
			target := p.Memory.Object(cell.Value.Tag)
			if name, ok := theirs[int64(cell.Offset)]; ok && p.allocated[target] != nil && !p.laidOut[target] {
				p.laidOut[target] = true
				visit(target, name)
			}
		}
	}
	for _, v := range in.Vars {
		if v.Name() != "_" {
			visit(p.Variable(v), p.Program.SymbolOf(v))
		}
	}
}

// place has start-up put on the heap those of the plan's objects that must not be data.
func (p *planner) place(plan *Plan, order []*source.Package, hasTask map[*source.Package]bool) error {
	p.runProgram(order)
	if p.failure != nil {
		return p.failure
	}
	for o, pkg := range p.allocated {
		if !hasTask[pkg] { // so no code allocates it
			p.laidOut[o] = true
		}
	}
	roots := slices.Clone(p.changed)
	for o := range p.marks {
		if o.Region() == memory.Static {
			roots = append(roots, o)
		}
	}
	onHeap, err := placement.OnHeap(placement.Program{
		Machine: p.Machine, Order: order, Functions: p.analysis.Functions(), Roots: roots, Allocated: p.allocated, LaidOut: p.laidOut,
		MayWrite: func(o *memory.Object) bool { return p.marks[o].self == memory.Shared },
	})
	if err == nil && len(onHeap) > 0 {
		plan.Image, err = p.reader.Image(p.changed, onHeap)
	}
	return err
}

// runProgram adds to the kept code all that may run after start-up: main, and what C may call.
func (p *planner) runProgram(order []*source.Package) {
	for _, pkg := range order {
		for _, obj := range p.Program.Exposed(pkg) {
			if fn, ok := obj.(*types.Func); ok && !pkg.Standard {
				p.analysis.Function(p.Program.SSA.FuncValue(fn))
			}
		}
	}
	p.analysis.Run(p.Program.Packages[0].SSA.Func("main"))
}
