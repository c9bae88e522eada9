// Package link folds the start-up of a program whose packages are compiled and about to be linked.
//
// Each archive carries the source that it was compiled from (see [Attach]), so a plan is made from
// exactly the code in the program, and no compiled package depends on a plan. The plan is applied
// to copies of the archives: variables get new contents, and init tasks lose what has folded.
package link

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/outline"
	"github.com/globalopt/globalopt/internal/golang/prune"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Package is one input of the linker.
type Package struct {
	ID      string // its import path
	Archive goobj.Archive
}

// An Edit is all that changes in one package.
type Edit struct {
	ID      string
	Path    string
	Objects []*image.Object
	Shared  []string // the new ones that need a name, as when another package refers to them; sorted
	Blocks  []string // the objects that describe the blocks to put on the heap first
	Maps    []string // and the maps to fill
	// Removed lists the functions that leave the init task. Added come before those that stay.
	Removed, Added []string
	// Replaced has the parts that run in place of an init function.
	Replaced map[string][]string
	// Renamed has, for each function of those parts, the name of the one that it stands for.
	Renamed map[string]string
	// Twins has, for closures in the added functions, the names that they have in a plain build.
	Twins map[string]string
	// Redirects has, for the values of some functions, those that the code takes instead.
	Redirects map[string]string
}

// Hashed returns the symbols that the edit knows by their hashes.
func (edit *Edit) Hashed() []string {
	names := map[string]bool{}
	for _, o := range edit.Objects {
		for _, r := range o.Relocs {
			if r.Target.Hash != "" {
				names[r.Target.Name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// A Result is what folding changes in a program, and what it leaves.
type Result struct {
	Edits []Edit
	// Kept describes the initializers that still run outside the standard library, by package ID.
	Kept  map[string][]string
	Basis Basis
	schedule.Tally
}

// Plan decides what folds in the program whose main package comes first.
func Plan(ctx context.Context, packages []Package, target source.Target, store replay.Store, options schedule.Options) (*Result, error) {
	symbols, units, indices, err := loadAll(packages)
	if err != nil {
		return nil, err
	} else if symbols.packages["plugin"] != nil {
		return nil, errors.New("the program can load plugins, which may use any variable")
	}
	program, err := source.Load(prune.Units(units, indices), target)
	if err != nil {
		return nil, err
	}
	p, err := schedule.Make(ctx, program, program.Packages[:1], schedule.Link{Symbols: symbols, Store: store}, options)
	if err != nil {
		return nil, err
	}
	result := &Result{Edits: edits(program, p, symbols), Kept: map[string][]string{}, Tally: p.Tally}
	result.Basis = Basis{Uses: outline.UsesOf(program, p.Code), Found: symbols.found, Asked: symbols.asked}
	for _, r := range p.Redirects {
		result.Basis.Redirected = append(result.Basis.Redirected, gc.FuncValue(r.Function))
	}
	for _, o := range p.Outcomes {
		if o.Kept != nil && !o.LaidOut && !o.Package.Standard {
			line := fmt.Sprintf("%s: %s: %s: %s", program.Fset.Position(o.Pos), o.Name(), o.Kept.Reason, o.Kept.Detail)
			result.Kept[o.Package.ID] = append(result.Kept[o.Package.ID], line)
		}
	}
	return result, nil
}

func loadAll(packages []Package) (*index, []*source.Unit, []*prune.Index, error) {
	symbols := newIndex()
	units, indices := make([]*source.Unit, len(packages)), make([]*prune.Index, len(packages))
	for i, pkg := range packages {
		s, err := load(pkg, i, symbols)
		if err != nil {
			return nil, nil, nil, fmt.Errorf("%s: %w", pkg.ID, err)
		}
		units[i], indices[i] = s.Unit, s.Index
	}
	return symbols, units, indices, nil
}

func load(pkg Package, place int, symbols *index) (*Source, error) {
	unit, d, err := attachedTo(pkg.Archive)
	if err != nil {
		return nil, err
	}
	unit.ID = pkg.ID
	for _, member := range pkg.Archive {
		object, err := goobj.ParseObject(member.Data)
		switch {
		case errors.Is(err, goobj.ErrForeign):
		case err != nil:
			return nil, err
		case member.Name == goobj.CompiledMember:
			symbols.add(pkg.ID, place, object, d)
		default:
			for _, s := range object.Definitions() {
				if s.Kind != goobj.Text {
					unit.Assembly = append(unit.Assembly, s.Name)
				}
			}
			unit.Assembly = append(unit.Assembly, object.References()...)
		}
	}
	return &unit, nil
}

func edits(program *source.Program, p *schedule.Plan, symbols *index) []Edit {
	outcomes := map[*source.Package][]schedule.Outcome{}
	for _, o := range p.Outcomes {
		outcomes[o.Package] = append(outcomes[o.Package], o)
	}
	var list []Edit
	redirects := symbols.redirects(p.Redirects)
	for _, pkg := range program.Packages {
		edit := Edit{ID: pkg.ID, Path: pkg.Path, Objects: p.Objects[pkg], Blocks: p.Blocks[pkg], Maps: p.Maps[pkg], Redirects: redirects[pkg.ID]}
		apart := p.SetsApart(pkg)
		if apart {
			edit.Removed = []string{gc.Symbol(pkg.Path, "init")}
		}
		for _, o := range outcomes[pkg] {
			switch {
			case o.Pieces != nil:
				edit.replace(o)
			case o.Vars == nil && o.Kept == nil:
				edit.Removed = append(edit.Removed, o.Symbol)
			case o.Vars != nil && o.Kept != nil && apart && !o.LaidOut:
				edit.Added = append(edit.Added, o.Symbol)
			}
		}
		if len(edit.Added) > 0 {
			edit.Twins, _ = symbols.Twins(pkg, nil)
		}
		if len(edit.Removed)+len(edit.Replaced)+len(edit.Objects)+len(edit.Redirects) > 0 {
			list = append(list, edit)
		}
	}
	findShared(list)
	return list
}

func findShared(list []Edit) {
	owners := map[string]*Edit{}
	for i := range list {
		for _, o := range list[i].Objects {
			if isNew(o) {
				owners[o.Name] = &list[i]
			}
		}
	}
	use := func(name string, user *Edit) {
		if owner := owners[name]; owner != nil && owner != user {
			owner.Shared = append(owner.Shared, name)
			delete(owners, name)
		}
	}
	for i := range list {
		for _, o := range list[i].Objects {
			for _, r := range o.Relocs {
				use(r.Target.Name, &list[i])
			}
		}
		for _, name := range slices.Concat(list[i].Blocks, list[i].Maps) {
			use(name, &list[i])
		}
		for _, standIn := range list[i].Redirects { // these show which first uses an executable has
			use(standIn, nil)
		}
	}
	for i := range list {
		slices.Sort(list[i].Shared)
	}
}

// replace has the kept parts of an init function run in its place.
func (edit *Edit) replace(o schedule.Outcome) {
	if edit.Replaced == nil {
		edit.Replaced, edit.Renamed = map[string][]string{}, map[string]string{}
	}
	for _, part := range o.Pieces {
		if part.Kept == nil {
			continue
		}
		edit.Replaced[o.Symbol] = append(edit.Replaced[o.Symbol], part.Symbol)
		for _, frame := range part.Frames {
			edit.Renamed[frame.Symbol] = frame.Original
		}
	}
}
