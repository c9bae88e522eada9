// Package libcxx models the parts of LLVM's C++ library that are compiled into the library and that
// start-up code calls: strings, conversions, hashing, sorting, shared ownership, the classic locale and string streams.
//
// It covers little-endian targets, with version 1 of the library's ABI, in namespace std::__1. On 32-bit
// targets it also covers version 2, in std::__2, which WebAssembly's toolchains use.
package libcxx

import (
	"cmp"
	"strings"
	"sync"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// Models returns the models for a module.
func Models(m *ir.Module) engine.Models {
	releaseIsKnown := sync.OnceValue(func() bool { return releaseIsKnown(m) })
	usesLibstdcxx := sync.OnceValue(func() bool { return usesLibstdcxx(m) })
	classes := classesOf(m)
	return func(g *ir.Global) *engine.Model {
		// The two versions name all that they share alike, but for the namespace.
		name := strings.ReplaceAll(g.Name, "St3__2", "St3__1")
		if !strings.Contains(name, "St3__1") || !cxxabi.Supports(m) || m.Layout.BigEndian {
			return nil
		}
		layout := stringLayout{pointerFirst: name != g.Name, releaseIsKnown: releaseIsKnown}
		if layout.pointerFirst && (m.Layout.PointerSize() != 4 || !releaseIsKnown()) { // version 2 may change in any release
			return nil
		}
		if g.Defined && g.Module == m {
			return replacement(g, name)
		}
		locales := localeLibrary{std: "St3__1", classes: classes, strings: cxxstring.KindOf(layout, false)}
		if layout.pointerFirst {
			locales.std = "St3__2"
		}
		hasLocales := classes != nil && releaseIsKnown() && !usesLibstdcxx()
		hasStreams := hasLocales && layout.pointerFirst && hasStreams(m)
		if model := locales.model(name); model != nil && hasLocales {
			return model
		}
		if g.Kind == ir.Variable && hasStreams {
			return cmp.Or(locales.streamTable(g.Name), variable(name))
		} else if g.Kind == ir.Variable {
			return variable(name)
		}
		sig, ok := mangled.Parse(name, classNames, mangled.Sizes)
		if !ok {
			return nil
		}
		if hasDefaultStrings(m) {
			if model := stringFunction(cxxstring.KindOf(layout, sig.Wide), g, sig); model != nil {
				return model
			}
		}
		if model := function(m, g, sig); model != nil {
			return model
		}
		model := effects(sig)
		if model != nil && hasStreams {
			model.Eval = locales.streamMember(name)
		}
		return model
	}
}

var classNames = strings.NewReplacer(
	"std::__1::basic_string<char, std::__1::char_traits<char>, std::__1::allocator<char> >", "string",
	"std::__1::allocator<char>", "allocator",
	"std::__1::__wrap_iter<char const*>", "iterator",
	"std::__1::", "",
)

func function(m *ir.Module, g *ir.Global, sig mangled.Signature) *engine.Model {
	switch sig.Scope {
	case "__shared_count", "__shared_weak_count":
		return countMember(sig.Name)
	case "mutex":
		return mutexMember(sig.Name)
	case "std::__1":
		return freeFunction(m, g, sig.Name)
	}
	return nil
}

func freeFunction(m *ir.Module, g *ir.Global, name string) *engine.Model {
	switch name {
	case "__next_prime":
		return engine.Known(engine.AllIgnored, nextPrime)
	case "__hash_memory":
		return engine.Known(engine.Uses{engine.Reads, engine.Ignores}, hashMemory)
	case "__sort":
		return sortModel(m, g.Name)
	case "__call_once":
		return engine.Known(engine.AllEscape, callOnce)
	case "__throw_bad_alloc", "__throw_runtime_error":
		return cxxabi.Thrower(strings.TrimPrefix(name, "__throw_"))
	}
	return nil
}

// replacement models the headers' test for an operand that lies within a container.
func replacement(g *ir.Global, name string) *engine.Model {
	if !strings.HasPrefix(name, "_ZNSt3__121__is_pointer_in_range") || !mangled.Takes(g, 3) {
		return nil
	}
	return cxxabi.Replacement(engine.AllEscape, func(c *engine.Call) bool {
		return cxxabi.Within(c, c.Arg(2), c.Arg(0), cxxabi.Distance(c, c.Arg(0), c.Arg(1)))
	})
}

func variable(name string) *engine.Model {
	switch name {
	case "_ZNSt3__13cinE", "_ZNSt3__14coutE", "_ZNSt3__14cerrE", "_ZNSt3__14clogE", ctypeID, collateID:
		return engine.Known(engine.NoArgs, nil)
	}
	if isLibraryScope(mangled.TableOwner(name, classNames)) {
		return engine.Known(engine.NoArgs, nil)
	}
	return nil
}

// effects bounds the functions that stay at run time. Only what the library itself compiles is
// listed: any other name in std may be a program's own instantiation, which can do anything.
func effects(sig mangled.Signature) *engine.Model {
	switch sig.Scope + "::" + sig.Name {
	case "locale::global":
		return &engine.Model{Effects: engine.Effects{Known: true, Locale: true}}
	case "std::__1::__libcpp_verbose_abort", "std::__1::__throw_system_error", "std::__1::to_chars",
		"std::__1::system_category", "std::__1::generic_category":
		return engine.Known(engine.AllEscape, nil)
	}
	if isLibraryScope(sig.Scope) {
		return engine.Known(engine.AllEscape, nil)
	}
	return nil
}

func isLibraryScope(scope string) bool {
	const traits, allocator = "<char, char_traits<char> >", "<char, char_traits<char>, allocator >"
	switch scope {
	case "string", "locale", "ios_base", "ios_base::Init", "basic_ios" + traits, "basic_streambuf" + traits,
		"basic_istream" + traits, "basic_istream" + traits + "::sentry", "basic_iostream" + traits,
		"basic_ostream" + traits, "basic_ostream" + traits + "::sentry", "basic_stringbuf" + allocator,
		"basic_istringstream" + allocator, "basic_ostringstream" + allocator, "basic_stringstream" + allocator,
		"__shared_count", "__shared_weak_count", "chrono::system_clock", "chrono::steady_clock", "random_device",
		"mutex", "recursive_mutex", "__shared_mutex_base", "condition_variable":
		return true
	}
	return false
}
