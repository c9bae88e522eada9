package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/summary"
	"github.com/globalopt/globalopt/memory"
)

// An inline variable of C++ is defined in every file that uses it, in a comdat: a group of which the
// linker keeps one copy. Its constructor is keyed to that group, and is dropped with it. So a keyed
// constructor may not run at all. It may fold into its own comdat's variables, which stand or fall
// with it, but nothing else may depend on its folding, nor it on anything else that can change.

// comdats isolates keyed constructors from the rest of the evaluation.
type comdats struct {
	*evaluation
	byName      map[string][]*ir.Global // the variables of each
	initialized globalSet               // the members of comdats whose keyed constructor has had its turn
	preset      globalSet               // those of them that start out initialized, with their guard set
	isolated    globalSet               // what keyed constructors name; run time has been given each variable in it
}

// canFoldKeyed reports whether the linker takes or leaves a variable and its constructor together.
// The C++ ABI promises that for a variable in one comdat with its guard. Any other may lose to a
// strong definition while the constructor still runs.
func (cd *comdats) canFoldKeyed(key *ir.Global) bool {
	if !key.Defined || key.Linkage == ir.AvailableExternally {
		return false
	}
	return cd.options.Engine.WholeProgram || key.Linkage.IsODR() &&
		slices.ContainsFunc(cd.members(key), startup.IsGuard)
}

// open lets folded code use the comdat's variables, and gives run time every other that the constructor names.
func (cd *comdats) open() {
	members := cd.members(cd.ctor.Key)
	cd.cause = engine.Refuse(engine.Interposable, "@%s is set up by whichever module the linker picks", cd.ctor.Key.Name)
	for _, g := range members {
		put(cd.mem, cd.isolated, g, true)
		if !cd.exposure.escaped[g] && !cd.initialized[g] && !g.Constant && !g.ThreadLocal && !g.ExternallyInitialized && g.Section == "" && !g.IsInterposable() {
			cd.mem.SetAccess(cd.m.Object(g), memory.Open)
		}
	}
	for work := append([]*ir.Global{cd.ctor.Func}, members...); len(work) > 0; work = work[1:] {
		for _, g := range work[0].Refs() {
			if cd.isolated[g] || cd.exposure.escaped[g] {
				continue
			}
			put(cd.mem, cd.isolated, g, true)
			if work = append(work, g); g.Kind == ir.Variable && g.Defined && !g.Constant {
				cd.exposure.escapeGlobal(g)
			}
		}
	}
	// Set only now, since the escapes above concern what earlier constructors made.
	set(cd.mem, &cd.comdat, members)
	cd.raise(&cd.hasKept, len(cd.code.statements) > 0)
}

// keepKeyed accounts for a keyed constructor that runs as it is. If it gets past its guard, it is the
// first to touch its variables, so it finds no pointer of another module's in them.
func (cd *comdats) keepKeyed() {
	members, s := cd.members(cd.ctor.Key), *cd.exposure.summaryOf(cd.ctor.Func)
	isMember := func(g *ir.Global) bool { return g.Linkage.IsODR() && slices.Contains(members, g) }
	for _, g := range members {
		cd.reporter.recordKept(g)
		cd.exposure.escapeRefs(g)
		put(cd.mem, cd.initialized, g, true)
	}
	s.Reads = slices.DeleteFunc(slices.Clone(s.Reads), isMember)
	s.Escapes = slices.DeleteFunc(slices.Clone(s.Escapes), isMember)
	s.Touches = slices.DeleteFunc(slices.Clone(s.Touches), func(t summary.Touch) bool { return isMember(t.Variable) })
	cd.exposure.runs(&s)
}

func (cd *comdats) members(key *ir.Global) []*ir.Global {
	if cd.byName == nil {
		cd.byName = map[string][]*ir.Global{}
		for _, g := range cd.module.Globals {
			if g.Kind == ir.Variable && g.Defined && g.Comdat != "" {
				cd.byName[g.Comdat] = append(cd.byName[g.Comdat], g)
			}
		}
	}
	return append([]*ir.Global{}, cd.byName[key.Comdat]...)
}

// close fixes the comdat's initializers. Later code may meet another module's copy.
func (cd *comdats) close() {
	if cd.comdat == nil {
		return
	}
	before := len(cd.code.statements)
	var work []memory.Tag
	add := func(tag memory.Tag) {
		if tag.Region() == memory.Heap {
			work = append(work, tag)
		}
	}
	for _, g := range cd.comdat {
		work = append(work, cd.m.Object(g).Pointer().Tag)
		put(cd.mem, cd.initialized, g, true)
	}
	for ; len(work) > 0; work = work[1:] {
		if cd.objects.isOpen(work[0]) {
			cd.exposure.share(cd.mem.Object(work[0]), add)
		}
	}
	cd.raise(&cd.hasKept, len(cd.code.statements) > before)
	if guard := cd.comdat[slices.IndexFunc(cd.comdat, startup.IsGuard)]; cd.objects.of(cd.m.Object(guard).Pointer().Tag).isCopied {
		cd.skipIfSet(guard)
		return
	}
	for _, g := range cd.comdat {
		put(cd.mem, cd.preset, g, true)
	}
}

// isOurs reports whether the comdat's variables may start out initialized. Each shared object
// that has a copy runs the constructor, and the first to find the guard clear does the work. So the
// copy that they all use must be this one, and no exit handler may depend on which is first.
func (cd *comdats) isOurs() bool {
	if slices.ContainsFunc(cd.comdat, (*ir.Global).IsPreemptible) {
		return false
	}
	if cd.outside.reach == nil {
		return true
	}
	// GNU's linker may pair our variable with the clear guard of a file that gcc has compiled. That
	// file then initializes it again, which is harmless only for a constant.
	key := cd.objects.of(cd.m.Object(cd.ctor.Key).Pointer().Tag)
	return !cd.unit.hasHandler && (!cd.guesser.probes.SingleThreaded || cd.objects.isInvariant(key))
}

// skipIfSet makes all of the residual code depend on a guard being clear.
func (cd *comdats) skipIfSet(guard *ir.Global) {
	work, done := cd.code.statements, &ir.Block{}
	cd.code.statements = nil
	o := cd.objects.of(cd.m.Object(guard).Pointer().Tag)
	test{guesser: cd.guesser, otherwise: done}.holdsWords(o, o.original, cd.m.Layout.PointerSize())
	cd.code.statements = append(cd.code.statements, work...)
	cd.code.emitJump(done)
	cd.code.emitLabel(done)
}
