package engine

import (
	"fmt"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A Reason says why code must stay at run time. Reasons appear in reports, so their spelling is stable.
type Reason string

// The reasons.
const (
	ExternalCall      Reason = "external-call"       // the callee has no body and no model
	ExternalVariable  Reason = "external-variable"   // another module defines or may change it
	Interposable      Reason = "interposable"        // the linker may pick another definition
	ThreadLocal       Reason = "thread-local"        // each thread has its own
	SpecialSection    Reason = "section"             // its section may not be loaded from the file
	Volatile          Reason = "volatile"            // the access itself is the effect
	InlineAsm         Reason = "inline-asm"          // we do not run machine code
	RuntimeValue      Reason = "runtime-value"       // an operand is known only at run time
	SharedState       Reason = "shared-state"        // kept code can reach this memory
	NeedsAddress      Reason = "needs-address"       // the result depends on where an object is placed
	Libm              Reason = "libm"                // the last bit depends on the target's libm
	Locale            Reason = "locale"              // kept code may have changed the locale
	Rounding          Reason = "rounding-mode"       // kept code may have changed the rounding mode
	Errno             Reason = "errno"               // the call sets errno
	ExitHandler       Reason = "exit-handler"        // registers a function to run at exit
	Exception         Reason = "exception"           // an exception escapes, or is in flight during kept code
	NoReturn          Reason = "no-return"           // the program ends here
	UndefinedBehavior Reason = "undefined-behaviour" // the code has a bug
	Unsupported       Reason = "unsupported"         // valid IR that we do not evaluate
	StepLimit         Reason = "step-limit"          // the step budget ran out
	MemoryLimit       Reason = "memory-limit"        // the memory budget ran out
	DepthLimit        Reason = "depth-limit"         // calls nest too deeply
	Growth            Reason = "growth"              // the data would be out of proportion to the work saved
	RebuildCost       Reason = "rebuild-cost"        // rebuilding the heap would cost more than the original
	Requested         Reason = "requested"           // the user asked to keep it
	InternalError     Reason = "internal-error"      // a bug of ours
)

// A Refusal reports valid IR that cannot be evaluated ahead of time.
type Refusal struct {
	Reason Reason
	Detail string     // names the culprit, such as "@getenv"
	Stack  []Location // innermost first; see [Machine.Describe]
	Object memory.Tag // the object whose bytes were refused, if any
	Value  Value      // the operand that was not known, if any
}

// A Location is an instruction that is running.
type Location struct {
	Func *ir.Global
	Inst *ir.Inst // nil if the function has not started
}

// Pos returns where the instruction is in the input.
func (l Location) Pos() ir.Pos {
	if l.Inst == nil || l.Func.Module == nil || l.Func.Module.Loader == nil {
		return ir.Pos{}
	}
	return l.Func.Module.Loader.Position(l.Inst)
}

// Refuse returns a refusal without a stack.
func Refuse(reason Reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string {
	if len(r.Stack) > 0 && r.Stack[0].Pos().Line > 0 {
		return fmt.Sprintf("%s: %s: %s", r.Stack[0].Pos(), r.Reason, r.Detail)
	}
	return fmt.Sprintf("%s: %s", r.Reason, r.Detail)
}
