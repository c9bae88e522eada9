package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/memory"
)

func (pb *publisher) errnoAddress() ir.Value {
	if variable := pb.errnoVariable(); variable != nil {
		return pb.code.emitOptional(pb.code.callOf(libc.ThreadLocalAddress, ir.FuncOf(variable.Typ, variable.Typ), variable))
	}
	return pb.code.emitOptional(pb.code.callOf(engine.ErrnoFunction(pb.module), ir.FuncOf(pb.module.PointerTo(ir.I32, 0))))
}

// errnoVariable returns errno if it is a variable, as on WASI, and nil if a function finds it.
func (pb *publisher) errnoVariable() *ir.Global {
	if !pb.errnoIsLookedUp {
		pb.errnoGlobal, pb.errnoIsLookedUp = libc.ErrnoVariable(pb.module), true
	}
	return pb.errnoGlobal
}

// renewErrno makes errno a run-time value. Code that saves and restores it then leaves nothing behind.
func (pb *publisher) renewErrno() {
	errno := pb.m.Errno()
	if errno.Access() != memory.Open {
		return
	}
	value := [1]engine.Value{runtimeWord(nameless)}
	if pb.module.Lookup(engine.ErrnoFunction(pb.module)) != nil || pb.errnoVariable() != nil {
		cause := pb.cause
		pb.cause = engine.Refuse(engine.Errno, "errno is read")
		pb.operands.define(value[:], pb.code.emitLoad(ir.I32, pb.errnoAddress(), 4), provenance{})
		pb.cause = cause
	}
	set(pb.mem, &pb.errno, value[0])
	if now, _ := pb.mem.Load(errno.Pointer(), 4); now != value[0] {
		check(pb.mem.Store(errno.Pointer(), 4, value[0]))
	}
}

// outdateErrno makes what has been read of errno unusable, for code that may change it before the residual
// code's load. It fails if folded code has changed errno, since that store would come too late.
func (pb *publisher) outdateErrno() bool {
	if now, err := pb.mem.Load(pb.m.Errno().Pointer(), 4); err != nil || now != pb.errno {
		return false
	}
	pb.operands.runtime(pb.errno).of = nil
	pb.renewErrno()
	return true
}

// flushErrno passes on a change that folded code made to errno.
func (pb *publisher) flushErrno() {
	now, err := pb.mem.Load(pb.m.Errno().Pointer(), 4)
	if err != nil || now == pb.errno || pb.errno.IsNull() || now.IsNull() && !pb.errnoMoved {
		return
	}
	pb.raise(&pb.errnoMoved, true)
	pb.code.emitStore(pb.operands.operand(ir.I32, []engine.Value{now}), pb.errnoAddress(), 4)
	set(pb.mem, &pb.errno, now)
	pb.reporter.report(engine.Refuse(engine.Errno, "the code leaves errno changed"))
}
