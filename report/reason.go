package report

// A Reason says why code stays at run time. Its spelling is stable.
type Reason string

// The reasons.
const (
	ExternalCall      Reason = "external-call"       // the callee has no body and no model
	ExternalVariable  Reason = "external-variable"   // another module defines or may change it
	Interposable      Reason = "interposable"        // the linker may pick another definition
	ThreadLocal       Reason = "thread-local"        // each thread has its own
	SpecialSection    Reason = "section"             // its section may not be loaded from the file
	Volatile          Reason = "volatile"            // the access itself is the effect
	InlineAsm         Reason = "inline-asm"          // machine code is not evaluated
	RuntimeValue      Reason = "runtime-value"       // an operand is known only at run time
	SharedState       Reason = "shared-state"        // kept code can reach this memory
	Order             Reason = "order"               // another file's constructor may use this memory first
	FirstUse          Reason = "first-use"           // the result depends on when, or by whom, a local static is first used
	NeedsAddress      Reason = "needs-address"       // the result depends on where an object is placed
	Libm              Reason = "libm"                // the last bit depends on the target's libm
	Locale            Reason = "locale"              // kept code may have changed the locale
	Rounding          Reason = "rounding-mode"       // kept code may have changed the rounding mode
	Errno             Reason = "errno"               // the call sets errno
	ExitHandler       Reason = "exit-handler"        // registers a function to run at exit
	Exception         Reason = "exception"           // an exception escapes, or is in flight during kept code
	NoReturn          Reason = "no-return"           // the program ends here
	UndefinedBehavior Reason = "undefined-behaviour" // the code has a bug
	Unsupported       Reason = "unsupported"         // valid IR that is not evaluated
	StepLimit         Reason = "step-limit"          // the step budget ran out
	MemoryLimit       Reason = "memory-limit"        // the memory budget ran out
	DepthLimit        Reason = "depth-limit"         // calls nest too deeply
	Growth            Reason = "growth"              // the data would be out of proportion to the work saved
	RebuildCost       Reason = "rebuild-cost"        // rebuilding the heap would cost more than the original
	Requested         Reason = "requested"           // the user asked to keep it
	InternalError     Reason = "internal-error"      // a bug in globalopt
)

// The reasons that only Go programs have.
const (
	Panic           Reason = "panic"            // the code would panic
	Concurrency     Reason = "concurrency"      // it uses a goroutine or a channel
	MapOrder        Reason = "map-order"        // each process ranges over a map in its own order
	Reflection      Reason = "reflection"       // it asks of a type what only the executable knows
	FloatingPoint   Reason = "floating-point"   // the result differs between processors
	EvaluationOrder Reason = "evaluation-order" // the language leaves the result to the compiler
	SliceCapacity   Reason = "slice-capacity"   // the result depends on escape analysis or inlining
	NoSymbol        Reason = "no-symbol"        // the linker could not be told about the result
	SealedPackage   Reason = "sealed-package"   // nothing in its package may change
)

// IsBug reports whether the reason is a fault, in the program or in globalopt, and so a warning.
func (r Reason) IsBug() bool { return r == UndefinedBehavior || r == InternalError }
