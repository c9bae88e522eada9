package partial

import (
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/models/intrinsic"
)

// canCopyFrom reports whether f's instructions mean the same in the constructor's residual code.
func (e *evaluator) canCopyFrom(f *engine.Frame) bool {
	g, root := f.Func(), e.m.Frames()[0].Func()
	if _, known := e.tied[g]; !known {
		// Another shared object's copy of the function would register exit handlers under its own name.
		e.tied[g] = g != root && g.Linkage.IsODR() && g.IsPreemptible() && slices.Contains(g.Refs(), e.module.Lookup("__dso_handle"))
		e.tied[g] = e.tied[g] || slices.ContainsFunc(f.Graph().Body.Blocks, func(b *ir.Block) bool {
			return slices.ContainsFunc(b.Insts, tiesFrame)
		})
	}
	if g.Module != e.module || e.tied[g] || g.Attrs.StrictFP && !root.Attrs.StrictFP || g.Attrs.NullIsValid && !root.Attrs.NullIsValid {
		return false
	}
	const width = "min-legal-vector-width" // decides whether a 512-bit argument travels in one register
	if bits, _ := strconv.Atoi(g.Attrs.Strings[width]); bits > 256 && g.Attrs.Strings[width] != root.Attrs.Strings[width] {
		return false
	}
	return !slices.ContainsFunc([]string{"target-features", "denormal-fp-math", "denormal-fp-math-f32"}, func(key string) bool {
		return g.Attrs.Strings[key] != root.Attrs.Strings[key]
	})
}

// tiesFrame reports whether an instruction rules out splitting its function anywhere.
func tiesFrame(in *ir.Inst) bool {
	if !in.Op.IsCall() {
		return in.Op == ir.OpUnknown
	}
	return in.CallAttrs().ReturnsTwice || in.DirectCallee() != nil && in.DirectCallee().Attrs.ReturnsTwice
}

// isMovable reports whether an instruction can run in another function's frame.
func isMovable(in *ir.Inst) bool {
	if in.Op == ir.OpIndirectBr || in.Op == ir.OpVAArg || in.Op == ir.OpAlloca && len(in.Args) > 0 || in.Flags&ir.MustTail != 0 {
		return false
	}
	if in.Op.IsCall() && in.Call != nil && slices.ContainsFunc(in.Call.Params, func(a ir.ParamAttrs) bool { return a.Special }) {
		return false
	}
	return !intrinsic.NeedsOwnFrame(in)
}

func (e *evaluation) mayThrow(in *ir.Inst) bool {
	if _, isAsm := in.Callee().(*ir.InlineAsm); isAsm {
		return in.Op == ir.OpInvoke
	}
	_, isIntrinsic := engine.Intrinsic(in)
	return !isIntrinsic && !e.analysis.CalleeEffects(in).SetsUpStreams && !in.CallAttrs().NoUnwind && (in.DirectCallee() == nil || !in.DirectCallee().Attrs.NoUnwind)
}

// innermostHandler returns the innermost frame whose present call has a landing pad that can run, or -1.
// A pad that only cleans up runs just if some frame catches, as an entry's caller might.
func (e *evaluator) innermostHandler() int { return e.handlerAmong(e.m.Frames()) }

func (e *evaluator) handlerAmong(frames []engine.Frame) int {
	for i := len(frames) - 1; i >= 0; i-- {
		if in := frames[i].Inst(); in.Op == ir.OpInvoke && (!onlyCleansUp(in) || e.ctor.Origin == plan.Entry) {
			return i
		}
	}
	return -1
}

func onlyCleansUp(invoke *ir.Inst) bool {
	pad := cfg.FirstNonPhi(invoke.Targets[1])
	return pad.Op == ir.OpLandingPad && len(pad.Args) == 0
}

// mayUnwindPast reports whether an exception can leave the function at an instruction.
func (e *evaluation) mayUnwindPast(in *ir.Inst) bool {
	if !in.Op.IsCall() || !e.mayThrow(in) {
		return in.Op == ir.OpResume
	}
	if in.Op == ir.OpCall {
		return true
	}
	pad := cfg.FirstNonPhi(in.Targets[1])
	return pad.Flags&ir.Cleanup == 0 && !slices.ContainsFunc(pad.Args, func(clause ir.Value) bool {
		_, takesAll := clause.(*ir.Zero)
		return takesAll
	})
}
