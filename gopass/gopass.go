// Package gopass runs the package initializers of a Go program when it is built.
//
// [Command] is the go command with that pass added. [Analyze] tells what it would fold, and why
// the rest must run at start-up. [Report] gives the same as a report, and [Analyzer] to linters and editors.
package gopass

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/golang/load"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/report"
)

// Options says where packages are found and how they are built.
type Options struct {
	Dir   string   // where the go command runs; empty for the current directory
	Env   []string // its environment; nil for that of this process
	Flags []string // its build flags, such as -tags and -ldflags
	// Dependencies makes [Analyze] include the packages that the named ones import, at any depth.
	Dependencies bool

	MaxSteps  uint64 // to evaluate for each initializer; 0 for about a second of native work
	MaxMemory uint64 // bytes to evaluate with; 0 for 2 GiB
	// Keep has patterns, as for [path.Match], of the variables and functions to leave for run time.
	// A name is matched alone, and after the name or the path of its package and a dot.
	Keep []string
	// NoFirstUse leaves alone the functions that a package-level sync.Once guards, unless start-up code runs them.
	NoFirstUse bool
	// RequireAll makes a [Command] fail to link a program if an initializer of the main module is left.
	RequireAll bool
}

func (o Options) config() load.Config { return load.Config{Dir: o.Dir, Env: o.Env, Flags: o.Flags} }

func (o Options) schedule() schedule.Options {
	return schedule.Options{MaxSteps: o.MaxSteps, MaxMemory: o.MaxMemory, Keep: o.Keep, NoFirstUse: o.NoFirstUse}
}

// An Initializer is an init function, or the initialization of variables that takes code.
// A value that the compiler lays out as data by itself, such as a literal, is not one.
type Initializer struct {
	Package  string // the import path
	Name     string // the variables, or "init"
	Position token.Position
	Kept     *Cause // nil if it folds
	// Split says that some statements of an init function fold, or the arguments of a call.
	// Kept is about the first statement that does not.
	Split bool `json:",omitempty"`
}

// A Cause says why an initializer runs at start-up.
type Cause struct {
	Reason   string // a word whose spelling is stable, such as "external-call"
	Detail   string
	Position token.Position // of the obstacle, or of the call that leads to it; may be invalid
}

func (c *Cause) String() string { return c.Reason + ": " + c.Detail }

// Analyze returns the initializers of the packages that match the patterns, in the order in which
// they run. Each command is planned as a program of its own, and the other packages as one more.
func Analyze(ctx context.Context, options Options, patterns ...string) ([]Initializer, error) {
	options.NoFirstUse = true
	program, listed, err := plan(ctx, options, options.schedule(), patterns)
	var list []Initializer
	for _, o := range listed.Outcomes {
		list = append(list, describe(program.Fset, o))
	}
	return list, err
}

// Report is [Analyze] in the form that every language shares, with the steps that are saved and left,
// the first uses, and a remedy for each cause. Files below the options' directory have names that are relative to it.
func Report(ctx context.Context, options Options, patterns ...string) (*report.Report, error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	bounds := options.schedule()
	bounds.Estimate = true
	program, listed, err := plan(ctx, options, bounds, patterns)
	if err != nil {
		return nil, err
	}
	return explain.Go(cmp.Or(strings.Join(patterns, " "), "."), dir, program, listed.Outcomes, listed.FirstUses), nil
}

// plan returns, as one plan without data, the outcomes in the packages that are asked for.
func plan(ctx context.Context, options Options, bounds schedule.Options, patterns []string) (program *source.Program, listed schedule.Plan, err error) {
	defer func() {
		if r := recover(); r != nil {
			listed, err = schedule.Plan{}, fmt.Errorf("internal error: %v", r)
		}
	}()
	program, matched, err := options.config().Program(ctx, patterns)
	if err != nil {
		return nil, listed, err
	}
	if len(matched) == 0 {
		return nil, listed, errors.New("no packages match")
	}
	type firstUseAt token.Pos // a variable may have both kinds of outcome
	planned := map[any]bool{}
	isWanted := func(key any, pkg *source.Package) bool {
		isNew := !planned[key]
		planned[key] = true
		return isNew && (options.Dependencies || slices.Contains(matched, pkg))
	}
	for _, roots := range programs(matched) {
		p, err := schedule.Make(ctx, program, roots, schedule.Link{}, bounds)
		if err != nil {
			return nil, schedule.Plan{}, err
		}
		for _, o := range p.Outcomes {
			if isWanted(o.Pos, o.Package) {
				listed.Outcomes = append(listed.Outcomes, o)
			}
		}
		for _, use := range p.FirstUses {
			if isWanted(firstUseAt(use.Pos), use.Package) {
				listed.FirstUses = append(listed.FirstUses, use)
			}
		}
	}
	return program, listed, nil
}

// programs groups packages into the roots of plans.
func programs(packages []*source.Package) (groups [][]*source.Package) {
	var libraries []*source.Package
	for _, pkg := range packages {
		if pkg.Types.Name() == "main" {
			groups = append(groups, []*source.Package{pkg})
		} else {
			libraries = append(libraries, pkg)
		}
	}
	if libraries != nil {
		groups = append(groups, libraries)
	}
	return groups
}

func describe(fset *token.FileSet, o schedule.Outcome) Initializer {
	in := Initializer{Package: o.Package.Path, Name: o.Name(), Position: fset.Position(o.Pos), Split: o.IsSplit()}
	if o.Kept != nil {
		in.Kept = &Cause{Reason: string(o.Kept.Reason), Detail: o.Kept.Detail, Position: fset.Position(o.Kept.Pos)}
	}
	return in
}
