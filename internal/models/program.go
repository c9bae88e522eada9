package models

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/internal/models/rust"
)

// What follows recognizes the functions that a program defines for its libraries to call.

// IsCalledByLibraries reports whether g is a function, such as the program's own malloc, that a library
// may call without being given it. byOperatorNew says that only a library function whose effects
// have CallsOperatorNew does.
func IsCalledByLibraries(g *ir.Global) (called, byOperatorNew bool) {
	if !g.Defined || g.Kind == ir.Variable || g.Linkage.IsLocal() {
		return false, false
	}
	byOperatorNew = cxxabi.IsAllocationOperator(g.Name)
	return byOperatorNew || libc.IsSuppliedByProgram(g.Name) || rust.IsAllocator(g.Name), byOperatorNew
}

// IsMain reports whether g is the function of m that start-up ends in.
func IsMain(m *ir.Module, g *ir.Global) bool { return libc.IsMain(g.Name) || rust.IsMain(m, g) }
