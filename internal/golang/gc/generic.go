package gc

import (
	"strconv"
	"strings"
)

// shapePrefix starts the name of a type that stands for all those with one layout. The code of a
// generic function is compiled once for each list of such types, and takes a dictionary of the real ones.
const shapePrefix = "go.shape."

// HasShapes reports whether a name is of generic code, or of a type that only such code has.
func HasShapes(name string) bool { return strings.Contains(name, shapePrefix) }

// ShapeArguments returns the list in brackets that follows a function's name in a symbol, or "".
func ShapeArguments(symbol, function string) string {
	at := strings.Index(symbol, "."+function+"["+shapePrefix)
	if at < 0 {
		return ""
	}
	list, _, closed := cutOutside(symbol[at+len("."+function+"["):], "]")
	if !closed {
		return ""
	}
	return "[" + list + "]"
}

// cutOutside is [strings.Cut] for a list of types. It passes over their own brackets, fields and tags.
func cutOutside(list, separator string) (before, after string, found bool) {
	for i, depth := 0, 0; i < len(list); i++ {
		if after, found = strings.CutPrefix(list[i:], separator); found && depth == 0 {
			return list[:i], after, true
		}
		switch list[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"':
			tag, err := strconv.QuotedPrefix(list[i:])
			if err != nil {
				return list, "", false
			}
			i += len(tag) - 1
		}
	}
	return list, "", false
}

// Dictionary returns the symbol of that for an instance such as F[int].
func Dictionary(path, instance string) string { return Symbol(path, ".dict."+instance) }

// IsDictionary reports whether a symbol is one.
func IsDictionary(symbol string) bool { return strings.Contains(symbol, "..dict.") }

// ClosureFields returns the types of the captures in the symbol of a closure's struct. Those of
// generic code end with the dictionary.
func ClosureFields(symbol string) (fields []string, ok bool) {
	rest, ok := strings.CutPrefix(symbol, "type:noalg.struct { F uintptr; X0 ")
	for more := ok; more; {
		var field string
		field, rest, more = cutOutside(rest, "; X"+strconv.Itoa(len(fields)+1)+" ")
		if !more {
			field = strings.TrimSuffix(field, " }")
		}
		fields = append(fields, field)
	}
	return fields, ok
}
