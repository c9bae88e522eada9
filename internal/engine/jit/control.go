package jit

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/memory"
)

// control translates branches, calls and returns.
type control struct{ comparisons }

func (t control) stopIfOutOfFuel() {
	t.Test(fuelReg, fuelReg)
	t.stopIf(asm.Negative)
}

// charge takes steps from the fuel, and leaves the flags alone.
func (t control) charge(steps int32) {
	if steps != 0 {
		t.Address(fuelReg, fuelReg.At(-steps))
	}
}

// goOn continues at the op that is distance bytes from this one.
func (t control) goOn(distance int32) {
	if distance != regcode.OpSize {
		t.Jump(t.starts[t.pc+distance/regcode.OpSize])
	}
}

func (t control) branch(o *regcode.Op) {
	t.stopIfOutOfFuel()
	if o.Code == regcode.Jump {
		t.Do(asm.Sub, fuelReg, imm(o.X))
		t.goOn(o.T)
		return
	}
	c := t.test(o)
	first, firstCost, second, secondCost := o.T, int32(o.Dst&0xffff), o.F, int32(o.Dst>>16)
	if first == regcode.OpSize || second <= 0 { // fall through where possible, and close a loop with one jump
		c, first, firstCost, second, secondCost = c.Not(), second, secondCost, first, firstCost
	}
	t.charge(firstCost)
	t.JumpIf(c, t.starts[t.pc+first/regcode.OpSize])
	t.charge(secondCost - firstCost)
	t.goOn(second)
}

func (t control) switchOn(o *regcode.Op) {
	table := &t.fn.Switches[o.T]
	t.stopUnlessPlain(o.A)
	t.Move(t0, t.bits(o.A))
	var search func(from, to int)
	search = func(from, to int) {
		if from == to {
			t.Jump(t.starts[table.Targets[len(table.Cases)]])
			return
		}
		middle, upper := (from+to)/2, t.NewLabel()
		t.Do(asm.Compare, t0, imm(table.Cases[middle]))
		t.JumpIf(asm.Equal, t.starts[table.Target(table.Cases[middle])])
		t.JumpIf(asm.Above, upper)
		search(from, middle)
		t.Bind(upper)
		search(middle+1, to)
	}
	search(0, len(table.Cases))
}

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
	frameRegs = unsafe.Offsetof(runstate.Frame{}.Regs)

	functionPool   = unsafe.Offsetof(runstate.Function{}.Pool)
	functionActive = unsafe.Offsetof(runstate.Function{}.Active)
	functionEntry  = unsafe.Offsetof(runstate.Function{}.Entry)
)

// The registers of a call, once [control.checkCall] has run.
const (
	calleeReg = t4
	eventReg  = t2
	activeReg = t1
)

// call is the dispatch loop's tryCall, for a callee that has machine code. The callee's entry charges its steps.
func (t control) call(o *regcode.Op) {
	site, landing := &t.fn.Sites[o.T], t.NewLabel()
	if len(site.Args) > regcode.MaxUnrolled { // each word would take some 30 bytes of code
		t.stop()
		return
	}
	t.checkCall(o, &t.fn.Links[o.T])
	t.savePC()
	t.Do(asm.Add, field(calleeReg, functionActive), imm(1))
	t.Multiply(activeReg, imm(unsafe.Sizeof([]memory.Value{})))
	t.Do(asm.Add, activeReg, field(calleeReg, functionPool))
	t.Move(t3, activeReg.At(0))
	for i, slot := range site.Args {
		t.copyValue(t3, regcode.RegisterAt(int32(i)), regcode.RegisterAt(slot))
	}
	t.Move(regsReg, t3)
	t.pushFrame(activeReg, landing)
	t.Move(t0, field(calleeReg, functionEntry))
	t.JumpTo(t0)

	t.Bind(landing)
	t.loadMirrors()
	t.set(o.Dst, t0, t2)
}

func (t control) checkCall(o *regcode.Op, link *runstate.Link) {
	t.Move(t3, imm(uintptr(unsafe.Pointer(link)))) // the function keeps its links alive, and they do not move
	t.Load(1, t0, field(t3, unsafe.Offsetof(link.Direct)))
	t.stopWhen(t0, asm.Equal, imm(0))
	t.Move(t0, field(t3, unsafe.Offsetof(link.Target)))
	t.stopWhen(t0, asm.NotEqual, t.bits(o.A))
	t.Move(t0, field(t3, unsafe.Offsetof(link.Target)+uintptr(valueTag)))
	t.stopWhen(t0, asm.NotEqual, t.tag(o.A))
	t.stopIfOutOfFuel()
	t.nextEvent(eventReg)

	t.Move(calleeReg, field(t3, unsafe.Offsetof(link.Fn)))
	t.stopWhen(field(calleeReg, functionEntry), asm.Equal, imm(0))
	t.Move(activeReg, field(calleeReg, functionActive))
	t.stopWhen(activeReg, asm.Equal, field(calleeReg, functionPool+sliceLen))

	t.Move(t0, stateDepth)
	t.stopWhen(t0, asm.Less.Not(), field(stateReg, unsafe.Offsetof(runstate.State{}.Calls)+sliceCap))
	t.stopWhen(t0, asm.Less.Not(), field(stateReg, unsafe.Offsetof(runstate.State{}.MaxDepth)))
}

// pushFrame is [runstate.State.Activate], but leaves the PC for the callee to set when it stops or calls.
//
// It needs no write barrier. The pointers that it stores are to a linked function and its
// registers, which the engine never forgets. Those that it overwrites are left from a frame that
// has returned, and nothing reads them again.
func (t control) pushFrame(regsSlice asm.Reg, returnTo asm.Label) {
	t.Store(8, stateEvents, eventReg)
	t.Do(asm.Add, stateDepth, imm(1))
	t.Do(asm.Add, frameReg, frameSize)
	t.Store(8, field(frameReg, unsafe.Offsetof(runstate.Frame{}.Event)), eventReg)
	t.Store(1, frameWatch, imm(0))
	t.Store(8, frameFunction, calleeReg)
	for _, part := range []uintptr{0, sliceLen, sliceCap} {
		t.copyWord(field(frameReg, frameRegs+part), field(regsSlice, part))
	}
	t.copyWord(frameAllocas, stateAllocas)
	t.Move(t0, field(stateReg, unsafe.Offsetof(runstate.State{}.Granted)))
	t.Do(asm.Sub, t0, fuelReg)
	t.Store(8, field(frameReg, unsafe.Offsetof(runstate.Frame{}.Entered)), t0)
	t.AddressOf(t0, returnTo)
	t.Store(8, frameReturnTo, t0)
}

// ret is the dispatch loop's tryReturn, for a frame that machine code made and that has no stack objects.
// Such a frame is never the one at the floor. It hands the result over in T0 and T2.
func (t control) ret(o *regcode.Op) {
	t.Load(1, t0, frameWatch)
	t.stopUnlessClear(t0, t0)
	t.Move(t3, frameReturnTo)
	t.stopWhen(t3, asm.Equal, imm(0))
	t.Move(t0, stateAllocas)
	t.stopWhen(t0, asm.Greater, frameAllocas)

	t.Move(t0, t.bits(o.A))
	t.Move(t2, t.tag(o.A))
	t.Move(t1, frameFunction)
	t.Do(asm.Sub, field(t1, functionActive), imm(1))
	t.Do(asm.Sub, stateDepth, imm(1))
	t.Do(asm.Sub, frameReg, frameSize)
	t.Move(regsReg, field(frameReg, frameRegs))
	t.JumpTo(t3)
}
