package jit

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// calls translates calls and returns.
type calls struct{ *emitter }

// The fields that calls and returns work on.
var (
	stateEvents  = field(stateReg, unsafe.Offsetof(runstate.State{}.Events))
	stateDepth   = field(stateReg, unsafe.Offsetof(runstate.State{}.Calls)+sliceLen)
	stateAllocas = field(stateReg, unsafe.Offsetof(runstate.State{}.Allocas)+sliceLen)

	frameWatch    = field(frameReg, unsafe.Offsetof(runstate.Frame{}.Watch))
	frameFunction = field(frameReg, unsafe.Offsetof(runstate.Frame{}.Fn))
	frameAllocas  = field(frameReg, unsafe.Offsetof(runstate.Frame{}.Allocas))
	frameReturnTo = field(frameReg, unsafe.Offsetof(runstate.Frame{}.ReturnTo))
)

const (
	frameSize = imm(unsafe.Sizeof(runstate.Frame{}))
	frameRegs = unsafe.Offsetof(runstate.Frame{}.First)

	functionPool   = unsafe.Offsetof(runstate.Function{}.Pool)
	functionActive = unsafe.Offsetof(runstate.Function{}.Active)
	functionEntry  = unsafe.Offsetof(runstate.Function{}.Entry)
)

// The registers of a call, once [calls.checkCall] has run.
const (
	calleeReg = t4
	eventReg  = t2
	activeReg = t1
	entryReg  = t5
)

// resultReg points to the result, in the callee's registers, when a call returns.
const resultReg = t4

// call is the dispatch loop's tryCall, for a callee that has machine code. The callee's entry charges its steps.
func (t calls) call(o *regcode.Op) {
	site, landing := &t.fn.Sites[o.T], t.NewLabel()
	link := &t.fn.Links[o.T]
	_, isNamed := t.constant(o.A)
	// Each word of the arguments takes some 30 bytes of code.
	if len(site.Args) > regcode.MaxUnrolled || site.Builtin != regcode.NotBuiltin || isNamed && link.Global != nil && !link.Direct {
		t.leave()
		return
	}
	t.Move(t3, imm(uintptr(unsafe.Pointer(link)))) // the function keeps its links alive, and they do not move
	if isNamed {
		t.linkedCallee(link)
	} else {
		t.pointedCallee(o)
	}
	t.checkCall()
	t.savePC()
	t.Move(t3, field(calleeReg, functionPool))
	t.Move(t3, t3.Index(activeReg, 3))
	t.Do(asm.Add, activeReg, imm(1))
	t.Store(8, field(calleeReg, functionActive), activeReg)
	for i, slot := range site.Args {
		t.copyValue(t3, regcode.RegisterAt(int32(i)), regcode.RegisterAt(slot))
	}
	t.Move(regsReg, t3)
	t.pushFrame(landing)
	t.JumpTo(entryReg)

	t.Bind(landing)
	t.known.clear()
	t.loadMirrors()
	for i := range int32(o.Size) {
		dst, src := o.Dst+regcode.RegisterAt(i), resultReg.At(int32(regcode.RegisterAt(i)))
		t.Move(t0, src)
		t.Move(t2, src.Plus(valueTag))
		t.set(dst, t0, t2)
	}
	t.known.clear() // the dispatch loop makes many returns, and then the code is to go on from here
}

// linkedCallee finds the callee of a site that has only one. The link is in T3.
func (t calls) linkedCallee(link *runstate.Link) {
	if !link.Direct {
		t.Load(1, t0, field(t3, unsafe.Offsetof(link.Direct)))
		t.stopWhen(t0, asm.Equal, imm(0))
	}
	t.Move(calleeReg, field(t3, unsafe.Offsetof(link.Fn)))
}

// pointedCallee is [runstate.State.Callee], for the functions in its table. The link is in T3.
func (t calls) pointedCallee(o *regcode.Op) {
	t.stopWhen(t.bits(o.A), asm.NotEqual, imm(0))
	t.Move(t0, field(t3, unsafe.Offsetof(runstate.Link{}.Signature)))
	t.Move(t2, t.tag(o.A))
	t.Move(t1, t2)
	t.Shift(asm.Right, t1, imm(memlayout.SlotShift))
	t.Move(calleeReg, t.element(stateReg, unsafe.Offsetof(runstate.State{}.Callees)))
	t.stopWhen(calleeReg, asm.Equal, imm(0))
	t.stopWhen(t2, asm.NotEqual, field(calleeReg, unsafe.Offsetof(runstate.Function{}.Address)))
	t.stopWhen(t0, asm.NotEqual, field(calleeReg, unsafe.Offsetof(runstate.Function{}.Signature)))
}

func (t calls) checkCall() {
	t.stopIfOutOfFuel()
	t.nextEvent(eventReg)
	t.Move(entryReg, field(calleeReg, functionEntry))
	t.stopWhen(entryReg, asm.Equal, imm(0))
	t.Move(activeReg, field(calleeReg, functionActive))
	t.stopWhen(activeReg, asm.Equal, field(calleeReg, functionPool+sliceLen))
	t.Move(t0, stateDepth)
	t.stopWhen(t0, asm.Equal, field(stateReg, unsafe.Offsetof(runstate.State{}.Calls)+sliceCap))
}

// pushFrame is [runstate.State.Activate], but leaves the PC for the callee to set when it stops or calls.
//
// It needs no write barrier. The pointers that it stores are to a linked function and its
// registers, which the engine never forgets. Those that it overwrites are left from a frame that
// has returned, and nothing reads them again.
func (t calls) pushFrame(returnTo asm.Label) {
	t.Store(8, stateEvents, eventReg)
	t.Do(asm.Add, stateDepth, imm(1))
	t.Do(asm.Add, frameReg, frameSize)
	t.Store(8, field(frameReg, unsafe.Offsetof(runstate.Frame{}.Event)), eventReg)
	t.Store(1, frameWatch, imm(0))
	t.Store(8, frameFunction, calleeReg)
	t.Store(8, field(frameReg, frameRegs), regsReg)
	t.copyWord(frameAllocas, stateAllocas)
	t.Move(t0, field(stateReg, unsafe.Offsetof(runstate.State{}.Granted)))
	t.Do(asm.Sub, t0, fuelReg)
	t.Store(8, field(frameReg, unsafe.Offsetof(runstate.Frame{}.Entered)), t0)
	t.AddressOf(t0, returnTo)
	t.Store(8, frameReturnTo, t0)
}

// ret is the dispatch loop's tryReturn, for a frame that machine code made and that has no stack objects.
// Such a frame is never the one at the floor. Its link has checked that the result has the words
// which the caller takes.
func (t calls) ret(o *regcode.Op) {
	t.Load(1, t0, frameWatch)
	t.stopUnlessClear(t0, t0)
	t.Move(t3, frameReturnTo)
	t.stopWhen(t3, asm.Equal, imm(0))
	t.Move(t0, stateAllocas)
	t.stopWhen(t0, asm.Greater, frameAllocas)

	t.Address(resultReg, bitsAt(o.A))
	t.Move(t1, frameFunction)
	t.Do(asm.Sub, field(t1, functionActive), imm(1))
	t.Do(asm.Sub, stateDepth, imm(1))
	t.Do(asm.Sub, frameReg, frameSize)
	t.Move(regsReg, field(frameReg, frameRegs))
	t.JumpTo(t3)
	t.known.clear()
}
