package rewrite

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// replaceFirstUse redirects the call that acquires a local static's guard to a new function:
//
//	if (__cxa_guard_acquire(guard)) { body; __cxa_guard_release(guard); }
//	return 0;
//
// Zero says that another thread has done the work, so the original code skips its own. Nothing else in it changes.
func (r *rewriter) replaceFirstUse(c *plan.Constructor, body *ir.Body) {
	use := c.Use
	fill := r.addFunction(use.Variable.Name, irtext.Function{Body: body, Like: use.Func})
	guard := &ir.Param{Typ: use.Acquire.Args[1].Type()}
	wrapper := &ir.Body{Params: []*ir.Param{guard}}
	entry, work, done := wrapper.NewBlock(), wrapper.NewBlock(), wrapper.NewBlock()
	call := func(b *ir.Block, callee ir.Value, t *ir.Type, args ...ir.Value) ir.Value {
		return b.Append(&ir.Inst{Op: ir.OpCall, Typ: t.Elem, Elem: t, Args: append([]ir.Value{callee}, args...)})
	}
	acquire, release := ir.FuncOf(use.Acquire.Typ, guard.Typ), ir.FuncOf(ir.Void, guard.Typ)
	zero := ir.ConstInt(acquire.Elem, 0)

	answer := call(entry, r.external(startup.GuardAcquire, acquire), acquire, guard)
	isFirst := entry.Append(&ir.Inst{Op: ir.OpICmp, Pred: ir.NE, Typ: ir.I1, Args: []ir.Value{answer, zero}})
	entry.Append(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Args: []ir.Value{isFirst}, Targets: []*ir.Block{work, done}})
	call(work, fill, fill.Content)
	call(work, r.external(startup.GuardRelease, release), release, guard)
	work.Append(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Targets: []*ir.Block{done}})
	done.Append(&ir.Inst{Op: ir.OpRet, Typ: ir.Void, Args: []ir.Value{zero}})

	g := r.newFunction(prefix+use.Guard.Name, acquire)
	g.Linkage = ir.Internal
	r.edit.SetBody(r.edit.Add(g), irtext.Function{Body: wrapper, Like: use.Func})
	r.edit.RedirectCall(use.Acquire, g)
}
