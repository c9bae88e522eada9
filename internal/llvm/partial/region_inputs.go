package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/summary"
)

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
	r.publisher.flushErrno()
	s, isForeign := &summary.Summary{}, false
	for in := range r.users {
		s.Add(*r.tracer(), in)
		r.eachOperand(in, func(i int) {
			words, t := r.incoming(in, i), in.Args[i].Type()
			if words == nil {
				return
			}
			if r.f.IsVariable(in.Args[i]) {
				t = in.Typ
			}
			use := r.useOfInput(in, i)
			isForeign = isForeign || use != summary.Ignores && r.mayHoldPointer(t) && r.operands.mayBeForeign(words)
			if use == summary.Ignores || !r.passFields(in, i, words) {
				r.passInput(words, use)
			}
		})
	}
	r.raise(&r.exposure.holdsForeignPointers, isForeign)
	for in := range r.insts { // an address that outlives the region becomes an untracked run-time value
		if isAddressing(in) && r.isReadAfterExit(in) {
			ir.VisitGlobals(in.Args[0], r.exposure.escapeGlobal)
		}
	}
	if r.exposure.runs(s); r.exposure.yields {
		r.outside.letRun()
	}
	r.exposure.propagate()
}

// useOfInput returns what the region does with the value that operand i of in has as it starts.
func (r *region) useOfInput(in *ir.Inst, i int) summary.Use {
	switch {
	case r.losesTrackOf(in, i):
		return summary.Escapes
	case r.f.IsVariable(in.Args[i]):
		return r.tracer().UseOfResult(in)
	}
	return r.tracer().UseOf(in, i)
}

// losesTrackOf reports whether an input, or an address computed from it, may come out of the region as a run-time value.
func (r *region) losesTrackOf(in *ir.Inst, i int) bool {
	def, _ := in.Args[i].(*ir.Inst)
	return r.copies[def] != nil || r.isStored[in.Args[i]] || (r.f.IsVariable(in.Args[i]) || isAddressing(in)) && r.isReadAfterExit(in)
}

// passFields gives the region only the fields that it uses through an input, and reports whether it could.
func (r *region) passFields(in *ir.Inst, i int, words []engine.Value) bool {
	if len(words) != 1 || !r.exposure.isDivisible(words[0]) || r.losesTrackOf(in, i) {
		return false
	}
	var footprint summary.Footprint
	var isKnown bool
	if r.f.IsVariable(in.Args[i]) {
		footprint, isKnown = r.tracer().FootprintOfResult(in)
	} else {
		footprint, isKnown = r.tracer().FootprintOf(in, i)
	}
	return isKnown && r.exposure.touch(words, footprint)
}

func (r *region) tracer() *summary.Tracer { return r.analysis.TracerFor(r.graph) }

func isAddressing(in *ir.Inst) bool { return in.Op == ir.OpGEP || in.Op == ir.OpBitCast }

func (r *region) passInput(words []engine.Value, use summary.Use) {
	switch use {
	case summary.Reads:
		r.operands.eachObject(words, r.exposure.read)
	case summary.Defers:
		r.exposure.deferWords(words)
	case summary.Escapes:
		r.reporter.recordKeptAt(words)
		r.exposure.escapeWords(words)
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
			case def != nil && r.copies[def] != nil && words != nil:
				r.slotFor(def, def.Typ)
			case isLocal(arg) && r.copies[def] == nil && r.inputs[arg] == nil:
				r.inputs[arg] = r.operands.input(arg.Type(), words)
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
	r.slots[def] = r.code.newAlloca(t, align)
	if r.f.IsVariable(def) && !r.f.IsSet(def) {
		return
	}
	words := r.f.Result(def)
	if v := r.operands.input(t, words); !ir.IsUndef(v) {
		if !r.f.IsVariable(def) || r.isStored[def] { // it may come out again at the exit
			r.exposure.escapeWords(words)
			r.raise(&r.exposure.holdsForeignPointers, r.mayHoldPointer(t) && r.operands.mayBeForeign(words))
		}
		r.code.emitStore(v, r.slots[def], align)
	}
}

// isReadAfterExit reports whether an address that in computes, or one computed from that, is used after the region.
func (r *region) isReadAfterExit(in *ir.Inst) bool {
	if r.exit == nil {
		return false
	}
	return r.graph.LiveInto(in, r.exit) || slices.ContainsFunc(r.graph.Users(in), func(user *ir.Inst) bool {
		return isAddressing(user) && user.Args[0] == ir.Value(in) && r.copies[user] != nil && r.isReadAfterExit(user)
	})
}
