package evaluator

import (
	"errors"
	"fmt"
	"strings"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
	"github.com/globalopt/globalopt/internal/models/host"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/report"
)

// An InputError reports text that is not valid IR, a function that the module does not define,
// or arguments that do not fit it.
type InputError = report.InputError

// Abort is the reason of the [Error] with which abort or a failed assertion ends [Program.Run].
const Abort report.Reason = libc.Abort

// HostFailure is the reason of the [Error] that wraps the error of a [HostFunc].
const HostFailure report.Reason = "host-failure"

// The classes of [Error] that [errors.Is] can test for.
var (
	ErrBudget            = errors.New("a budget is spent") // of steps, of memory or of the depth of calls
	ErrUndefinedBehavior = errors.New("undefined behaviour")
)

// The errors of a call at the wrong time.
var (
	// ErrBusy is from an [Instance] that is in the middle of another operation: in another goroutine,
	// in a host function, or under a [Stepper].
	ErrBusy = errors.New("evaluator: the instance is in use")
	// ErrClosed is from a [Snapshot] or a [Stepper] that is closed.
	ErrClosed = errors.New("evaluator: already closed")
)

// An Error says why valid IR could not be evaluated to its end: undefined behaviour, a function
// that the module only declares, a spent budget.
type Error struct {
	Reason report.Reason
	Detail string         // names the culprit
	Stack  []report.Frame // innermost first; a long one lacks its middle
	Err    error          // the host function's, if the reason is [HostFailure]
}

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

// Is reports whether e is of the class [ErrBudget] or [ErrUndefinedBehavior].
func (e *Error) Is(class error) bool {
	switch e.Reason {
	case report.StepLimit, report.MemoryLimit, report.DepthLimit:
		return class == ErrBudget
	case report.UndefinedBehavior:
		return class == ErrUndefinedBehavior
	}
	return false
}

// Error returns one line: the place, the reason and the detail.
func (e *Error) Error() string {
	line := fmt.Sprintf("%s: %s", e.Reason, e.Detail)
	if len(e.Stack) > 0 && place(e.Stack[0]).Line > 0 {
		return place(e.Stack[0]).String() + ": " + line
	}
	return line
}

// Report returns the error and its call stack, a line for each frame, as a sanitizer prints them.
func (e *Error) Report() string {
	var text strings.Builder
	text.WriteString(e.Error() + "\n")
	for i, frame := range e.Stack {
		line := fmt.Sprintf("    #%d %s %s", i, frame.Function, place(frame))
		if frame.Source.Line > 0 {
			line += fmt.Sprintf(" (%s)", frame.IR)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

// place prefers the source program's position to the IR's.
func place(frame report.Frame) report.Position {
	if frame.Source.Line > 0 {
		return frame.Source
	}
	return frame.IR
}

// exported gives an error its public type.
func exported(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*host.Failure](err); ok {
		detail := fmt.Sprintf("@%s: %v", failure.Func, failure.Err)
		return &Error{Reason: HostFailure, Detail: detail, Stack: frames(failure.Stack), Err: failure.Err}
	}
	refusal, ok := errors.AsType[*engine.Refusal](err)
	if !ok {
		return explain.Exported(err)
	}
	e := &Error{Reason: refusal.Reason, Detail: symbol.InText(refusal.Detail), Stack: frames(refusal.Stack)}
	if e.Reason == report.ExternalCall && !strings.Contains(refusal.Detail, " ") {
		e.Detail += " is not defined in the module"
	}
	return e
}

func frames(stack []engine.Location) (frames []report.Frame) {
	for _, location := range stack {
		frames = append(frames, explain.Frame(location))
	}
	return frames
}

// recoverBug, when deferred, turns a panic into an error, unless the panic is a host function's.
func recoverBug(err *error) {
	switch r := recover().(type) {
	case nil:
	case engine.CallerPanic:
		panic(r.Value)
	default:
		*err = &Error{Reason: report.InternalError, Detail: fmt.Sprint(r)}
	}
}

func badInput(m *ir.Module, format string, args ...any) error {
	return &ir.Error{Pos: m.Loader.Position(nil), Message: fmt.Sprintf(format, args...)}
}

// checkFunction accepts a function that the module defines, or an alias of one. g is what name stands for.
func checkFunction(m *ir.Module, name string, g *ir.Global) error {
	switch {
	case g == nil:
		return badInput(m, "there is no function @%s", name)
	case g.Content.Kind != ir.FuncKind:
		return badInput(m, "@%s is not a function", name)
	case !g.Defined:
		return badInput(m, "@%s is declared but not defined", name)
	}
	return nil
}
