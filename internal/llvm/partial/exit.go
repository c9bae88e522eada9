package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// exposeExit accounts for code that may run the exit handlers.
func (x *exposure) exposeExit() {
	if x.exits {
		return
	}
	set(x.mem, &x.exits, true)
	x.wake()
	destructors, err := startup.Destructors(x.module)
	check(err)
	for _, d := range destructors {
		x.escapeGlobal(d.Holder)
	}
	x.escapeWords(x.deferred)
}

// deferWords records the arguments of an exit handler's registration.
func (x *exposure) deferWords(words []engine.Value) {
	for _, w := range words {
		if x.exits && x.m.Environment().Threads || w.Kind() != memory.Pointer || w.Tag.Region() == memory.Stack {
			x.storeEscapes([]engine.Value{w})
		} else {
			push(x.mem, &x.deferred, w)
			push(x.mem, &x.outside.unsent, w.Tag)
		}
	}
}

// dropsExitHandler reports whether a call registers a handler that does nothing, or that is not wanted.
func (e *evaluator) dropsExitHandler(f *engine.Frame, in *ir.Inst) bool {
	callee := e.m.GlobalAt(f.Operand(in, 0)[0])
	effects, _ := e.analysis.EffectsOf(callee, in)
	if len(in.CallArgs()) == 0 || in.Args[1].Type().Kind != ir.PointerKind || !effects.RegistersExitHandler() {
		return false
	}
	drop := e.options.NoExit && !effects.AtThreadExit || e.analysis.DoesNothing(e.m.GlobalAt(f.Operand(in, 1)[0]))
	variable, destructor := startup.Destroyed(in)
	if !drop && !effects.AtThreadExit && e.options.Idle[variable] {
		push(e.mem, &e.plan.Destructors, plan.Destructor{Variable: variable, Func: destructor})
		drop = true
	}
	if drop && e.options.Constants[variable] && startup.IsInitializer(f.Func()) {
		e.m.NoteInvariant(e.m.Object(variable))
	}
	if e.raise(&e.droppedHandler, drop); !drop && e.options.GuardsArrays {
		h := exitHandler{function: f.Operand(in, 1)[0]}
		if len(in.CallArgs()) > 1 {
			h.args = slices.Clone(f.Operand(in, 2))
		}
		push(e.mem, &e.exposure.handlers, h)
	}
	return drop
}

// revealToExitHandlers publishes all that other modules can reach, for their exit handlers to find.
// Nothing escapes, because folded code never sees what those do.
func (x *exposure) revealToExitHandlers() {
	const maxReveals = 64 // each walks the module
	if x.reveals == maxReveals || x.ranUnknownCode {
		x.runUnknownCode()
		return
	}
	set(x.mem, &x.reveals, x.reveals+1)
	x.objects.traverse(x.visible(), func(tag memory.Tag, add func(memory.Tag)) {
		x.objects.eachRef(tag, add)
		if x.objects.isOpen(tag) {
			x.publisher.publish(tag)
			for cell := range x.objects.snapshot(tag).Tagged() {
				x.operands.eachObject([]engine.Value{cell.Value}, add)
			}
		}
	})
}
