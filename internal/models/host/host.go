// Package host makes models of the Go functions that a user of the library supplies.
//
// The user's code is not trusted to keep the machine sound. A refusal stands even if the code
// ignores it, a call cannot be used once it has returned, and a panic is passed on as the user's.
package host

import (
	"errors"
	"fmt"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A Call is one call of a host function.
type Call struct {
	call     *engine.Call // nil once the function has returned
	refusal  *engine.Refusal
	returned bool
}

// A Failure is the error of a host function. It ends the whole evaluation.
type Failure struct {
	Func  string
	Stack []engine.Location
	Err   error
}

func (f *Failure) Error() string {
	if len(f.Stack) > 0 {
		return fmt.Sprintf("%s: @%s: %v", f.Stack[0].Pos(), f.Func, f.Err)
	}
	return fmt.Sprintf("@%s: %v", f.Func, f.Err)
}

func (f *Failure) Unwrap() error { return f.Err }

// Models returns the models of the declared functions that functions names. public gives a call
// the type that users know it by.
func Models[C any, F ~func(C) error](functions map[string]F, public func(*Call) C) engine.Models {
	return func(g *ir.Global) *engine.Model {
		f := functions[g.Name]
		if f == nil || g.Kind != ir.Function || g.Defined {
			return nil
		}
		return &engine.Model{Supplied: true, Eval: func(c *engine.Call) {
			run(c, func(call *Call) error { return f(public(call)) })
		}}
	}
}

func run(c *engine.Call, f func(*Call) error) {
	const shownFrames = 64
	for i := range c.NumArgs() {
		RequireKnown(c, c.ArgType(i), c.Words(i))
	}
	call := &Call{call: c}
	err := call.enter(f)
	if err == nil && !call.returned && c.ResultType().Kind != ir.VoidKind {
		err = errors.New("the host function set no result")
	}
	switch {
	case call.refusal != nil:
		c.Halt(call.refusal)
	case err != nil:
		c.Halt(&Failure{Func: c.Func.Name, Stack: c.Machine.Stack(shownFrames), Err: err})
	}
}

// RequireKnown refuses the call unless each number in a value is a number and each pointer a pointer,
// so that the user's code has no other case to get wrong. Bits that were never set may be taken as zeros.
func RequireKnown(c *engine.Call, t *ir.Type, words []engine.Value) {
	for i, w := range c.Machine.Shape(t).Words {
		isPointer := words[i].Kind() == memory.Pointer && w.Scalar.Kind == ir.PointerKind
		if !isPointer && words[i].Kind() != memory.Undefined {
			words[i] = memory.Bits(c.Plain(words[i]))
		}
	}
}

func (c *Call) enter(f func(*Call) error) error {
	defer func() {
		c.call = nil
		if r := recover(); r != nil {
			panic(engine.CallerPanic{Value: r})
		}
	}()
	return f(c)
}

// ResumePanic, when deferred, gives a host function's panic its own value back.
func ResumePanic() {
	switch r := recover().(type) {
	case nil:
	case engine.CallerPanic:
		panic(r.Value)
	default:
		panic(r)
	}
}

// Try lends f the engine's call. If f is refused, so is the host function.
func (c *Call) Try(f func(*engine.Call)) error {
	switch {
	case c.call == nil:
		return errors.New("the host function has returned")
	case c.refusal != nil:
		return c.refusal
	}
	err := c.call.Try(f)
	c.refusal, _ = errors.AsType[*engine.Refusal](err)
	return err
}

// Return sets the result to the words that f gives.
func (c *Call) Return(f func(*engine.Call) []engine.Value) error {
	return c.Try(func(call *engine.Call) {
		call.Return(f(call)...)
		c.returned = true
	})
}
