// Package llirmodule connects a module of github.com/llir/llvm to the evaluator and to the pass.
//
// The evaluator needs only what a call touches, so a [Reader] converts llir's objects as they are
// asked for, and writes initializers back.
//
// The pass works on text. [Print] prints the module, and [Graft] carries the differences of the
// folded text back. Globals, functions and named types keep their identity, as does all that is in
// an unchanged definition.
package llirmodule
