package libc

import (
	"fmt"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/varargs"
)

// arguments returns the words of the next variadic argument, which the format says has type t.
type arguments func(t *ir.Type) []value

// argumentsFrom reads the call's own arguments, starting at i.
func (c call) argumentsFrom(i int) arguments {
	return func(t *ir.Type) []value {
		if i >= c.NumArgs() {
			c.undefined("the format needs more arguments than there are")
		}
		if !c.passesAs(c.ArgType(i), t) {
			c.undefined(fmt.Sprintf("argument %d is %s where the format needs %s", i+1, c.ArgType(i), t))
		}
		i++
		return c.Words(i - 1)
	}
}

// passesAs reports whether an argument of one type is read correctly as another. An integer in a
// wider register is, as when a long is printed with %d.
func (c call) passesAs(given, wanted *ir.Type) bool {
	if given.Kind == ir.FloatKind || !given.IsScalar() || wanted.Kind == ir.FloatKind {
		return given.Equal(wanted)
	}
	layout := c.Machine.Layout
	have, need := layout.Bits(given), layout.Bits(wanted)
	return have == need || need < have && have <= layout.PointerBits(0)
}

// argumentList reads the va_list that is argument i.
func (c call) argumentList(i int) arguments {
	list := varargs.Argument(c.Call, i)
	return func(t *ir.Type) []value { return varargs.Next(c.Call, list, t) }
}
