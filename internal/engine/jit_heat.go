//go:build !eagerjit

package engine

// isHot reports whether a function has run for about as long as translating it would take:
// some 10 µs for the mapping, and 0.2 µs for each op.
func isHot(fn *function) bool { return fn.heat > 2000+40*len(fn.code) }
