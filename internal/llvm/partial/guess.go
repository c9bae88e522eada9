package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/memory"
)

// Other modules may have changed the locale or a variable first, but they seldom have. Where much
// depends on that, the rest of the constructor is evaluated on the guess that they have not:
//
//	if (the guess holds) copy the results in; else run the original code;
//
// Nothing that it writes can be early then, and later constructors must allow for either path.

// A guesser collects the conditions of a guess, and emits its two paths.
type guesser struct {
	*evaluation
	probes     libc.Probes
	isFastMath bool
}

// A guess is the state of that arrangement within one constructor.
type guess struct {
	from     *guessPoint // nil if the evaluation makes no guess
	isActive bool
	isClosed bool // other modules' code may have run since the test, so it cannot vouch for more

	settings  engine.Setting
	variables []*object // that must still hold their initializers

	test, proceed *ir.Block
	fallback      []*ir.Inst // the original code
}

// A guessPoint is where the test goes: before a call in the constructor, or at its start if call is nil.
type guessPoint struct{ call *ir.Inst }

// mayGuess reports whether the test can take one more condition. If there is no test, it notes where one would go.
func (gs *guesser) mayGuess() bool {
	if gs.wantedGuess == nil && gs.guess.from == nil && gs.canGuess() {
		gs.wantedGuess = &guessPoint{}
		if frames := gs.m.Frames(); len(frames) > 1 && gs.unit.isInitializer && callsThatEnd(frames[0].Inst()) != nil {
			gs.wantedGuess.call = frames[0].Inst()
		}
	}
	return gs.guess.isActive && !gs.guess.isClosed
}

// canGuess leaves out targets without an operating system, where two copies of the code cost too much.
func (gs *guesser) canGuess() bool {
	c := gs.ctor
	return gs.outside.comesFirst() && c.Key == nil && c.Use == nil && gs.probes.Hosted && c.Func != nil && c.Func.Kind == ir.Function && !c.Func.ForeignABI
}

// callsThatEnd returns the rest of a function from an instruction, if that is only calls without arguments.
func callsThatEnd(from *ir.Inst) []*ir.Inst {
	rest := from.Block.Insts[slices.Index(from.Block.Insts, from):]
	calls, last := rest[:len(rest)-1], rest[len(rest)-1]
	isPlain := func(in *ir.Inst) bool { return in.Op == ir.OpCall && len(in.Args) == 1 && in.DirectCallee() != nil }
	if from.Block.Index != 0 || last.Op != ir.OpRet || len(calls) == 0 || slices.ContainsFunc(calls, func(in *ir.Inst) bool { return !isPlain(in) }) {
		return nil
	}
	return calls
}

// guessInitial makes it a condition that a variable still holds its initializer, if it can.
func (gs *guesser) guessInitial(o *object, mayLock bool) bool {
	const largestTested = 16 << 20 // bytes
	isUntouched := o.original == nil || gs.guess.isActive && o.guessedBy == gs.attempt
	if !isUntouched && gs.guess.from != nil || o.global.Typ.AddrSpace != 0 || gs.mem.Object(o.tag).Size() > largestTested {
		return false
	}
	if mayLock && !gs.outside.Holds(engine.OneThread) || !gs.mayGuess() {
		return false
	}
	if !slices.Contains(gs.guess.variables, o) {
		push(gs.mem, &gs.guess.variables, o)
	}
	return true
}

// begin starts the path on which the guess holds. Run time is first given all that the other path may need.
func (gs *guesser) begin() {
	g := guess{from: gs.guess.from, isActive: true, test: &ir.Block{}, proceed: &ir.Block{}}
	if g.from.call == nil {
		t := gs.ctor.Func.Content
		g.fallback = []*ir.Inst{{Op: ir.OpCall, Typ: t.Elem, Elem: t, Args: []ir.Value{gs.ctor.Func}}}
		for _, param := range gs.code.params {
			g.fallback[0].Args = append(g.fallback[0].Args, param)
		}
	} else {
		for _, call := range callsThatEnd(g.from.call) {
			g.fallback = append(g.fallback, gs.code.copyOf(call))
		}
	}
	gs.publisher.sendAll()
	gs.publishAll()
	gs.code.emitJump(g.test)
	gs.code.emitLabel(g.proceed)
	set(gs.mem, &gs.guess, g)
	gs.objects.beginStage()
}

// publishAll publishes all that folded code has written, and the heap blocks that this leads to.
func (gs *guesser) publishAll() {
	var roots []engine.Value
	for _, tag := range gs.outside.unsent {
		roots = append(roots, engine.Value{Tag: tag})
	}
	set(gs.mem, &gs.outside.unsent, nil)
	gs.objects.traverse(roots, func(tag memory.Tag, add func(memory.Tag)) {
		if !gs.objects.isOpen(tag) {
			return
		}
		gs.publisher.publish(tag)
		gs.raise(&gs.objects.of(tag).predatesGuess, true)
		for cell := range gs.objects.snapshot(tag).Tagged() {
			gs.operands.eachObject([]engine.Value{cell.Value}, func(next memory.Tag) {
				if o := gs.objects.byTag.get(next); next.Region() == memory.Heap && (o == nil || !o.predatesGuess) {
					add(next)
				}
			})
		}
	})
}

// end hands run time all that either path may have changed, and emits the test and the other path.
func (gs *guesser) end() {
	g := gs.guess
	gs.cause = gs.describe()
	gs.reporter.report(gs.cause)
	set(gs.mem, &gs.isUnreported, true) // the report describes the path on which the guess holds
	for _, live := range slices.Clone(gs.mem.Changed()) {
		if _, isVariable := live.Owner.(*ir.Global); isVariable || live.Region() == memory.Heap {
			gs.exposure.escapeWords([]engine.Value{live.Pointer()})
		}
	}
	for _, o := range g.variables {
		gs.exposure.escapeGlobal(o.global)
	}
	for _, call := range g.fallback {
		gs.exposure.mayCall(call.DirectCallee(), call)
	}
	gs.exposure.propagate()
	set(gs.mem, &gs.isUnreported, false)
	join, otherwise := &ir.Block{}, &ir.Block{}
	gs.code.emitJump(join)
	gs.code.emitLabel(g.test)
	gs.emitTest(otherwise)
	gs.code.emitJump(g.proceed)
	gs.code.emitLabel(otherwise)
	for _, call := range g.fallback {
		gs.code.emit(call)
	}
	gs.code.emitJump(join)
	gs.code.emitLabel(join)
}

func (gs *guesser) describe() *engine.Refusal {
	switch {
	case len(gs.guess.variables) > 0:
		return engine.Refuse(engine.Order, "the results are copied in unless another file's constructor has changed @%s", gs.guess.variables[0].global.Name)
	case gs.guess.settings&engine.Subnormals != 0:
		return engine.Refuse(engine.Order, "the results are copied in unless the link has turned on flush-to-zero")
	case gs.guess.settings&(engine.CLocale|engine.ClassicLocale) != 0:
		return engine.Refuse(engine.Order, "the results are copied in unless another file's constructor has set the locale")
	}
	return engine.Refuse(engine.Order, "the results are copied in unless another file's constructor has started a thread")
}
