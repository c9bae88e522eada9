// Package partial evaluates a module's constructors as far as they can be, and writes down what is left.
//
// The engine runs until it refuses an instruction. That instruction is copied into the constructor's
// residual code with the operands it had, its result becomes a run-time value, and evaluation goes on.
// At a branch on such a value the blocks up to the join are copied. Where neither will do, evaluation
// rewinds to an enclosing call or loop and keeps that.
//
// The invariant is that kept code finds memory as the original would have left it at that moment.
// Each object is in one of three states:
//
//   - unseen: no kept code has looked at it, and its final contents become its initializer;
//   - published: kept code has read it, which fixed its initializer; later changes still fold, and
//     are sent on by residual stores before kept code can look again;
//   - escaped: kept code may hold its address, and every later access to it is kept too.
//
// Single bytes of an object can also be pinned, once kept code has stored to them.
package partial
