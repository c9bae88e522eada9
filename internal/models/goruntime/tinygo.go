package goruntime

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// tinygoProgramModels adds an empty model for each export, which marks it as a function that code
// outside a whole program may call. One that starts the program is not called again.
func tinygoProgramModels(m *ir.Module) engine.Models {
	exports := map[*ir.Global]bool{}
	for _, g := range m.Globals {
		if isExport(g) && !leadsTo(g, m.Lookup("runtime.initAll"), map[*ir.Global]bool{}) {
			exports[g] = true
		}
	}
	return func(g *ir.Global) *engine.Model {
		if exports[g] {
			return &engine.Model{}
		}
		return tinygoModel(g)
	}
}

func leadsTo(from, to *ir.Global, seen map[*ir.Global]bool) bool {
	seen[from] = true
	return from == to || slices.ContainsFunc(from.Refs(), func(g *ir.Global) bool { return !seen[g] && leadsTo(g, to, seen) })
}

func tinygoModel(g *ir.Global) *engine.Model {
	if g.Kind != ir.Function {
		return nil
	}
	switch g.Name {
	case "runtime.alloc":
		// Its body works on a heap that is set up before initAll runs, out of our sight.
		model := engine.Known(engine.AllIgnored, func(c *engine.Call) { c.Return(allocate(c, c.Uint(0))) })
		model.Replaces = true
		return model
	case "os.runtime_args", "syscall.runtime_envs", "runtime.GC", "runtime.ReadMemStats", "runtime.SetFinalizer", "runtime.free",
		"runtime.realloc", "runtime._panic", "runtime.scheduler", "runtime.Gosched", "runtime.nanotime", "runtime.ticks",
		"internal/task.start", "internal/task.Current", "internal/task.Pause", "time.startTimer", "time.stopTimer", "time.resetTimer":
		// These read what the entry point, the allocator or the scheduler has set.
		return &engine.Model{Replaces: true}
	}
	if g.Defined {
		return nil
	}
	switch name := g.Name; {
	case name == "runtime.trackPointer":
		return engine.Known(engine.AllIgnored, func(*engine.Call) {})
	case name == "runtime.sliceCopy":
		return engine.Known(engine.Uses{engine.Escapes, engine.Escapes, engine.Ignores}, sliceCopy)
	case name == "runtime.typeAssert":
		return engine.Known(engine.AllIgnored, typeAssert)
	case name == "runtime.printstring":
		return engine.Known(engine.Uses{engine.Reads, engine.Ignores}, nil)
	case strings.HasPrefix(name, "runtime.print") && name != "runtime.printitf":
		return engine.Known(engine.AllIgnored, nil)
	case g.Attrs.Strings["tinygo-invoke"] != "":
		return &engine.Model{Eval: invoke}
	case strings.HasSuffix(name, "$typeassert") && g.Attrs.Strings["tinygo-methods"] != "":
		return engine.Known(engine.AllIgnored, implements)
	}
	return nil
}

func sliceCopy(c *engine.Call) {
	n := min(c.Uint(2), c.Uint(3))
	c.Copy(c.Arg(0), c.Arg(1), bytesOf(c, n, c.Uint(4)))
	c.ReturnUint(n)
}

// nameAt returns what follows prefix in the name of the global that p points into.
func nameAt(c *engine.Call, p value, prefix string) string {
	if g, ok := c.Object(p).Owner.(*ir.Global); ok {
		if name, ok := strings.CutPrefix(g.Name, prefix); ok {
			return name
		}
	}
	c.Refuse(engine.Unsupported, "@%s is given something other than a %q symbol", c.Func.Name, prefix)
	return ""
}

// typeName returns the name of the type that a type code stands for. The low bits of a code count
// further levels of pointer, which have no symbol of their own.
func typeName(c *engine.Call, code value) string {
	name := nameAt(c, code, "reflect/types.type:")
	if code.Bits%4 != 0 {
		c.Refuse(engine.Unsupported, "@%s on a pointer to a pointer", c.Func.Name)
	}
	return name
}

func typeAssert(c *engine.Call) {
	c.ReturnBool(!c.IsNull(c.Arg(0)) && typeName(c, c.Arg(0)) == nameAt(c, c.Arg(1), "reflect/types.typeid:"))
}

// methodsOf returns the signatures of a type's methods, and the address of the list of their
// functions. A type that has methods points to their set from the word before its code.
func methodsOf(c *engine.Call, code value) (signatures []string, functions value) {
	if typeName(c, code); code.Bits == 0 {
		return nil, value{}
	}
	word := c.PointerSize()
	set := c.LoadPointer(code.Add(-word))
	count := c.LoadUint(set, word)
	for i := range count {
		signatures = append(signatures, nameAt(c, c.LoadPointer(set.Add((1+i)*word)), ""))
	}
	return signatures, set.Add((1 + count) * word)
}

// implements is the assertion to an interface type.
func implements(c *engine.Call) {
	if c.ReturnUint(0); c.IsNull(c.Arg(0)) {
		return
	}
	signatures, _ := methodsOf(c, c.Arg(0))
	for wanted := range strings.SplitSeq(c.Func.Attrs.Strings["tinygo-methods"], "; ") {
		if !slices.Contains(signatures, wanted) {
			return
		}
	}
	c.ReturnUint(1)
}

// invoke calls a method through an interface. The method takes every argument but the type code.
func invoke(c *engine.Call) {
	at := max(c.NumArgs()-2, 0)
	require(c, !c.IsNull(c.Arg(at)))
	signatures, functions := methodsOf(c, c.Arg(at))
	method := slices.Index(signatures, c.Func.Attrs.Strings["tinygo-invoke"])
	require(c, method >= 0)
	var args []value
	for i := range c.NumArgs() {
		if i != at {
			args = append(args, c.Words(i)...)
		}
	}
	c.Return(c.Invoke(c.LoadPointer(functions.Add(uint64(method)*c.PointerSize())), args...)...)
}
