package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// Other modules' constructors may run before this module's, and between two of its priorities.
// Threads and interrupt handlers that they set up may run whenever kept code synchronizes.
// So a variable that they can change starts out forgotten: its bytes are known only once stored.

// outside is what the evaluator keeps about other modules' start-up code.
type outside struct {
	reach   *reach                          // nil if that code is known not to come first
	initial map[memory.Tag]*memory.Snapshot // the initializer of each forgotten variable
	touched []*object                       // what that code can see and folded code has written, since it last could run
	unsent  []memory.Tag                    // what has been written or handed to an exit handler since the last guess
	isLate  bool                            // a store that it can see has stayed for run time, so all later ones must
}

// othersComeFirst reports whether the constructor in hand must reckon with other modules'.
// Whoever names an entry promises that nothing uses its state before it.
func (e *evaluator) othersComeFirst() bool { return e.reach != nil && e.ctor.Origin != plan.Entry }

// isObservable reports whether another module's constructor can come to see an object.
func (e *evaluator) isObservable(o *object) bool {
	return e.othersComeFirst() && (o.isAdopted || o.global != nil && e.reach.isReachable(o.global))
}

// noteKeptStore records that kept code may write to a variable.
func (e *evaluator) noteKeptStore(g *ir.Global) {
	if g != nil && !e.keptStores[g] {
		put(e, e.keptStores, g, true)
	}
	if e.isLate || g == nil || g.Kind != ir.Variable || g.Constant || !e.othersComeFirst() || e.ctor.Func == nil || e.isLibraryVariable(g) {
		return
	}
	e.raise(&e.isLate, !g.Defined || e.isObservable(e.object(e.m.Object(g).Pointer().Tag)))
}

// Loaded forgets the contents of a variable that another module may have changed. That does not
// include an inline variable, whose guard is tested at run time.
func (e *evaluator) Loaded(live *memory.Object) error {
	g, _ := live.Owner.(*ir.Global)
	if g == nil || !e.othersComeFirst() || g.Comdat != "" && g.Linkage.IsODR() || !e.reach.mayChange(g) {
		return nil
	}
	initial, err := e.mem.Snapshot(live)
	if err == nil {
		e.initial[live.Pointer().Tag] = initial
		e.mem.Forget(live)
	}
	return err
}

// Holds reports whether a setting is tested at run time, which it arranges if it can.
func (e *evaluator) Holds(s engine.Setting) bool {
	if s == engine.OneThread && !e.othersComeFirst() {
		return true
	}
	if !e.canTest(s) || !e.mayGuess() {
		return false
	}
	set(e, &e.guess.settings, e.guess.settings|s)
	return true
}

// IsShared reports whether an atomic access to an object may be meant for another module's thread.
func (e *evaluator) IsShared(tag memory.Tag) bool {
	g := e.m.GlobalAt(engine.Value{Tag: tag})
	return g != nil && g != e.unit.variable && e.sandbox == nil && e.othersComeFirst() && e.reach.isReachable(g)
}

// supplyUnknown lets a load of forgotten bytes succeed, if their initial values will do.
func (e *evaluator) supplyUnknown(live *memory.Object, offset, size uint64) {
	if !e.isRunning {
		return
	}
	e.isRunning = false // the loads below only look
	defer func() { e.isRunning = true }()
	o := e.object(live.Pointer().Tag)
	if o.global != e.unit.variable && e.clearPadding(o, offset, size) {
		return
	}
	in := e.m.Top().Inst()
	_, isIntrinsic := engine.Intrinsic(in)
	mayLock := in.Op.IsCall() && !isIntrinsic && !e.calleeEffects(in).BytesOnly
	e.assumeInitial(o, mayLock || engine.IsAtomic(in))
}

// assumeInitial gives the forgotten bytes of a variable their initial values. That is right within
// the variable's own C++ initializer, or if run time tests it. mayLock says that the bytes may be
// what threads synchronize by.
func (e *evaluator) assumeInitial(o *object, mayLock bool) bool {
	initial, live := e.initial[o.tag], e.mem.Object(o.tag)
	if initial == nil || live.Access() != memory.Open || o.global != e.unit.variable && !e.guessInitial(o, mayLock) {
		return false
	}
	for _, known := range []**memory.Snapshot{&o.original, &o.early, &o.synced} {
		if *known != nil {
			set(e, known, (*known).Over(initial))
		}
	}
	push(e, &e.touched, o)
	e.mem.Restore(live, e.snapshot(o.tag).Over(initial))
	return true
}

// clearPadding stores zeros in the forgotten bytes of a range if they are all padding, which a copy of a struct loads.
func (e *evaluator) clearPadding(o *object, offset, size uint64) bool {
	var padding []engine.Value
	for at := offset; at < offset+size; at++ {
		p := engine.Value{Tag: o.tag, Bits: at}
		if _, err := e.mem.Load(p, 1); err == nil {
			continue
		}
		if at == offset || !isPadding(e.m.Layout, o.global.Content, at) {
			return false
		}
		padding = append(padding, p)
	}
	return !slices.ContainsFunc(padding, func(p engine.Value) bool { return e.mem.Store(p, 1, engine.Value{}) != nil })
}

// letOthersRun brings run time up to date for other modules' code, and gives up what that can change.
func (e *evaluator) letOthersRun() {
	if !e.othersComeFirst() {
		return
	}
	e.raise(&e.guess.isClosed, e.guess.isActive)
	if len(e.touched) == 0 {
		return
	}
	cause, touched := e.cause, e.touched
	e.cause = engine.Refuse(engine.Order, "another file's constructor or thread may have run since it was set")
	set(e, &e.touched, nil)
	for _, o := range touched {
		switch {
		case o.global == nil || o.isAdopted || e.reach.mayChange(o.global):
			e.escapeWords([]engine.Value{{Tag: o.tag}})
			e.raise(&e.wildMemory, o.global == nil || holdsPointers(e.m.Layout, o.global.Content))
		case e.isOpen(o.tag):
			e.read(o.tag)
			e.mem.Watch(e.mem.Object(o.tag))
			for range e.snapshot(o.tag).Tagged() {
				e.raise(&e.wildMemory, true)
				break
			}
		}
	}
	e.cause = cause
}

// betweenPriorities accounts for the constructors of other modules that run there.
func (e *evaluator) betweenPriorities() {
	e.cause = engine.Refuse(engine.Order, "another file's constructor may run between two priorities")
	e.letOthersRun()
	e.settle()
	e.appendToLatest()
}

// synchronizes reports whether an instruction may tell a thread or an interrupt handler that memory is ready for it.
func synchronizes(in *ir.Inst) bool {
	switch in.Op {
	case ir.OpFence, ir.OpAtomicRMW, ir.OpCmpXchg:
		return true
	case ir.OpStore:
		local, isInst := in.Args[1].(*ir.Inst)
		return in.Flags&(ir.Atomic|ir.Volatile) != 0 && (!isInst || local.Op != ir.OpAlloca)
	}
	return false
}
