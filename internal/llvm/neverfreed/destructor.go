package neverfreed

import (
	"context"
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A container that never changes is still destroyed at exit, which would keep its blocks on the heap. But
// its destructor would find it as start-up left it, so that can be run now to see whether it does anything
// but free them. If not, it need never run.

// LikelyIdle returns the variables whose destructors are worth leaving out of a plan, for [MarkReadOnly] to
// judge: those that only start-up code sets, and the given constants.
func LikelyIdle(m *ir.Module, config engine.Config, constants map[*ir.Global]bool) (map[*ir.Global]bool, error) {
	registers := func(g *ir.Global) bool {
		if g == nil || g.Kind != ir.Function || g.Defined {
			return false
		}
		model := config.Models(g)
		return model != nil && model.Effects.RegistersExitHandler() && !model.Effects.AtThreadExit
	}
	registrars := slices.DeleteFunc(slices.Clone(m.Globals), func(g *ir.Global) bool { return !registers(g) })
	entries, err := startup.Constructors(m)
	if err != nil || len(registrars) == 0 || len(entries) == 0 {
		return nil, err
	}
	allFolded := &plan.Plan{Module: m}
	for _, entry := range entries {
		allFolded.Constructors = append(allFolded.Constructors, &plan.Constructor{Func: entry.Func, Holder: entry.Holder, Outcome: plan.Folded})
	}
	p, idle := newProgram(allFolded, config), map[*ir.Global]bool{}
	changeables := map[*ir.Global][]*ir.Global{}
	for _, registrar := range registrars {
		for _, call := range p.startUpCalls(registrar) {
			variable, destructor := startup.Destroyed(call)
			if variable == nil || !destructor.Defined {
				continue
			}
			if _, known := changeables[destructor]; !known {
				changeables[destructor] = changeablesOf(destructor)
			}
			if slices.ContainsFunc(changeables[destructor], func(g *ir.Global) bool { return g != variable }) {
				continue
			}
			// What it will point to is not known yet.
			alone := &group{variables: []*ir.Global{variable}, nodes: []*node{{global: variable, image: &plan.Image{}}}}
			idle[variable] = constants[variable] || p.isReadOnly(alone)
		}
	}
	return idle, nil
}

// startUpCalls returns the calls of a function in code that is dead once the plan is carried out.
func (p *program) startUpCalls(callee *ir.Global) (calls []*ir.Inst) {
	for _, from := range p.referrers[callee] {
		if !p.isDead(from) {
			continue
		}
		c, err := p.codeOf(from)
		if err != nil {
			continue // evaluation reports it
		}
		for _, u := range c.uses[callee] {
			if u.inst.Op.IsCall() && u.arg == 0 {
				calls = append(calls, u.inst)
			}
		}
	}
	return calls
}

// changeablesOf returns the variables that a destructor's code names, but for constants.
func changeablesOf(destructor *ir.Global) []*ir.Global {
	named := graph.Reach([]*ir.Global{destructor}, func(g *ir.Global) []*ir.Global {
		if g.Kind == ir.Variable {
			return nil
		}
		return g.Refs()
	})
	return slices.DeleteFunc(slices.Collect(maps.Keys(named)), func(g *ir.Global) bool { return g.Kind != ir.Variable || !g.Defined || g.Constant })
}

// areIdle reports whether no program can tell if a group's destructors run.
func (p *program) areIdle(ctx context.Context, g *group, isReadOnly bool) bool {
	if !isReadOnly {
		// The language vouches for a constant's own bytes, though not for its blocks.
		g = g.onlyDestroyed()
		if slices.ContainsFunc(g.nodes, func(n *node) bool { return n.datum == nil || !n.datum.Constant }) {
			return false
		}
	}
	if p.rehearsal == nil {
		p.rehearsal = newRehearsal(p.module, p.config)
	}
	ends, changes := p.rehearsal.run(ctx, g)
	// Some programs do look at what a destructor has left, such as a flag or a null pointer.
	isSeenAtExit := func(v *ir.Global) bool { return !isReadOnly || !p.isOutOfReachAtExit(v, map[*ir.Global]bool{}) }
	return ends && (!changes || !slices.ContainsFunc(g.variables, isSeenAtExit))
}

// onlyDestroyed returns the variables of a group that have destructors.
func (g *group) onlyDestroyed() *group {
	part := &group{destructors: g.destructors}
	for _, n := range g.nodes {
		if n.isDestroyed {
			part.nodes, part.variables = append(part.nodes, n), append(part.variables, n.global)
		}
	}
	return part
}
