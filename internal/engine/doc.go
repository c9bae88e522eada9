// Package engine runs IR on a [memory.Memory].
//
// An instruction can run in three ways, each faster and narrower than the last:
//
//   - The general path, [Machine.step], gives every instruction its meaning, on words of any kind.
//   - The dispatch loop runs the ops that package regcode compiles a function to on its first call.
//     An op covers only the common cases of its instruction, and leaves the rest to the general path.
//   - Package jit translates the ops of a hot function to machine code, which leaves what it does
//     not cover to the dispatch loop.
//
// All three work on the state in package runstate, and give the same results and counts of steps.
// Package shape says how a value is split into words.
//
// An instruction either completes or returns a [*Refusal] having changed nothing, with the stack
// intact, so that a partial evaluator can keep it for run time and go on. The one exception is a
// model that refuses after writing, which [Machine.Torn] reports.
//
// The engine itself handles the intrinsics llvm.dbg, lifetime, assume, sideeffect, donothing,
// pseudoprobe, noalias.scope.decl, invariant.start and .end, stacksave, stackrestore and
// eh.typeid.for. Every other declared function needs a [Model].
package engine
