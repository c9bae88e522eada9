package rust

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// effects bounds a symbol of the standard library, or returns nil. An instantiation for another
// crate's type may run that crate's code, so every path in the name must be one that is listed.
func effects(name, path string) *engine.Model {
	if path == name || len(path) >= 1<<maxLengthLog2 {
		return nil
	}
	if isLegacyName(name) { // it does not show its type arguments
		if !hasPrefix(path, "core::panicking::", "std::env::_", "std::io::stdio::_", "std::sys::sync::", "std::panicking::panic_count::") {
			return nil
		}
	}
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune("<>()[]&*,; ", r) }) {
		if strings.Index(part, "::") > 0 && !isBounded(part) {
			return nil
		}
	}
	switch path {
	case "std::env::_var", "std::env::_var_os":
		return engine.Known(engine.Uses{engine.Escapes, engine.Reads, engine.Ignores}, nil)
	}
	return engine.Known(engine.AllEscape, nil)
}

func isBounded(path string) bool {
	return hasPrefix(path, "core::", "alloc::", "hashbrown::", "std::env::", "std::io::stdio::", "std::io::error::",
		"std::sys::sync::", "std::sync::", "std::sys::random::", "std::hash::random::", "std::time::", "std::ffi::",
		"std::panicking::panic_count::", "std::thread::local::panic_access_error")
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// definesPanicHandler reports whether a panic in the library would come back into this module.
func definesPanicHandler(m *ir.Module) bool {
	return slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		return g.Defined && strings.HasSuffix(g.Name, "rust_begin_unwind")
	})
}

// IsMain reports whether g is a Rust program's main, which the C main of m passes to the runtime.
func IsMain(m *ir.Module, g *ir.Global) bool {
	main := m.Lookup("main")
	return g.Kind == ir.Function && main != nil && strings.Contains(g.Name, "4main") && slices.Contains(main.Refs(), g) &&
		slices.ContainsFunc(main.Refs(), func(ref *ir.Global) bool { return strings.Contains(ref.Name, "3std2rt") })
}
