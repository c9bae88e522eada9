package launcher

import (
	"context"
	"fmt"
	"os"
)

// instantiation defines the members that the standard libraries otherwise keep in their binaries.
const instantiation = "\ntemplate class std::basic_string<char>;\n"

// InStringLibrary reports whether [Unit.StringLibrary] defines a function.
func InStringLibrary(linkageName string) bool {
	for _, class := range []string{"St7__cxx1112basic_stringIc", "St3__112basic_stringIc", "St3__212basic_stringIc", "St6__ndk112basic_stringIc"} {
		if hasAnyPrefix(linkageName, "_ZN"+class, "_ZNK"+class) {
			return true
		}
	}
	return false
}

// StringLibrary compiles the members of std::string to IR, from the unit's own headers and flags.
func (u Unit) StringLibrary(ctx context.Context) ([]byte, error) {
	source := []byte("#include <string>")
	if u.stages.language == "c++-cpp-output" {
		// This may be another machine, whose headers are not the user's. The unit holds theirs.
		var err error
		if source, err = os.ReadFile(u.Source); err != nil {
			return nil, err
		}
	}
	library, err := u.stages.otherIR(ctx, append(source, instantiation...))
	if err == nil && library.code != 0 {
		err = fmt.Errorf("std::string does not compile (--no-library skips it): %s", firstLine(library.stderr))
	}
	return library.file, err
}
