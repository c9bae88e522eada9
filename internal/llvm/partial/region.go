package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A region is the code of one frame from its present instruction up to a block that every path reaches.
type region struct {
	*evaluator
	f     *engine.Frame
	graph *cfg.Graph
	start *ir.Inst
	exit  *ir.Block // nil if the region runs until the function returns

	isUncaught bool // no caller catches, so a landing pad that only cleans up could never run

	parts    []part
	heads    map[*ir.Block]*ir.Block // the copy that a branch to a block goes to
	tails    map[*ir.Block]*ir.Block // the copy that holds a block's terminator
	copies   map[*ir.Inst]*ir.Inst
	inputs   map[ir.Value]ir.Value
	slots    map[*ir.Inst]*ir.Inst // allocas for variables, and for values that a loop carries past start
	stored   []*ir.Inst            // the variables that the region changes
	isStored map[ir.Value]bool
	results  []*ir.Inst // the copies of the exit's phis, or of the returned value
}

// A part is a run of instructions that becomes one block. The present block is cut in two at start.
type part struct {
	label *ir.Block
	insts []*ir.Inst
}

// keepRegion copies blocks into the residual code and moves the frame to where they join.
func (e *evaluator) keepRegion(f *engine.Frame, refusal *engine.Refusal, wholeLoop bool) (returned bool) {
	r := &region{
		evaluator: e, f: f, graph: f.Graph(), start: f.Inst(),
		heads: map[*ir.Block]*ir.Block{}, tails: map[*ir.Block]*ir.Block{},
		copies: map[*ir.Inst]*ir.Inst{}, inputs: map[ir.Value]ir.Value{}, slots: map[*ir.Inst]*ir.Inst{},
		isStored: map[ir.Value]bool{},
	}
	frames := e.m.Frames()
	r.isUncaught = e.ctor.Origin != plan.Entry && e.ctor.Use == nil && e.handlerAmong(frames[:len(frames)-1]) < 0
	set(e.mem, &e.hasKept, true)
	e.units.noteKept()
	r.delimit(wholeLoop)
	r.check(refusal)
	r.accountForEffects()
	r.prepareInputs()
	r.resume(r.copyBlocks())
	return r.exit == nil
}

func (r *region) delimit(wholeLoop bool) {
	b := r.start.Block
	r.exit = r.graph.Join(b)
	if wholeLoop {
		for cycle := r.graph.Cycle(b); r.exit != nil && cycle[r.exit]; {
			r.exit = r.graph.Join(r.exit)
		}
	}
	for r.exit != nil && !reachesNormally(b, r.exit) { // folded code cannot go on within run time's handler
		r.exit = r.graph.Join(r.exit)
	}
	at := cfg.Position(r.start)
	r.tails[b] = &ir.Block{}
	r.parts = []part{{r.tails[b], b.Insts[at:]}}
	for _, next := range cfg.Reach(b, r.exit, r.successors) {
		r.heads[next] = &ir.Block{}
		if next == b {
			r.parts = append(r.parts, part{r.heads[b], b.Insts[:at]})
		} else {
			r.parts, r.tails[next] = append(r.parts, part{r.heads[next], next.Insts}), r.heads[next]
		}
	}
	for in := range r.insts {
		if r.copies[in] = r.code.copyOf(in); r.dropsCleanup(in) {
			r.copies[in].Op, r.copies[in].Targets = ir.OpCall, nil
		}
		if in.Op == ir.OpStore && r.f.IsVariable(in.Args[1]) && !r.isStored[in.Args[1]] {
			r.isStored[in.Args[1]], r.stored = true, append(r.stored, in.Args[1].(*ir.Inst))
		}
	}
}

// successors returns the blocks that can run after one.
func (r *region) successors(b *ir.Block) []*ir.Block {
	if r.dropsCleanup(b.Terminator()) {
		return b.Successors()[:1]
	}
	return b.Successors()
}

// dropsCleanup reports whether an instruction is an invoke that becomes a plain call.
func (r *region) dropsCleanup(in *ir.Inst) bool {
	return r.isUncaught && in.Op == ir.OpInvoke && onlyCleansUp(in)
}

// reachesNormally reports whether a path leads from the end of one block to another without unwinding.
func reachesNormally(from, to *ir.Block) bool {
	seen := map[*ir.Block]bool{}
	for work := []*ir.Block{from}; len(work) > 0 && !seen[to]; work = work[1:] {
		for _, next := range work[0].Successors() {
			if !seen[next] && cfg.FirstNonPhi(next).Op != ir.OpLandingPad {
				seen[next], work = true, append(work, next)
			}
		}
	}
	return seen[to]
}

func (r *region) insts(yield func(*ir.Inst) bool) {
	for _, p := range r.parts {
		for _, in := range p.insts {
			if !yield(in) {
				return
			}
		}
	}
}

// check fails with the refusal if the region cannot be moved out of its function.
func (r *region) check(refusal *engine.Refusal) {
	returns, unwinds := r.exit != nil, false
	for in := range r.insts {
		returns = returns || in.Op == ir.OpRet
		unwinds = unwinds || r.mayUnwindPast(in)
		if !isMovable(in) || in.Op == ir.OpInvoke && r.isCarried(in) {
			check(refusal)
		}
		if own := r.f.Func().Personality; in.Op == ir.OpLandingPad || in.Op == ir.OpResume {
			if r.code.personality != nil && !samePersonality(r.code.personality, own) {
				check(refusal)
			}
			set(r.mem, &r.code.personality, own)
		}
	}
	frames := r.m.Frames()
	if !returns || unwinds && r.handlerAmong(frames[:len(frames)-1]) >= 0 {
		check(refusal)
	}
}

func samePersonality(a, b ir.Value) bool {
	var names []*ir.Global
	for _, v := range [...]ir.Value{a, b} {
		ir.VisitGlobals(v, func(g *ir.Global) { names = append(names, g) })
	}
	return len(names) == 2 && names[0] == names[1]
}

// isCarried reports whether a value has one definition before start and another within the region.
func (r *region) isCarried(in *ir.Inst) bool {
	return !r.f.IsVariable(in) && r.graph.LiveBefore(in, r.start)
}

// eachOperand visits the operands of in that the region uses: of a phi, those from within it.
func (r *region) eachOperand(in *ir.Inst, visit func(i int)) {
	for i := range in.Args {
		if in.Op != ir.OpPhi || r.tails[in.Targets[i]] != nil {
			visit(i)
		}
	}
}

// users yields the region's instructions and then the exit's phis, leaving out hints.
func (r *region) users(yield func(*ir.Inst) bool) {
	for in := range r.insts {
		if !engine.IsHint(in) && !yield(in) {
			return
		}
	}
	if r.exit != nil {
		for _, phi := range cfg.Phis(r.exit) {
			if !yield(phi) {
				return
			}
		}
	}
}
