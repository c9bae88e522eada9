// Package summary says what code can do without running it: which globals it reads, writes or gives
// away, what it calls, and which of them other modules can reach.
//
// Partial evaluation asks this of the code that it leaves for run time. Every answer errs towards
// "more", and depends on the module and the library models alone, so it never changes.
package summary

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// An Analysis answers for one module, and parses only the functions that it is asked about.
type Analysis struct {
	m       *engine.Machine // for its models, and for which definitions are sure to be the ones that run
	module  *ir.Module
	entries []*ir.Global

	summaries  map[*ir.Global]*Summary
	parameters map[*ir.Param]Use
	footprints map[*ir.Param]parameterFootprint
	empty      map[*ir.Global]bool // whether a function does nothing
	allocators []*ir.Global        // the program's own; nil until they are looked for
}

// New returns the analysis of a machine's module. No other module calls the entries during start-up.
func New(m *engine.Machine, entries []*ir.Global) *Analysis {
	return &Analysis{
		m: m, module: m.Module, entries: entries,
		summaries: map[*ir.Global]*Summary{}, parameters: map[*ir.Param]Use{}, footprints: map[*ir.Param]parameterFootprint{},
		empty: map[*ir.Global]bool{},
	}
}
