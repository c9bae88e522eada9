package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

func (e *evaluator) errnoAddress() ir.Value {
	return e.emitOptional(e.callOf(engine.ErrnoFunction(e.module), ir.FuncOf(e.module.PointerTo(ir.I32, 0))))
}

// renewErrno makes errno a run-time value. Code that saves and restores it then leaves nothing behind.
func (e *evaluator) renewErrno() {
	errno := e.m.Errno()
	if errno.Access() != memory.Open {
		return
	}
	value := [1]engine.Value{runtimeWord(nameless)}
	if e.module.Lookup(engine.ErrnoFunction(e.module)) != nil {
		cause := e.cause
		e.cause = engine.Refuse(engine.Errno, "errno is read")
		e.define(value[:], e.emitLoad(ir.I32, e.errnoAddress(), 4), provenance{})
		e.cause = cause
	}
	set(e, &e.errno, value[0])
	if now, _ := e.mem.Load(errno.Pointer(), 4); now != value[0] {
		check(e.mem.Store(errno.Pointer(), 4, value[0]))
	}
}

// flushErrno passes on a change that folded code made to errno.
func (e *evaluator) flushErrno() {
	now, err := e.mem.Load(e.m.Errno().Pointer(), 4)
	if err != nil || now == e.errno || e.errno.IsNull() || now.IsNull() && !e.errnoMoved {
		return
	}
	e.raise(&e.errnoMoved, true)
	e.emitStore(e.operand(ir.I32, []engine.Value{now}), e.errnoAddress(), 4)
	set(e, &e.errno, now)
	e.report(engine.Refuse(engine.Errno, "the code leaves errno changed"))
}
