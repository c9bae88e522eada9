package report

// A Change is a variable's initializer before and after folding, in LLVM's syntax.
// It is no part of a [Report].
type Change struct {
	Name          string // with its @, and followed by the demangled name if there is one
	Before, After string // Before is empty for a new variable
}
