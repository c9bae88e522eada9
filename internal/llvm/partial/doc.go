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
//
// Other modules' constructors count as kept code that runs first. What they can change is unknown
// until it is stored, and what they can see is either set early or copied in on time.
//
// The work is divided among the parts of an [evaluation]:
//
//   - [evaluator] drives the engine and chooses what to keep; [history] lets it go back;
//   - [exposure] tracks what kept code can reach, with the help of package summary;
//   - [publisher] stores folded values for run time, [operands] spells them, and [residual] holds the code;
//   - [outside], [units] and [guesser] apply the rules about other modules, and [comdats] those about inline variables;
//   - [reporter] and [imager] write the plan.
package partial
