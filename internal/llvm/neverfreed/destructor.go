package neverfreed

import (
	"context"
	"errors"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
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
	for _, registrar := range registrars {
		for _, call := range p.startUpCalls(registrar) {
			variable, destructor := startup.Destroyed(call)
			if variable == nil || !p.mayBeIdle(destructor, variable) {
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

// mayBeIdle reports whether a destructor's code names no other variable that can change, and no unknown function.
func (p *program) mayBeIdle(destructor, variable *ir.Global) bool {
	named := graph.Reach([]*ir.Global{destructor}, func(g *ir.Global) []*ir.Global {
		if g.Kind == ir.Variable {
			return nil
		}
		return g.Refs()
	})
	for g := range named {
		if g.Kind == ir.Variable && g.Defined && !g.Constant && g != variable {
			return false
		}
	}
	return destructor.Defined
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
	ends, changes := rehearse(ctx, p.module, p.config, g)
	// Some programs do look at what a destructor has left, such as a flag or a null pointer.
	isSeenAtExit := func(v *ir.Global) bool { return !isReadOnly || !p.isOutOfReachAtExit(v, map[*ir.Global]bool{}) }
	return ends && (!changes || !slices.ContainsFunc(g.variables, isSeenAtExit))
}

// onlyDestroyed returns the variables of a group that have destructors.
func (g *group) onlyDestroyed() *group {
	part := &group{destructors: g.destructors}
	for _, n := range g.nodes {
		if len(n.destructors) > 0 {
			part.nodes, part.variables = append(part.nodes, n), append(part.variables, n.global)
		}
	}
	return part
}

// A rehearsal runs destructors on a group as the plan leaves it, with all other variables out of bounds.
type rehearsal struct {
	*engine.Machine
	objects map[*ir.Global]*memory.Object
}

// rehearse reports whether a group's destructors run to their end, and whether they change any bytes that they do not free.
func rehearse(ctx context.Context, module *ir.Module, config engine.Config, g *group) (ends, changes bool) {
	const stepsForEachByte, freeSteps = 64, 10_000
	config.Trace, config.Tick, config.NoMachineCode = nil, nil, true
	config.Outside = nothingHolds{}
	r := rehearsal{engine.NewMachine(module, config), map[*ir.Global]*memory.Object{}}
	for _, v := range module.Globals {
		if v.Kind == ir.Variable && !v.Constant {
			r.Memory.SetAccess(r.Object(v), memory.Shared)
		}
	}
	before, err := r.build(g)
	if err != nil {
		return false, false
	}
	budget := uint64(freeSteps)
	for _, n := range g.nodes {
		budget += stepsForEachByte * n.image.Size
	}
	r.SetBudget(budget)
	r.Memory.SetAccess(r.Errno(), memory.Shared)
	for _, d := range g.destructors {
		if !r.destroy(ctx, d) {
			return false, false
		}
	}
	for tag, old := range before {
		changes = changes || r.differs(r.Memory.Object(tag), old)
	}
	return true, changes
}

// nothingHolds answers for the time of exit, when the program may have changed any setting.
type nothingHolds struct{}

func (nothingHolds) Loaded(*memory.Object) error { return nil }
func (nothingHolds) Holds(engine.Setting) bool   { return false }
func (nothingHolds) IsShared(memory.Tag) bool    { return false }

func (r rehearsal) differs(o *memory.Object, old *memory.Snapshot) bool {
	if o == nil {
		return false
	}
	now, err := r.Memory.Snapshot(o)
	return err != nil || !now.Equal(old)
}

func (r rehearsal) destroy(ctx context.Context, d plan.Destructor) bool {
	var args []engine.Value
	if len(d.Func.Content.Fields) > 0 { // an array's ignores it
		args = append(args, r.objects[d.Variable].Pointer())
	}
	_, err := r.Call(ctx, d.Func, args...)
	return err == nil
}

// build puts a group in memory, and returns the contents of each of its objects.
func (r rehearsal) build(g *group) (_ map[memory.Tag]*memory.Snapshot, err error) {
	for _, n := range g.nodes {
		if n.block == nil {
			r.objects[n.global] = r.Object(n.global)
			r.Memory.SetAccess(r.objects[n.global], memory.Open)
		} else if r.objects[n.global], err = r.Memory.Allocate(memory.Heap, n.image.Size, n.block.Align, &n.block.Allocator); err != nil {
			return nil, err
		}
	}
	contents := map[memory.Tag]*memory.Snapshot{}
	for _, n := range g.nodes {
		o := r.objects[n.global]
		if n.block != nil || n.datum != nil && n.datum.Image != nil {
			if err := r.fill(o.Pointer(), n.image); err != nil {
				return nil, err
			}
		}
		if contents[o.Pointer().Tag], err = r.Memory.Snapshot(o); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

func (r rehearsal) fill(start engine.Value, image *plan.Image) error {
	at := func(offset uint64) engine.Value { return engine.Value{Tag: start.Tag, Bits: offset} }
	errs := []error{r.Memory.Fill(start, 0, image.Size)}
	for _, chunk := range image.Chunks {
		errs = append(errs, r.Memory.Write(at(chunk.Offset), chunk.Bytes))
	}
	for _, reloc := range image.Relocs {
		target := r.objects[reloc.Target]
		if target == nil && reloc.Target.Module != nil && reloc.Label == "" && reloc.Target.Kind != ir.Alias && reloc.Target.Linkage != ir.ExternWeak {
			target = r.Object(reloc.Target)
		}
		if target == nil { // the destructor may pass over it, but not use it
			errs = append(errs, r.Memory.Pin(at(reloc.Offset), reloc.Size))
			continue
		}
		offset := uint64(reloc.Addend) << (64 - 8*reloc.Size) >> (64 - 8*reloc.Size)
		errs = append(errs, r.Memory.Store(at(reloc.Offset), reloc.Size, engine.Value{Tag: target.Pointer().Tag, Bits: offset}))
	}
	return errors.Join(errs...)
}
