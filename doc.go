// Package globalopt runs a program's start-up code at build time and writes the results into the
// initializers of its globals.
//
// [Fold] takes an LLVM module as text. [FoldModule] edits one that was built with
// [github.com/llir/llvm]. Both evaluate the module's constructors in order, turn what they compute
// into data, and leave in place, in order, whatever needs the running program. The folded program
// behaves as the original did; the [report.Report] says what is left and why.
// [Evaluate] is Fold for a tool that streams its output; the globalopt command is built on it.
//
// Code that cannot be folded is not an error. The errors are bad input, as an [*InputError], bad
// options, a host function's error, and the end of the context. The same input and options give the same output on any host.
// Calls share no state, so any number may run at once.
//
// To evaluate functions as a compiler goes, or to interpret a program, see [github.com/globalopt/globalopt/evaluator].
package globalopt
