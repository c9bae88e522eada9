// Package source turns the files of a Go program into typed syntax and SSA form.
//
// A package's start-up work is a list of [Initializer] values: one for each variable that the
// compiler cannot lay out as data, then one for each init function. Each is a function of its
// own, both in SSA form and, through [Split], in the compiled package, under the same name. The
// linker can therefore be given any subset of them to run.
package source

import (
	"os"

	"github.com/globalopt/globalopt/internal/golang/gc"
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

// CanSplit reports whether the compiler accepts the functions that [Split] adds.
func (u *Unit) CanSplit() bool { return !u.Standard || gc.AcceptsExtraCode(u.Path) }
