package engine

import (
	"fmt"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A Reason says why code must stay at run time.
type Reason = report.Reason

// The reasons, which package report describes.
const (
	ExternalCall      = report.ExternalCall
	ExternalVariable  = report.ExternalVariable
	Interposable      = report.Interposable
	ThreadLocal       = report.ThreadLocal
	SpecialSection    = report.SpecialSection
	Volatile          = report.Volatile
	InlineAsm         = report.InlineAsm
	RuntimeValue      = report.RuntimeValue
	SharedState       = report.SharedState
	Order             = report.Order
	FirstUse          = report.FirstUse
	NeedsAddress      = report.NeedsAddress
	Libm              = report.Libm
	Locale            = report.Locale
	Rounding          = report.Rounding
	Errno             = report.Errno
	ExitHandler       = report.ExitHandler
	Exception         = report.Exception
	NoReturn          = report.NoReturn
	UndefinedBehavior = report.UndefinedBehavior
	Unsupported       = report.Unsupported
	StepLimit         = report.StepLimit
	MemoryLimit       = report.MemoryLimit
	DepthLimit        = report.DepthLimit
	Growth            = report.Growth
	RebuildCost       = report.RebuildCost
	Requested         = report.Requested
	InternalError     = report.InternalError
)

// A Refusal reports valid IR that cannot be evaluated ahead of time.
type Refusal struct {
	Reason Reason
	Detail string     // names the culprit, such as "@getenv"
	Stack  []Location // innermost first; see [Machine.Describe]
	Object memory.Tag // the object whose bytes were refused, if any
	Value  Value      // the operand that was not known, if any

	Root *Refusal // the refusal that this one follows from, if it has been traced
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
