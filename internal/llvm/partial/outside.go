package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/llvm/summary"
	"github.com/globalopt/globalopt/memory"
)

// Other modules' constructors may run before this module's, and between two of its priorities.
// Threads and interrupt handlers that they set up may run whenever kept code synchronizes.
// So a variable that they can change starts out forgotten: its bytes are known only once stored.

// outside answers for other modules' start-up code.
type outside struct {
	*evaluation
	reach      *summary.Reach                  // nil if that code is known not to come first
	initial    map[memory.Tag]*memory.Snapshot // the initializer of each forgotten variable
	touched    []*object                       // what that code can see and folded code has written, since it last could run
	unsent     []memory.Tag                    // what has been written or handed to an exit handler since the last guess
	keptStores globalSet                       // the variables that kept code may write to
	isLate     bool                            // a store that it can see has stayed for run time, so all later ones must
	isRunning  bool                            // the engine is at work, so a load is the program's and not ours

	mayBeRetry    bool // an earlier attempt may have changed the unit's variable, and thrown
	hasTakenAsNew bool // evaluation has counted on the bytes that it starts with
}

// comesFirst reports whether the constructor in hand must reckon with other modules'.
// Whoever names an entry promises that nothing uses its state before it.
func (out *outside) comesFirst() bool { return out.reach != nil && out.ctor.Origin != plan.Entry }

// isObservable reports whether another module's constructor can come to see an object.
func (out *outside) isObservable(o *object) bool {
	return out.comesFirst() && (o.isAdopted || o.global != nil && out.reach.IsReachable(o.global))
}

// noteKeptStore records that kept code may write to a variable.
func (out *outside) noteKeptStore(g *ir.Global) {
	if g != nil && !out.keptStores[g] {
		put(out.mem, out.keptStores, g, true)
	}
	if out.isLate || g == nil || g.Kind != ir.Variable || g.Constant || !out.comesFirst() || out.ctor.Func == nil || out.analysis.IsLibraryVariable(g) {
		return
	}
	out.raise(&out.isLate, !g.Defined || out.isObservable(out.objects.of(out.m.Object(g).Pointer().Tag)))
}

// Loaded forgets the contents of a variable that another module may have changed. That does not
// include an inline variable, whose guard is tested at run time.
func (out *outside) Loaded(live *memory.Object) error {
	g, _ := live.Owner.(*ir.Global)
	if g == nil || !out.comesFirst() || g.Comdat != "" && g.Linkage.IsODR() && out.ctor.Use == nil || !out.reach.MayChange(g) {
		return nil
	}
	initial, err := out.mem.Snapshot(live)
	if err == nil {
		out.initial[live.Pointer().Tag] = initial
		out.mem.Forget(live)
	}
	return err
}

// Holds reports whether other modules cannot have ended a setting, or else that is tested at run time,
// which it arranges if it can.
func (out *outside) Holds(s engine.Setting) bool {
	if s == engine.OneThread && !out.comesFirst() {
		return true
	}
	if out.comesFirst() && out.ctor.Use == nil && out.isUndisturbed(s) {
		return true
	}
	if !out.guesser.canTest(s) || !out.guesser.mayGuess() {
		return false
	}
	set(out.mem, &out.guess.settings, out.guess.settings|s)
	return true
}

// isUndisturbed reports whether the link shows that other modules cannot end a setting, by themselves or through this one.
func (out *outside) isUndisturbed(s engine.Setting) bool {
	return out.options.Undisturbed&s != 0 && out.reach != nil && out.reach.SettingsAtRisk()&s == 0
}

// IsShared reports whether an atomic access to an object may be meant for another module's thread.
func (out *outside) IsShared(tag memory.Tag) bool {
	g := out.m.GlobalAt(engine.Value{Tag: tag})
	return g != nil && g != out.unit.variable && out.comdat == nil && out.comesFirst() && out.reach.IsReachable(g)
}

// supplyUnknown lets a load of forgotten bytes succeed, if their initial values will do.
func (out *outside) supplyUnknown(live *memory.Object, offset, size uint64) {
	if !out.isRunning {
		return
	}
	out.isRunning = false // the loads below only look
	defer func() { out.isRunning = true }()
	o := out.objects.of(live.Pointer().Tag)
	if o.global != out.unit.variable && out.clearPadding(o, offset, size) {
		return
	}
	in := out.m.Top().Inst()
	_, isIntrinsic := engine.Intrinsic(in)
	mayLock := in.Op.IsCall() && !isIntrinsic && !out.analysis.CalleeEffects(in).BytesOnly
	out.assumeInitial(o, mayLock || engine.IsAtomic(in))
}

// assumeInitial gives the forgotten bytes of a variable their initial values. That is right within
// the variable's own C++ initializer, or if run time tests it. mayLock says that the bytes may be
// what threads synchronize by.
func (out *outside) assumeInitial(o *object, mayLock bool) bool {
	initial, live := out.initial[o.tag], out.mem.Object(o.tag)
	if initial == nil || live.Access() != memory.Open || o.global != out.unit.variable && !out.guesser.guessInitial(o, mayLock) {
		return false
	}
	if o.global == out.unit.variable {
		if out.mayBeRetry {
			return false
		}
		set(out.mem, &out.hasTakenAsNew, true)
	}
	for _, known := range []**memory.Snapshot{&o.original, &o.early, &o.synced} {
		if *known != nil {
			set(out.mem, known, (*known).Over(initial))
		}
	}
	push(out.mem, &out.touched, o)
	out.mem.Restore(live, out.objects.snapshot(o.tag).Over(initial))
	return true
}

// clearPadding stores zeros in the forgotten bytes of a range if they are all padding, which a copy of a struct loads.
func (out *outside) clearPadding(o *object, offset, size uint64) bool {
	var padding []engine.Value
	for at := offset; at < offset+size; at++ {
		p := engine.Value{Tag: o.tag, Bits: at}
		if _, err := out.mem.Load(p, 1); err == nil {
			continue
		}
		if at == offset || !isPadding(out.m.Layout, o.global.Content, at) {
			return false
		}
		padding = append(padding, p)
	}
	return !slices.ContainsFunc(padding, func(p engine.Value) bool { return out.mem.Store(p, 1, engine.Value{}) != nil })
}

// letRun brings run time up to date for other modules' code, and gives up what that can change.
func (out *outside) letRun() {
	if !out.comesFirst() {
		return
	}
	out.raise(&out.guess.isClosed, out.guess.isActive)
	out.exposure.wake()
	if len(out.touched) == 0 {
		return
	}
	cause, touched := out.cause, out.touched
	out.cause = engine.Refuse(engine.Order, "another file's constructor or thread may have run since it was set")
	set(out.mem, &out.touched, nil)
	for _, o := range touched {
		switch {
		case o.global == nil || o.isAdopted || out.reach.MayChange(o.global):
			out.exposure.escapeWords([]engine.Value{{Tag: o.tag}})
			out.raise(&out.exposure.holdsForeignPointers, o.global == nil || holdsPointers(out.m.Layout, o.global.Content))
		case out.objects.isOpen(o.tag):
			out.exposure.read(o.tag)
			out.mem.Watch(out.mem.Object(o.tag))
			for range out.objects.snapshot(o.tag).Tagged() {
				out.raise(&out.exposure.holdsForeignPointers, true)
				break
			}
		}
	}
	out.cause = cause
}

// betweenPriorities accounts for the constructors of other modules that run there.
func (out *outside) betweenPriorities() {
	out.cause = engine.Refuse(engine.Order, "another file's constructor may run between two priorities")
	out.letRun()
	out.exposure.propagate()
	out.code.appendToLatest()
}
