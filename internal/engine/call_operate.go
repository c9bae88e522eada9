package engine

import "github.com/globalopt/globalopt/internal/ir"

// Operate evaluates an integer instruction on one-word operands of any kind, addresses included.
// from and to are the widths of the operands and of the result.
func (c *Call) Operate(in *ir.Inst, from, to int, a, b Value) Value {
	v, err := c.Machine.taggedScalar(in, from, to, a, b)
	c.Check(err)
	return v
}
