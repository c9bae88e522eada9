package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/summary"
	"github.com/globalopt/globalopt/memory"
)

// A function whose address has escaped may be called at any time, so all that it names escapes too.
// But at a link, where it is known that no other thread runs, nothing calls it before some kept code
// makes a fitting call through a pointer, or gives a library the means to. Until then it lies dormant.
// So kept code can fill a table of handlers without taking along all that they use.

// escapeFunction accounts for kept code that may hold a function's address.
func (x *exposure) escapeFunction(g *ir.Global, next func(memory.Tag)) {
	if x.guesser.probes.Hosted && x.outside.isUndisturbed(engine.OneThread) && !x.pointerCalls.MayReach(g) {
		push(x.mem, &x.dormant, g)
	} else {
		x.mayCallBack(g, next)
	}
}

// callThroughPointer accounts for such calls, now or later.
func (x *exposure) callThroughPointer(calls summary.PointerCalls) {
	if calls&^x.pointerCalls == 0 {
		return
	}
	dormant := x.dormant
	set(x.mem, &x.pointerCalls, x.pointerCalls|calls)
	set(x.mem, &x.dormant, nil)
	for _, g := range dormant {
		put(x.mem, x.escaped, g, false)
		x.escapeGlobal(g)
	}
}

// wake accounts for code that may call any function that has escaped, or will.
func (x *exposure) wake() { x.callThroughPointer(summary.AnyCall) }

// mayCallBack accounts for a function that kept code can call at any time.
func (x *exposure) mayCallBack(g *ir.Global, next func(memory.Tag)) {
	s := summary.OfCall(g, nil)
	if x.analysis.IsOwnCode(g) {
		s = x.summaryOf(g)
	}
	x.noteBehaviour(s)
	for _, ref := range slices.Concat(s.Reads, s.Defers, s.Escapes) {
		next(x.m.Object(ref).Pointer().Tag)
	}
	for _, t := range s.Touches {
		next(x.m.Object(t.Variable).Pointer().Tag)
	}
	for _, c := range s.Calls {
		if x.analysis.IsOwnCode(c.Callee) {
			next(x.m.Object(c.Callee).Pointer().Tag)
		} else if exits := x.callsOutside(c.Callee, c.Site); exits {
			x.runUnknownCode()
		}
	}
}
