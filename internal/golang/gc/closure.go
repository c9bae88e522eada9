package gc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
)

// NamesInlinedClosures reports whether a copy that inlining makes of a closure is named after the calls that led to it.
func (r Release) NamesInlinedClosures() bool { return r == go126 }

// MapSetterPrefix starts the name of each function to which the literal of a large map is moved from "init".
const MapSetterPrefix = "map.init."

const copyMark = "#"

// Copies returns the functions in the object of the package at path that have the name of another.
//
// Inlining copies closures, and may build the arguments of one call into a copy. Go 1.26 names a
// copy after the calls that led to it. Go 1.27 gives it the name of the original, and tells them
// apart by hash. There the original is the only one of its name that its parent's original uses.
func Copies(object *goobj.Object, path string) []goobj.Ref {
	originals, all := map[string]goobj.Ref{}, []goobj.Ref(nil)
	for ref, s := range object.Definitions() {
		switch {
		case s.Kind != goobj.Text || s.ABI != goobj.GoABI:
		case s.Hash == nil || isOfVariable(path, s.Name):
			originals[s.Name] = ref
		default:
			all = append(all, ref)
		}
	}
	children := map[string]map[string]*goobj.Symbol{} // by the name of the parent, and then their own
	var original func(name string) *goobj.Symbol
	original = func(name string) *goobj.Symbol {
		parent := name[:max(strings.LastIndexAny(name, ".-"), 0)]
		if ref, ok := originals[name]; ok || parent == "" {
			return object.Resolve(ref)
		}
		if children[parent] == nil {
			children[parent] = closuresOf(object, original(parent))
		}
		return children[parent][name]
	}
	return slices.DeleteFunc(all, func(ref goobj.Ref) bool { return original(object.Resolve(ref).Name) == object.Resolve(ref) })
}

// MarkCopies gives each of an object's [Copies] a name of its own, in memory.
func MarkCopies(object *goobj.Object, copies []goobj.Ref) {
	for i, ref := range copies {
		object.Resolve(ref).Name += copyMark + strconv.Itoa(i)
	}
}

// isOfVariable recognizes the outermost closures in the values of variables. Only data may use one,
// but it has no copies, since the function that sets the variables is never inlined.
func isOfVariable(path, name string) bool {
	number, ok := strings.CutPrefix(name, Symbol(path, "init.func"))
	return ok && strings.Trim(number, "0123456789") == ""
}

// closuresOf returns the closures that a function uses, by name. A name that several have gives nil.
func closuresOf(object *goobj.Object, function *goobj.Symbol) map[string]*goobj.Symbol {
	found := map[string]*goobj.Symbol{}
	if function == nil {
		return found
	}
	for _, reloc := range function.Relocs {
		s := object.Resolve(reloc.Target)
		if s != nil && strings.HasSuffix(s.Name, "·f") && len(s.Relocs) == 1 { // the value of one without captures
			s = object.Resolve(s.Relocs[0].Target)
		}
		if s == nil || s.Kind != goobj.Text || s.Hash == nil {
			continue
		}
		if other, seen := found[s.Name]; seen && other != s {
			found[s.Name] = nil
		} else {
			found[s.Name] = s
		}
	}
	return found
}

// Unmarked returns the name that a function has in the executable; see [MarkCopies].
func Unmarked(name string) string {
	if unmarked, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), copyMark); ok { // a tag may have one too
		return unmarked
	}
	return name
}
