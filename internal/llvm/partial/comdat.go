package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/memory"
)

// A keyed constructor runs only if the linker picks this module's copy of its comdat. So it may fold
// into that comdat's variables, which stand or fall with it, and must not depend on any others.

// canFoldKeyed reports whether the linker takes or leaves a variable and its constructor together.
// The C++ ABI promises that for a variable in one comdat with its guard. Any other may lose to a
// strong definition while the constructor still runs.
func (e *evaluator) canFoldKeyed(key *ir.Global) bool {
	if !key.Defined || key.Linkage == ir.AvailableExternally {
		return false
	}
	return e.options.Engine.WholeProgram || key.Linkage.IsODR() &&
		slices.ContainsFunc(e.comdatMembers(key), startup.IsGuard)
}

func (e *evaluator) openComdat() {
	members := e.comdatMembers(e.ctor.Key)
	e.cause = engine.Refuse(engine.Interposable, "@%s is set up by whichever module the linker picks", e.ctor.Key.Name)
	for _, g := range members {
		put(e, e.fenced, g, true)
		if !e.escaped[g] && !e.initialized[g] && !g.Constant && !g.ThreadLocal && !g.ExternallyInitialized && g.Section == "" && !g.IsInterposable() {
			e.mem.SetAccess(e.m.Object(g), memory.Open)
		}
	}
	for work := append([]*ir.Global{e.ctor.Func}, members...); len(work) > 0; work = work[1:] {
		for _, g := range work[0].Refs() {
			if e.fenced[g] || e.escaped[g] {
				continue
			}
			put(e, e.fenced, g, true)
			if work = append(work, g); g.Kind == ir.Variable && g.Defined && !g.Constant {
				e.escapeGlobal(g)
			}
		}
	}
	// Only now: what those escapes name, earlier constructors made, and it must not depend on this one.
	set(e, &e.sandbox, members)
	e.raise(&e.hasKept, len(e.code) > 0)
}

// keepKeyed accounts for a keyed constructor that runs as it is. If it gets past its guard, it is the
// first to touch its variables, so it finds no pointer of another module's in them.
func (e *evaluator) keepKeyed() {
	members, s := e.comdatMembers(e.ctor.Key), *e.summaryOf(e.ctor.Func)
	isMember := func(g *ir.Global) bool { return g.Linkage.IsODR() && slices.Contains(members, g) }
	for _, g := range members {
		e.tellKept(g)
		e.escapeRefs(g)
		put(e, e.initialized, g, true)
	}
	s.reads = slices.DeleteFunc(slices.Clone(s.reads), isMember)
	s.escapes = slices.DeleteFunc(slices.Clone(s.escapes), isMember)
	e.runs(&s)
}

func (e *evaluator) comdatMembers(key *ir.Global) []*ir.Global {
	if e.comdats == nil {
		e.comdats = map[string][]*ir.Global{}
		for _, g := range e.module.Globals {
			if g.Kind == ir.Variable && g.Defined && g.Comdat != "" {
				e.comdats[g.Comdat] = append(e.comdats[g.Comdat], g)
			}
		}
	}
	return append([]*ir.Global{}, e.comdats[key.Comdat]...)
}

// closeComdat fixes the comdat's initializers. Later code may meet another module's copy.
func (e *evaluator) closeComdat() {
	if e.sandbox == nil {
		return
	}
	before := len(e.code)
	var work []memory.Tag
	add := func(tag memory.Tag) {
		if tag.Region() == memory.Heap {
			work = append(work, tag)
		}
	}
	for _, g := range e.sandbox {
		work = append(work, e.m.Object(g).Pointer().Tag)
		put(e, e.initialized, g, true)
	}
	for ; len(work) > 0; work = work[1:] {
		if e.isOpen(work[0]) {
			e.share(e.mem.Object(work[0]), add)
		}
	}
	e.raise(&e.hasKept, len(e.code) > before)
	if guard := e.sandbox[slices.IndexFunc(e.sandbox, startup.IsGuard)]; e.object(e.m.Object(guard).Pointer().Tag).isCopied {
		e.skipIfSet(guard)
	}
}

// isComdatOurs reports whether the comdat's variables may start out initialized. Each shared object
// that has a copy runs the constructor, and the first to find the guard clear does the work. So the
// copy that they all use must be this one, and no exit handler may depend on which is first.
func (e *evaluator) isComdatOurs() bool {
	return !slices.ContainsFunc(e.sandbox, (*ir.Global).IsPreemptible) && (e.reach == nil || !e.unit.hasHandler)
}

// skipIfSet makes all of the residual code depend on a guard being clear.
func (e *evaluator) skipIfSet(guard *ir.Global) {
	work, done := e.code, &ir.Block{}
	e.code = nil
	o := e.object(e.m.Object(guard).Pointer().Tag)
	test{evaluator: e, otherwise: done}.holdsWords(o, o.original, e.m.Layout.PointerSize())
	e.code = append(e.code, work...)
	e.emitJump(done)
	e.emitLabel(done)
}
