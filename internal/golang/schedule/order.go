package schedule

import (
	"cmp"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// initOrder returns packages in the order in which the linker schedules them: of those whose
// imports are done, the first by name. One without an init task has only data, and comes early.
func initOrder(roots []*source.Package, symbols image.Symbols) (order []*source.Package, hasTask map[*source.Package]bool) {
	hasTask = map[*source.Package]bool{}
	waiting, importers := map[*source.Package]int{}, map[*source.Package][]*source.Package{}
	var ready []*source.Package
	var visit func(*source.Package)
	visit = func(pkg *source.Package) {
		if _, seen := waiting[pkg]; seen {
			return
		}
		waiting[pkg], hasTask[pkg] = len(pkg.Imports), len(pkg.Initializers) > 0
		for _, dep := range pkg.Imports {
			visit(dep)
			importers[dep], hasTask[pkg] = append(importers[dep], pkg), hasTask[pkg] || hasTask[dep]
		}
		if symbols != nil {
			_, hasTask[pkg] = symbols.Find(gc.InitTask(pkg.Path))
		}
		if len(pkg.Imports) == 0 {
			ready = append(ready, pkg)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	rank := func(pkg *source.Package) string {
		if hasTask[pkg] {
			return gc.InitTask(pkg.Path)
		}
		return " " + pkg.Path
	}
	for len(ready) > 0 {
		next := slices.MinFunc(ready, func(a, b *source.Package) int { return cmp.Compare(rank(a), rank(b)) })
		order, ready = append(order, next), slices.DeleteFunc(ready, func(pkg *source.Package) bool { return pkg == next })
		for _, importer := range importers[next] {
			if waiting[importer]--; waiting[importer] == 0 {
				ready = append(ready, importer)
			}
		}
	}
	return order, hasTask
}
