package schedule

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
)

// findConstants notes the data of a package's [gc.ConstantVariables], once it is initialized.
func (p *planner) findConstants(pkg *source.Package) {
	if !pkg.Standard {
		return
	}
	for _, name := range gc.ConstantVariables(pkg.Path) {
		if v, ok := pkg.Types.Scope().Lookup(name).(*types.Var); ok && p.Variable(v).Access() != memory.Shared {
			p.addConstant(p.Variable(v))
		}
	}
}

func (p *planner) addConstant(o *memory.Object) {
	if o == nil || p.constants[o] {
		return
	}
	p.constants[o] = true
	for _, cell := range p.pointersIn(o) {
		p.addConstant(p.Memory.Object(cell.Value.Tag))
	}
}

// spare reports whether no code writes an object. Only reflection can write the result of errors.New,
// so the mark that one would have had is noted until such code is kept.
func (p *planner) spare(o *memory.Object, want mark) bool {
	named, ok := p.TypeOf(o).(*types.Named)
	if !ok || p.isSpared == nil || named.Obj().Name() != "errorString" || named.Obj().Pkg().Path() != "errors" {
		return p.constants[o]
	}
	if want.self == memory.Shared && !p.isSpared[o] {
		p.spared, p.isSpared[o] = append(p.spared, sparedError{o, want}), true
	}
	return true
}

type sparedError struct {
	object *memory.Object
	want   mark
}

// shareErrors ends the exception for the results of errors.New.
func (p *planner) shareErrors() {
	list := p.spared
	p.spared, p.isSpared = nil, nil
	for _, e := range list {
		p.share(e.object, e.want)
	}
}
