// Package source turns the files of a Go program into typed syntax and SSA form.
//
// A package's start-up work is a list of [Initializer] values: one for each variable that the
// compiler cannot lay out as data, then one for each init function. Each is a function of its
// own, both in SSA form and, through [Split], in the compiled package, under the same name. The
// linker can therefore be given any subset of them to run.
package source

import (
	"os"
	"strings"
)

// A Unit is the input of one run of the compiler.
type Unit struct {
	ID        string // what other units' Imports call it
	Path      string // what its symbols are named after; "main" for a command
	GoVersion string // of the language, such as "go1.22"; empty for the newest
	Standard  bool
	Files     []File
	Imports   []Import
	Embedded  []File // by the pattern that names each; see [Unit.Embed]
	// Whole says that the initializers of its variables were not compiled one by one.
	Whole bool
	// Unoptimized says that the compiler was given -N.
	Unoptimized bool
	// Profiled says that the compiler was given a profile, by which it inlines larger functions too.
	Profiled bool
	// Assembly lists the symbols that its assembly files name.
	Assembly []string
}

// A File is a Go file after cgo and coverage have been applied.
type File struct {
	Name string
	Text []byte
}

// An Import says which unit an import path stands for.
type Import struct{ Path, ID string }

// Embed makes a file that a go:embed directive names known to evaluation, unless it is so large
// that a second copy, which folded data may need, would be a burden.
func (u *Unit) Embed(pattern, path string) error {
	const limit = 1 << 20
	if info, err := os.Stat(path); err != nil || info.Size() > limit {
		return err
	}
	text, err := os.ReadFile(path)
	u.Embedded = append(u.Embedded, File{Name: pattern, Text: text})
	return err
}

// CanSplit reports whether the compiler accepts extra functions in the package. It restricts what
// the runtime may contain, and the FIPS module is checked against a hash of its code and data.
func (u *Unit) CanSplit() bool {
	return !u.Standard || u.Path != "runtime" && !strings.HasPrefix(u.Path, "internal/runtime/") &&
		!strings.HasPrefix(u.Path, "crypto/internal/fips140")
}

// TaskOf returns the symbol of a package's init task: the list of functions that start-up runs.
func TaskOf(path string) string { return Symbol(path, ".inittask") }

// Symbol returns the linker's name for a member of the package at path.
func Symbol(path, member string) string {
	const hex = "0123456789abcdef"
	var name []byte
	lastSlash := strings.LastIndexByte(path, '/')
	for i, c := range []byte(path) {
		if c <= ' ' || c >= 0x7f || c == '%' || c == '"' || c == '.' && i > lastSlash {
			name = append(name, '%', hex[c>>4], hex[c&15])
		} else {
			name = append(name, c)
		}
	}
	return string(name) + "." + member
}
