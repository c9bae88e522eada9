package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/memory"
)

// exposeExit accounts for code that may run the exit handlers.
func (e *evaluator) exposeExit() {
	if e.exits {
		return
	}
	set(e, &e.exits, true)
	destructors, err := startup.Destructors(e.module)
	check(err)
	for _, d := range destructors {
		e.escapeGlobal(d.Holder)
	}
	e.escapeWords(e.deferred)
}

// deferWords records the arguments of an exit handler's registration.
func (e *evaluator) deferWords(words []engine.Value) {
	for _, w := range words {
		if e.exits && e.m.Environment().Threads || w.Kind() != memory.Pointer || w.Tag.Region() == memory.Stack {
			e.storeEscapes([]engine.Value{w})
		} else {
			push(e, &e.deferred, w)
			push(e, &e.unsent, w.Tag)
		}
	}
}

// dropsExitHandler reports whether a call registers a handler that does nothing, or that is not wanted.
func (e *evaluator) dropsExitHandler(f *engine.Frame, in *ir.Inst) bool {
	callee := e.m.GlobalAt(f.Operand(in, 0)[0])
	effects, _ := e.effectsOf(callee, in)
	if len(in.CallArgs()) == 0 || in.Args[1].Type().Kind != ir.PointerKind || !effects.RegistersExitHandler() {
		return false
	}
	drop := e.options.NoExit && !effects.AtThreadExit || e.doesNothing(e.m.GlobalAt(f.Operand(in, 1)[0]))
	if drop {
		set(e, &e.droppedHandler, true)
	}
	return drop
}

// doesNothing recognizes an empty destructor, optimized or not.
func (e *evaluator) doesNothing(g *ir.Global) bool {
	if empty, known := e.empty[g]; known || g == nil || g.Kind != ir.Function || !g.Defined || !e.m.HasBody(g) {
		return empty
	}
	body, err := g.Body()
	check(err)
	e.empty[g] = false // if it calls itself
	e.empty[g] = !slices.ContainsFunc(body.Blocks[0].Insts, func(in *ir.Inst) bool {
		switch in.Op {
		case ir.OpRet, ir.OpAlloca, ir.OpGEP, ir.OpBitCast:
			return false
		case ir.OpLoad, ir.OpStore:
			slot, ok := in.Args[engine.AddressOperand(in)].(*ir.Inst)
			return !ok || slot.Op != ir.OpAlloca || in.Flags&ir.Volatile != 0
		case ir.OpCall:
			return !engine.IsHint(in) && !e.doesNothing(directCallee(in))
		}
		return true
	})
	return e.empty[g]
}

// revealToExitHandlers publishes all that other modules can reach, for their exit handlers to find.
// Nothing escapes, because folded code never sees what those do.
func (e *evaluator) revealToExitHandlers() {
	const maxReveals = 64 // each walks the module
	if e.reveals == maxReveals || e.world {
		e.exposeWorld()
		return
	}
	set(e, &e.reveals, e.reveals+1)
	e.traverse(e.visible(), func(tag memory.Tag, add func(memory.Tag)) {
		e.eachRef(tag, add)
		if e.isOpen(tag) {
			e.publish(tag)
			for cell := range e.snapshot(tag).Tagged() {
				e.eachObject([]engine.Value{cell.Value}, add)
			}
		}
	})
}
