// Package ir is the program form that every front end produces and the engine runs.
//
// It is LLVM's model with one uniform instruction type. An instruction read from text
// remembers that text and where its operands lie in it, so it can be copied into a residual
// constructor with new operands and with every attribute intact, known to us or not.
//
// Bodies and initializers load on first use. A [Module] is not safe for concurrent use.
package ir
