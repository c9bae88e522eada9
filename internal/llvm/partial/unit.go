package partial

import (
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/memory"
)

// What other modules can see is either set early, in an initializer, or copied in on time, by
// residual code. It is never half built: a value is early only if it is whole, and if no store
// that they can see has stayed before it.

// A unit is the code whose results are judged together: one C++ variable's initializer, or else a
// constructor's own code.
type unit struct {
	isInitializer bool
	variable      *ir.Global // that it initializes, if that is known
	writes        []*unitWrite
	judged        int  // how many of the writes have been set early, or all of them once one could not be
	hasKept       bool // anything is kept but exit handlers and the set-up of the standard streams
	hasHandler    bool // it registers an exit handler
}

// A unitWrite is an object that a unit writes to.
type unitWrite struct {
	*object
	wasLate  bool             // [outside.isLate] at its first write
	finished *memory.Snapshot // its contents when the unit went on to another object, or to kept code
}

// isAtInitializer reports whether the constructor's next instruction starts a unit of its own.
func (e *evaluator) isAtInitializer() bool {
	if !e.othersComeFirst() || e.sandbox != nil || len(e.m.Frames()) != 1 {
		return false
	}
	in := e.m.Top().Inst()
	return in.Op == ir.OpCall && in.Flags&(ir.Tail|ir.MustTail) == 0 && startup.IsInitializer(directCallee(in))
}

// beginInitializer starts the unit of the frame on top, which has just been entered.
func (e *evaluator) beginInitializer() {
	if e.initializers == nil {
		e.initializers = startup.Initialized(e.module)
	}
	f := e.m.Top()
	f.Watch = true
	set(e, &e.unit, unit{isInitializer: true, variable: e.initializers[f.Func()]})
}

// noteWrite adds an object to the unit if it must not simply end up in its initializer.
func (e *evaluator) noteWrite(o *object) {
	if e.reach != nil {
		push(e, &e.unsent, o.tag)
	}
	isObservable := e.isObservable(o)
	if isObservable && o.isAdopted && e.options.FromSource {
		check(withoutAdoption) // the store must undo what others have done through the early pointer
	}
	if !isObservable && !e.guess.isActive && !slices.Contains(e.sandbox, o.global) {
		return
	}
	if o.early == nil && o.synced == nil {
		set(e, &o.early, e.snapshot(o.tag))
	}
	if isObservable && e.sandbox == nil {
		push(e, &e.touched, o)
	}
	e.finishLatestWrite()
	push(e, &e.unit.writes, &unitWrite{object: o, wasLate: e.isLate})
}

// noteKept records that the unit keeps code that does something.
func (e *evaluator) noteKept() {
	e.raise(&e.unit.hasKept, true)
	e.finishLatestWrite()
}

func (e *evaluator) finishLatestWrite() {
	if n := len(e.unit.writes); n > 0 && e.unit.writes[n-1].finished == nil && e.isOpen(e.unit.writes[n-1].tag) {
		set(e, &e.unit.writes[n-1].finished, e.snapshot(e.unit.writes[n-1].tag))
	}
}

// endUnit settles, for each object that the unit has changed, whether it is early or on time.
func (e *evaluator) endUnit() {
	e.finishLatestWrite()
	writes := slices.DeleteFunc(slices.Clone(e.unit.writes), func(w *unitWrite) bool { return !e.hasChanged(w.object) })
	set(e, &e.unit.judged, math.MaxInt)
	var firstCopied bool
	if !e.setAllEarly(writes) {
		onTime := false
		for _, w := range writes {
			if onTime = onTime || !e.setFinishedEarly(w); onTime {
				firstCopied = e.copyOnTime(w.object) || firstCopied
			}
		}
	}
	for _, w := range e.unit.writes {
		if e.isOpen(w.tag) {
			e.mem.Watch(e.mem.Object(w.tag))
		}
	}
	if firstCopied { // it may be what another module's allocator works on
		e.beginStage()
	}
	set(e, &e.unit, unit{})
}

// hasChanged reports whether an object differs from what run time would find in it.
func (e *evaluator) hasChanged(o *object) bool {
	switch {
	case e.mem.Object(o.tag) == nil:
		return false
	case o.synced != nil:
		return o.isCopied || !e.isOpen(o.tag) || !e.snapshot(o.tag).Equal(o.synced)
	}
	return o.patched || !e.snapshot(o.tag).Equal(o.early)
}

// setAllEarly moves the whole of a unit into initializers, if nothing in it has to stay.
func (e *evaluator) setAllEarly(writes []*unitWrite) bool {
	if e.isLate || e.unit.hasKept || e.sandbox != nil && !e.isComdatOurs() {
		return false
	}
	a := adoption{evaluator: e}
	for _, w := range writes {
		if !a.admit(w.object) {
			return false
		}
	}
	a.complete()
	return true
}

