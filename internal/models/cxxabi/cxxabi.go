// Package cxxabi models the run-time support of the Itanium C++ ABI, which libstdc++ and libc++
// share: operator new and delete, guards, type information, exceptions and the standard exception
// classes.
//
// Whatever can outlive start-up has the bytes that the real library would have left, since the real
// library takes over at run time. An exception in flight cannot: it folds from its allocation to
// the end of its last handler, or not at all.
package cxxabi

import (
	"slices"
	"strings"
	"sync"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// Models returns the models for a module.
func Models(m *ir.Module) engine.Models {
	usesLibcxx := sync.OnceValue(func() bool { return usesLibcxx(m) })
	return func(g *ir.Global) *engine.Model {
		if !strings.HasPrefix(g.Name, "_") || !Supports(m) {
			return nil
		}
		if g.Kind == ir.Variable {
			return variable(m, g.Name)
		}
		if operation, ok := strings.CutPrefix(g.Name, "__cxa_guard_"); ok {
			return guardModel(m, operation, usesLibcxx())
		}
		if op, ok := parseOperator(g.Name); ok {
			return op.bind(m).model()
		}
		if model := classMember(g.Name); model != nil {
			return model
		}
		return supportFunction(g.Name)
	}
}

// Supports reports whether the module's target has the ABI that is modelled. Microsoft's differs
// throughout, and Fuchsia's virtual tables hold offsets.
func Supports(m *ir.Module) bool {
	size := m.Layout.PointerSize()
	return (size == 4 || size == 8) && !strings.Contains(m.Triple, "msvc") && !strings.Contains(m.Triple, "fuchsia")
}

func usesLibcxx(m *ir.Module) bool {
	return slices.ContainsFunc([]string{"apple", "android", "freebsd", "wasm"}, func(system string) bool {
		return strings.Contains(m.Triple, system)
	}) || slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return strings.Contains(g.Name, "St3__1") })
}

func supportFunction(name string) *engine.Model {
	switch name {
	case "__gxx_personality_v0", "__gxx_personality_sj0", "__gxx_personality_seh0":
		return &engine.Model{Catches: catches, Effects: engine.Effects{Known: true}}
	case "__dynamic_cast":
		return engine.Known(engine.AllEscape, dynamicCast)
	case "__cxa_allocate_exception":
		return engine.Known(engine.AllIgnored, func(c *engine.Call) { c.Return(newException(c, c.Uint(0)).object()) })
	case "__cxa_free_exception":
		return engine.Known(engine.AllEscape, func(c *engine.Call) { exceptionOf(c, c.Arg(0)).free() })
	case "__cxa_throw":
		return engine.Known(engine.AllEscape, func(c *engine.Call) { exceptionOf(c, c.Arg(0)).throw(c.Arg(1), c.Arg(2)) })
	case "__cxa_get_exception_ptr":
		return engine.Known(engine.AllEscape, func(c *engine.Call) { c.Return(exceptionAt(c, c.Arg(0)).get(adjustedField)) })
	case "__cxa_begin_catch":
		return engine.Known(engine.AllEscape, beginCatch).CallingNothing()
	case "__cxa_end_catch":
		return engine.Known(engine.NoArgs, endCatch)
	case "__cxa_rethrow":
		return engine.Known(engine.NoArgs, rethrow)
	case "_ZSt19uncaught_exceptionsv":
		return engine.Known(engine.NoArgs, func(c *engine.Call) { c.ReturnUint(addUncaught(c, 0)) })
	case "_ZSt18uncaught_exceptionv":
		return engine.Known(engine.NoArgs, func(c *engine.Call) { c.ReturnUint(min(addUncaught(c, 0), 1)) })
	case "__cxa_bad_cast":
		return Thrower("bad_cast")
	case "__cxa_bad_typeid":
		return Thrower("bad_typeid")
	case "__cxa_throw_bad_array_new_length":
		return Thrower("bad_array_new_length")
	case "__cxa_pure_virtual", "__cxa_deleted_virtual":
		return engine.Known(engine.NoArgs, func(c *engine.Call) {
			c.Refuse(engine.UndefinedBehavior, "call of a pure or deleted virtual function")
		})
	case "_ZSt9terminatev", "__cxa_call_unexpected", "__cxa_call_terminate", "_Unwind_Resume", "__gcc_personality_v0",
		"_ZSt13set_terminatePFvvE", "_ZSt13get_terminatev", "_ZSt15set_new_handlerPFvvE", "_ZSt15get_new_handlerv",
		"_ZSt17current_exceptionv", "__cxa_current_exception_type", "__cxa_init_primary_exception", "__cxa_demangle":
		return engine.Known(engine.AllEscape, nil)
	}
	return nil
}

