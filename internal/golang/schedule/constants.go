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

// isConstant reports whether no code writes an object, as none does the result of errors.New.
func (p *planner) isConstant(o *memory.Object) bool {
	named, ok := p.TypeOf(o).(*types.Named)
	return p.constants[o] || ok && named.Obj().Name() == "errorString" && named.Obj().Pkg().Path() == "errors"
}
