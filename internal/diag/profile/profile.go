// Package profile records where an evaluated program's steps go, in pprof's format.
package profile

import (
	"cmp"
	"encoding/binary"
	"io"

	pprof "github.com/google/pprof/profile"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
)

// maxDepth bounds a sample's stack. The innermost frames are kept.
const maxDepth = 128

// A Recorder sums samples by call stack.
type Recorder struct {
	profile   pprof.Profile
	functions map[*ir.Global]*pprof.Function
	locations map[engine.Location]*pprof.Location
	samples   map[string]*pprof.Sample // by the IDs of the locations
}

// New returns an empty recorder for the module called name.
func New(name string) *Recorder {
	return &Recorder{
		profile: pprof.Profile{
			SampleType: []*pprof.ValueType{{Type: "steps", Unit: "count"}},
			Mapping:    []*pprof.Mapping{{ID: 1, File: name, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
		},
		functions: map[*ir.Global]*pprof.Function{},
		locations: map[engine.Location]*pprof.Location{},
		samples:   map[string]*pprof.Sample{},
	}
}

// Sample charges steps to a stack, given innermost first.
func (r *Recorder) Sample(stack []engine.Location, steps uint64) {
	var key []byte
	var locations []*pprof.Location
	for _, frame := range stack[:min(len(stack), maxDepth)] {
		location := r.location(frame)
		locations = append(locations, location)
		key = binary.AppendUvarint(key, location.ID)
	}
	sample := r.samples[string(key)]
	if sample == nil {
		sample = &pprof.Sample{Location: locations, Value: []int64{0}}
		r.samples[string(key)] = sample
		r.profile.Sample = append(r.profile.Sample, sample)
	}
	sample.Value[0] += int64(steps)
}

// Write writes the compressed profile.
func (r *Recorder) Write(w io.Writer) error { return r.profile.Write(w) }

func (r *Recorder) location(frame engine.Location) *pprof.Location {
	location := r.locations[frame]
	if location == nil {
		described := explain.Frame(frame)
		pos := cmp.Or(described.Source, described.IR)
		location = &pprof.Location{
			ID:      uint64(len(r.profile.Location) + 1),
			Mapping: r.profile.Mapping[0],
			Line:    []pprof.Line{{Function: r.function(frame.Func, pos.File), Line: int64(pos.Line)}},
		}
		r.locations[frame] = location
		r.profile.Location = append(r.profile.Location, location)
	}
	return location
}

func (r *Recorder) function(g *ir.Global, file string) *pprof.Function {
	function := r.functions[g]
	if function == nil {
		function = &pprof.Function{
			ID:         uint64(len(r.profile.Function) + 1),
			Name:       symbol.Short(g.Name),
			SystemName: g.Name,
			Filename:   file,
		}
		r.functions[g] = function
		r.profile.Function = append(r.profile.Function, function)
	}
	return function
}
