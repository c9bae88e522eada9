//go:build !eagerjit

package jit

import "github.com/globalopt/globalopt/internal/engine/runstate"

// isHot reports whether a function has run for about as long as translating it would take:
// some 10 µs for the mapping, and 0.2 µs for each op.
func isHot(fn *runstate.Function) bool { return fn.Heat > 2000+40*len(fn.Code) }
