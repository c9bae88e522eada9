package partial

import (
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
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

// input is [operands.operand] for a value that kept code computes with. While such code is about
// floats, a number passes through a volatile load, so that it is no constant to the optimizer.
func (op *operands) input(t *ir.Type, words []engine.Value) ir.Value {
	v := op.operand(t, words)
	if !op.hidesNumbers || t.Kind == ir.PointerKind || ir.IsUndef(v) || slices.ContainsFunc(words, isSymbolic) {
		return v
	}
	return op.code.hide(v)
}

func (rc *residual) hide(v ir.Value) ir.Value {
	t := v.Type()
	slot := rc.newAlloca(t, rc.m.Layout.Align(t))
	rc.emitStore(v, slot, slot.Align)
	return rc.emit(&ir.Inst{Op: ir.OpLoad, Flags: ir.Volatile, Typ: t, Args: []ir.Value{slot}, Align: slot.Align})
}

// shielded returns the variables on whose initializers the optimizer must not build. It evaluates a
// constructor even if it has had to skip an earlier one, as it must residual code. So these are:
//
//   - those whose folded numbers kept code, or the rest of the program, computes with;
//   - those that an untouched constructor uses, if one before it has changed;
//   - those that residual code uses, in case a link-time optimizer finds such a constructor in another module.
func (im *imager) shielded() (variables []*ir.Global) {
	isShielded := map[*ir.Global]bool{}
	untouched, split := im.exposedToOptimizer()
	for g := range namedFrom(untouched) {
		isShielded[g] = !g.Linkage.IsLocal() || g.Section != "" || im.outside.keptStores[g] || im.reporter.variables.Get(g) != nil
	}
	for g := range namedFrom(split) {
		o := im.objects.byTag.get(im.m.Object(g).Pointer().Tag)
		isWritten := im.outside.keptStores[g] || o != nil && o.patched
		if isWritten || o != nil && (o.escaped || o.synced != nil) {
			isShielded[g] = isShielded[g] || im.analysis.IsVisible(g) || im.outside.reach != nil && (im.outside.reach.MayChange(g) || isWritten && im.outside.reach.IsReachable(g))
		}
	}
	for _, d := range im.foldedFloats() {
		isShielded[d.Global], d.Constant = true, false
	}
	for _, d := range im.plan.Data {
		isShielded[d.Global] = !d.Constant && (isShielded[d.Global] || im.objects.byTag.get(im.m.Object(d.Global).Pointer().Tag).feedsFloats)
	}
	for _, g := range im.module.Globals {
		// The optimizer leaves the others alone as it is.
		isEvaluated := g.Kind == ir.Variable && g.Defined && !g.Constant && !g.ExternallyInitialized && (g.Linkage.IsLocal() || g.Linkage == ir.External)
		if isShielded[g] && isEvaluated {
			variables = append(variables, g)
		}
	}
	return variables
}

// foldedFloats returns the folded variables that the optimizer could feed to an operation that it
// computes otherwise than the target does: a call of libm, a multiply-add, or x87 arithmetic.
func (im *imager) foldedFloats() (data []*plan.Datum) {
	for _, d := range im.plan.Data {
		isKnown := d.Image != nil && (d.Constant || d.Global.Linkage.IsLocal())
		// Without an operating system, a table is worth more in flash than the chance of a constant index.
		if isKnown && (im.guesser.probes.Hosted || d.Image.Size <= largestFlag) && (holdsFloats(d.Global.Content) || leadsToBlock(d.Image)) {
			data = append(data, d)
		}
	}
	if len(data) == 0 {
		return nil
	}
	var live []*ir.Global
	for _, g := range im.module.Globals {
		if g.Defined && !g.Linkage.IsLocal() && g.Linkage != ir.Appending && g.Linkage != ir.LinkOnceODR {
			live = append(live, g)
		}
	}
	for _, c := range im.plan.Constructors {
		if c.Outcome != plan.Folded && c.Func != nil {
			live = append(live, c.Func)
		}
	}
	named, isSensitive := graph.Reach(live, (*ir.Global).Refs), im.m.Target.ExcessPrecision
	for g := range named {
		isSensitive = isSensitive || g.Kind == ir.Function && !g.Defined && (holdsFloats(g.Content.Elem) || g.Name == "fesetround")
	}
	return slices.DeleteFunc(data, func(d *plan.Datum) bool { return !isSensitive || !named[d.Global] })
}

func leadsToBlock(image *plan.Image) bool {
	return slices.ContainsFunc(image.Relocs, func(r plan.Reloc) bool { return r.Target.Module == nil && r.Target.Defined })
}

// namedFrom returns the variables that some definitions lead to.
func namedFrom(roots []*ir.Global) map[*ir.Global]bool {
	seen := graph.Reach(roots, (*ir.Global).Refs)
	maps.DeleteFunc(seen, func(g *ir.Global, _ bool) bool { return g.Kind != ir.Variable || g.Constant })
	return seen
}

// exposedToOptimizer returns the untouched constructors that follow a changed one, and the split
// ones. It leaves out those that LLVM's evaluator could not have got through either.
func (im *imager) exposedToOptimizer() (untouched, split []*ir.Global) {
	var followsChange, followsResidual bool
	for _, c := range im.plan.Constructors {
		if c.Func == nil || c.Origin != plan.CtorList || im.options.leavesAsResidual(c.Func) {
			continue
		}
		switch c.Outcome {
		case plan.Kept: // after residual code it misses stores, and may take another path
			if followsResidual || followsChange && !stopsEvaluator(c.Refusals[0]) {
				untouched = append(untouched, c.Func)
			}
			continue
		case plan.Split:
			if followsResidual = true; !im.options.Engine.WholeProgram && !slices.ContainsFunc(c.Refusals, stopsEvaluator) {
				split = append(split, c.Func)
			}
		}
		followsChange = true
	}
	return untouched, split
}

func stopsEvaluator(r *engine.Refusal) bool {
	switch r.Reason {
	case engine.ExternalCall, engine.InlineAsm, engine.Volatile, engine.ExitHandler, engine.StepLimit, engine.NeedsAddress:
		return true
	}
	return false
}
