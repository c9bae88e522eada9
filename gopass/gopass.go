// Package gopass runs the package initializers of a Go program when it is built.
//
// [Command] is the go command with that pass added. [Analyze] tells what it would fold, and why
// the rest must run at start-up. [Report] gives the same as a report, and [Analyzer] to linters and editors.
package gopass

import (
	"cmp"
	"context"
	"go/token"
	"path/filepath"
	"strings"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/golang/load"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/golang/survey"
	"github.com/globalopt/globalopt/report"
)

// Options says where packages are found and how they are built.
type Options struct {
	Dir   string   // where the go command runs; empty for the current directory
	Env   []string // its environment; nil for that of this process
	Flags []string // its build flags, such as -tags and -ldflags
	// Dependencies makes [Analyze] include the packages that the named ones import, at any depth.
	Dependencies bool
	// Globalopt is the path of that executable, of the same version as this package. With it [Analyze] and
	// [Report] compile the packages as a [Command] does, and say what its links would do. Without it they read
	// only the source, and a build may keep a few more initializers.
	Globalopt string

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
// they run. Each command is planned as a program of its own, and the packages that none of them imports
// as one more. An initializer is listed once, and as kept if any of the commands keeps it.
func Analyze(ctx context.Context, options Options, patterns ...string) ([]Initializer, error) {
	request := options.request(patterns)
	if options.Globalopt == "" { // they seldom change the fate of an initializer
		request.Options.NoFirstUse = true
	}
	result, err := survey.Run(ctx, request, survey.Form[Initializer, struct{}]{Initializer: describe})
	return result.Initializers, err
}

// Report is [Analyze] in the form that every language shares, with the steps that are saved and left,
// the first uses, and a remedy for each cause. Files below the options' directory have names that are relative to it.
func Report(ctx context.Context, options Options, patterns ...string) (*report.Report, error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	request, in := options.request(patterns), explain.GoFiles{Dir: dir}
	request.Options.Estimate = true
	result, err := survey.Run(ctx, request, survey.Form[explain.GoInitializer, report.Variable]{Initializer: in.Initializer, FirstUse: in.FirstUse})
	if err != nil {
		return nil, err
	}
	return explain.Go(cmp.Or(strings.Join(patterns, " "), "."), result.Arch, result.Initializers, result.FirstUses), nil
}

func (o Options) request(patterns []string) survey.Request {
	r := survey.Request{Config: o.config(), Options: o.schedule(), Patterns: patterns, Dependencies: o.Dependencies}
	if o.Globalopt != "" {
		r.Toolexec = toolFlag(o.Globalopt)
	}
	return r
}

func describe(program *source.Program, importPath string, o schedule.Outcome) Initializer {
	in := Initializer{Package: importPath, Name: o.Name(), Position: program.Fset.Position(o.Pos), Split: o.IsSplit()}
	if o.Kept != nil {
		in.Kept = &Cause{Reason: string(o.Kept.Reason), Detail: o.Kept.Detail, Position: program.Fset.Position(o.Kept.Pos)}
	}
	return in
}
