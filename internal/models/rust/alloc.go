package rust

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// shimName returns the symbol of one of the allocator's functions. Newer releases mangle them with a prefix.
func shimName(prefix, function string) string {
	if prefix == "" {
		return "__rust_" + function
	}
	return prefix + strconv.Itoa(len("__rust_"+function)) + "___rust_" + function
}

// IsAllocator reports whether a name is that of an entry point of the global allocator.
func IsAllocator(name string) bool {
	return strings.Contains(name, "__rust_") && strings.HasSuffix(name, "alloc")
}

func allocatorModel(g *ir.Global) *engine.Model {
	_, function, found := strings.Cut(g.Name, "__rust_")
	prefix, _, mangled := strings.Cut(g.Name, "7___rustc")
	if prefix += "7___rustc"; mangled {
		_, function, found = strings.Cut(g.Name[len(prefix):], "__rust_")
	} else {
		prefix = ""
	}
	if !found || g.Name != shimName(prefix, function) || g.Kind != ir.Function {
		return nil
	}
	owner := &engine.Allocator{Family: engine.Rust, Symbol: shimName(prefix, "alloc")}
	allocate := func(c *engine.Call, size, align uint64) engine.Value {
		if size == 0 || bits.OnesCount64(align) != 1 {
			c.Refuse(engine.UndefinedBehavior, "@%s of %d bytes aligned to %d", c.Func.Name, size, align)
		}
		p := c.Allocate(size, align, owner)
		c.Return(p)
		return p
	}
	model := func(args engine.Uses, eval func(*engine.Call)) *engine.Model {
		return &engine.Model{Eval: eval, Effects: engine.Effects{Known: true, Args: args, BytesOnly: true}}
	}
	switch function {
	case "alloc":
		return model(engine.AllIgnored, func(c *engine.Call) { allocate(c, c.Uint(0), c.Uint(1)) })
	case "alloc_zeroed":
		return model(engine.AllIgnored, func(c *engine.Call) { c.Fill(allocate(c, c.Uint(0), c.Uint(1)), 0, c.Uint(0)) })
	case "dealloc":
		return model(engine.Uses{engine.Escapes, engine.Ignores}, func(c *engine.Call) { c.Free(c.Arg(0), engine.Rust) })
	case "realloc":
		return model(engine.Uses{engine.Escapes, engine.Ignores}, func(c *engine.Call) {
			kept := min(c.Block(c.Arg(0), engine.Rust).Size(), c.Uint(3))
			c.Copy(allocate(c, c.Uint(3), c.Uint(2)), c.Arg(0), kept)
			c.Free(c.Arg(0), engine.Rust)
		})
	case "no_alloc_shim_is_unstable_v2":
		return engine.Known(engine.NoArgs, func(*engine.Call) {})
	}
	return nil
}

// callAllocator calls a function of the global allocator, which may be the program's own.
// block is the first argument unless it is null.
func callAllocator(c *engine.Call, function string, block engine.Value, sizes ...uint64) engine.Value {
	typ := ir.FuncOf(ir.Ptr)
	var args []engine.Value
	if !block.IsNull() {
		typ.Fields, args = append(typ.Fields, ir.Ptr), append(args, block)
	}
	for _, n := range sizes {
		typ.Fields, args = append(typ.Fields, ir.I64), append(args, memory.Bits(n))
	}
	if function == "dealloc" {
		typ.Elem = ir.Void
	}
	for _, p := range c.Invoke(c.Symbol(shimName(shimPrefix, function), typ), args...) {
		if c.IsNull(p) {
			c.Refuse(engine.ExternalCall, "@%s after the allocator has failed", c.Func.Name)
		}
		block = p
	}
	return block
}
