package schedule

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/effects"
	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir/graph"
	"github.com/globalopt/globalopt/memory"
)

// A mark records that kept code can reach an object.
type mark struct {
	self, beyond memory.Access
	by           *source.Initializer // the kept code that last restricted the object itself
	through      *types.Var
}

// restrictVariables closes to evaluation every variable whose value is not known yet.
func (p *planner) restrictVariables() {
	for _, pkg := range p.Program.Packages {
		scope := pkg.Types.Scope()
		for _, name := range scope.Names() {
			v, ok := scope.Lookup(name).(*types.Var)
			switch {
			case !ok || p.replaceable(v):
			case p.isTable(pkg, v):
				p.addConstant(p.Variable(v))
				p.touch(v, 0)
			default:
				p.Memory.SetAccess(p.Variable(v), memory.Shared)
			}
		}
		for _, in := range pkg.Initializers {
			for _, v := range in.Vars {
				p.Memory.SetAccess(p.Variable(v), memory.Shared)
			}
		}
	}
}

// isTable reports whether v, though its data cannot be replaced, is known never to be written.
func (p *planner) isTable(pkg *source.Package, v *types.Var) bool {
	return pkg.Standard && (gc.IsZeroBytes(pkg.Path, v.Name()) || gc.HasConstantTables(pkg.Path) && pkg.Static[v] != nil)
}

func (p *planner) touch(v *types.Var, effect effects.Effect) {
	if effect&(effects.Shows|effects.WritesBeyond) == effects.Shows && p.holdsEditor(p.Variable(v)) {
		effect |= effects.WritesBeyond
	}
	level := func(writes effects.Effect) memory.Access {
		if effect&writes != 0 {
			return memory.Shared
		}
		return memory.Fixed
	}
	p.share(p.Variable(v), mark{level(effects.WritesVariable), level(effects.WritesBeyond), p.keeping, v})
}

// holdsEditor reports whether an object leads to an interface whose value may be written when it is shown.
func (p *planner) holdsEditor(root *memory.Object) (found bool) {
	graph.Walk([]*memory.Object{root}, func(o *memory.Object, visit func(*memory.Object)) {
		table, isMap := o.Owner.(*machine.Map)
		d, isDescriptor := p.MeaningOf(o).(lower.Descriptor)
		switch {
		case found:
		case isDescriptor:
			found = p.analysis.MayEditWhenShown(d.Type)
		case isMap:
			for _, entry := range table.Entries() {
				visit(entry)
			}
		case p.TypeOf(o) != nil:
			for _, cell := range p.pointersIn(o) {
				if target := p.Memory.Object(cell.Value.Tag); target != nil {
					visit(target)
				}
			}
		}
	})
	return found
}

// share restricts an object and all that it leads to, and tells the analysis of the code there.
func (p *planner) share(o *memory.Object, want mark) {
	switch meaning := p.MeaningOf(o).(type) {
	case lower.Code:
		p.analysis.Function(meaning.Function)
		return
	case lower.FuncValue:
		p.analysis.Function(meaning.Function)
		return
	case lower.Descriptor:
		p.analysis.Type(meaning.Type)
		return
	case lower.FileTable, lower.SmallNumbers, lower.Text, lower.ZeroBase:
		return
	case lower.Variable:
		if p.Program.PackageOf(meaning).IsRuntime() {
			return
		}
		p.wake(o)
	}
	if p.spare(o, want) {
		want.self, want.beyond = memory.Fixed, memory.Fixed
	}
	old := p.marks[o]
	now := old
	if want.self > old.self {
		now = want
		p.restrict(o, old.self, want.self)
	}
	now.beyond = max(old.beyond, want.beyond)
	if p.marks[o] = now; now.beyond > old.beyond {
		want.self = want.beyond
		p.shareContents(o, want)
	}
}

// restrict raises the level of an object's mark.
func (p *planner) restrict(o *memory.Object, from, to memory.Access) {
	if p.Memory.SetAccess(o, max(o.Access(), to)); p.journal != nil {
		p.journal.Restrict(o, from, to)
	}
}

func (p *planner) shareContents(o *memory.Object, want mark) {
	if table, ok := o.Owner.(*machine.Map); ok {
		for _, entry := range table.Entries() {
			p.share(entry, want)
		}
		return
	}
	t := cmp.Or[types.Type](p.TypeOf(o), types.Typ[types.Invalid])
	for _, cell := range p.pointersIn(o) {
		target, want := p.Memory.Object(cell.Value.Tag), want
		switch p.basicAt(t, int64(cell.Offset)) {
		case types.Invalid, types.UnsafePointer:
		case types.String:
			want.self, want.beyond = memory.Fixed, memory.Fixed
		default: // the analysis does not follow numbers, so whoever can read this one may write there
			want.self, want.beyond = memory.Shared, memory.Shared
		}
		if target != nil {
			p.share(target, want)
		}
	}
}

func (p *planner) pointersIn(o *memory.Object) []memory.Cell {
	snapshot, err := p.Memory.Snapshot(o)
	if err != nil {
		p.failure = err
		return nil
	}
	return slices.Collect(snapshot.Tagged())
}

// basicAt returns the kind of the value that has an offset in a t, or Invalid if its type is not basic.
func (p *planner) basicAt(t types.Type, offset int64) types.BasicKind {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind()
	case *types.Array:
		return p.basicAt(t.Elem(), offset%p.Size(t.Elem()))
	case *types.Struct:
		i := p.FieldAt(t, offset)
		return p.basicAt(t.Field(i).Type(), offset-p.Offset(t, i))
	}
	return types.Invalid
}