// variable models the library's type information and virtual tables, and std::nothrow.
func variable(m *ir.Module, name string) *engine.Model {
	switch {
	case name == "_ZSt7nothrow" || strings.HasPrefix(name, abiTablePrefix):
		return engine.Known(engine.NoArgs, nil)
	case name == emptyMessage:
		return engine.Known(engine.NoArgs, func(c *engine.Call) { c.Fill(c.Arg(0), 0, c.Object(c.Arg(0)).Size()) })
	case strings.HasPrefix(name, "_ZTI"):
		return libraryTypeModel(m, name[len("_ZTI"):])
	case strings.HasPrefix(name, "_ZTV"):
		if class := classNamed(name[len("_ZTV"):]); class != nil {
			return engine.Known(engine.NoArgs, class.fillTable)
		}
	}
	return nil
}

// SizeType returns the type of size_t.
func SizeType(c *engine.Call) *ir.Type { return ir.Int(c.Machine.Layout.PointerBits(0)) }

// PointerType returns the type of void* in the module's dialect.
func PointerType(c *engine.Call) *ir.Type { return c.Machine.Module.PointerTo(ir.I8, 0) }

// Offset returns the pointer n bytes, which may be negative, from p.
func Offset(c *engine.Call, p engine.Value, n int64) engine.Value {
	p = p.Add(uint64(n))
	p.Bits &= ^uint64(0) >> (64 - 8*c.PointerSize())
	return p
}

// LoadOffset returns the ptrdiff_t at p.
func LoadOffset(c *engine.Call, p engine.Value) int64 {
	return engine.SignExtend(c.LoadUint(p, c.PointerSize()), 8*int(c.PointerSize()))
}

// Distance returns how many bytes end lies past start, within one object.
func Distance(c *engine.Call, start, end engine.Value) uint64 {
	if start.IsNull() && end.IsNull() {
		return 0
	}
	if c.Object(start) != c.Object(end) || start.Tag != end.Tag || end.Bits < start.Bits {
		c.Refuse(engine.UndefinedBehavior, "@%s is given two pointers that are not a range", c.Func.Name)
	}
	return end.Bits - start.Bits
}

// Within reports whether p points into the n bytes at start. Pointers into different objects never
// do, although the order of their addresses, which the headers compare, is not known.
func Within(c *engine.Call, p, start engine.Value, n uint64) bool {
	if p.IsNull() || start.IsNull() {
		return false
	}
	if g, h := c.Machine.GlobalAt(p), c.Machine.GlobalAt(start); g != h && g != nil && h != nil && g.Constant && h.Constant {
		c.Refuse(engine.NeedsAddress, "@%s on two constants, which the linker may merge", c.Func.Name)
	}
	return Exact(c, p).Tag == Exact(c, start).Tag && p.Bits-start.Bits < n
}

// Replacement returns a model that wins over the body that a header gives a function.
func Replacement(args engine.Uses, holds func(*engine.Call) bool) *engine.Model {
	model := engine.Known(args, func(c *engine.Call) { c.ReturnBool(holds(c)) })
	model.Replaces = true
	return model
}

// Exact returns p, and refuses unless it is null or an address that == can compare.
func Exact(c *engine.Call, p engine.Value) engine.Value {
	if p.Kind() != memory.Pointer && !c.IsNull(p) {
		c.Refuse(engine.NeedsAddress, "@%s is given a pointer that was made from an integer", c.Func.Name)
	}
	return p
}

// Procedure returns the model of a member that returns nothing, or this as ARM's constructors do.
func Procedure(args engine.Uses, run func(c *engine.Call, this engine.Value)) *engine.Model {
	return engine.Known(args, func(c *engine.Call) {
		run(c, c.Arg(0))
		c.Return(c.Arg(0))
	})
}

// Trivial returns the model of a constructor or destructor that does nothing.
func Trivial() *engine.Model {
	return Procedure(engine.AllIgnored, func(*engine.Call, engine.Value) {})
}
