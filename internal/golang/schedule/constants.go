package schedule

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
)

// constantsOf lists unexported variables that the standard library never writes, but stores or
// returns in ways that the analysis of kept code cannot follow. Without them, one expression or
// number that is built at run time would hold back all those after it.
func constantsOf(pkg *source.Package) []string {
	switch {
	case !pkg.Standard:
	case pkg.Path == "regexp/syntax":
		return []string{"anyRune", "anyRuneNotNL"}
	case pkg.Path == "regexp":
		return []string{"anyRune", "anyRuneNotNL", "noRune", "noNext"}
	case pkg.Path == "math/big":
		return []string{"natOne", "natTwo", "natFive", "natTen", "intOne"}
	}
	return nil
}

// findConstants notes the data of those variables, once their package is initialized.
func (p *planner) findConstants(pkg *source.Package) {
	for _, name := range constantsOf(pkg) {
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
