package globalopt

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// A Build holds what a compiler driver knows about a module and IR does not record.
type Build struct {
	// FromSource says that the module is C or C++ as clang's front end left it, before any of
	// LLVM's passes. The order of start-up then follows those languages' rules, which are stricter.
	FromSource bool
	// StaysListed, if not nil, says that the output is bitcode that a link will merge with other files'
	// into one ELF object. It reports whether the compiler's own passes would leave a constructor of that
	// linkage name in the unfolded module's list. The order of the merged list can depend on that.
	StaysListed func(constructor string) bool
	// Linked says that the module is a linker's merge of such modules, before its optimizer has run.
	// They may have been folded and optimized one by one, and the fold goes on from what that left.
	Linked bool
	// Unoptimized says that this link runs no optimizer, as with -O0.
	Unoptimized bool
	// Neighbours, if not nil, says what else the linker puts in the program.
	Neighbours *Neighbours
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

// Neighbours describes the native objects and shared libraries that are linked with a merged module.
type Neighbours struct {
	// Exported has the linkage names of all of the module's symbols that they, or the loader, can name.
	Exported []string
	// Symbols has the names that they define or import, leaving out the platform's own libraries.
	Symbols []string
	// Complete says that the output is an executable, and that Symbols covers every library that it loads.
	Complete bool
}

// correctTriple makes the module name the C library that it will be linked with. The text keeps
// its own triple.
func (b Build) correctTriple(m *ir.Module) {
	if b.Musl {
		m.Triple = strings.Replace(m.Triple, "-linux-gnu", "-linux-musl", 1)
	}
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
