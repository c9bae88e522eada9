package startup

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
)

// Destroyed takes a call that registers an exit handler. If that is the destructor of a C++ variable which
// the module defines, it returns the variable and the destructor.
func Destroyed(registration *ir.Inst) (variable, destructor *ir.Global) {
	args := registration.CallArgs()
	if len(args) == 0 {
		return nil, nil
	}
	switch destructor = Strip(args[0]); {
	case destructor == nil || destructor.Kind != ir.Function:
	case strings.HasPrefix(destructor.Name, "__cxx_global_array_dtor"): // clang's wrapper, for an array or a destructor that returns a value
		named := slices.DeleteFunc(slices.Clone(destructor.Refs()), func(g *ir.Global) bool { return g.Kind != ir.Variable || g.Constant })
		if len(named) == 1 {
			variable = named[0]
		}
	case len(args) > 1 && strings.Contains(symbol.Name(destructor.Name), "::~"):
		variable = Strip(args[1])
	}
	if variable == nil || variable.Kind != ir.Variable || !variable.Defined {
		return nil, nil
	}
	return variable, destructor
}
