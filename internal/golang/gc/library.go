package gc

import "strings"

// ConstantVariables lists the unexported variables of a standard package that the library never
// writes, but stores or returns in ways that the analysis of kept code cannot follow. Without them,
// one expression or number that is built at run time would hold back all those after it.
func ConstantVariables(path string) []string {
	switch path {
	case "regexp/syntax":
		return []string{"anyRune", "anyRuneNotNL"}
	case "regexp":
		return []string{"anyRune", "anyRuneNotNL", "noRune", "noNext"}
	case "math/big":
		return []string{"natOne", "natTwo", "natFive", "natTen", "intOne"}
	}
	return nil
}

// OnlyComputes reports whether the runtime, which imports a standard package, never writes its tables.
func OnlyComputes(path string) bool { return path == "internal/strconv" || path == "math/bits" }

// HidesCapacity reports whether no program can get at the slices that a file of a standard package
// builds, nor at their capacities: they are the tables of a compiled regular expression.
func HidesCapacity(path, file string) bool { return path == "regexp" && file == "onepass.go" }

// AcceptsExtraCode reports whether functions can be added to a standard package. The compiler
// restricts what the runtime may contain, and the FIPS module is checked against a hash of itself.
func AcceptsExtraCode(path string) bool {
	return path != "runtime" && !strings.HasPrefix(path, "internal/runtime/") && !strings.HasPrefix(path, "crypto/internal/fips140")
}
