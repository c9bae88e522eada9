package survey

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/link"
	"github.com/globalopt/globalopt/internal/golang/load"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// mainID is what a link calls its main package.
const mainID = "main"

// A root is a package that a pattern matches.
type root struct {
	id        string
	isCommand bool
	deps      []string // the IDs of what it imports, at any depth
}

// A group is the roots of one program: a command, or some libraries.
type group []root

// command returns the import path of the main package, or "".
func (g group) command() string {
	if g[0].isCommand {
		return load.ImportPath(g[0].id)
	}
	return ""
}

func (g group) loadsPlugins() bool {
	return slices.ContainsFunc(g, func(r root) bool {
		return r.id == "plugin" || slices.ContainsFunc(r.deps, func(id string) bool { return load.ImportPath(id) == "plugin" })
	})
}

// groups returns the commands, and then the libraries that none of those imports.
func groups(roots []root) (list []group) {
	linked := map[string]bool{}
	for _, r := range roots {
		if r.isCommand {
			list = append(list, group{r})
			for _, id := range r.deps {
				linked[load.ImportPath(id)] = true
			}
		}
	}
	var libraries, withPlugins group // nothing folds beside the latter
	for _, r := range roots {
		switch {
		case r.isCommand || linked[r.id]:
		case group{r}.loadsPlugins():
			withPlugins = append(withPlugins, r)
		default:
			libraries = append(libraries, r)
		}
	}
	return slices.DeleteFunc(append(list, libraries, withPlugins), func(g group) bool { return g == nil })
}

// A program is what one plan is made from.
type program struct {
	*source.Program
	roots []*source.Package
	link  schedule.Link
}

// An opener loads the program of a group.
type opener func(group) (program, error)

func (r Request) fromSource(ctx context.Context, _ load.Settings) (roots []root, open opener, err error) {
	whole, matched, err := r.Program(ctx, r.Patterns)
	byID := map[string]*source.Package{}
	for _, pkg := range matched {
		byID[pkg.ID] = pkg
		found := root{id: pkg.ID, isCommand: pkg.Types.Name() == "main"}
		for dep := range graph.Reach(pkg.Imports, func(pkg *source.Package) []*source.Package { return pkg.Imports }) {
			found.deps = append(found.deps, dep.ID)
		}
		roots = append(roots, found)
	}
	return roots, func(g group) (program, error) {
		p := program{Program: whole}
		for _, root := range g {
			p.roots = append(p.roots, byID[root.id])
		}
		return p, nil
	}, err
}

func (r Request) compiled(ctx context.Context, env load.Settings) (roots []root, open opener, err error) {
	a := archives{byID: map[string]*load.Compiled{}}
	if a.target, err = env.Target(); err != nil {
		return nil, nil, err
	}
	list, err := r.Compile(ctx, r.Toolexec, r.Patterns)
	if err != nil {
		return nil, nil, err
	}
	for _, pkg := range list {
		if a.byID[pkg.ID] = pkg; !pkg.DepOnly {
			roots = append(roots, root{pkg.ID, pkg.Name == "main", pkg.Deps})
		}
	}
	a.overlaid, err = r.Overlaid(env)
	return roots, func(g group) (p program, err error) {
		if a.target.LinkerSet, err = r.LinkerSet(ctx, env, g.command()); err != nil {
			return p, err
		}
		return a.open(g)
	}, err
}

// archives are all the compiled packages of a survey.
type archives struct {
	byID     map[string]*load.Compiled
	target   source.Target
	overlaid map[string]string
}

// inputs returns a group's packages by the IDs that a link gives them.
func (a archives) inputs(g group) map[string]*load.Compiled {
	var ids []string
	if g.command() == "" {
		ids = append(slices.Clone(a.byID["runtime"].Deps), "runtime")
	}
	for _, root := range g {
		ids = append(append(ids, root.id), root.deps...)
	}
	inputs := map[string]*load.Compiled{}
	for _, id := range ids {
		if pkg := a.byID[id]; id == g[0].id && g[0].isCommand {
			inputs[mainID] = pkg
		} else if pkg != nil {
			inputs[load.ImportPath(id)] = pkg
		}
	}
	return inputs
}

func (a archives) open(g group) (p program, err error) {
	inputs := a.inputs(g)
	var packages []link.Package
	for id, pkg := range inputs {
		data, err := os.ReadFile(pkg.Export)
		if err != nil {
			return p, err
		}
		archive, err := goobj.ParseArchive(data)
		if err != nil {
			return p, fmt.Errorf("%s: %w", pkg.ID, err)
		}
		packages = append(packages, link.Package{ID: id, Archive: archive})
	}
	slices.SortFunc(packages, inLinkOrder)
	p.Program, p.link.Symbols, err = link.Load(packages, a.target, func(id, name string) string {
		name = filepath.Join(inputs[id].Dir, name)
		return cmp.Or(a.overlaid[name], name)
	})
	if err != nil {
		return p, err
	}
	for _, pkg := range p.Packages {
		if slices.ContainsFunc(g, func(r root) bool { return r.id == inputs[pkg.ID].ID }) {
			p.roots = append(p.roots, pkg)
		}
	}
	return p, nil
}

// inLinkOrder puts the main package first. Which definition of a symbol counts depends on the order.
func inLinkOrder(a, b link.Package) int {
	key := func(pkg link.Package) string {
		if pkg.ID == mainID {
			return ""
		}
		return pkg.ID
	}
	return cmp.Compare(key(a), key(b))
}
