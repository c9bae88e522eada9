package partial

import (
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/memory"
)

// What other modules can see is either set early, in an initializer, or copied in on time, by
// residual code. It is never half built: a value is early only if it is whole, and if no store
// that they can see has stayed before it.

// units decides, for what each unit writes, between early and on time.
type units struct {
	*evaluation
	initializers map[*ir.Global]*ir.Global // the variable of each C++ initializer, once looked for
}

// A unit is the code whose results are judged together: one C++ variable's initializer, or else a
// constructor's own code.
type unit struct {
	isInitializer bool
	variable      *ir.Global // that it initializes, if that is known
	isReclaimed   bool       // the variable had escaped, and does so again when the unit ends or keeps code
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
func (us *units) isAtInitializer() bool {
	if !us.outside.comesFirst() || us.comdat != nil || us.ctor.Use != nil || len(us.m.Frames()) != 1 {
		return false
	}
	in := us.m.Top().Inst()
	return in.Op == ir.OpCall && in.Flags&(ir.Tail|ir.MustTail) == 0 && startup.IsInitializer(in.DirectCallee())
}

// beginInitializer starts the unit of the frame on top, which has just been entered.
func (us *units) beginInitializer() {
	if us.initializers == nil {
		us.initializers = startup.Initialized(us.module)
	}
	f := us.m.Top()
	f.Watch = true
	set(us.mem, &us.unit, unit{isInitializer: true, variable: us.initializers[f.Func()]})
	if g := us.unit.variable; g != nil && us.options.Keep[g] == nil && us.outside.reach.IsReachable(g) {
		us.raise(&us.unit.isReclaimed, us.exposure.reclaim(g))
	}
}

// giveBack lets the unit's variable escape again, if it was reclaimed.
func (us *units) giveBack() {
	if us.unit.isReclaimed {
		set(us.mem, &us.unit.isReclaimed, false)
		us.exposure.escapeGlobal(us.unit.variable)
	}
}

// noteWrite adds an object to the unit if it must not simply end up in its initializer.
func (us *units) noteWrite(o *object) {
	if us.outside.reach != nil {
		push(us.mem, &us.outside.unsent, o.tag)
	}
	isObservable := us.outside.isObservable(o)
	if isObservable && o.isAdopted && us.options.FromSource {
		check(withoutAdoption) // the store must undo what others have done through the early pointer
	}
	if !isObservable && !us.guess.isActive && !slices.Contains(us.comdat, o.global) {
		return
	}
	if o.early == nil && o.synced == nil {
		set(us.mem, &o.early, us.objects.snapshot(o.tag))
	}
	if isObservable && us.comdat == nil {
		push(us.mem, &us.outside.touched, o)
	}
	us.finishLatestWrite()
	push(us.mem, &us.unit.writes, &unitWrite{object: o, wasLate: us.outside.isLate})
}

// noteKept records that the unit keeps code that does something.
func (us *units) noteKept() {
	us.raise(&us.unit.hasKept, true)
	us.finishLatestWrite()
	us.giveBack()
}

func (us *units) finishLatestWrite() {
	if n := len(us.unit.writes); n > 0 && us.unit.writes[n-1].finished == nil && us.objects.isOpen(us.unit.writes[n-1].tag) {
		set(us.mem, &us.unit.writes[n-1].finished, us.objects.snapshot(us.unit.writes[n-1].tag))
	}
}

// end settles, for each object that the unit has changed, whether it is early or on time.
func (us *units) end() {
	us.finishLatestWrite()
	writes := slices.DeleteFunc(slices.Clone(us.unit.writes), func(w *unitWrite) bool { return !us.hasChanged(w.object) })
	set(us.mem, &us.unit.judged, math.MaxInt)
	var firstCopied bool
	if !us.setAllEarly(writes) {
		onTime := false
		for _, w := range writes {
			if onTime = onTime || !us.setFinishedEarly(w); onTime {
				firstCopied = us.copyOnTime(w.object) || firstCopied
			}
		}
	}
	for _, w := range us.unit.writes {
		if us.objects.isOpen(w.tag) {
			us.mem.Watch(us.mem.Object(w.tag))
		}
	}
	if firstCopied { // it may be what another module's allocator works on
		us.objects.beginStage()
	}
	us.giveBack()
	set(us.mem, &us.unit, unit{})
}

// hasChanged reports whether an object differs from what run time would find in it.
func (us *units) hasChanged(o *object) bool {
	switch {
	case us.mem.Object(o.tag) == nil:
		return false
	case o.synced != nil:
		return o.isCopied || !us.objects.isOpen(o.tag) || !us.objects.snapshot(o.tag).Equal(o.synced)
	}
	return o.patched || !us.objects.snapshot(o.tag).Equal(o.early)
}

// setAllEarly moves the whole of a unit into initializers, if nothing in it has to stay.
func (us *units) setAllEarly(writes []*unitWrite) bool {
	mayVouch := func(w *unitWrite) bool {
		return !us.isConstantTable(w.object) && (us.comdat == nil || w.global == nil || !startup.IsGuard(w.global))
	}
	if us.outside.isLate && slices.ContainsFunc(writes, mayVouch) {
		return false
	}
	if us.unit.hasKept || us.comdat != nil && !us.comdats.isOurs() {
		return false
	}
	a := adoption{units: us}
	for _, w := range writes {
		if !a.admit(w.object) {
			return false
		}
	}
	a.complete()
	return true
}

// largestFlag is the size in bytes up to which a variable may be a flag that vouches for other stores.
const largestFlag = 64

// isConstantTable reports whether an object is a large C++ constant without pointers. Like one that the
// compiler has computed, it says nothing about the stores before it.
func (us *units) isConstantTable(o *object) bool {
	if o.global == nil || !us.objects.isInvariant(o) || us.mem.Object(o.tag).Size() <= largestFlag {
		return false
	}
	for range us.objects.snapshot(o.tag).Tagged() {
		return false
	}
	return true
}

// setTablesEarly is called as kept code comes to look at the unit's objects. It sets early the tables
// and numbers that the unit began with, which, unlike structs, are whole after any store.
func (us *units) setTablesEarly() {
	u := &us.unit
	for u.judged < len(u.writes) {
		w, next := u.writes[u.judged], u.judged+1
		if w.global == nil || w.global == u.variable || !isTable(w.global.Content) || !us.setFinishedEarly(w) {
			next = math.MaxInt
		}
		set(us.mem, &u.judged, next)
	}
}

// setFinishedEarly moves one object of a unit into its initializer, if the unit wrote it in one go.
// A small one that the module's functions test may be a flag that vouches for what comes after it.
func (us *units) setFinishedEarly(w *unitWrite) bool {
	if us.comdat != nil || us.guess.isActive || w.wasLate || w.finished == nil || !us.objects.isOpen(w.tag) || !w.finished.Equal(us.objects.snapshot(w.tag)) {
		return false
	}
	if w.global == nil || w.finished.Size() <= largestFlag && (w.isAdopted || us.outside.reach.HasUser(w.global)) {
		return false
	}
	a := adoption{units: us}
	if !a.admit(w.object) {
		return false
	}
	a.complete()
	return true
}

// copyOnTime fixes an object's initializer without the unit's changes, which residual code then
// stores. It reports whether they are the first. Later ones wait until something can look.
func (us *units) copyOnTime(o *object) (isFirst bool) {
	us.raise(&us.outside.isLate, us.outside.isObservable(o))
	if !us.objects.isOpen(o.tag) || o.isCopied {
		return false
	}
	us.publisher.publish(o.tag)
	return true
}
