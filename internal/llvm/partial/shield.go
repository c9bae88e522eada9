package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// LLVM's optimizer runs after this pass, on code that folding has made simple. It would compute
// with the host's libm and rounding what was kept for the target's, and evaluate constructors as if
// they ran first. The code here hides from it what the original did not show it.

// keptForItsFloats reports whether a refusal says that only the target can tell a float's bits.
func keptForItsFloats(r *engine.Refusal) bool {
	return r.Reason == engine.Libm || r.Reason == engine.Rounding || r.Reason == engine.Unsupported
}

// computesFloats reports whether an instruction makes something new of floats.
func computesFloats(in *ir.Inst) bool {
	isFloat := func(v ir.Value) bool {
		t := v.Type()
		return t.Kind == ir.FloatKind || t.Kind == ir.VectorKind && t.Elem.Kind == ir.FloatKind
	}
	switch in.Op {
	case ir.OpLoad, ir.OpStore, ir.OpSelect, ir.OpBitCast, ir.OpInsertElement, ir.OpInsertValue, ir.OpExtractElement, ir.OpExtractValue:
		return false
	}
	return isFloat(in) || in.Typ.Kind != ir.VoidKind && slices.ContainsFunc(in.Args, isFloat)
}

// input is [evaluator.operand] for a value that kept code computes with. While such code is about
// floats, a number passes through a volatile load, so that it is no constant to the optimizer.
func (e *evaluator) input(t *ir.Type, words []engine.Value) ir.Value {
	v := e.operand(t, words)
	if !e.hidesNumbers || t.Kind == ir.PointerKind || ir.IsUndef(v) || slices.ContainsFunc(words, isSymbolic) {
		return v
	}
	return e.hide(v)
}

func (e *evaluator) hide(v ir.Value) ir.Value {
	t := v.Type()
	slot := e.newAlloca(t, e.m.Layout.Align(t))
	e.emitStore(v, slot, slot.Align)
	return e.emit(&ir.Inst{Op: ir.OpLoad, Flags: ir.Volatile, Typ: t, Args: []ir.Value{slot}, Align: slot.Align})
}

// shielded returns the variables on whose initializers the optimizer must not build: those whose
// folded numbers kept code computes with, and those that would let it evaluate a constructor that
// is kept whole, now that the ones before it have changed.
func (e *evaluator) shielded() (variables []*ir.Global) {
	isShielded := map[*ir.Global]bool{}
	for _, d := range e.plan.Data {
		isShielded[d.Global] = !d.Constant && e.objects[e.m.Object(d.Global).Pointer().Tag].feedsFloats
	}
	seen := map[*ir.Global]bool{}
	for work := e.exposedToOptimizer(); len(work) > 0; work = work[1:] {
		for _, g := range work[0].Refs() {
			if !seen[g] {
				seen[g], work = true, append(work, g)
				// It has a story if start-up code may write to it.
				isShielded[g] = isShielded[g] || !g.Linkage.IsLocal() || g.Section != "" || e.stories.Get(g) != nil
			}
		}
	}
	for _, d := range e.plan.Data {
		isShielded[d.Global] = isShielded[d.Global] && !d.Constant
	}
	for _, g := range e.module.Globals {
		// The optimizer leaves the others alone as it is.
		isEvaluated := g.Kind == ir.Variable && g.Defined && !g.Constant && !g.ExternallyInitialized && (g.Linkage.IsLocal() || g.Linkage == ir.External)
		if isShielded[g] && isEvaluated {
			variables = append(variables, g)
		}
	}
	return variables
}

// exposedToOptimizer returns the untouched constructors that follow a changed one, but for those
// that LLVM's evaluator cannot get through either.
func (e *evaluator) exposedToOptimizer() (functions []*ir.Global) {
	var followsChange, followsResidual bool
	for _, c := range e.plan.Constructors {
		if c.Outcome != plan.Kept {
			followsChange, followsResidual = true, followsResidual || c.Outcome == plan.Split
			continue
		}
		if !followsChange || c.Func == nil || c.Origin != plan.CtorList || strings.HasPrefix(c.Func.Name, plan.GeneratedPrefix) {
			continue
		}
		switch c.Refusals[0].Reason {
		case engine.ExternalCall, engine.ExternalVariable, engine.InlineAsm, engine.Volatile, engine.ExitHandler, engine.StepLimit:
			if !followsResidual { // otherwise it misses stores, and may take another path
				continue
			}
		}
		functions = append(functions, c.Func)
	}
	return functions
}
