// Package varargs lays out variadic arguments as the target's ABI does.
//
// Clang expands va_arg into a walk over the va_list, so the list and the memory that it points to
// have to be real. Both the walk and [Next] then read the same bytes.
package varargs

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// Start fills the va_list at list with the variadic arguments of the function that makes the call.
func Start(c *engine.Call, list engine.Value) {
	a, args := abiOf(c), slices.Clone(c.Variadic())
	for i, arg := range args {
		if a.byAddress(c, arg.Type) {
			p := c.Alloca(c.Machine.Layout.Size(arg.Type), areaAlign)
			c.StoreTyped(p, arg.Type, arg.Words)
			args[i] = engine.Argument{Type: ir.Ptr, Words: []engine.Value{p}}
		}
	}
	if a.registers {
		args = startRegisters(c, list, args)
	}
	for _, field := range a.exhausted {
		c.StoreUint(list.Add(field.offset), field.size, field.value)
	}
	offsets, end := make([]uint64, len(args)), uint64(0)
	for i, arg := range args {
		t, align := arg.Type, uint64(0)
		if a.copies(arg) {
			t, align = arg.Attrs.ByVal, arg.Attrs.Align
		}
		offsets[i], end = a.place(c, end, t, align)
	}
	area := c.Alloca(end, areaAlign)
	for i, arg := range args {
		if p := area.Add(offsets[i]); a.copies(arg) {
			c.Copy(p, arg.Words[0], c.Machine.Layout.Size(arg.Attrs.ByVal))
		} else {
			c.StoreTyped(p, arg.Type, arg.Words)
		}
	}
	c.StorePointer(list.Add(a.stackField), area)
}

// Copy is va_copy.
func Copy(c *engine.Call, dst, src engine.Value) { c.Copy(dst, src, abiOf(c).listSize(c)) }

// Next returns the words of the next argument, of type t, and advances the va_list at list.
func Next(c *engine.Call, list engine.Value, t *ir.Type) []engine.Value {
	a := abiOf(c)
	if a.byAddress(c, t) {
		return c.LoadTyped(Next(c, list, ir.Ptr)[0], t)
	}
	if a.registers {
		if p, ok := nextRegister(c, list, t); ok {
			return c.LoadTyped(p, t)
		}
	}
	field := list.Add(a.stackField)
	next := c.LoadPointer(field)
	area := c.Object(next)
	if next.Kind() != memory.Pointer {
		c.Refuse(engine.NeedsAddress, "a va_list that holds a computed address")
	}
	offset, end := a.place(c, next.Bits, t, 0)
	if end > area.Size() {
		c.Refuse(engine.UndefinedBehavior, "va_arg reads past the last argument")
	}
	words := c.LoadTyped(area.Pointer().Add(offset), t)
	c.StorePointer(field, area.Pointer().Add(end))
	return words
}

// Argument returns a list for [Next] from argument i, which has the C type va_list.
func Argument(c *engine.Call, i int) engine.Value {
	if abiOf(c).size > 0 {
		return c.Arg(i)
	}
	list := c.Alloca(c.PointerSize(), c.PointerSize())
	c.StorePointer(list, c.Arg(i))
	return list
}
