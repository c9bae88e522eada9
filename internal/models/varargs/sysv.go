package varargs

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// On x86-64 clang splits a small struct into scalars, so only the real assignment of registers
// puts its halves where the walk looks for them.

// A bank is a run of saved registers of one class.
type bank struct{ field, start, end uint64 }

var banks = [...]bank{
	{field: 0, start: 0, end: 48},   // rdi to r9
	{field: 4, start: 48, end: 176}, // xmm0 to xmm7
}

const saveAreaField = 16

// classify returns the bank that holds a type, and how many of its bytes that takes.
func classify(c *engine.Call, t *ir.Type) (index int, bytes uint64, ok bool) {
	size := c.Machine.Layout.Size(t)
	switch t.Kind {
	case ir.IntKind, ir.PointerKind:
		return 0, ir.AlignUp(size, 8), size <= 16
	case ir.FloatKind, ir.VectorKind:
		return 1, 16, size <= 16 && t.Name != ir.FP80.Name
	}
	c.Refuse(engine.Unsupported, "a variadic function with an argument of type %s", t)
	return 0, 0, false
}

// startRegisters fills the register save area, and returns the arguments left for the stack.
func startRegisters(c *engine.Call, list engine.Value, args []engine.Argument) (rest []engine.Argument) {
	next := [...]uint64{banks[0].start, banks[1].start}
	take := func(t *ir.Type, attrs ir.ParamAttrs) (offset uint64, ok bool) {
		i, bytes, ok := classify(c, t)
		if !ok || attrs.ByVal != nil || next[i]+bytes > banks[i].end {
			return 0, false
		}
		next[i] += bytes
		return next[i] - bytes, true
	}
	for _, param := range c.Machine.Top().Graph().Body.Params {
		take(param.Typ, param.Attrs)
	}
	for i, b := range banks {
		c.StoreUint(list.Add(b.field), 4, next[i])
	}
	area := c.Alloca(banks[1].end, 16)
	c.StorePointer(list.Add(saveAreaField), area)
	for _, arg := range args {
		if offset, ok := take(arg.Type, arg.Attrs); ok {
			c.StoreTyped(area.Add(offset), arg.Type, arg.Words)
		} else {
			rest = append(rest, arg)
		}
	}
	return rest
}

// nextRegister returns the address of the next argument, if it came in a register.
func nextRegister(c *engine.Call, list engine.Value, t *ir.Type) (engine.Value, bool) {
	i, bytes, ok := classify(c, t)
	field := list.Add(banks[i].field)
	offset := c.LoadUint(field, 4)
	if !ok || offset+bytes > banks[i].end {
		return engine.Value{}, false
	}
	c.StoreUint(field, 4, offset+bytes)
	return c.LoadPointer(list.Add(saveAreaField)).Add(offset), true
}
