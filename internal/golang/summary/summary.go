// Package summary stores what the analyses take from each function, so that a later link need not
// type-check, translate or read the code that is only left for run time.
//
// A package's summaries are stored together, under the digests of its code and of all that it imports.
// Programs share them, and each link adds those that it has had to make.
package summary

import (
	"crypto/sha256"
	"fmt"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/effects"
	"github.com/globalopt/globalopt/internal/golang/naming"
	"github.com/globalopt/globalopt/internal/golang/placement"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Function is the summary of one, along with its closures.
type Function struct {
	Effects effects.Summary
	Flows   placement.Summary
}

// A Maker returns the summary of a function, or nil if it can have none.
type Maker func(*ssa.Function, *source.Referents) *Function

// A Shelf has the summaries for one plan.
type Shelf struct {
	// Recalled counts those that have come from the store.
	Recalled int

	program  *source.Program
	store    replay.Store
	key      func(*source.Package) replay.Key
	make     Maker
	packages map[*source.Package]*volume
}

// A volume has the summaries of one package.
type volume struct {
	table
	functions map[string]*entry // nil for each that can have none
	changed   bool
}

// A stored is a volume in the store.
type stored struct {
	Names     names
	Functions map[string]*entry // by [source.LocalName]
}

type entry struct {
	Summary   Function
	Referents places
}

// NewShelf returns a shelf for a journal's program. The setting is all else that a summary depends on.
func NewShelf(journal *replay.Journal, store replay.Store, setting any, make Maker) *Shelf {
	return &Shelf{
		program: journal.Program, store: store, make: make, packages: map[*source.Package]*volume{},
		key: func(pkg *source.Package) replay.Key {
			code := journal.CodeKey(pkg)
			return sha256.Sum256(fmt.Append(code[:], "summaries", setting))
		},
	}
}

// Find returns the summary of a function, which it makes if need be, or nil if the code itself must be read.
func (s *Shelf) Find(fn *ssa.Function) (*Function, *source.Referents) {
	if !s.program.IsPostponed(fn) {
		return nil, nil
	}
	v, name := s.volume(s.program.DeclaringPackage(fn)), source.LocalName(fn)
	e, known := v.functions[name]
	if !known {
		e = s.add(v, fn)
		v.functions[name], v.changed = e, true
	}
	if e == nil {
		return nil, nil
	}
	referents, ok := v.find(e.Referents)
	if !ok {
		return nil, nil
	} else if known {
		s.Recalled++
	}
	return &e.Summary, referents
}

func (s *Shelf) add(v *volume, fn *ssa.Function) *entry {
	var referents source.Referents
	summary := s.make(fn, &referents)
	if summary == nil {
		return nil
	}
	if at, ok := v.add(&referents); ok {
		return &entry{*summary, at}
	}
	return nil
}

func (s *Shelf) volume(pkg *source.Package) *volume {
	if s.packages[pkg] == nil {
		var old stored
		if s.store.Load(s.key(pkg), &old) != nil || old.Functions == nil {
			old = stored{Functions: map[string]*entry{}}
		}
		s.packages[pkg] = &volume{table: newTable(naming.Namer{Program: s.program}, old.Names), functions: old.Functions}
	}
	return s.packages[pkg]
}

// Save stores the packages that have gained summaries.
func (s *Shelf) Save() {
	for pkg, v := range s.packages {
		if v.changed {
			s.store.Save(s.key(pkg), stored{v.names, v.functions})
		}
	}
}
