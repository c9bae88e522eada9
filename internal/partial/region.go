package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/flow"
	"github.com/globalopt/globalopt/internal/ir"
)

// A region is the code of one frame from its present instruction up to a block that every path reaches.
type region struct {
	*evaluator
	f     *engine.Frame
	graph *flow.Graph
	start *ir.Inst
	exit  *ir.Block // nil if the region runs until the function returns

	parts   []part
	heads   map[*ir.Block]*ir.Block // the copy that a branch to a block goes to
	tails   map[*ir.Block]*ir.Block // the copy that holds a block's terminator
	copies  map[*ir.Inst]*ir.Inst
	inputs  map[ir.Value]ir.Value
	slots   map[*ir.Inst]*ir.Inst // allocas for variables, and for values that a loop carries past start
	stored  []*ir.Inst            // the variables that the region changes
	results []*ir.Inst            // the copies of the exit's phis, or of the returned value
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
	}
	set(e, &e.hasKept, true)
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
	at := flow.Position(r.start)
	r.tails[b] = &ir.Block{}
	r.parts = []part{{r.tails[b], b.Insts[at:]}}
	for _, next := range r.graph.Reach(b, r.exit) {
		r.heads[next] = &ir.Block{}
		if next == b {
			r.parts = append(r.parts, part{r.heads[b], b.Insts[:at]})
		} else {
			r.parts, r.tails[next] = append(r.parts, part{r.heads[next], next.Insts}), r.heads[next]
		}
	}
	for in := range r.insts {
		r.copies[in] = r.copyOf(in)
	}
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
		unwinds = unwinds || in.Op == ir.OpResume || in.Op == ir.OpCall && mayThrow(in)
		if !isMovable(in) || in.Op == ir.OpInvoke && r.isCarried(in) {
			check(refusal)
		}
		if own := r.f.Func().Personality; in.Op == ir.OpLandingPad || in.Op == ir.OpResume {
			if r.personality != nil && !samePersonality(r.personality, own) {
				check(refusal)
			}
			set(r.evaluator, &r.personality, own)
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
	return r.heads[r.start.Block] != nil && !r.f.IsVariable(in) && r.graph.LiveBefore(in, r.start)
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
		for _, phi := range flow.Phis(r.exit) {
			if !yield(phi) {
				return
			}
		}
	}
}

// incoming returns what operand i of in holds as the region starts, if the region can see that.
func (r *region) incoming(in *ir.Inst, i int) []engine.Value {
	def, isInst := in.Args[i].(*ir.Inst)
	switch {
	case !isLocal(in.Args[i]):
		return nil
	case isInst && r.f.IsVariable(def):
		if in.Op != ir.OpLoad || !r.f.IsSet(def) {
			return nil
		}
	case isInst && r.copies[def] != nil && !r.isCarried(def):
		return nil
	}
	return r.f.Operand(in, i)
}

func (r *region) accountForEffects() {
	r.flushErrno()
	s, wild := &summary{}, false
	for in := range r.users {
		r.summarize(s, r.graph, in)
		r.eachOperand(in, func(i int) {
			words, t := r.incoming(in, i), in.Args[i].Type()
			use := r.useOf(r.graph, in, i)
			if r.f.IsVariable(in.Args[i]) {
				use, t = escapes, in.Typ
			} else if def, ok := in.Args[i].(*ir.Inst); ok && r.copies[def] != nil || use == reads && r.isReadAfterExit(in) {
				use = escapes
			}
			wild = wild || use != ignores && r.mayHoldPointer(t) && r.isWild(words)
			r.hand(words, use)
		})
	}
	if wild && !r.wildMemory {
		set(r.evaluator, &r.wildMemory, true)
	}
	for in := range r.insts { // an address that outlives the region becomes an untracked run-time value
		if (in.Op == ir.OpGEP || in.Op == ir.OpBitCast) && r.isReadAfterExit(in) {
			ir.VisitGlobals(in.Args[0], r.escapeGlobal)
		}
	}
	r.apply(s)
	r.settle()
}

// isReadAfterExit reports whether an address that in computes, or one computed from that, is used after the region.
func (r *region) isReadAfterExit(in *ir.Inst) bool {
	if in.Op != ir.OpGEP && in.Op != ir.OpBitCast || r.exit == nil {
		return false
	}
	return r.graph.LiveInto(in, r.exit) || slices.ContainsFunc(r.graph.Users(in), func(user *ir.Inst) bool {
		return user.ID > in.ID && r.isReadAfterExit(user)
	})
}

func (r *region) hand(words []engine.Value, use use) {
	switch use {
	case reads:
		r.eachObject(words, r.read)
	case defers:
		r.deferWords(words)
	case escapes:
		r.tellKeptAt(words)
		r.escapeWords(words)
	}
}

// prepareInputs computes, ahead of the region, all that it takes from the frame.
func (r *region) prepareInputs() {
	for in := range r.users {
		r.eachOperand(in, func(i int) {
			arg, words := in.Args[i], r.incoming(in, i)
			def, _ := arg.(*ir.Inst)
			switch {
			case r.f.IsVariable(arg):
				r.slotFor(def, def.Elem)
				if in.Op == ir.OpStore && !slices.Contains(r.stored, def) {
					r.stored = append(r.stored, def)
				}
			case def != nil && r.copies[def] != nil && words != nil:
				r.slotFor(def, def.Typ)
			case isLocal(arg) && r.copies[def] == nil && r.inputs[arg] == nil:
				r.inputs[arg] = r.operand(arg.Type(), words)
			}
		})
	}
	for in := range r.insts {
		if r.exit != nil && r.graph.LiveInto(in, r.exit) && r.isCarried(in) {
			r.slotFor(in, in.Typ)
		}
	}
}

// slotFor gives a variable or a carried value an alloca that starts with its present contents.
func (r *region) slotFor(def *ir.Inst, t *ir.Type) {
	if r.slots[def] != nil {
		return
	}
	align := max(r.m.Layout.Align(t), def.Align)
	r.slots[def] = r.newAlloca(t, align)
	if r.f.IsVariable(def) && !r.f.IsSet(def) {
		return
	}
	words := r.f.Result(def)
	if v := r.operand(t, words); !isUndef(v) {
		r.escapeWords(words) // it may come out again at the exit
		r.emitStore(v, r.slots[def], align)
	}
}

func isUndef(v ir.Value) bool {
	_, ok := v.(*ir.Undef)
	return ok
}
