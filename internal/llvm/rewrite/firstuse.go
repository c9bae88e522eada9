package rewrite

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// replaceFirstUse has a first use try its residual code before its own. Nothing else in that changes.
func (r *rewriter) replaceFirstUse(c *plan.Constructor, body *ir.Body) error {
	use := c.Use
	r.edit.SetBody(r.edit.Add(c.Stub), irtext.Function{Body: body, Like: use.Func})
	if use.Once == nil {
		wrapper := r.wrapGuard(use, c.Stub)
		for _, place := range append(use.Alike, use) {
			r.edit.RedirectCall(place.Acquire, wrapper)
		}
		return nil
	}
	return r.edit.AddShortcut(use.Func, use.Once.Start, irtext.Shortcut{Callee: c.Stub, Args: use.Once.Inputs, Result: c.Result})
}

// wrapGuard adds a function to stand in for the one that acquires a local static's guard:
//
//	if (!__cxa_guard_acquire(guard)) return 0;
//	if (!stub()) return 1;
//	__cxa_guard_release(guard);
//	return 0;
//
// Zero says that another thread has done the work, so the original code skips its own.
func (r *rewriter) wrapGuard(use *startup.FirstUse, stub *ir.Global) *ir.Global {
	guard := &ir.Param{Typ: use.Acquire.Args[1].Type()}
	wrapper := &ir.Body{Params: []*ir.Param{guard}}
	entry, work, copied, done, declined := wrapper.NewBlock(), wrapper.NewBlock(), wrapper.NewBlock(), wrapper.NewBlock(), wrapper.NewBlock()
	call := func(b *ir.Block, callee ir.Value, t *ir.Type, args ...ir.Value) ir.Value {
		return b.Append(&ir.Inst{Op: ir.OpCall, Typ: t.Elem, Elem: t, Args: append([]ir.Value{callee}, args...)})
	}
	acquire, release := ir.FuncOf(use.Acquire.Typ, guard.Typ), ir.FuncOf(ir.Void, guard.Typ)
	zero := ir.ConstInt(acquire.Elem, 0)

	answer := call(entry, r.external(startup.GuardAcquire, acquire), acquire, guard)
	isFirst := entry.Append(&ir.Inst{Op: ir.OpICmp, Pred: ir.NE, Typ: ir.I1, Args: []ir.Value{answer, zero}})
	entry.Append(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Args: []ir.Value{isFirst}, Targets: []*ir.Block{work, done}})
	isCopied := call(work, stub, stub.Content)
	work.Append(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Args: []ir.Value{isCopied}, Targets: []*ir.Block{copied, declined}})
	call(copied, r.external(startup.GuardRelease, release), release, guard)
	copied.Append(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Targets: []*ir.Block{done}})
	done.Append(&ir.Inst{Op: ir.OpRet, Typ: ir.Void, Args: []ir.Value{zero}})
	declined.Append(&ir.Inst{Op: ir.OpRet, Typ: ir.Void, Args: []ir.Value{answer}})

	g := r.newFunction(prefix+use.Guard.Name, acquire)
	g.Linkage = ir.Internal
	r.edit.SetBody(r.edit.Add(g), irtext.Function{Body: wrapper, Like: use.Func})
	return g
}
