package evaluator

import (
	"errors"
	"fmt"
	"strings"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir/symbol"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/report"
)

// An InputError reports text that is not valid IR, a function that the module does not define,
// or arguments that do not fit it.
type InputError = report.InputError

// Abort is the reason of the [Error] with which abort or a failed assertion ends [Program.Run].
const Abort report.Reason = libc.Abort

// An Error says why valid IR could not be evaluated to its end: undefined behaviour, a function
// that the module only declares, a spent budget.
type Error struct {
	Reason report.Reason
	Detail string         // names the culprit
	Stack  []report.Frame // innermost first; a long one lacks its middle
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

func exported(err error) error {
	refusal, ok := errors.AsType[*engine.Refusal](err)
	if !ok {
		return explain.Exported(err)
	}
	e := &Error{Reason: refusal.Reason, Detail: symbol.InText(refusal.Detail)}
	if e.Reason == report.ExternalCall && !strings.Contains(refusal.Detail, " ") {
		e.Detail += " is not defined in the module"
	}
	for _, location := range refusal.Stack {
		e.Stack = append(e.Stack, explain.Frame(location))
	}
	return e
}
