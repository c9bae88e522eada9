// Package source turns the files of a Go program into typed syntax and SSA form.
//
// A package's start-up work is a list of [Initializer] values: one for each variable that the
// compiler cannot lay out as data, then one for each init function. Each is a function of its
// own, both in SSA form and, through [Split], in the compiled package, under the same name. The
// linker can therefore be given any subset of them to run. The same goes for the parts into which
// the statements of an init function fall.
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
	Embedded  []File    // by the names that the program knows them by; see [Unit.Embed]
	Patterns  []Pattern // of its go:embed directives
	// Whole says that the initializers of its variables were not compiled one by one.
	Whole bool
	// Unoptimized says that the compiler was given -N.
	Unoptimized bool
	// Profiled says that the compiler was given a profile, by which it inlines larger functions too.
	Profiled bool
	// Crowded is what [Package.MayBeCrowded] has said of the whole source.
	Crowded bool
	// Altered says that the compiler was given a setting by which its code may mean something else.
	Altered bool
	// Assembly lists the symbols that its assembly files name.
	Assembly []string
}

// A File is a Go file after cgo and coverage have been applied.
type File struct {
	Name string
	Text []byte
	// What the text lacks, once a link has pruned it:
	Tables []Table // in order
	Hollow []int   // the offsets of the names of the methods that have lost their bodies
	// Postponed has, in order, the offsets of the names of the functions whose bodies can wait until they are needed.
	Postponed []int
}

// A Pattern is an argument of a go:embed directive, with the names of the files that it matches.
type Pattern struct {
	Text  string
	Files []string
}

// An Import says which unit an import path stands for.
type Import struct{ Path, ID string }

// maxEmbedded bounds the bytes of embedded files that travel with one package.
const maxEmbedded = 32 << 20

// Embed makes an embedded file known to evaluation, unless the unit has too many bytes of them.
func (u *Unit) Embed(name, path string) error {
	room := int64(maxEmbedded)
	for _, f := range u.Embedded {
		room -= int64(len(f.Text))
	}
	if info, err := os.Stat(path); err != nil || info.Size() > room {
		return err
	}
	text, err := os.ReadFile(path)
	u.Embedded = append(u.Embedded, File{Name: name, Text: text})
	return err
}

// IsRuntime reports whether this is package runtime, whose code is neither run nor analyzed.
func (u *Unit) IsRuntime() bool { return u.Standard && u.Path == "runtime" }

// CanSplit reports whether the compiler accepts the functions that [Split] adds.
func (u *Unit) CanSplit() bool { return !u.Standard || gc.AcceptsExtraCode(u.Path) }
