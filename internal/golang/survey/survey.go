// Package survey tells what builds would do with the initializers of some packages, and links nothing.
//
// Each command is planned by itself, as its link would be. Packages that none of them imports are
// planned together, as if one more program used all that they export. Where those plans differ about
// an initializer, the one that leaves the most is reported: what is called folded runs in no program.
package survey

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/load"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Request says what to survey.
type Request struct {
	load.Config
	Options  schedule.Options
	Patterns []string
	// Dependencies asks for the packages that those import too.
	Dependencies bool
	// Toolexec is the value of the go command's flag that folds. With it the packages are compiled, and
	// the plans are those of their links. Without it the compiler is taken to do what it usually does.
	Toolexec string
}

// A Form makes the items of a result. None may refer to the program, so that only one is in memory at a time.
type Form[I, F any] struct {
	Initializer func(program *source.Program, importPath string, o schedule.Outcome) I
	FirstUse    func(program *source.Program, use schedule.FirstUse) F // nil to list none
}

// A Result has each initializer and first use once, in the order of the first program that has it.
type Result[I, F any] struct {
	Arch         string
	Initializers []I
	FirstUses    []F
}

// Run makes a survey.
func Run[I, F any](ctx context.Context, r Request, form Form[I, F]) (result Result[I, F], err error) {
	defer func() {
		if r := recover(); r != nil {
			result, err = Result[I, F]{}, fmt.Errorf("internal error: %v", r)
		}
	}()
	if err := r.Options.Check(); err != nil {
		return result, err
	}
	env, err := r.Settings(ctx)
	if err != nil {
		return result, err
	}
	obstacle, find := r.Obstacle(env), r.compiled
	if r.Toolexec == "" || obstacle != "" {
		find = r.fromSource
	}
	matched, open, err := find(ctx, env)
	if err != nil {
		return result, err
	} else if len(matched) == 0 {
		return result, errors.New("no packages match")
	}
	s := surveyor[I, F]{Request: r, form: form, matched: map[string]bool{}}
	for _, root := range matched {
		s.matched[load.ImportPath(root.id)] = true
	}
	for _, g := range groups(matched) {
		p, err := open(g)
		if err != nil {
			return result, err
		}
		if obstacle != "" {
			p.link.Sealed = "is built with " + obstacle
		} else if g.loadsPlugins() {
			p.link.Sealed = "is in a program that can load plugins"
		}
		if err := s.add(ctx, g, p); err != nil {
			return result, err
		}
	}
	return Result[I, F]{env.GOARCH, s.initializers.items(), s.firstUses.items()}, nil
}

type surveyor[I, F any] struct {
	Request
	form         Form[I, F]
	matched      map[string]bool // by import path
	linked       []string        // the import paths of the packages in commands
	initializers merger[I]
	firstUses    merger[F]
}

// add plans one program.
func (s *surveyor[I, F]) add(ctx context.Context, g group, p program) error {
	plan, err := schedule.Make(ctx, p.Program, p.roots, p.link, s.Options)
	if err != nil {
		return err
	}
	command := g.command()
	find := func(pkg *source.Package, pos token.Pos) (at place, isWanted bool) {
		if at = (place{load.ImportPath(pkg.ID), p.Fset.PositionFor(pos, false)}); pkg.ID == mainID && command != "" {
			at.importPath = command
		}
		// What a real link does counts for more than what some other program might.
		return at, (s.Dependencies || s.matched[at.importPath]) && (command != "" || !slices.Contains(s.linked, at.importPath))
	}
	for _, o := range plan.Outcomes {
		// What the compiler has laid out by itself does not run, whatever kept it from folding.
		if at, ok := find(o.Package, o.Pos); ok && !o.LaidOut {
			s.initializers.add(at, leftOf(o), s.form.Initializer(p.Program, at.importPath, o), s.form.Initializer(p.Program, at.importPath, outcomeIn(command, o)))
		}
	}
	for _, use := range plan.FirstUses {
		if at, ok := find(use.Package, use.Pos); ok && s.form.FirstUse != nil {
			left, named := all, use
			if named.Kept = causeIn(command, use.Kept); use.Copied {
				left = nothing
			}
			s.firstUses.add(at, left, s.form.FirstUse(p.Program, use), s.form.FirstUse(p.Program, named))
		}
	}
	if command != "" {
		for _, id := range g[0].deps {
			s.linked = append(s.linked, load.ImportPath(id))
		}
	}
	return nil
}
