package gc

import (
	"go/types"
	"slices"
	"strings"
)

// ConstantVariables lists the private variables of a standard package that the library never
// writes, but stores or returns in ways that the analysis of kept code cannot follow. Without them,
// one expression or number that is built at run time would hold back all those after it.
func ConstantVariables(path string) []string {
	switch path {
	case "regexp/syntax":
		return []string{"anyRune", "anyRuneNotNL"}
	case "regexp":
		return []string{"anyRune", "anyRuneNotNL", "noRune", "noNext"}
	case "encoding/json/internal/jsonopts":
		return []string{"DefaultOptionsV1", "DefaultOptionsV2"}
	case "net/netip":
		return []string{"z4", "z6noz"}
	case "math/big":
		return []string{"natOne", "natTwo", "natFive", "natTen", "intOne"}
	}
	return nil
}

// HasConstantTables reports whether no code, be it assembly or the runtime's, writes those variables
// of a standard package that have static values.
func HasConstantTables(path string) bool {
	return path == "internal/godebugs" || path == "internal/strconv" || path == "math/bits" || path == "internal/abi" || isHash(path)
}

// isHash leaves out MD5 and SHA-1, which panic in a process that has GODEBUG=fips140=only.
func isHash(path string) bool {
	return path == "crypto/internal/fips140/sha256" || path == "crypto/internal/fips140/sha512"
}

// PortableVersion returns the name of the Go function that computes the same as one which picks
// its instructions by processor, or "". The package need not have it.
func PortableVersion(path, function string) string {
	switch {
	case path == "math/big":
		return function + "_g"
	case isHash(path) && function == "block":
		return function + "Generic"
	}
	return ""
}

// IsImplied reports whether evaluation or a plan may use a member of a standard package that no code mentions.
func IsImplied(path, name string) bool {
	among := func(names ...string) bool { return slices.Contains(names, name) }
	switch path {
	case "fmt":
		return among(Printers()...)
	case "hash/crc32":
		return among("IEEETable", "simpleUpdate")
	case "math":
		return among("ceil", "floor", "log", "max", "min", "sqrt", "trunc")
	case "math/big":
		return strings.HasSuffix(name, "_g")
	case "runtime":
		return among("hchan", TrieHash, TrieEqual)
	case TriePackage:
		return among("HashTrieMap", "indirect", "entry")
	}
	return isHash(path) && name == PortableVersion(path, "block")
}

// Printers lists the functions of package fmt that write to standard output.
func Printers() []string { return []string{"Print", "Printf", "Println"} }

// PanicMethods lists those that the runtime calls on any value, to print a panic.
func PanicMethods() []string { return []string{"Error", "String"} }

// CallsAnyMethod reports whether a function or a method gives access to every exported method of a value.
func CallsAnyMethod(path, name string) bool {
	return path == "reflect" && (name == "Method" || name == "MethodByName")
}

// Overwrites reports whether a method can replace a struct whose fields are private. That of an
// interface can if a reflect.Value may be behind it. method may be nil, or any function.
func Overwrites(method types.Object) bool {
	if method == nil || !slices.Contains([]string{"Set", "SetIterKey", "SetIterValue", "SetZero"}, method.Name()) {
		return false
	}
	sig := method.Type().(*types.Signature)
	if sig.Recv() == nil || !types.IsInterface(sig.Recv().Type()) {
		return method.Pkg().Path() == "reflect"
	}
	if sig.Params().Len() != 1 {
		return method.Name() == "SetZero"
	}
	operand := types.Unalias(sig.Params().At(0).Type())
	if pointer, ok := operand.(*types.Pointer); ok {
		operand = types.Unalias(pointer.Elem())
	}
	named, ok := operand.(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "reflect"
}

// MethodListers returns the methods of reflect.Type that lead from an interface to the types in its methods.
func MethodListers() []string { return []string{"Method", "MethodByName", "Methods"} }

// IsZeroBytes reports whether a standard variable is the runtime's block of zeros, which is never written.
func IsZeroBytes(path, variable string) bool { return path == "reflect" && variable == "zeroVal" }

// IsPrivateCache reports whether a standard sync.Map only remembers what its package has worked out
// from a type, so that to start with it empty changes no result.
func IsPrivateCache(path, variable string) bool {
	switch path + "." + variable {
	case "encoding/json.encoderCache", "encoding/json.fieldCache", "encoding/json/v2.lookupArshalerCache",
		"encoding/xml.tinfoMap", "encoding/binary.structSize", "encoding/gob.userTypeCache":
		return true
	}
	return false
}

// MakesHandlesOnce reports whether the values that a standard package's variables give to unique.Make
// are never given to it again, so that any address will do for their handles.
func MakesHandlesOnce(path string) bool { return path == "net/netip" }

// OnlyShows reports whether a standard function or method prints or encodes its arguments of type any,
// and keeps no part of them but an error.
func OnlyShows(path, name string) bool {
	switch name = strings.TrimSuffix(strings.TrimSuffix(name, "f"), "ln"); path {
	case "fmt", "log":
		return slices.Contains([]string{"Append", "Error", "Fatal", "Fprint", "Print", "Sprint"}, name)
	case "encoding/json", "encoding/xml":
		return name == "Marshal" || name == "MarshalIndent" || name == "Encode"
	}
	return false
}

// SortsEntries reports whether a standard function that ranges over a map by reflection only collects
// the entries, and then sorts them by an order under which no two keys of a type tie.
func SortsEntries(function string, key types.Type) bool {
	switch function {
	case "internal/fmtsort.Sort":
		return true
	case "(encoding/json.mapEncoder).encode":
		marshal, _, _ := types.LookupFieldOrMethod(key, false, nil, "MarshalText")
		_, isBasic := key.Underlying().(*types.Basic)
		return isBasic && marshal == nil
	}
	return false
}

// RangesInAnyOrder reports whether a standard function's only loop over a map runs to its end, has no
// other such loop within it, and leaves the same in every order. Each turn installs one template by its name.
func RangesInAnyOrder(function string) bool { return function == "(*text/template.Template).Parse" }

// IgnoresOrder reports whether one standard function takes from another a list that is made by a loop
// over a map, and then does the same whatever its order.
func IgnoresOrder(caller, callee string) bool {
	return caller == "(*html/template.Template).Parse" && callee == "(*text/template.Template).Templates"
}

// HidesCapacity reports whether no program can get at the slices that a file of a standard package
// builds, nor at their capacities: they are the tables of a compiled regular expression.
func HidesCapacity(path, file string) bool { return path == "regexp" && file == "onepass.go" }

// HasPrivateStructs reports whether even unsafe code is taken to keep out of what the structs of a
// standard package lead to: a compiled regular expression, and the machines that run it.
func HasPrivateStructs(path string) bool { return path == "regexp" }

// HidesConversions reports the same of the slices that a standard function makes from strings.
func HidesConversions(path, function string) bool {
	return path == "encoding/json/jsontext" && function == "rawToken"
}

// OnlyChecksCaller reports whether a standard method returns a value of no size, once it has seen an
// address that only its rightful callers can pass.
func OnlyChecksCaller(path, method string) bool {
	return path == "encoding/json/jsontext" && method == "Export"
}

// AcceptsExtraCode reports whether functions can be added to a standard package. The compiler
// restricts what the runtime may contain, and the FIPS module is checked against a hash of itself.
func AcceptsExtraCode(path string) bool {
	return path != "runtime" && !strings.HasPrefix(path, "internal/runtime/") && !strings.HasPrefix(path, "crypto/internal/fips140")
}
