package globalopt

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models"
)

// A Build holds what a compiler driver knows about a module and IR does not record.
type Build struct {
	// FromSource says that the module is C or C++ as clang's front end left it, before any of
	// LLVM's passes. The order of start-up then follows those languages' rules, which are stricter.
	FromSource bool
	// Linked says that the module is a linker's merge of such modules, before its optimizer has run.
	// They may have been folded and optimized one by one, and the fold goes on from what that left.
	Linked bool
	// KeepsLocale says that code outside the module sets no locale before the module's constructors
	// have run, unless it does so through the module's functions. StartsNoThread says the same of threads.
	KeepsLocale, StartsNoThread bool
	// FusesAnywhere says that the output is compiled with -ffp-contract=fast, so that the code
	// generator may fuse any multiplication with an addition.
	FusesAnywhere bool
	// Musl says that the C library is musl although the triple names glibc, as under musl-clang.
	Musl bool
	// Constants has the linkage names of C++ variables that are const and have no mutable member, so
	// that only their constructors and destructors may change them. IR says so only of those without a destructor.
	Constants []string
	// SharedEntries says that one list of [Options.Entries] serves every file of the build, so an
	// entry that this module does not define is not an error.
	SharedEntries bool
}

// correctTriple makes the module name the C library that it will be linked with. The text keeps
// its own triple.
func (b Build) correctTriple(m *ir.Module) {
	if b.Musl {
		m.Triple = strings.Replace(m.Triple, "-linux-gnu", "-linux-musl", 1)
	}
}

// undisturbed returns the settings that code outside the module leaves alone.
func (b Build) undisturbed() (settings engine.Setting) {
	if b.KeepsLocale {
		settings |= models.Locales
	}
	if b.StartsNoThread {
		settings |= engine.OneThread
	}
	return settings
}

// entriesOf returns the entries that apply to a module.
func (b Build) entriesOf(m *ir.Module, entries []string) []string {
	if !b.SharedEntries {
		return entries
	}
	return slices.DeleteFunc(slices.Clone(entries), func(name string) bool {
		g := m.Lookup(name)
		return g == nil || !g.Defined
	})
}
