package neverfreed

import (
	"context"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// MarkReadOnly makes constants of the groups that no code can change any more. It returns the variables
// whose destructors the plan has left out and that need them after all; if there are any, the plan is void.
func MarkReadOnly(ctx context.Context, p *plan.Plan, config engine.Config) (needed []*ir.Global) {
	all := groups(p)
	if len(all) == 0 {
		return nil
	}
	prog := newProgram(p, config)
	for _, g := range all {
		isReadOnly := prog.isReadOnly(g)
		if isReadOnly {
			markConstant(g, p.Shielded)
		}
		if len(g.destructors) > 0 && !prog.areIdle(ctx, g, isReadOnly) {
			for _, d := range g.destructors {
				needed = append(needed, d.Variable)
			}
		}
	}
	return needed
}

// A reading is an attempt to prove that no code which can still run changes a group, or lets a pointer to it get away.
type reading struct {
	*program
	objects  map[*ir.Global]*object
	anywhere holds               // any address in the group
	handsOut map[*ir.Global]bool // the functions that are judged as parts of their callers
	limit    int                 // on steps
}

// isReadOnly reports whether a group is only read from now on.
func (p *program) isReadOnly(g *group) bool {
	const groupSteps = maxSteps / 4
	isOutOfHand := func(b *plan.Block) bool {
		return len(p.residuals[b.Symbol]) > 0 || b.Allocator.Family == engine.Collected // a collector may mark it
	}
	isNotOurs := func(v *ir.Global) bool { return v.Module == nil || p.isVisible(v) }
	if g.exposed || slices.ContainsFunc(g.blocks, isOutOfHand) || slices.ContainsFunc(g.variables, isNotOurs) {
		return false
	}
	r := &reading{program: p, objects: objectsOf(g), handsOut: map[*ir.Global]bool{}, limit: min(p.steps+groupSteps, maxSteps)}
	for _, n := range g.nodes {
		r.anywhere.add(holds{pointers: []pointer{{r.objects[n.global], anyPlace}}})
	}
	// Each function that turns out to hand out a part of the group adds its callers, and changes what all of them see.
	for sources := slices.Clone(g.variables); ; {
		source, ok := r.judgeUsers(sources)
		if source == nil || !ok {
			return ok
		}
		sources, r.handsOut[source] = append(sources, source), true
	}
}

// judgeUsers reports whether the code that names some globals only reads the group, unless it first
// finds a function that must be judged with its callers.
func (r *reading) judgeUsers(globals []*ir.Global) (source *ir.Global, ok bool) {
	for _, g := range globals {
		users, onlyCode, err := r.users(g)
		if err != nil || !onlyCode {
			return nil, false
		}
		for _, c := range users {
			if r.handsOut[c.function] {
				continue
			}
			if verdict := r.follow(c); verdict != onlyReads {
				return c.function, verdict == handsOut && r.isOnlyCalled(c.function)
			}
		}
	}
	return nil, true
}

// isOnlyCalled reports whether a function runs only by plain calls in the code that names it.
func (p *program) isOnlyCalled(function *ir.Global) bool {
	if function == nil || !p.isPrivateFunction(function) {
		return false
	}
	users, onlyCode, err := p.users(function)
	return err == nil && onlyCode && !slices.ContainsFunc(users, func(c *code) bool {
		return slices.ContainsFunc(c.uses[function], func(u use) bool {
			return !u.inst.Op.IsCall() || u.arg != 0 || !isPlainCall(u.inst, function)
		})
	})
}

// isPlainCall reports whether a call names a function, and gives it just the arguments that it declares.
func isPlainCall(call *ir.Inst, function *ir.Global) bool {
	return call.Callee() == function && call.Elem.Equal(function.Content) && len(call.Args)-1 == len(function.Content.Fields)
}

// isOutOfReachAtExit reports whether only main and constructors lead to the code that names g. The
// set holds what has been looked at.
func (p *program) isOutOfReachAtExit(g *ir.Global, seen map[*ir.Global]bool) bool {
	seen[g] = true
	users, onlyCode, err := p.users(g)
	return err == nil && onlyCode && !slices.ContainsFunc(users, func(c *code) bool {
		if c.function == nil || seen[c.function] || c.function.Name == "main" || c.function.Name == "__main_argc_argv" {
			return false
		}
		return !p.isOnlyCalled(c.function) || !p.isOutOfReachAtExit(c.function, seen)
	})
}

// markConstant makes read-only data of a group. A variable that is hidden from LLVM's optimizer stays so.
func markConstant(g *group, shielded []*ir.Global) {
	for _, n := range g.nodes {
		if n.block != nil {
			n.block.Static, n.block.Constant = true, true
		} else if n.datum != nil && !slices.Contains(shielded, n.global) && !n.global.ExternallyInitialized {
			n.datum.Constant = true
		}
	}
}
