package libc

import (
	"slices"
	"sync"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// In wasi-libc errno is a thread-local variable. Code takes its address by a call, of an intrinsic or of
// C++'s wrapper, and that call stands for the function that other libraries have.

// ThreadLocalAddress names the intrinsic that gives the address of this thread's copy of a variable.
const ThreadLocalAddress = "llvm.threadlocal.address.p0"

// ErrnoVariable returns WASI's errno if the module uses it, and only through [ThreadLocalAddress]. Otherwise it returns nil.
func ErrnoVariable(m *ir.Module) *ir.Global {
	errno, address := m.Lookup("errno"), m.Lookup(ThreadLocalAddress)
	if flavorOf(m.Triple) != wasi || errno == nil || address == nil || errno.Defined || !errno.ThreadLocal {
		return nil
	}
	usesDirectly := func(in *ir.Inst) (uses bool) {
		for _, arg := range in.Args {
			ir.VisitGlobals(arg, func(g *ir.Global) { uses = uses || g == errno })
		}
		return uses && (in.Op != ir.OpCall || in.Callee() != address)
	}
	for _, g := range m.Globals {
		if !slices.Contains(g.Refs(), errno) {
			continue
		}
		body, err := g.Body() // an error for anything but a function
		if err != nil || slices.ContainsFunc(body.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Insts, usesDirectly) }) {
			return nil
		}
	}
	return errno
}

// WithErrnoVariable adds the models of those calls to a set that has the intrinsics.
func WithErrnoVariable(m *ir.Module, models engine.Models) engine.Models {
	errno := sync.OnceValue(func() *ir.Global { return ErrnoVariable(m) })
	giveErrno := func(c *engine.Call) { c.Return(c.Machine.Errno().Pointer()) }
	return func(g *ir.Global) *engine.Model {
		switch model := models(g); {
		case g.Name == "_ZTW5errno" && errno() != nil:
			return &engine.Model{Eval: giveErrno, Replaces: true, Effects: effects("__errno_location", takes())}
		case g.Name == ThreadLocalAddress && model != nil && errno() != nil:
			return &engine.Model{Effects: model.Effects, Eval: func(c *engine.Call) {
				if c.Machine.GlobalAt(c.Arg(0)) == errno() {
					giveErrno(c)
				} else {
					model.Eval(c)
				}
			}}
		default:
			return model
		}
	}
}