// setTablesEarly is called as kept code comes to look at the unit's objects. It sets early the tables
// and numbers that the unit began with, which, unlike structs, are whole after any store.
func (e *evaluator) setTablesEarly() {
	u := &e.unit
	for u.judged < len(u.writes) {
		w, next := u.writes[u.judged], u.judged+1
		if w.global == nil || w.global == u.variable || !isTable(w.global.Content) || !e.setFinishedEarly(w) {
			next = math.MaxInt
		}
		set(e, &u.judged, next)
	}
}

// setFinishedEarly moves one object of a unit into its initializer, if the unit wrote it in one go.
// A small one that the module's functions test may be a flag that vouches for what comes after it.
func (e *evaluator) setFinishedEarly(w *unitWrite) bool {
	const largestFlag = 64 // bytes
	if e.sandbox != nil || e.guess.isActive || w.wasLate || w.finished == nil || !e.isOpen(w.tag) || !w.finished.Equal(e.snapshot(w.tag)) {
		return false
	}
	if w.global == nil || w.finished.Size() <= largestFlag && (w.isAdopted || e.reach.hasUser(w.global)) {
		return false
	}
	a := adoption{evaluator: e}
	if !a.admit(w.object) {
		return false
	}
	a.complete()
	return true
}

// copyOnTime fixes an object's initializer without the unit's changes, which residual code then
// stores. It reports whether they are the first. Later ones wait until something can look.
func (e *evaluator) copyOnTime(o *object) (isFirst bool) {
	e.raise(&e.isLate, e.isObservable(o))
	if !e.isOpen(o.tag) || o.isCopied {
		return false
	}
	e.publish(o.tag)
	return true
}

// An adoption is a set of objects that become early together. What their pointers lead to comes
// within other modules' reach with them, so it must be whole too.
type adoption struct {
	*evaluator
	seen    map[memory.Tag]bool
	members []*object
}

// admit adds an object that the unit wrote, and reports whether it may be early.
func (a *adoption) admit(o *object) bool {
	if a.guess.isActive || !a.isSetOutright(o) {
		return false
	}
	if a.seen == nil {
		a.seen = map[memory.Tag]bool{}
	}
	// A block stays data if it is never freed, which can only be shown for a private variable.
	blocksAreData := a.options.Blocks == AllStatic ||
		a.options.Blocks == MaybeStatic && !a.unit.hasHandler && (o.global == nil || o.global.Linkage.IsLocal())
	work := []*object{o}
	add := func(tag memory.Tag) {
		if !a.seen[tag] && a.isHidden(tag) {
			a.seen[tag], work = true, append(work, a.object(tag))
		}
	}
	for a.seen[o.tag] = true; len(work) > 0; work = work[1:] {
		next := work[0]
		if next.block != nil && !blocksAreData && next.block.Allocator.Family != engine.Collected || !a.isWhole(next, add) {
			return false
		}
		if next != o && a.options.adoptsNothing && a.sandbox == nil && (next.global == nil || next.global.Kind == ir.Variable && !next.global.Constant) {
			return false
		}
		a.members = append(a.members, next)
	}
	return true
}

// isSetOutright reports whether the language lets an object hold its value from the start.
func (a *adoption) isSetOutright(o *object) bool {
	if o.global != nil && (o.global == a.unit.variable || a.sandbox != nil) {
		return true
	}
	// LLVM allows it for any store. A setter shows that the program counts on their order all the same.
	return !a.options.FromSource && (o.global == nil || !a.reach.hasSetter(o.global))
}

// isHidden reports whether other modules can get at an object only through a pointer that folded code made.
func (a *adoption) isHidden(tag memory.Tag) bool {
	if o := a.objects[tag]; a.mem.Object(tag) == nil || o != nil && o.isAdopted {
		return false
	}
	if g := a.m.GlobalAt(engine.Value{Tag: tag}); g != nil {
		return a.sandbox == nil && g.Defined && g.Module == a.module && !a.reach.isReachable(g)
	}
	return tag.Region() == memory.Heap
}

// isWhole reports whether an initializer can hold all of an object, and visits what it leads to.
func (a *adoption) isWhole(o *object, visit func(memory.Tag)) bool {
	if o.global != nil {
		a.eachRef(o.tag, visit)
		if o.global.Kind != ir.Variable || o.global.Constant {
			return true
		}
	}
	if !a.isOpen(o.tag) || o.patched || o.synced != nil && !a.snapshot(o.tag).Equal(o.synced) {
		return false
	}
	if o.global != nil && o.original == nil {
		return true
	}
	for cell := range a.snapshot(o.tag).Tagged() {
		if _, ok := a.relocation(o, cell); !ok {
			return false
		}
		a.eachObject([]engine.Value{cell.Value}, visit)
	}
	return true
}

// complete lets the members' initializers hold what they hold now.
func (a *adoption) complete() {
	for _, o := range a.members {
		if !a.isObservable(o) && a.sandbox == nil {
			set(a.evaluator, &o.isAdopted, true)
		}
		if o.block != nil {
			set(a.evaluator, &o.block.Early, true)
		}
		if o.synced == nil && (o.block != nil || o.original != nil) {
			set(a.evaluator, &o.early, a.snapshot(o.tag))
			a.mem.Watch(a.mem.Object(o.tag))
		}
	}
}
