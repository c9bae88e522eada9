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
	for _, class := range []string{"St7__cxx1112basic_stringIc", "St3__112basic_stringIc", "St6__ndk112basic_stringIc"} {
		if hasAnyPrefix(linkageName, "_ZN"+class, "_ZNK"+class) {
			return true
		}
	}
	return false
}

// StringLibrary compiles the members of std::string to IR, from the unit's own headers and flags.
func (u Unit) StringLibrary(ctx context.Context) ([]byte, error) {
	c, source := u.compile, []byte("#include <string>")
	if c.language == "c++-cpp-output" {
		// This may be another machine, whose headers are not the user's. The unit holds theirs.
		var err error
		if source, err = os.ReadFile(c.source); err != nil {
			return nil, err
		}
	}
	quiet := []string{"-w", "-Qunused-arguments", "-g0", "-x", c.language, "-"}
	library, err := c.command(append(source, instantiation...), c.flags, emitIR, quiet).capture(ctx)
	if err == nil && library.code != 0 {
		err = fmt.Errorf("std::string does not compile (--no-library skips it): %s", firstLine(library.stderr))
	}
	return library.stdout, err
}
