// Package rust models the allocator's entry points, and the compiled parts of Rust's standard
// library that start-up code calls.
//
// The allocator's contract is stable. The rest has no stable ABI, so it is evaluated only where a
// symbol's crate hash proves that it comes from the very build that the models were checked against.
package rust

import (
	"math/bits"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// The crates of Rust 1.95.0 for x86_64-unknown-linux-gnu, as symbols name them.
const (
	coreCrate  = "CsgEmfK2I1SDS_4core"
	allocCrate = "CslNYArtu3iFV_5alloc"
	stdCrate   = "CsjrHSEGnQ3l9_3std"
	shimPrefix = "_RNvCsfLfy6EI15iL_7___rustc"
)

// maxLengthLog2 bounds a demangled name, which back-references can make exponentially long.
const maxLengthLog2 = 10

// Models returns the models for a module.
func Models(m *ir.Module) engine.Models {
	handlesPanics := sync.OnceValue(func() bool { return definesPanicHandler(m) })
	return func(g *ir.Global) *engine.Model {
		if model := allocatorModel(g); model != nil {
			return model
		}
		if g.Defined && g.Module == m {
			return replacement(g)
		}
		if run := stringWriter(g.Name); run != nil {
			return engine.Known(engine.AllEscape, run)
		}
		if g.Name == "rust_eh_personality" {
			return engine.Known(engine.AllEscape, nil)
		}
		if !strings.HasPrefix(g.Name, "_R") && !isLegacyName(g.Name) {
			return nil
		}
		path := demangle.Filter(g.Name, demangle.MaxLength(maxLengthLog2))
		model := effects(g.Name, path)
		if model == nil {
			return nil
		}
		if isPinned(m, g.Name) {
			model.Eval = function(path)
		}
		if handlesPanics() {
			model.Effects = engine.Effects{}
		}
		return model
	}
}

// isLegacyName reports whether a name ends in the hash of Rust's older mangling.
func isLegacyName(name string) bool {
	const hash = len("17h0123456789abcdefE")
	return strings.HasPrefix(name, "_ZN") && len(name) > hash && strings.HasPrefix(name[len(name)-hash:], "17h")
}

func isPinned(m *ir.Module, name string) bool {
	return m.Triple == "x86_64-unknown-linux-gnu" &&
		(strings.Contains(name, coreCrate) || strings.Contains(name, allocCrate) || strings.Contains(name, stdCrate))
}

func function(path string) func(*engine.Call) {
	switch path {
	case "std::panicking::panic_count::GLOBAL_PANIC_COUNT":
		// It is read only to ask whether this thread is panicking, which folded code never is.
		return func(c *engine.Call) { c.StoreUint(c.Arg(0), word, 0) }
	case "<std::sys::sync::once::futex::Once>::call":
		return callOnce
	}
	for _, find := range []func(string) func(*engine.Call){vecFunction, textFunction, formatFunction} {
		if run := find(path); run != nil {
			return run
		}
	}
	return nil
}

// IsPanicCount reports whether g is the library's count of the threads that are panicking.
func IsPanicCount(g *ir.Global) bool {
	return strings.Contains(g.Name, "3std9panicking11panic_count18GLOBAL_PANIC_COUNT")
}

// replacement models the overlap check of debug builds, which compares the addresses of two objects.
func replacement(g *ir.Global) *engine.Model {
	if !strings.Contains(g.Name, "4core9ub_checks23maybe_is_nonoverlapping7runtime") || len(g.Content.Fields) != 4 {
		return nil
	}
	model := engine.Known(engine.AllEscape, func(c *engine.Call) {
		p, q := c.Arg(0), c.Arg(1)
		high, size := bits.Mul64(c.Uint(2), c.Uint(3))
		for _, end := range []engine.Value{p, q} {
			if high != 0 || size > 0 && (end.Kind() != memory.Pointer || size > c.Object(end).Size()-min(end.Bits, c.Object(end).Size())) {
				c.Refuse(engine.NeedsAddress, "@%s on a range that is not within an object", c.Func.Name)
			}
		}
		c.ReturnBool(p.Tag != q.Tag || max(p.Bits, q.Bits)-min(p.Bits, q.Bits) >= size)
	})
	model.Replaces = true
	return model
}

// word is the size of a pointer in the pinned build.
const word = 8

// callOnce runs the closure of a Once that nothing has started.
func callOnce(c *engine.Call) {
	const complete, running, incomplete, callMutSlot = 0, 1, 3, 4
	state := c.Arg(0)
	switch c.LoadUint(state, 4) {
	case complete:
	case incomplete:
		c.StoreUint(state, 4, running)
		report := scratch(c, 8) // the state to leave, and whether the Once was poisoned
		c.Invoke(c.LoadPointer(c.Arg(3).Add(callMutSlot*word)), c.Arg(2), report)
		c.Store(state, 4, c.Load(report, 4))
		c.Free(report, engine.Transient)
	default:
		c.Refuse(engine.ExternalCall, "@%s on a Once that is running or poisoned", c.Func.Name)
	}
}

// scratch returns zeroed memory that stands for a library function's stack. The caller frees it.
func scratch(c *engine.Call, size uint64) engine.Value {
	p := c.Allocate(size, word, &engine.Allocator{Family: engine.Transient})
	c.Fill(p, 0, size)
	return p
}
