package evaluator

import (
	"fmt"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/host"
)

// A HostFunc stands in for a function that the module only declares, ahead of anything that
// globalopt knows of that name. It does one of three things:
//
//   - It gives a result with [HostCall.Return], unless the function is void.
//   - It refuses with [HostCall.Refuse]: this call must wait for run time. An access that memory
//     refuses does the same, whatever the function goes on to return.
//   - It fails with any other error, a diagnostic that ends the evaluation.
//
// If it panics, the panic reaches the caller of the evaluation, whose changes are undone.
type HostFunc func(*HostCall) error

// A HostCall is one call of a [HostFunc], and is valid until that returns.
type HostCall host.Call

func hostModels(functions map[string]HostFunc) engine.Models {
	return host.Models(functions, func(call *host.Call) *HostCall { return (*HostCall)(call) })
}

// Memory returns the program's memory. What the function writes is undone if its call is.
// Loading what is not known, or an integer that is made of an address, refuses the call.
func (c *HostCall) Memory() Memory { return Memory{lend: (*host.Call)(c).Try, forHost: true} }

// NumArgs returns how many arguments the call has, variadic ones included.
func (c *HostCall) NumArgs() int {
	n, _ := get(c.Memory(), bridge.NumArgs) // a call that is over has none
	return n
}

// Arg returns argument i. An argument that is not known, or an integer that is made of an address,
// has refused the call before the function is run. If there is no argument i, the call is refused
// and the result is the zero Value.
func (c *HostCall) Arg(i int) Value {
	v, _ := get(c.Memory(), func(b bridge) Value { // the refusal is remembered
		if i < 0 {
			i = b.NumArgs()
		}
		return valueOf(b.Machine, b.ArgType(i), b.Words(i))
	})
	return v
}

// Return sets the result to x, which is any value that [Value] lists. A void function ignores it.
func (c *HostCall) Return(x any) error {
	return exported((*host.Call)(c).Return(func(call *engine.Call) []engine.Value {
		if call.ResultType().Kind == ir.VoidKind {
			return nil
		}
		return bridge{Call: call}.appendWords(nil, call.ResultType(), x)
	}))
}

// Refuse says why the call must wait for run time, and returns an error for the function to return.
// A fold keeps the call and goes on. Any other evaluation ends with an [*Error]. The reason of
// both is external-call.
func (c *HostCall) Refuse(format string, args ...any) error {
	why := fmt.Sprintf(format, args...)
	return c.Memory().do(func(b bridge) { b.Refuse(engine.ExternalCall, "@%s is refused by the host: %s", b.Func.Name, why) })
}
