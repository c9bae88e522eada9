// Package evaluator runs LLVM IR: one function on constants, or a whole program.
//
// It is the engine that folds start-up code, so results are bit for bit those of the module's
// target, whatever the host, and undefined behaviour is reported and never guessed at.
//
// [Parse] or [FromModule] gives a [Program]. [Program.Call] evaluates a function with no outside
// world at all. [Program.Run] gives the program arguments and three streams, and nothing else.
// Each starts from the module's initializers and leaves the Program as it was, so any number may
// run at once.
package evaluator
