package intrinsic

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/varargs"
	"github.com/globalopt/globalopt/memory"
)

func memoryModel(name string) *engine.Model {
	var eval func(*engine.Call)
	args := engine.Uses{engine.Escapes, engine.Escapes, engine.Ignores}
	switch name {
	case "memcpy", "memcpy.inline", "memcpy.element.unordered.atomic":
		eval = memcpy
	case "memmove", "memmove.element.unordered.atomic":
		eval = memmove
	case "memset", "memset.inline", "memset.element.unordered.atomic":
		eval, args = memset, engine.Uses{engine.Writes, engine.Ignores}
	case "memset.pattern":
		eval = memsetPattern
	case "load.relative":
		eval = loadRelative
	case "va_start":
		eval = func(c *engine.Call) { varargs.Start(c, c.Arg(0)) }
	case "va_copy":
		eval = func(c *engine.Call) { varargs.Copy(c, c.Arg(0), c.Arg(1)) }
	case "va_end":
		eval, args = func(*engine.Call) {}, engine.AllIgnored
	default:
		return nil
	}
	model := engine.Known(args, eval)
	switch name {
	case "memcpy", "memmove":
		model.Quick, model.Effects.Bounds = engine.QuickCopy, engine.CopyBounds
	case "memset":
		model.Quick, model.Effects.Bounds = engine.QuickFill, engine.FillBounds
	}
	return model
}

// length returns the third argument of a bulk operation. The fourth is an i1 for volatile, or
// else the size of an atomic element.
func length(c *engine.Call) uint64 {
	if c.ArgType(3).Bits == 1 && c.Uint(3) != 0 && !c.Machine.Config.Process {
		c.Refuse(engine.Volatile, "a volatile @%s", c.Func.Name)
	}
	return c.Uint(2)
}

func memcpy(c *engine.Call) {
	dst, src, n := c.Arg(0), c.Arg(1), length(c)
	if dst.Kind() == memory.Pointer && dst.Tag == src.Tag && dst != src && min(dst.Bits-src.Bits, src.Bits-dst.Bits) < n {
		c.Refuse(engine.UndefinedBehavior, "memcpy between ranges that overlap")
	}
	if n > 0 {
		c.Copy(dst, src, n)
	}
}

func memmove(c *engine.Call) {
	if n := length(c); n > 0 {
		c.Copy(c.Arg(0), c.Arg(1), n)
	}
}

func memset(c *engine.Call) {
	switch n, b := length(c), c.Arg(1); {
	case n == 0:
	case b.Kind() == memory.Undefined || b.Kind() == memory.Poison:
		c.Fill(c.Arg(0), byte(b.Bits), n)
	default:
		c.Fill(c.Arg(0), byte(c.Plain(b)), n)
	}
}

func memsetPattern(c *engine.Call) {
	dst, t, count := c.Arg(0), c.ArgType(1), length(c)
	if count == 0 {
		return
	}
	c.StoreTyped(dst, t, c.Words(1))
	size := c.Machine.Layout.Size(t)
	for done := uint64(1); done < count && size > 0; done *= 2 {
		c.Copy(dst.Add(done*size), dst, min(done, count-done)*size)
	}
}

// loadRelative reads an entry of a table that holds 32-bit offsets from the table itself.
func loadRelative(c *engine.Call) {
	table := c.Arg(0)
	entry := c.Load(table.Add(uint64(c.Int(1))), 4)
	if entry.Kind() == memory.Derived {
		// The linker makes sure that the distance between the two objects fits.
		const minusOne = 1<<32 - 1
		terms := c.Machine.Derivation(entry).Terms
		for i, target := range terms[:2] {
			if target.Scale == 1 && terms[1-i] == (engine.Term{Object: table.Tag, Scale: minusOne}) && terms[2].Object == 0 {
				c.Return(engine.Value{Tag: target.Object, Bits: table.Bits + uint64(int32(entry.Bits))})
				return
			}
		}
	}
	offset := uint64(int32(c.Plain(entry)))
	if c.Machine.Config.Process {
		c.ReturnUint(c.Plain(table) + offset) // an address, in whichever object lies there
	} else {
		c.Return(table.Add(offset))
	}
}
