package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/memory"
)

// A summary says what a piece of kept code does with the globals that it names.
type summary struct {
	calls     []call
	assembly  []*ir.InlineAsm
	reads     []*ir.Global
	defers    []*ir.Global
	escapes   []*ir.Global
	assigns   []*ir.Global // those of escapes that it plainly stores to
	yields    bool         // see [synchronizes]
	derefs    bool
	indirects bool
	wild      bool // it loads a pointer from an absolute address
	unknown   bool // it may do anything
}

// A call is a direct one. Its site may be nil.
type call struct {
	callee *ir.Global
	site   *ir.Inst
}

// summarize adds an instruction to a summary. t is a fresh tracer for its function.
func (e *evaluator) summarize(s *summary, t tracer, in *ir.Inst) {
	if engine.IsHint(in) {
		return
	}
	s.yields = s.yields || synchronizes(in)
	if g := startup.BaseOf(startup.Stored(in)); g != nil {
		s.assigns = append(s.assigns, g)
	}
	switch in.Op {
	case ir.OpUnknown:
		s.unknown = s.unknown || !strings.HasPrefix(in.Detail, "catch") && !strings.HasPrefix(in.Detail, "cleanup")
	case ir.OpLoad, ir.OpStore, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg:
		address := in.Args[engine.AddressOperand(in)]
		s.derefs = s.derefs || !e.isNamedAddress(address)
		s.wild = s.wild || in.Typ.Kind == ir.PointerKind && isAbsolute(address)
	case ir.OpCall, ir.OpInvoke:
		e.summarizeCall(s, in)
	}
	for i, arg := range in.Args {
		if i == 0 && in.Op.IsCall() && directCallee(in) != nil {
			continue
		}
		ir.VisitGlobals(arg, func(g *ir.Global) {
			t.seen = nil
			switch use := t.useOf(in, i); {
			case use == reads && g.Kind == ir.Variable:
				s.reads = append(s.reads, g)
			case use == defers:
				s.defers = append(s.defers, g)
			case use != ignores:
				s.escapes = append(s.escapes, g)
			}
		})
	}
}

func (e *evaluator) summarizeCall(s *summary, in *ir.Inst) {
	switch callee := in.Callee().(type) {
	case *ir.InlineAsm:
		s.assembly = append(s.assembly, callee)
	case *ir.Inst, *ir.Param:
		s.indirects = true
	default:
		if g := startup.Strip(callee); g == nil || g.Kind == ir.Variable {
			s.unknown = true
		} else if directCallee(in) != nil { // under a cast, it escapes like any other operand
			s.calls = append(s.calls, call{g, in})
		}
	}
	s.derefs = s.derefs || slices.ContainsFunc(in.CallArgs(), func(v ir.Value) bool {
		return v.Type().Kind == ir.PointerKind && !e.isNamedAddress(v)
	})
}

// summaryOf returns the summary of a function, an alias or an ifunc that the module defines.
func (e *evaluator) summaryOf(g *ir.Global) *summary {
	if s := e.summaries[g]; s != nil {
		return s
	}
	s := &summary{unknown: e.mayBeReplaced(g) || g.Unusual}
	if g.Kind != ir.Function {
		for _, target := range g.Refs() {
			if g.Kind == ir.Alias && target.Kind != ir.Variable {
				s.calls = append(s.calls, call{callee: target})
			} else {
				s.escapes = append(s.escapes, target)
			}
		}
	} else {
		body, err := g.Body()
		check(err)
		t := tracer{evaluator: e, graph: cfg.New(body), whole: true}
		for _, b := range body.Blocks {
			for _, in := range b.Insts {
				e.summarize(s, t, in)
			}
		}
	}
	e.summaries[g] = s
	return s
}

// mayCall accounts for kept code calling g now, its arguments apart. site is the call, if there is one.
func (e *evaluator) mayCall(g *ir.Global, site *ir.Inst) {
	e.runs(&summary{calls: []call{{g, site}}})
}

// runs accounts for kept code that runs now, and for all that it calls.
func (e *evaluator) runs(s *summary) {
	const maxLooks = 1 << 17
	w := callWalk{evaluator: e, isLast: e.looks > maxLooks}
	e.hands(s)
	w.look(s)
	set(e, &e.looks, e.looks+w.work)
	if w.exits && w.isLast {
		e.exposeWorld()
	} else if w.exits {
		e.revealToExitHandlers()
	}
}

// hands accounts for the lasting effects of code, which a second run does not add to.
func (e *evaluator) hands(s *summary) {
	e.noteHabits(s)
	for _, g := range s.escapes {
		e.tellKept(g)
		e.escapeGlobal(g)
	}
	for _, g := range s.defers {
		e.deferWords([]engine.Value{e.m.Object(g).Pointer()})
	}
}

func (e *evaluator) noteHabits(s *summary) {
	e.raise(&e.yields, s.yields)
	e.raise(&e.derefs, s.derefs)
	e.raise(&e.indirects, s.indirects)
	e.raise(&e.wildMemory, s.wild)
	if s.unknown {
		e.exposeWorld()
	}
	for _, asm := range s.assembly {
		e.runsAssembly(asm)
	}
}

// A callWalk goes through the functions that one piece of kept code calls.
type callWalk struct {
	*evaluator
	again  map[*ir.Global]bool
	exits  bool
	work   int
	isLast bool // so much has been walked that what is read now escapes, and is never walked again
}

// look publishes what code reads. It reports whether the next run may need that done again.
func (w *callWalk) look(s *summary) (again bool) {
	w.work += len(s.reads) + len(s.calls)
	for _, g := range s.reads {
		tag := w.m.Object(g).Pointer().Tag
		if w.read(tag); w.isLast {
			w.escapeGlobal(g)
		}
		again = again || w.isOpen(tag)
	}
	for _, c := range s.calls {
		again = w.follow(c) || again
	}
	return again
}

func (w *callWalk) follow(c call) (again bool) {
	g := c.callee
	if !w.isOwnCode(g) {
		exits := w.callsOutside(g, c.site)
		w.exits = w.exits || exits
		return exits
	}
	if again, seen := w.again[g]; seen || w.settled[g] {
		return again
	}
	if w.again == nil {
		w.again = map[*ir.Global]bool{}
	}
	w.again[g] = !w.isLast // the safe answer for a cycle
	if !w.called[g] {
		put(w.evaluator, w.called, g, true)
		w.hands(w.summaryOf(g))
	}
	if w.again[g] = w.look(w.summaryOf(g)); !w.again[g] {
		put(w.evaluator, w.settled, g, true)
	}
	return w.again[g]
}

// mayCallBack accounts for a function that kept code can call at any time: all that it names escapes.
func (e *evaluator) mayCallBack(g *ir.Global, next func(memory.Tag)) {
	s := &summary{calls: []call{{callee: g}}}
	if e.isOwnCode(g) {
		s = e.summaryOf(g)
	}
	e.noteHabits(s)
	for _, ref := range slices.Concat(s.reads, s.defers, s.escapes) {
		next(e.m.Object(ref).Pointer().Tag)
	}
	for _, c := range s.calls {
		if e.isOwnCode(c.callee) {
			next(e.m.Object(c.callee).Pointer().Tag)
		} else if exits := e.callsOutside(c.callee, c.site); exits {
			e.exposeWorld()
		}
	}
}

func (e *evaluator) runsAssembly(asm *ir.InlineAsm) {
	if strings.TrimSpace(asm.Code) != "" {
		e.escapeNamedIn(asm.Code)
		e.exposeWorld()
	}
}
