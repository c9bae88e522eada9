// Package engine runs IR on a [memory.Memory].
//
// A function is compiled on its first call to register code. Each instruction has one general
// meaning, given by [Machine.step] on tagged words; the opcodes of the dispatch loop only speed up
// its common cases, and fall back to it for anything else. On x86-64 Linux, the ops of a hot function
// are in turn translated to machine code, which falls back to the dispatch loop; see jit.go.
//
// A value of any type is a flat list of words: one for each scalar of up to 64 bits, and more,
// least significant first, for wider ones. See [Shape].
//
// An instruction either completes or returns a [*Refusal] having changed nothing, with the stack
// intact, so that a partial evaluator can keep it for run time and go on. The one exception is a
// model that refuses after writing, which [Machine.Torn] reports.
//
// The engine itself handles the intrinsics llvm.dbg, lifetime, assume, sideeffect, donothing,
// pseudoprobe, noalias.scope.decl, invariant.start and .end, stacksave, stackrestore and
// eh.typeid.for. Every other declared function needs a [Model].
package engine
