package partial

import (
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// One first use may run another. The inner one keeps its own guard and its own copy: the outer one's
// checks ask for it as the original did, and then test whatever they read of its result, which the
// program may have changed since. That is in order only if the outer one has done nothing yet,
// and has read nothing that the inner one may change.

// A onceFlag is where a first use records that it has run.
type onceFlag struct {
	variable *ir.Global
	offset   uint64
}

func flagOf(use *startup.FirstUse) onceFlag {
	if use.Once == nil {
		return onceFlag{variable: use.Guard}
	}
	return onceFlag{use.Variable, use.Once.FlagOffset}
}

// innerUses is what one evaluation knows of the first uses within it.
type innerUses struct {
	finished map[onceFlag]*startup.FirstUse // those that it takes to have run before it
	ran      map[onceFlag]*startup.FirstUse // those whose results it has
	order    []*startup.FirstUse            // in which it came to have them
	peeked   []onceFlag                     // the flags of routines that it has loaded itself
	loads    map[onceFlag]*ir.Inst          // and how
	handOver map[*ir.Global]engine.Value    // what it has stored in the thread's variables for std::call_once
}

// needsInner ends an evaluation that must wait for that of another first use.
type needsInner struct{ use *startup.FirstUse }

func (*needsInner) Error() string { return "another first use must be evaluated first" }

func (r *firstUseRun) flagAt(p engine.Value) onceFlag { return onceFlag{r.m.GlobalAt(p), p.Bits} }

// loadsFlag answers the load by which code skips the call of a runner once that has done its work.
func (r *firstUseRun) loadsFlag(f *engine.Frame, load *ir.Inst) bool {
	const maxPeeked = 3 // each doubles the evaluations
	flag := r.flagAt(f.Operand(load, 0)[0])
	uses := r.all.byFlag[flag]
	if load.Flags&ir.Atomic == 0 || len(uses) == 0 || flag == flagOf(r.use) || len(f.Result(load)) != 1 {
		return false
	}
	if uses[0].Once == nil { // the ABI has it acquire the guard if it finds zero
		f.Result(load)[0] = memory.Bits(0)
		return true
	}
	if r.loads[flag] == nil {
		if r.peeked, r.loads[flag] = append(r.peeked, flag), r.code.copyOf(load); len(r.peeked) > maxPeeked {
			giveUp(engine.FirstUse, "it uses more than %d other first uses", maxPeeked)
		}
	}
	if inner := r.finished[flag]; inner != nil && r.ran[flag] == nil {
		r.adoptInner(inner)
	}
	fresh, done := r.flagStates(uses[0], load.Typ)
	if f.Result(load)[0] = fresh; r.ran[flag] != nil {
		f.Result(load)[0] = done
	}
	return true
}

// flagStates returns what a flag starts as, and what it is likely to hold in the end.
func (r *firstUseRun) flagStates(use *startup.FirstUse, t *ir.Type) (fresh, done engine.Value) {
	const futexDone, queueDone = 4, 2 // where Rust's flags start as zero
	live, size := r.m.Object(use.Variable), r.m.Layout.StoreSize(t)
	r.objects.snapshot(live.Pointer().Tag) // so that its initializer is loaded
	initial := r.outside.initial[live.Pointer().Tag]
	if initial == nil || use.Once.FlagOffset+size > initial.Size() {
		check(errMayChange(use.Variable))
	}
	switch fresh = initial.At(use.Once.FlagOffset, size); {
	case !fresh.IsNull():
		return fresh, memory.Bits(0)
	case use.Once.EndsAllOnes:
		return fresh, memory.Bits(^uint64(0) >> (64 - 8*size))
	case size < r.m.Layout.PointerSize():
		return fresh, memory.Bits(futexDone)
	}
	return fresh, memory.Bits(queueDone)
}

// handsOver notes a store to one of the thread's variables in which libstdc++ passes a routine to its runner.
func (r *firstUseRun) handsOver(f *engine.Frame, store *ir.Inst) bool {
	p := f.Operand(store, 1)[0]
	g := r.m.GlobalAt(p)
	if g == nil || !startup.PassesRoutine(g) || p.Bits != 0 || store.Args[0].Type().Kind != ir.PointerKind {
		return false
	}
	if r.handOver == nil {
		r.handOver = map[*ir.Global]engine.Value{}
	}
	r.handOver[g] = f.Operand(store, 0)[0]
	return true
}

// callRunner emits the call of a runner. The thread's variables get their old values back, since the
// original code may yet have to find its own closure there. It returns the copies of locals that the runner gets.
func (r *firstUseRun) callRunner(f *engine.Frame, call *ir.Inst) (copies map[memory.Tag]ir.Value) {
	copies = map[memory.Tag]ir.Value{}
	pointer, word := r.inputs.checks.pointer, r.m.Layout.PointerSize()
	var addresses, saved []ir.Value
	for _, g := range slices.SortedFunc(maps.Keys(r.handOver), inModuleOrder) {
		at := &ir.Address{Typ: r.module.PointerTo(pointer, 0), Base: g}
		addresses, saved = append(addresses, at), append(saved, r.code.emitLoad(pointer, at, word))
		r.code.emitStore(r.closureWord(pointer, r.handOver[g], copies), at, word)
	}
	r.emitCallWithLocals(f, call, copies)
	for i, at := range addresses {
		r.code.emitStore(saved[i], at, word)
	}
	return copies
}

func inModuleOrder(a, b *ir.Global) int { return a.Index - b.Index }

// runInner deals with the call that asks for another first use.
func (r *firstUseRun) runInner(f *engine.Frame, call *ir.Inst) {
	if len(call.CallArgs()) == 0 {
		giveUp(engine.ExternalCall, "@%s", call.DirectCallee().Name)
	}
	flag := r.flagAt(f.Operand(call, 1)[0])
	if r.ran[flag] == nil {
		i := slices.IndexFunc(r.all.byFlag[flag], func(use *startup.FirstUse) bool { return r.asksFor(use, f, call) })
		if i < 0 {
			giveUp(engine.FirstUse, "it runs another first use, which is not known")
		}
		inner := r.all.byFlag[flag][i]
		stub := r.adoptInner(inner).Stub
		if inner.Once != nil {
			r.requireNoSurprise(inner)
		}
		r.inputs.checks.emit(func() {
			if r.inputs.checks.requireApart(); inner.Once == nil {
				r.ctor.Needs = append(r.ctor.Needs, inner)
				r.initializeStatic(inner, stub)
			} else {
				copies := r.callRunner(f, call)
				r.requireNothingLent(inner, copies)
				r.forgetLent(inner, copies)
				r.requireFinished(inner)
			}
		})
		if r.rounds && !r.all.goesAsPlanned(inner) { // its original code may have changed the mode
			r.inputs.checks.roundsToNearest()
		}
	}
	clear(f.Result(call))
	r.m.Skip()
}

// adoptInner makes what another first use leaves behind the expected contents of its variables.
func (r *firstUseRun) adoptInner(inner *startup.FirstUse) *plan.Constructor {
	result, isMet := r.all.results[inner]
	switch {
	case !isMet:
		check(&needsInner{inner})
	case result == nil || result.plan.Constructors[0].Outcome == plan.Kept:
		giveUp(engine.FirstUse, "it uses @%s, which is computed at run time", inner.Variable.Name)
	case result.rounds && !r.rounds:
		giveUp(engine.Rounding, "it uses @%s, which rounds", inner.Variable.Name)
	case r.use.Once != nil && r.use.Once.Stop != nil: // a panic would find no guard to drop
		giveUp(engine.FirstUse, "it uses @%s from within Once::call", inner.Variable.Name)
	case r.use.Once == nil && inner.Once != nil && result.hasChecks && !inner.Func.Attrs.NoUnwind: // nothing would abort the guard
		giveUp(engine.FirstUse, "it uses @%s, whose routine may throw if its variables have changed", inner.Variable.Name)
	}
	is := r.inputs
	if r.mayUpset(inner) {
		giveUp(engine.FirstUse, "@%s may change what it has read by the time that it uses that", inner.Variable.Name)
	}
	for _, in := range is.list {
		if r.objects.isOpen(in.tag) {
			is.forgetUnchanged(in)
		}
	}
	if r.hasActed() {
		giveUp(engine.FirstUse, "it has changed a variable by the time that it uses @%s", inner.Variable.Name)
	}
	if !r.publisher.outdateErrno() {
		giveUp(engine.FirstUse, "it has changed errno by the time that it uses @%s", inner.Variable.Name)
	}
	clear(is.checks.open)
	maps.Copy(is.setByUse, result.leaves)
	for g := range result.leaves {
		delete(is.byTag, r.m.Object(g).Pointer().Tag)
	}
	r.ran[flagOf(inner)], r.order = inner, append(r.order, inner)
	return result.plan.Constructors[0]
}

// mayUpset reports whether an inner first use may change what this one has read. If a later check
// failed, the original code would start again, and read something else.
func (r *firstUseRun) mayUpset(inner *startup.FirstUse) bool {
	return slices.ContainsFunc(r.inputs.list, func(in *input) bool {
		return r.inputs.mayDiffer(in) && (!r.all.goesAsPlanned(inner) || r.all.results[inner].leaves[in.global] != nil)
	})
}

// goesAsPlanned reports whether to ask for a first use does what it was found to, or nothing.
func (fs *FirstUses) goesAsPlanned(use *startup.FirstUse) bool {
	return fs.results[use].isCertain && (use.Once == nil || len(fs.byFlag[flagOf(use)]) == 1)
}

// isCertain reports whether the first use does just what it was found to, whatever the program has changed.
func (r *firstUseRun) isCertain() bool {
	return !slices.ContainsFunc(r.inputs.list, r.inputs.mayDiffer) &&
		!slices.ContainsFunc(r.order, func(inner *startup.FirstUse) bool { return !r.all.goesAsPlanned(inner) })
}

// hasActed reports whether the first use has done anything that an inner one could see.
func (r *firstUseRun) hasActed() bool {
	isChanged := func(w firstWrite) bool { return w.object.global != r.unit.variable }
	isLentAndChanged := func(in *input) bool {
		return in.global == nil && in.isWritten && (in.expected.isHeap || !r.use.Once.OwnsClosure)
	}
	return r.hasRegistered || slices.ContainsFunc(r.reporter.foldedWrites(), isChanged) || slices.ContainsFunc(r.inputs.list, isLentAndChanged)
}

// initializeStatic emits the code that has a local static copied in, unless that has been done.
func (r *firstUseRun) initializeStatic(inner *startup.FirstUse, stub *ir.Global) {
	t := test{guesser: r.guesser}
	guard := &ir.Address{Typ: inner.Acquire.Args[1].Type(), Base: inner.Guard}
	done, undo := &ir.Block{}, &ir.Block{}
	t.otherwise = done
	t.require(t.call(startup.GuardAcquire, inner.Acquire.Typ, guard), ir.NE, ir.ConstInt(inner.Acquire.Typ, 0))
	t.otherwise = undo
	t.require(r.code.emit(&ir.Inst{Op: ir.OpCall, Typ: ir.I1, Elem: stub.Content, Args: []ir.Value{stub}}), ir.NE, ir.ConstInt(ir.I1, 0))
	t.call(startup.GuardRelease, ir.Void, guard)
	r.code.emitJump(done)
	r.code.emitLabel(undo)
	t.call(startup.GuardAbort, ir.Void, guard)
	r.code.emitJump(r.inputs.checks.otherwise)
	r.code.emitLabel(done)
	r.inputs.checks.canFail = true
}

// emitCallWithLocals emits a call as the original makes it. What the callee writes to the locals is lost.
func (r *firstUseRun) emitCallWithLocals(f *engine.Frame, call *ir.Inst, copies map[memory.Tag]ir.Value) {
	c := r.code.copyOf(call)
	c.Op, c.Targets = ir.OpCall, nil
	for i, arg := range call.Args {
		if words := f.Operand(call, i); isLocal(arg) && len(words) == 1 {
			c.Args[i] = r.closureWord(arg.Type(), words[0], copies)
		} else if isLocal(arg) {
			c.Args[i] = r.operands.operand(arg.Type(), words)
		}
	}
	r.code.emit(c)
}

// requireFinished tests an inner first use's flag, if the original reads that.
func (r *firstUseRun) requireFinished(inner *startup.FirstUse) {
	if load := r.loads[flagOf(inner)]; load != nil {
		load.Args[0] = &ir.Address{Typ: load.Args[0].Type(), Base: inner.Variable, Offset: int64(inner.Once.FlagOffset)}
		_, done := r.flagStates(inner, load.Typ)
		r.inputs.checks.require(r.code.emit(load), ir.EQ, r.operands.operand(load.Typ, []engine.Value{done}))
	}
}

// closureWord spells a word of a closure, with copies of the locals that it leads to.
func (r *firstUseRun) closureWord(t *ir.Type, v engine.Value, copies map[memory.Tag]ir.Value) ir.Value {
	const largestClosure = 256
	live := r.mem.Object(v.Tag)
	switch {
	case !isSymbolic(v) || r.m.GlobalAt(v) != nil:
		return r.operands.operand(t, []engine.Value{v})
	case v.Kind() != memory.Pointer || live == nil || live.Region() != memory.Stack || live.Size() > largestClosure:
		giveUp(engine.FirstUse, "it hands its own data to another first use")
	}
	ck := r.inputs.checks
	if copies[v.Tag] == nil {
		base := r.code.convert(r.code.newAlloca(ir.ArrayOf(live.Size(), ir.I8), live.Align()), ck.pointer)
		copies[v.Tag] = base
		store := func(cell memory.Cell) {
			t := ir.Int(8 * int(cell.Size))
			if cell.Value.Kind() == memory.Pointer {
				t = ck.pointer
			}
			at := r.code.convert(ck.advance(base, ck.number(cell.Offset)), r.module.PointerTo(t, 0))
			r.code.emitStore(r.closureWord(t, cell.Value, copies), at, 1)
		}
		s := r.objects.snapshot(v.Tag)
		for offset, data := range s.PlainChanges(nil) {
			for i, b := range data {
				store(memory.Cell{Offset: offset + uint64(i), Size: 1, Value: memory.Bits(uint64(b))})
			}
		}
		for cell := range s.Tagged() {
			store(cell)
		}
	}
	return r.code.convert(ck.advance(copies[v.Tag], ck.number(v.Bits)), t)
}

// requireInnerRan refuses a first use that has only looked whether another has run, or only prepared to run it.
func (r *firstUseRun) requireInnerRan() {
	for _, v := range r.handOver {
		if !v.IsNull() {
			giveUp(engine.ThreadLocal, "it leaves a routine for std::call_once to run")
		}
	}
	for _, flag := range r.peeked {
		if r.ran[flag] == nil {
			giveUp(engine.FirstUse, "it asks whether @%s has been initialized", flag.variable.Name)
		}
	}
}
