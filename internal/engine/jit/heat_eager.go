//go:build eagerjit

package jit

import "github.com/globalopt/globalopt/internal/engine/runstate"

// isHot is true from the first op in this build, so that every test exercises the machine code.
func isHot(fn *runstate.Function) bool { return fn.Heat > 0 }
