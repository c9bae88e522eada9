package startup

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// AsEmitted puts the constructors of a merged module in the order in which they run from one ELF object.
// Each key has a section of its own there, and the ordinary entries share the section of the first of them.
// That can put an inline variable's constructor after one that uses the variable.
//
// If the link optimizes, it may remove the first entries, and with them that fault. Where it might, and
// something would be used too early, the program is taken to be one that works.
func AsEmitted(entries []Entry, optimizes bool) []Entry {
	type section struct {
		priority int
		key      *ir.Global
	}
	sections := make([]section, len(entries))
	for i, entry := range entries {
		sections[i] = section{entry.Priority, entry.Key}
	}
	for i, entry := range entries {
		if !entry.isOrdinary() {
			continue
		}
		if !optimizes || !mayBeRemoved(entry.Func) || !usesLaterKey(entries[i+1:]) {
			break
		}
		sections[i].key = entry.Func
	}
	first, order := map[section]int{}, make([]int, len(entries))
	for i, s := range slices.Backward(sections) {
		first[s], order[i] = i, i
	}
	slices.SortStableFunc(order, func(a, b int) int { return first[sections[a]] - first[sections[b]] })
	emitted := make([]Entry, len(entries))
	for i, from := range order {
		emitted[i] = entries[from]
	}
	return emitted
}

func (e Entry) isOrdinary() bool {
	return e.Key == nil && e.Priority == DefaultPriority && e.Func != nil && e.Holder.Linkage == ir.Appending
}

// mayBeRemoved reports whether a constructor calls nothing outside the module.
func mayBeRemoved(constructor *ir.Global) bool {
	for g := range graph.Reach([]*ir.Global{constructor}, (*ir.Global).Refs) {
		if g.Kind == ir.Function && !g.Defined && !strings.HasPrefix(g.Name, "llvm.") {
			return false
		}
	}
	return true
}

// usesLaterKey reports whether an ordinary entry may use a variable whose constructor would come after it,
// if all ordinary ones ran first.
func usesLaterKey(entries []Entry) bool {
	firstKeyed := slices.IndexFunc(entries, func(e Entry) bool { return e.Key != nil })
	if firstKeyed < 0 {
		return false
	}
	var hoisted []*ir.Global
	for _, entry := range entries[firstKeyed:] {
		if entry.isOrdinary() {
			hoisted = append(hoisted, entry.Func)
		}
	}
	named := graph.Reach(hoisted, (*ir.Global).Refs)
	return slices.ContainsFunc(entries, func(e Entry) bool { return named[e.Key] })
}

// IsKeptHere reports whether a constructor's key, in a module that a linker has merged, is the copy that
// the program uses. The constructor is then sure to run. key may be nil.
func IsKeptHere(key *ir.Global) bool {
	return key != nil && key.Defined && key.Linkage != ir.AvailableExternally
}
