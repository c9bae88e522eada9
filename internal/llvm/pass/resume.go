package pass

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/models/libc"
)

// resume prepares a linker's merge of folded modules for one more fold. What the earlier folds added
// to hold off LLVM's optimizer means nothing to the program, so the module forgets it. The text keeps
// it, since that optimizer has yet to run.
func resume(m *ir.Module) {
	m.AdjustBody = forgetStop
	settleThreadTest(m)
	for _, g := range m.Globals {
		if g.Shielded {
			g.ExternallyInitialized = false
		}
		// The linker drops unused variables, so an initializer's own can no longer be told. It
		// counts as one that the optimizer has worked on.
		if startup.IsInitializer(g) {
			g.UnnamedAddr = true
		}
	}
}

// settleThreadTest lets a guess's test for a second thread be evaluated, by taking the weak symbol that
// it reads to be there. The test then fails, since the flag may always be clear, and leads to the original code.
func settleThreadTest(m *ir.Module) {
	flag := m.Lookup(libc.SingleThreadedFlag)
	if flag == nil || flag.Linkage != ir.ExternWeak {
		return
	}
	isOtherUser := func(g *ir.Global) bool {
		return !strings.HasPrefix(g.Name, plan.GeneratedPrefix) && slices.Contains(g.Refs(), flag)
	}
	if !slices.ContainsFunc(m.Globals, isOtherUser) {
		flag.Linkage = ir.External
	}
}

// forgetStop makes a plain store of the volatile one at the start of residual code, which is
// there only to stop LLVM's evaluator.
func forgetStop(g *ir.Global, body *ir.Body) {
	if !strings.HasPrefix(g.Name, plan.GeneratedPrefix) {
		return
	}
	entry := body.Blocks[0].Insts
	if i := slices.IndexFunc(entry, isVolatileStore); i >= 0 && isOnlyUseOfLocal(body, entry[i]) {
		entry[i].Flags &^= ir.Volatile
	}
}

func isVolatileStore(in *ir.Inst) bool { return in.Op == ir.OpStore && in.Flags&ir.Volatile != 0 }

// isOnlyUseOfLocal reports whether a store goes to a byte on the stack that nothing else names.
func isOnlyUseOfLocal(body *ir.Body, store *ir.Inst) bool {
	local, ok := store.Args[1].(*ir.Inst)
	if !ok || local.Op != ir.OpAlloca || !local.Elem.Equal(ir.I8) {
		return false
	}
	return !slices.ContainsFunc(body.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Insts, func(in *ir.Inst) bool { return in != store && slices.Contains(in.Args, store.Args[1]) })
	})
}
