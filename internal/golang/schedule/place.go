package schedule

import (
	"context"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/effects"

	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/placement"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/golang/summary"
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

// place makes the plan's data. For a link it has start-up put on the heap those objects that must not be data.
func (p *planner) place(plan *Plan, order []*source.Package, hasTask map[*source.Package]bool) (err error) {
	if p.symbols == nil {
		plan.Image, err = p.reader.Image(p.changed, nil, nil)
		return err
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
		Machine: p.Machine, Order: order, Code: p.code, Roots: roots, Allocated: p.allocated, LaidOut: p.laidOut,
		FirstUses: p.firstUses, MayWrite: func(o *memory.Object) bool { return p.marks[o].self == memory.Shared || p.ofFirstUse[o] },
	})
	if err != nil {
		return err
	}
	for i, outcome := range plan.Outcomes {
		for _, o := range outcome.made {
			if onHeap[o] != nil {
				plan.Outcomes[i].Rebuilt++
			}
		}
	}
	plan.Image, err = p.reader.Image(p.changed, p.firstUses, onHeap)
	return err
}

// finish works out what depends on all the code that can run.
func (p *planner) finish(ctx context.Context, plan *Plan, roots, order []*source.Package, store replay.Store) error {
	if p.journal != nil && p.code != nil {
		p.summaries = summary.NewShelf(p.journal, store, p.analysis.Leaks(), p.summarize)
		defer func() {
			p.summaries.Save()
			plan.Summarized = p.summaries.Recalled
		}()
	}
	if p.runProgram(roots, order); p.failure != nil || p.options.NoFirstUse {
		return p.failure
	}
	return p.foldFirstUses(ctx, plan)
}

// runProgram adds to the kept code all that may run after start-up: main, and what C may call.
func (p *planner) runProgram(roots, order []*source.Package) {
	p.keeping = nil
	for _, pkg := range order {
		for _, obj := range p.Program.Exposed(pkg) {
			if fn, ok := obj.(*types.Func); ok && !pkg.Standard {
				p.analysis.Function(p.Program.SSA.FuncValue(fn))
			}
		}
	}
	for _, pkg := range roots {
		if pkg.Types.Name() != "main" {
			p.useLibrary(pkg)
		}
	}
	for _, fn := range Printers(p.Program) {
		p.analysis.Function(fn)
	}
	p.analysis.Run(roots[0].SSA.Func("main"))
}

// useLibrary stands for a program that uses all that a package exports.
func (p *planner) useLibrary(pkg *source.Package) {
	for _, name := range pkg.Types.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch member := pkg.SSA.Members[name].(type) {
		case *ssa.Function:
			if member.TypeParams().Len() == 0 {
				p.analysis.Function(member)
			}
		case *ssa.Global:
			p.touch(member.Object().(*types.Var), effects.WritesAll)
		case *ssa.Type:
			if named, ok := member.Type().(*types.Named); ok && named.TypeParams().Len() == 0 {
				for method := range named.Methods() {
					p.analysis.Function(p.Program.SSA.FuncValue(method))
				}
			}
		}
	}
}
