// Package symbol turns linkage names into the names that programmers wrote.
package symbol

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxLengthLog2 bounds a demangled name, which substitutions can make exponentially long.
const maxLengthLog2 = 10

// Name demangles a C++ or Rust name, without parameters. Any other name is returned as it is.
func Name(linkageName string) string { return demangled(linkageName, demangle.NoParams) }

// Short is like [Name], and also leaves out template arguments.
func Short(linkageName string) string {
	return demangled(linkageName, demangle.NoParams, demangle.NoTemplateParams)
}

func demangled(name string, options ...demangle.Option) string {
	name = strings.TrimPrefix(name, "\x01") // tells LLVM to add no platform prefix
	if !strings.HasPrefix(name, "_Z") && !strings.HasPrefix(name, "_R") {
		return name
	}
	options = append(options, demangle.NoABITags, demangle.NoEnclosingParams, demangle.MaxLength(maxLengthLog2))
	return demangle.Filter(name, options...)
}

// InText replaces each mangled @name in a message with its short form.
func InText(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "@_")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		end := len(after) - len(strings.TrimLeftFunc(after, isNameRune))
		name := "_" + strings.TrimRight(after[:end], ".")
		if short := Short(name); short != name {
			out.WriteString(short)
		} else {
			out.WriteString("@" + name)
		}
		text = after[len(name)-1:]
	}
}

func isNameRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '$' || r == '.'
}

// IsConstructor reports whether a linkage name is that of a C++ constructor.
func IsConstructor(linkageName string) bool {
	if strings.HasPrefix(linkageName, "??0") || strings.HasPrefix(linkageName, "??$?0") { // MSVC's mangling
		return true
	}
	if !strings.HasPrefix(linkageName, "_Z") {
		return false
	}
	name, err := demangle.ToAST(linkageName, demangle.NoParams)
	for err == nil {
		switch part := name.(type) {
		case *demangle.Typed:
			name = part.Name
		case *demangle.Qualified:
			name = part.Name
		case *demangle.Template:
			name = part.Name
		case *demangle.Constraint:
			name = part.Name
		case *demangle.TaggedName:
			name = part.Name
		case *demangle.Constructor:
			return true
		default:
			return false
		}
	}
	return false
}
