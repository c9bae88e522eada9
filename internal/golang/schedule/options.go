package schedule

import (
	"cmp"
	"fmt"
	"go/types"
	"path"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/report"
)

// The default budgets.
const (
	DefaultMaxSteps  = 3_000_000_000 // about a second of native work
	DefaultMaxMemory = 2 << 30
)

// Options bound a plan. The zero value gives the defaults.
type Options struct {
	MaxSteps  uint64 // for each initializer
	MaxMemory uint64 // in bytes, for all of them together
	// Keep has patterns, as for [path.Match], of the variables and functions to leave for run time.
	// A name is matched alone, and after the name or the path of its package and a dot.
	Keep []string
	// NoFirstUse leaves alone the functions that a sync.Once guards, unless start-up code runs them.
	NoFirstUse bool
	// Estimate asks for [Outcome.Left], in a plan that is only reported.
	Estimate bool `json:"-"`
}

// Check returns an error for a malformed pattern.
func (o Options) Check() error {
	for _, pattern := range o.Keep {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%w: %q", err, pattern)
		}
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.MaxSteps, o.MaxMemory = cmp.Or(o.MaxSteps, DefaultMaxSteps), cmp.Or(o.MaxMemory, DefaultMaxMemory)
	return o
}

// keeps reports whether a pattern matches a variable or a function.
func (o Options) keeps(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && slices.ContainsFunc(o.Keep, func(pattern string) bool {
		return slices.ContainsFunc([]string{"", obj.Pkg().Name() + ".", obj.Pkg().Path() + "."}, func(prefix string) bool {
			matched, _ := path.Match(pattern, prefix+obj.Name())
			return matched
		})
	})
}

// requested returns the cause for an initializer that a pattern names, or nil.
func (o Options) requested(in *source.Initializer) *Cause {
	isKeptFunction := func(f source.Frame) bool { return o.keeps(f.Func) }
	if in.Vars == nil && in.Frames == nil && o.keeps(in.Func.Object()) || slices.ContainsFunc(in.Frames, isKeptFunction) ||
		slices.ContainsFunc(in.Vars, func(v *types.Var) bool { return o.keeps(v) }) {
		return &Cause{Reason: report.Requested, Detail: in.Name() + keptByPattern}
	}
	return nil
}

const keptByPattern = " matches a pattern to keep"
