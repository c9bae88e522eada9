package replay

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A usage has the names of the functions outside the standard library that runs have evaluated, or
// that such code mentions. A run that is replayed depends on them as much as when it was evaluated.
type usage struct {
	module    *lower.Module
	read      int // how many of its functions have been looked at
	seen      map[*ssa.Function]bool
	byPackage map[string]map[string]bool // by ID
}

func newUsage(m *lower.Module) usage {
	return usage{module: m, seen: map[*ssa.Function]bool{}, byPackage: map[string]map[string]bool{}}
}

// Evaluated returns all the names so far.
func (u *usage) Evaluated() (list []string) {
	for _, names := range u.within(u.module.Program.Packages) {
		list = append(list, names...)
	}
	return list
}

func (u *usage) within(packages []*source.Package) map[string][]string {
	for ; u.read < len(u.module.Loaded); u.read++ {
		u.visit(u.module.Loaded[u.read])
	}
	found := map[string][]string{}
	for _, pkg := range packages {
		if names := u.byPackage[pkg.ID]; names != nil {
			found[pkg.ID] = slices.Sorted(maps.Keys(names))
		}
	}
	return found
}

func (u *usage) visit(fn *ssa.Function) {
	if u.seen[fn] || u.module.Program.StaysInLibrary(fn) {
		return
	}
	u.seen[fn] = true
	if pkg := u.module.Program.DeclaringPackage(fn); pkg != nil && !pkg.Standard {
		u.add(pkg.ID, cmp.Or(fn.Origin(), fn).String())
	}
	for mentioned := range u.module.Program.Mentions(fn) {
		u.visit(mentioned)
	}
}

func (u *usage) adopt(stored map[string][]string) {
	for id, names := range stored {
		for _, name := range names {
			u.add(id, name)
		}
	}
}

func (u *usage) add(id, name string) {
	if u.byPackage[id] == nil {
		u.byPackage[id] = map[string]bool{}
	}
	u.byPackage[id][name] = true
}
