package link

import (
	"bytes"
	"fmt"
	"go/ast"
	"maps"
	"path/filepath"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/outline"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Basis is what a plan has taken from its packages, by which it can be used again after an edit.
type Basis struct {
	Uses outline.Uses
	// Found has the definitions of each symbol that the plan has looked for.
	Found map[string][]Definition
	// Asked has the functions and variables whose compiled form it has looked into, by package ID.
	Asked map[string]map[string]bool
	// Redirected has the values of the declared functions that first uses stand in for.
	Redirected []string
}

// A Definition is a symbol in one package. Of several with one name, the last counts.
type Definition struct {
	Package int // its place among the linker's inputs
	Target  image.Target
}

// A Version is a package along with the declarations that it was compiled against.
type Version struct {
	Package
	Exports *source.Exports
}

// A Change is a package that has been compiled anew since a plan was made.
type Change struct {
	Place         int // among the linker's inputs
	Before, After Version
}

func (c Change) keepsSource() bool {
	before, after := c.Before.Archive.Member(textMember), c.After.Archive.Member(textMember)
	return before != nil && after != nil && bytes.Equal(before.Data, after.Data)
}

// Holds reports whether [Plan] would make the same edits after some changes, but for the hashes by
// which the linker knows symbols. It returns those that differ, by name, for [Edit.Apply].
func (b *Basis) Holds(changes []Change, target source.Target) (hashes map[string]string, ok bool) {
	now, changed := newIndex(), map[int]bool{}
	// Most have only been compiled again because an import has changed, and are the least likely to matter.
	edited := slices.DeleteFunc(slices.Clone(changes), Change.keepsSource)
	for _, c := range append(edited, slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.keepsSource() })...) {
		old := newIndex()
		before, after := c.Before.load(old, c.Place, target), c.After.load(now, c.Place, target)
		if before == nil || after == nil || !b.Uses.Allow(before, after) || !slices.Equal(b.answers(old, before), b.answers(now, after)) {
			return nil, false
		}
		changed[c.Place] = true
	}
	hashes = map[string]string{}
	for name, old := range b.Found {
		list := slices.Concat(slices.DeleteFunc(slices.Clone(old), func(d Definition) bool { return changed[d.Package] }), now.definitions(name))
		slices.SortStableFunc(list, func(a, b Definition) int { return a.Package - b.Package })
		was, wasFound := last(old)
		is, isFound := last(list)
		if isFound != wasFound || is.Code != was.Code || len(is.Hash) != len(was.Hash) {
			return nil, false
		} else if is.Hash != was.Hash {
			hashes[name] = is.Hash
		}
	}
	return hashes, true
}

// load returns nil for a package that only a new plan can deal with.
func (v Version) load(symbols *index, place int, target source.Target) *source.Package {
	unit, err := load(v.Package, place, symbols)
	if err != nil || unit.Standard {
		return nil
	}
	pkg, err := source.LoadAlone(unit.Unit, target, v.Exports)
	if err != nil {
		return nil
	}
	return pkg
}

// answers returns all that the plan may have learned from a package's compiled code, without the
// numbers of lines, which an edit shifts.
func (b *Basis) answers(x *index, pkg *source.Package) (list []string) {
	add := func(parts ...any) { list = append(list, fmt.Sprintln(parts...)) }
	for _, name := range slices.Sorted(maps.Keys(b.Asked[pkg.ID])) {
		add(x.Uses(pkg, name), x.Pointers(pkg, name))
		add(x.LaidOut(pkg, name))
	}
	twins, unpaired := x.Twins(pkg, nil)
	add(twins)
	for _, in := range pkg.Initializers {
		add(unpaired[in])
	}
	closures := map[place][]string{}
	x.packages[pkg.ID].addClosures(closures)
	add(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(closures))...))))
	add(x.packages[pkg.ID].functionValues(pkg, b.Redirected))
	lines := map[place]int{}
	for _, file := range pkg.Syntax {
		for node := range ast.Preorder(file) {
			if _, ok := node.(*ast.FuncLit); ok {
				position := pkg.SSA.Prog.Fset.Position(node.Pos())
				at := place{filepath.Base(position.Filename), position.Line}
				if lines[at] == 0 {
					lines[at] = len(lines) + 1
				}
				add(lines[at], x.Literals(pkg, at.File, at.Line), closures[at])
			}
		}
	}
	return list
}

// functionValues returns what [index.redirects] goes by: the names of the values that may be redirected,
// and the place of each closure among them that comes from another package's file.
func (c *compiled) functionValues(pkg *source.Package, redirected []string) (list []string) {
	for value := range c.values {
		var at place
		if code := c.Resolve(value.Relocs[0].Target); code != nil && isClosure(gc.Unmarked(code.Name)) {
			at = startOf(c.Object, code)
		} else if !slices.Contains(redirected, value.Name) {
			continue
		}
		if slices.ContainsFunc(pkg.Files, func(f source.File) bool { return f.Name == at.File }) {
			at = place{}
		}
		list = append(list, fmt.Sprint(value.Name, at))
	}
	return slices.Sorted(slices.Values(list))
}
