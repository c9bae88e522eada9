package overview

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/globalopt/globalopt/report"
)

// An Addition is start-up work that a baseline does not have.
type Addition struct {
	Item
	Kind  Kind
	Cause *report.Cause // nil for a constructor, and for a variable that only points to rebuilt blocks
}

// A Kind says what has been added.
type Kind uint8

// The kinds.
const (
	NewConstructor Kind = iota
	NewPlace
	NewVariable
)

// An identity is what stays the same of a piece of work when lines move or the checkout does.
type identity struct {
	kind       Kind
	file, what string
}

type work struct {
	Addition
	identity
	function string // the innermost
}

// AddedSince returns the start-up work that is not in an earlier overview.
func (o *Overview) AddedSince(baseline *Overview) (additions []Addition) {
	now, before := o.work(), baseline.work()
	// Of several alike, the new one is that which is in no old one's line, or else in no old one's function.
	type key struct {
		identity
		function string
		line     int
	}
	for _, keyOf := range []func(work) key{
		func(w work) key { return key{w.identity, w.function, w.At.Line} },
		func(w work) key { return key{identity: w.identity, function: w.function} },
		func(w work) key { return key{identity: w.identity} },
	} {
		now, before = unmatched(now, before, keyOf), unmatched(before, now, keyOf)
	}
	for _, w := range now {
		additions = append(additions, w.Addition)
	}
	return additions
}

// unmatched returns what is left of a list when each of the others has cancelled one with its key.
func unmatched[K comparable](list, others []work, keyOf func(work) K) []work {
	count := map[K]int{}
	for _, w := range others {
		count[keyOf(w)]++
	}
	return slices.DeleteFunc(slices.Clone(list), func(w work) bool {
		count[keyOf(w)]--
		return count[keyOf(w)] >= 0
	})
}

func (o *Overview) work() (all []work) {
	// LLVM numbers the names that clash, and a fold names residual code after its constructor.
	incidental := regexp.MustCompile(`\.\d+\b|globalopt\.`)
	for _, r := range o.Reports {
		add := func(a Addition, what string) {
			w := work{Addition: a, identity: identity{a.Kind, filepath.Base(r.Input), incidental.ReplaceAllString(what, "")}}
			if a.Cause != nil && len(a.Cause.Stack) > 0 {
				w.function = a.Cause.Stack[0].Function
			}
			all = append(all, w)
		}
		whole := report.Position{File: r.Input}
		for _, c := range r.Constructors {
			if c.State != report.Folded {
				add(Addition{Item{r.Input, c.Name, cmp.Or(c.Declared, whole)}, NewConstructor, nil}, c.LinkageName)
			}
			for i := range c.Causes {
				cause := &c.Causes[i]
				add(Addition{Item{r.Input, c.Name, Blame(r, cause)}, NewPlace, cause}, culprit(cause))
			}
		}
		for _, v := range r.Variables {
			if v.State != report.Folded {
				add(Addition{Item{r.Input, v.Name, cmp.Or(v.Declared, whole)}, NewVariable, v.Cause}, v.LinkageName)
			}
		}
	}
	return all
}

// culprit names a cause without the figures in its detail, which change with any edit.
func culprit(cause *report.Cause) string {
	switch cause.Reason {
	case report.Growth, report.RebuildCost, report.StepLimit, report.MemoryLimit:
		return string(cause.Reason)
	}
	return string(cause.Reason) + ": " + cause.Detail
}
