package partial

import (
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/memory"
)

// The checks of an outer first use call an inner routine's runner without the frames that the original
// has around that call, and with copies of their locals. So the call must be the very one that was
// evaluated, and must not need those frames: neither to catch an exception nor to take a result.

// asksFor reports whether a call of a runner is for a first use, with the routine and the closure that it was evaluated with.
func (r *firstUseRun) asksFor(use *startup.FirstUse, f *engine.Frame, call *ir.Inst) bool {
	if use.Once == nil {
		return use.Acquire == call
	}
	words := slices.Collect(maps.Values(r.handOver))
	for i := range call.CallArgs() {
		words = append(words, f.Operand(call, i+1)...)
	}
	var handed []*ir.Global
	for _, word := range words {
		handed = append(handed, r.m.GlobalAt(word))
	}
	return use.IsRoutineOf(call.DirectCallee(), handed) && !slices.ContainsFunc(use.Once.Closures(), func(s startup.Sketch) bool {
		return !slices.ContainsFunc(words, func(word engine.Value) bool { return r.fits(word, s, map[memory.Tag]*startup.Local{}) })
	})
}

// fits reports whether a value is as sketched. met has the locals that have been compared.
func (r *firstUseRun) fits(v engine.Value, s startup.Sketch, met map[memory.Tag]*startup.Local) bool {
	switch {
	case s.Global != nil:
		return r.m.GlobalAt(v) == s.Global && v.Bits == s.Bits
	case s.Local == nil:
		return v == memory.Bits(s.Bits)
	case v.Kind() != memory.Pointer || v.Bits != s.Bits:
		return false
	case met[v.Tag] != nil:
		return met[v.Tag] == s.Local
	}
	met[v.Tag] = s.Local
	return !slices.ContainsFunc(s.Local.Cells, func(c startup.Cell) bool {
		held, err := r.mem.Load(engine.Value{Tag: v.Tag, Bits: c.Offset}, c.Size)
		if c.Global == nil && c.Local == nil {
			c.Bits &= ^uint64(0) >> (64 - 8*c.Size)
		}
		return err != nil || !r.fits(held, c.Sketch, met)
	})
}

// requireNoSurprise refuses an inner routine that may need the frames around its runner.
func (r *firstUseRun) requireNoSurprise(inner *startup.FirstUse) {
	allowed := 0
	if inner.Once.OwnsClosure { // it takes the closure out of an Option
		allowed = 1
	}
	if len(r.all.results[inner].localsSet) > allowed {
		giveUp(engine.FirstUse, "it uses @%s, whose routine sets one of its locals", inner.Variable.Name)
	}
	handles := func(f engine.Frame) bool { return f.Inst().Op == ir.OpInvoke && !startup.IsLibraryCallOnce(f.Func()) }
	if !r.all.goesAsPlanned(inner) && !inner.Func.Attrs.NoUnwind && slices.ContainsFunc(r.m.Frames(), handles) {
		giveUp(engine.FirstUse, "it uses @%s, whose routine may throw if its variables have changed", inner.Variable.Name)
	}
}

// requireNothingLent refuses to hand copies of the program's own locals to a routine whose original code may
// run. That may set them, and if the outer one's original code ran next, it would not find out.
func (r *firstUseRun) requireNothingLent(inner *startup.FirstUse, copies map[memory.Tag]ir.Value) {
	if r.all.goesAsPlanned(inner) {
		return
	}
	isOnlyWrappers := r.isOnlyCxxWrappers
	if inner.Once.OwnsClosure {
		isOnlyWrappers = r.isOnlyRustWrappers
	}
	if !isOnlyWrappers(inner, slices.Sorted(maps.Keys(copies))) {
		giveUp(engine.FirstUse, "it uses @%s, whose routine may set one of its locals if its variables have changed", inner.Variable.Name)
	}
}

// isOnlyCxxWrappers reports whether locals are only the references by which std::call_once passes
// its callable, and the one unset byte of a lambda that captures nothing.
func (r *firstUseRun) isOnlyCxxWrappers(inner *startup.FirstUse, locals []memory.Tag) bool {
	references, empties := 1, 1
	if inner.Once.EndsAllOnes { // libc++ has a tuple, and a reference to that
		references++
	}
	for _, tag := range locals {
		switch size := r.mem.Object(tag).Size(); {
		case size == r.m.Layout.PointerSize():
			references--
		case size == 1 && r.objects.snapshot(tag).At(0, 1).Kind() == memory.Undefined:
			empties--
		default:
			return false
		}
	}
	return references >= 0 && empties >= 0
}

// isOnlyRustWrappers reports whether locals hold nothing but references to one another and to the static,
// and the one byte of the Option around a closure that captures nothing.
func (r *firstUseRun) isOnlyRustWrappers(inner *startup.FirstUse, locals []memory.Tag) bool {
	word, options := r.m.Layout.PointerSize(), 1
	for _, tag := range locals {
		size := r.mem.Object(tag).Size()
		if size == 1 && slices.Contains(r.all.results[inner].localsSet, 1) {
			options--
			continue
		}
		for at := uint64(0); at < size; at += word {
			p, err := r.mem.Load(engine.Value{Tag: tag, Bits: at}, word)
			if err != nil || p.Kind() != memory.Pointer || r.m.GlobalAt(p) != inner.Variable && !slices.Contains(locals, p.Tag) {
				return false
			}
		}
	}
	return options >= 0
}

// forgetLent keeps the outer first use from reading locals of which the runner may have changed the copies.
func (r *firstUseRun) forgetLent(inner *startup.FirstUse, copies map[memory.Tag]ir.Value) {
	if len(r.all.results[inner].localsSet) == 0 && r.all.goesAsPlanned(inner) {
		return
	}
	for _, tag := range slices.Sorted(maps.Keys(copies)) {
		words := make([]engine.Value, 1)
		for at := range r.mem.Object(tag).Size() {
			r.inputs.unknown(words)
			check(r.mem.Store(engine.Value{Tag: tag, Bits: at}, 1, words[0]))
		}
	}
}
