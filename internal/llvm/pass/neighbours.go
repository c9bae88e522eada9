package pass

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
)

// Neighbours describes the native objects and shared libraries of a link. If nil, nothing is known of them.
type Neighbours struct {
	Exported []string // the module's symbols that they can name
	Symbols  []string // what they define or import, the platform's own libraries apart
	Complete bool     // no other code will be in the process
}

// undisturbed returns the settings that they can end only through the module's functions.
func (n *Neighbours) undisturbed() engine.Setting {
	if n == nil || !n.Complete {
		return 0
	}
	settings := models.Locales | engine.OneThread
	for _, name := range n.Symbols {
		settings &^= models.SettingsEndedBy(name)
	}
	return settings
}

// privatize takes the inline variables and functions that nothing else names to be private. The linker leaves
// one external if it is listed as used, as each inline variable with a constructor is.
func (n *Neighbours) privatize(m *ir.Module) {
	if n == nil {
		return
	}
	exported := make(map[string]bool, len(n.Exported))
	for _, name := range n.Exported {
		exported[name] = true
	}
	for _, g := range m.Globals {
		if g.Defined && g.Linkage == ir.WeakODR && g.Comdat != "" && g.Section == "" && !exported[g.Name] {
			g.Linkage = ir.Internal
		}
	}
}

// leaveArraysTo reports whether every delete[] of the program's own arrays is a direct call in the module.
func (n *Neighbours) leaveArraysTo(m *ir.Module) bool {
	mayFree := func(name string) bool { return models.IsDeallocator(name) || models.TakesOverArrays(name) }
	if n == nil || !n.Complete || slices.ContainsFunc(n.Symbols, mayFree) {
		return false
	}
	var deletes []*ir.Global
	for _, g := range m.Globals {
		switch isDelete := cxxabi.IsArrayDelete(g.Name); {
		case models.TakesOverArrays(g.Name), isDelete && g.Defined:
			return false
		case isDelete:
			deletes = append(deletes, g)
		}
	}
	isDelete := func(g *ir.Global) bool { return slices.Contains(deletes, g) }
	return len(deletes) > 0 && !slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		return slices.ContainsFunc(g.Refs(), isDelete) && !onlyCalls(g, isDelete)
	})
}

// onlyCalls reports whether g is a function that takes the address of none of some others.
func onlyCalls(g *ir.Global, isCallee func(*ir.Global) bool) bool {
	if g.Kind != ir.Function {
		return false
	}
	body, err := g.Body()
	if err != nil {
		return false
	}
	isTaken := false
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			for i, arg := range in.Args {
				if i > 0 || !in.Op.IsCall() || in.DirectCallee() == nil {
					ir.VisitGlobals(arg, func(named *ir.Global) { isTaken = isTaken || isCallee(named) })
				}
			}
		}
	}
	return !isTaken
}
