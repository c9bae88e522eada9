package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// Other modules may have changed the locale or a variable first, but they seldom have. Where much
// depends on that, the rest of the constructor is evaluated on the guess that they have not:
//
//	if (the guess holds) copy the results in; else run the original code;
//
// Nothing that it writes can be early then, and later constructors must allow for either path.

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
func (e *evaluator) mayGuess() bool {
	if e.wish == nil && e.guess.from == nil && e.canGuess() {
		e.wish = &guessPoint{}
		if frames := e.m.Frames(); len(frames) > 1 && e.unit.isInitializer && callsThatEnd(frames[0].Inst()) != nil {
			e.wish.call = frames[0].Inst()
		}
	}
	return e.guess.isActive && !e.guess.isClosed
}

// canGuess leaves out targets without an operating system, where two copies of the code cost too much.
func (e *evaluator) canGuess() bool {
	c := e.ctor
	return e.othersComeFirst() && c.Key == nil && e.system != noSystem && c.Func != nil && c.Func.Kind == ir.Function && !c.Func.ForeignABI
}

// callsThatEnd returns the rest of a function from an instruction, if that is only calls without arguments.
func callsThatEnd(from *ir.Inst) []*ir.Inst {
	rest := from.Block.Insts[slices.Index(from.Block.Insts, from):]
	calls, last := rest[:len(rest)-1], rest[len(rest)-1]
	isPlain := func(in *ir.Inst) bool { return in.Op == ir.OpCall && len(in.Args) == 1 && directCallee(in) != nil }
	if from.Block.Index != 0 || last.Op != ir.OpRet || len(calls) == 0 || slices.ContainsFunc(calls, func(in *ir.Inst) bool { return !isPlain(in) }) {
		return nil
	}
	return calls
}

// guessInitial makes it a condition that a variable still holds its initializer, if it can.
func (e *evaluator) guessInitial(o *object, mayLock bool) bool {
	const largestTested = 16 << 20 // bytes
	isUntouched := o.original == nil || e.guess.isActive && o.guessedBy == e.attempt
	if !isUntouched && e.guess.from != nil || o.global.Typ.AddrSpace != 0 || e.mem.Object(o.tag).Size() > largestTested {
		return false
	}
	if mayLock && !e.Holds(engine.OneThread) || !e.mayGuess() {
		return false
	}
	if !slices.Contains(e.guess.variables, o) {
		push(e, &e.guess.variables, o)
	}
	return true
}

// beginGuess starts the path on which the guess holds. Run time is first given all that the other path may need.
func (e *evaluator) beginGuess() {
	g := guess{from: e.guess.from, isActive: true, test: &ir.Block{}, proceed: &ir.Block{}}
	if g.from.call == nil {
		t := e.ctor.Func.Content
		g.fallback = []*ir.Inst{{Op: ir.OpCall, Typ: t.Elem, Elem: t, Args: []ir.Value{e.ctor.Func}}}
		for _, param := range e.params {
			g.fallback[0].Args = append(g.fallback[0].Args, param)
		}
	} else {
		for _, call := range callsThatEnd(g.from.call) {
			g.fallback = append(g.fallback, e.copyOf(call))
		}
	}
	e.payDebts()
	e.publishAll()
	e.emitJump(g.test)
	e.emitLabel(g.proceed)
	set(e, &e.guess, g)
	e.beginStage()
}

// publishAll publishes all that folded code has written, and the heap blocks that this leads to.
func (e *evaluator) publishAll() {
	var roots []engine.Value
	for _, tag := range e.unsent {
		roots = append(roots, engine.Value{Tag: tag})
	}
	set(e, &e.unsent, nil)
	e.traverse(roots, func(tag memory.Tag, add func(memory.Tag)) {
		if !e.isOpen(tag) {
			return
		}
		e.publish(tag)
		e.raise(&e.object(tag).predatesGuess, true)
		for cell := range e.snapshot(tag).Tagged() {
			e.eachObject([]engine.Value{cell.Value}, func(next memory.Tag) {
				if o := e.objects[next]; next.Region() == memory.Heap && (o == nil || !o.predatesGuess) {
					add(next)
				}
			})
		}
	})
}

// endGuess hands run time all that either path may have changed, and emits the test and the other path.
func (e *evaluator) endGuess() {
	g := e.guess
	e.cause = e.guessCause()
	e.report(e.cause)
	set(e, &e.isUntold, true) // the report describes the path on which the guess holds
	for _, live := range slices.Clone(e.mem.Changed()) {
		if _, isVariable := live.Owner.(*ir.Global); isVariable || live.Region() == memory.Heap {
			e.escapeWords([]engine.Value{live.Pointer()})
		}
	}
	for _, o := range g.variables {
		e.escapeGlobal(o.global)
	}
	for _, call := range g.fallback {
		e.mayCall(directCallee(call), call)
	}
	e.settle()
	set(e, &e.isUntold, false)
	join, otherwise := &ir.Block{}, &ir.Block{}
	e.emitJump(join)
	e.emitLabel(g.test)
	e.emitTest(otherwise)
	e.emitJump(g.proceed)
	e.emitLabel(otherwise)
	for _, call := range g.fallback {
		e.emit(call)
	}
	e.emitJump(join)
	e.emitLabel(join)
}

func (e *evaluator) guessCause() *engine.Refusal {
	switch {
	case len(e.guess.variables) > 0:
		return engine.Refuse(engine.Order, "the results are copied in unless another file's constructor has changed @%s", e.guess.variables[0].global.Name)
	case e.guess.settings&engine.Subnormals != 0:
		return engine.Refuse(engine.Order, "the results are copied in unless the link has turned on flush-to-zero")
	case e.guess.settings&(engine.CLocale|engine.ClassicLocale) != 0:
		return engine.Refuse(engine.Order, "the results are copied in unless another file's constructor has set the locale")
	}
	return engine.Refuse(engine.Order, "the results are copied in unless another file's constructor has started a thread")
}
