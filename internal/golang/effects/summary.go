package effects

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Summary is all that the analysis takes from a function and its closures. Its numbers are those of
// some [source.Referents]. It depends on the code of the imports too, and on [Analysis.Leaks].
type Summary struct {
	Types, Functions, Variables []int32
	Effects                     []Effect // on each of those variables
	Invoked                     []string
	Overwrites                  bool
}

// Leaks reports whether the program can get at a part of a value that it has had encoded.
func (a *Analysis) Leaks() bool { return a.leaks() }

// Summarize returns the summary of [source.Program.WithClosures].
func (a *Analysis) Summarize(functions []*ssa.Function, referents *source.Referents) Summary {
	s := &summarizer{referents: referents, effects: map[*types.Var]Effect{}}
	for _, fn := range functions {
		a.read(fn, s)
	}
	for _, number := range s.Variables {
		s.Effects = append(s.Effects, s.effects[referents.Variables.List[number]])
	}
	s.Types, s.Functions = slices.Compact(slices.Sorted(slices.Values(s.Types))), slices.Compact(slices.Sorted(slices.Values(s.Functions)))
	s.Invoked = slices.Compact(slices.Sorted(slices.Values(s.Invoked)))
	return s.Summary
}

type summarizer struct {
	Summary
	referents *source.Referents
	effects   map[*types.Var]Effect
}

func (s *summarizer) Type(t types.Type) { s.Types = append(s.Types, s.referents.Types.Number(t)) }

func (s *summarizer) Function(fn *ssa.Function) {
	if fn.Parent() == nil {
		s.Functions = append(s.Functions, s.referents.Functions.Number(fn))
	}
}

func (s *summarizer) invoke(id string) { s.Invoked = append(s.Invoked, id) }

func (s *summarizer) overwrite() { s.Overwrites = true }

func (s *summarizer) hasAll(v *types.Var) bool { return s.effects[v]&WritesAll == WritesAll }

func (s *summarizer) affect(v *types.Var, effect Effect) {
	if _, seen := s.effects[v]; !seen {
		s.Variables = append(s.Variables, s.referents.Variables.Number(v))
	}
	s.effects[v] |= effect
}

func (a *Analysis) recall(s *Summary, referents *source.Referents) {
	for _, number := range s.Types {
		a.Type(referents.Types.List[number])
	}
	for _, number := range s.Functions {
		a.Function(referents.Functions.List[number])
	}
	for _, id := range s.Invoked {
		a.invoke(id)
	}
	if s.Overwrites {
		a.overwrite()
	}
	for i, number := range s.Variables {
		a.affect(referents.Variables.List[number], s.Effects[i])
	}
}
