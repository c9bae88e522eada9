package libstdcxx

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// effects bounds the functions that stay at run time. Only what the library itself compiles is
// listed: any other name in std may be a program's own instantiation, which can do anything.
func effects(sig mangled.Signature) *engine.Model {
	switch sig.Scope {
	case "std::ios_base::Init":
		return &engine.Model{Effects: engine.Effects{Known: true, Args: engine.AllIgnored, SetsUpStreams: true}}
	case "std::locale":
		return &engine.Model{Effects: engine.Effects{Known: true, Locale: sig.Name == "global"}}
	case "std::thread":
		return &engine.Model{Effects: engine.Effects{Known: true, Threads: sig.Name == "_M_start_thread"}}
	case "std":
		return freeEffects(sig)
	case "ostream":
		return engine.Known(insertionUses(sig.Params), nil)
	}
	if isLibraryScope(sig.Scope) {
		return engine.Known(engine.AllEscape, nil)
	}
	return nil
}

func isLibraryScope(scope string) bool {
	switch scope {
	case "ostream", "istream", "iostream", "ios", "streambuf", "stringbuf", "istringstream", "ostringstream", "stringstream",
		"istream::sentry", "ostream::sentry", "std::ios_base", "std::__basic_file<char>",
		"std::basic_filebuf" + withTraits, "std::basic_ifstream" + withTraits,
		"std::basic_ofstream" + withTraits, "std::basic_fstream" + withTraits,
		"std::locale::id", "std::locale::facet", "std::ctype<char>", "std::__cxx11::numpunct<char>", "std::__cxx11::collate<char>",
		"std::string", "std::string::_Rep", "std::basic_string" + withAllocator,
		"std::chrono::_V2::system_clock", "std::chrono::_V2::steady_clock", "std::random_device",
		"std::condition_variable", "std::thread::_State", "std::_V2", "std::_V2::error_category",
		"std::__exception_ptr::exception_ptr", "std::regex_error", "std::system_error", "std::type_info",
		"std::filesystem", "std::filesystem::__cxx11::path", "std::filesystem::__cxx11::path::_List",
		"std::filesystem::__cxx11::path::_List::_Impl_deleter":
		return true
	}
	return false
}

func freeEffects(sig mangled.Signature) *engine.Model {
	switch sig.Name {
	case "operator<<", "__ostream_insert", "endl", "ends", "flush":
		if len(sig.Params) > 0 && sig.Params[0] == "ostream&" && isLibraryOperand(sig.Params[1:]) {
			return engine.Known(insertionUses(sig.Params[1:]), nil)
		}
	case "operator>>", "getline", "ws", "__istream_extract":
		if len(sig.Params) > 0 && sig.Params[0] == "istream&" && isLibraryOperand(sig.Params[1:]) {
			return engine.Known(engine.AllEscape, nil)
		}
	case "use_facet", "has_facet", "__try_use_facet", "to_chars", "from_chars", "rethrow_exception":
		return engine.Known(engine.AllEscape, nil)
	case "__glibcxx_assert_fail":
		return engine.Known(engine.Uses{engine.Reads}, nil)
	}
	if strings.HasPrefix(sig.Name, "__throw_") {
		return engine.Known(engine.Uses{engine.Reads}, nil)
	}
	return nil
}

// isLibraryOperand reports whether a stream operator's parameters name no type of the program's.
func isLibraryOperand(params []string) bool {
	for _, param := range params {
		for word := range strings.FieldsFuncSeq(param, func(r rune) bool { return strings.ContainsRune(" *&()", r) }) {
			switch word {
			case "const", "signed", "unsigned", "char", "short", "int", "long", "bool", "float", "double", "void",
				"string":
			default:
				if _, ok := manipulator(word); !ok {
					return false
				}
			}
		}
	}
	return true
}

// insertionUses returns the uses of a stream and of the parameters that are written to it.
func insertionUses(params []string) engine.Uses {
	if len(params) > 0 {
		switch params[0] {
		case "char const*", "signed char const*", "unsigned char const*":
			return engine.Uses{engine.Escapes, engine.Reads}
		case "string const&":
			return engine.Uses{engine.Escapes, engine.ReadsDeep}
		}
	}
	return engine.AllEscape
}
