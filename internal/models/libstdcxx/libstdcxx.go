// Package libstdcxx models the parts of GNU's C++ library that are compiled into the library and
// that start-up code calls: strings, the nodes of trees and lists, hashing, and string streams.
//
// The results are those of release 11 and later with the C++11 ABI, down to capacities, bucket
// counts and the shape of a tree, because the real library goes on from them at run time.
package libstdcxx

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// Models returns the models for a module.
func Models(m *ir.Module) engine.Models {
	return func(g *ir.Global) *engine.Model {
		switch {
		case !strings.HasPrefix(g.Name, "_Z") || !cxxabi.Supports(m):
			return nil
		case g.Defined && g.Module == m:
			return replacement(m, g.Name)
		case g.Kind == ir.Variable:
			return variable(m, g.Name)
		}
		sig, ok := mangled.Parse(g.Name, classNames, nestedNames)
		if !ok {
			return nil
		}
		if model := function(m, g, sig); model != nil {
			return model
		}
		return effects(sig)
	}
}

const (
	withTraits    = "<char, std::char_traits<char> >"
	withAllocator = "<char, std::char_traits<char>, std::allocator<char> >"
)

var classNames = strings.NewReplacer(
	"std::__cxx11::basic_string"+withAllocator, "string",
	"std::__cxx11::basic_stringbuf"+withAllocator, "stringbuf",
	"std::__cxx11::basic_istringstream"+withAllocator, "istringstream",
	"std::__cxx11::basic_ostringstream"+withAllocator, "ostringstream",
	"std::__cxx11::basic_stringstream"+withAllocator, "stringstream",
	"std::basic_string_view"+withTraits, "view",
	"std::basic_streambuf"+withTraits, "streambuf",
	"std::basic_ios"+withTraits, "ios",
	"std::basic_istream"+withTraits, "istream", "std::istream", "istream",
	"std::basic_ostream"+withTraits, "ostream", "std::ostream", "ostream",
	"std::basic_iostream"+withTraits, "iostream", "std::iostream", "iostream",
	"std::allocator<char>", "allocator",
	"std::initializer_list<char>", "list",
)

var nestedNames = strings.NewReplacer(
	"__gnu_cxx::__normal_iterator<char*, string >", "iterator",
	"__gnu_cxx::__normal_iterator<char const*, string >", "iterator",
	"string::__sv_wrapper", "view",
)

func function(m *ir.Module, g *ir.Global, sig mangled.Signature) *engine.Model {
	switch sig.Scope {
	case "string", "string::_Alloc_hider", "view":
		return stringMember(m, g)
	case "allocator":
		if sig.Name == "allocator" || sig.Name == "~allocator" {
			return cxxabi.Trivial()
		}
	case "std::__detail::_List_node_base":
		return listMember(sig.Name).CallingNothing()
	case "std::__detail::_Prime_rehash_policy":
		return rehashMember(g, sig.Name).CallingNothing()
	case "std::condition_variable":
		return conditionMember(m, sig.Name)
	case "std":
		if model := freeFunction(sig); model != nil {
			return model
		}
	}
	if sig.Scope == "std::"+sig.Name && sig.Member() == sig.Name+"(string const&)" {
		return cxxabi.Constructor(sig.Name, func(c *engine.Call, p engine.Value) []byte { return narrow.Open(c, p).Bytes() })
	}
	return streamFunction(m, g, sig)
}

func freeFunction(sig mangled.Signature) *engine.Model {
	switch class, throws := strings.CutPrefix(sig.Name, "__throw_"); {
	case class == "out_of_range_fmt":
		return engine.Known(engine.Uses{engine.Reads}, throwFormatted)
	case throws:
		return cxxabi.Thrower(class)
	case sig.Name == "_Hash_bytes":
		return engine.Known(engine.Uses{engine.Reads, engine.Ignores}, hashBytes)
	}
	return treeFunction(sig.Name).CallingNothing()
}

func variable(m *ir.Module, name string) *engine.Model {
	switch name {
	case "_ZSt3cin", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", "_ZSt4wcin", "_ZSt5wcout", "_ZSt5wcerr", "_ZSt5wclog",
		"_ZSt11__once_call", "_ZSt15__once_callable", "_ZNSt5ctypeIcE2idE":
		return engine.Known(engine.NoArgs, nil)
	}
	if model := streamTable(m, name); model != nil || !isLibraryScope(mangled.TableOwner(name, classNames)) {
		return model
	}
	return engine.Known(engine.NoArgs, nil)
}

// refuseByRelease keeps a call whose outcome depends on the release that is linked, which the module
// does not name.
func refuseByRelease(c *engine.Call, circumstance string) {
	c.Refuse(engine.ExternalCall, "@%s %s, where releases differ", c.Func.Name, circumstance)
}

// conditionMember folds the constructor, which clears a pthread_cond_t.
func conditionMember(m *ir.Module, name string) *engine.Model {
	const size = 48 // in glibc and musl, on every processor
	if name != "condition_variable" || !strings.Contains(m.Triple, "linux") {
		return nil
	}
	return cxxabi.Procedure(engine.Uses{engine.Writes}, func(c *engine.Call, this engine.Value) { c.Fill(this, 0, size) })
}
