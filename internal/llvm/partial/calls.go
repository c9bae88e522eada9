package partial

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/summary"
)

func (x *exposure) summaryOf(g *ir.Global) *summary.Summary {
	s, err := x.analysis.Of(g)
	check(err)
	return s
}

// mayCall accounts for kept code calling g now, its arguments apart. site is the call, if there is one.
func (x *exposure) mayCall(g *ir.Global, site *ir.Inst) {
	x.runs(summary.OfCall(g, site))
}

// runs accounts for kept code that runs now, and for all that it calls.
func (x *exposure) runs(s *summary.Summary) {
	const maxLooks = 1 << 17
	w := callWalk{exposure: x, isLast: x.walked > maxLooks}
	x.noteEscapes(s)
	w.publishReads(s)
	set(x.mem, &x.walked, x.walked+w.work)
	if w.exits && w.isLast {
		x.runUnknownCode()
	} else if w.exits {
		x.revealToExitHandlers()
	}
}

// noteEscapes accounts for the lasting effects of code, which a second run does not add to.
func (x *exposure) noteEscapes(s *summary.Summary) {
	x.noteBehaviour(s)
	for _, g := range s.Escapes {
		x.reporter.recordKept(g)
		x.escapeGlobal(g)
	}
	for _, g := range s.Defers {
		x.deferWords([]engine.Value{x.m.Object(g).Pointer()})
	}
}

func (x *exposure) noteBehaviour(s *summary.Summary) {
	x.raise(&x.yields, s.Yields)
	x.raise(&x.dereferences, s.Dereferences)
	x.raise(&x.callsIndirectly, s.PointerCalls != 0)
	x.callThroughPointer(s.PointerCalls)
	x.raise(&x.holdsForeignPointers, s.LoadsForeignPointer)
	if s.Unknown {
		x.runUnknownCode()
	}
	for _, asm := range s.Assembly {
		x.runsAssembly(asm)
	}
}

// A callWalk goes through the functions that one piece of kept code calls.
type callWalk struct {
	*exposure
	again  map[*ir.Global]bool
	exits  bool
	work   int
	isLast bool // so much has been walked that what is read now escapes, and is never walked again
}

// publishReads publishes what code reads. It reports whether the next run may need that done again.
func (w *callWalk) publishReads(s *summary.Summary) (again bool) {
	w.work += len(s.Reads) + len(s.Touches) + len(s.Calls)
	for _, g := range s.Reads {
		w.read(w.m.Object(g).Pointer().Tag)
		again = w.staysOpen(g) || again
	}
	for _, t := range s.Touches {
		switch address := w.m.Object(t.Variable).Pointer(); {
		case len(t.Footprint) == 0 || w.touch([]engine.Value{address}, t.Footprint):
		case t.Footprint.Writes():
			w.reporter.recordKept(t.Variable)
			w.escapeGlobal(t.Variable)
		default:
			w.read(address.Tag)
		}
		again = w.staysOpen(t.Variable) || again
	}
	for _, c := range s.Calls {
		again = w.follow(c) || again
	}
	return again
}

// staysOpen reports whether folded code can still change a variable that kept code has used.
func (w *callWalk) staysOpen(g *ir.Global) bool {
	if w.isLast {
		w.escapeGlobal(g)
	}
	return w.objects.isOpen(w.m.Object(g).Pointer().Tag)
}

func (w *callWalk) follow(c summary.Call) (again bool) {
	g := c.Callee
	if !w.analysis.IsOwnCode(g) {
		exits := w.callsOutside(g, c.Site)
		w.exits = w.exits || exits
		return exits
	}
	if again, seen := w.again[g]; seen || w.readsNothingOpen[g] {
		return again
	}
	if w.again == nil {
		w.again = map[*ir.Global]bool{}
	}
	w.again[g] = !w.isLast // the safe answer for a cycle
	if !w.called[g] {
		put(w.mem, w.called, g, true)
		w.noteEscapes(w.summaryOf(g))
	}
	if w.again[g] = w.publishReads(w.summaryOf(g)); !w.again[g] {
		put(w.mem, w.readsNothingOpen, g, true)
	}
	return w.again[g]
}

func (x *exposure) runsAssembly(asm *ir.InlineAsm) {
	if strings.TrimSpace(asm.Code) != "" {
		x.escapeNamedIn(asm.Code)
		x.runUnknownCode()
	}
}
