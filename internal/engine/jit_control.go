package engine

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
)

func (t *translator) stopIfOutOfFuel() {
	t.Test(fuelReg, fuelReg)
	t.stopIf(amd64.Negative)
}

// charge leaves the flags alone.
func (t *translator) charge(steps int32) {
	if steps != 0 {
		t.Address(fuelReg, fuelReg.At(-steps))
	}
}

func (t *translator) goOn(distance int32) {
	if distance != opSize {
		t.Jump(t.starts[t.pc+distance/opSize])
	}
}

func (t *translator) branch(o *op) {
	t.stopIfOutOfFuel()
	if o.code == opJump {
		t.Do(amd64.Sub, fuelReg, imm(o.x))
		t.goOn(o.t)
		return
	}
	c := t.test(o)
	first, firstCost, second, secondCost := o.t, int32(o.dst&0xffff), o.f, int32(o.dst>>16)
	if first == opSize || second <= 0 { // fall through where possible, and close a loop with one jump
		c, first, firstCost, second, secondCost = c.Not(), second, secondCost, first, firstCost
	}
	t.charge(firstCost)
	t.JumpIf(c, t.starts[t.pc+first/opSize])
	t.charge(secondCost - firstCost)
	t.goOn(second)
}

func (t *translator) switchOn(o *op) {
	table := &t.fn.switches[o.t]
	t.stopUnlessPlain(o.a)
	t.Move(rax, t.bits(o.a))
	var search func(from, to int)
	search = func(from, to int) {
		if from == to {
			t.Jump(t.starts[table.targets[len(table.cases)]])
			return
		}
		middle, upper := (from+to)/2, t.NewLabel()
		t.Do(amd64.Compare, rax, imm(table.cases[middle]))
		t.JumpIf(amd64.Equal, t.starts[table.target(table.cases[middle])])
		t.JumpIf(amd64.Above, upper)
		search(from, middle)
		t.Bind(upper)
		search(middle+1, to)
	}
	search(0, len(table.cases))
}

// The fields that calls and returns work on.
var (
	machineEvents  = field(machineReg, unsafe.Offsetof(Machine{}.events))
	machineDepth   = field(machineReg, unsafe.Offsetof(Machine{}.frames)+sliceLen)
	machineAllocas = field(machineReg, unsafe.Offsetof(Machine{}.allocas)+sliceLen)

	frameWatch    = field(frameReg, unsafe.Offsetof(Frame{}.Watch))
	frameFunction = field(frameReg, unsafe.Offsetof(Frame{}.fn))
	frameAllocas  = field(frameReg, unsafe.Offsetof(Frame{}.allocas))
	frameReturnTo = field(frameReg, unsafe.Offsetof(Frame{}.returnTo))
)

const (
	frameSize = imm(unsafe.Sizeof(Frame{}))
	frameRegs = unsafe.Offsetof(Frame{}.regs)

	functionPool   = unsafe.Offsetof(function{}.pool)
	functionActive = unsafe.Offsetof(function{}.active)
	functionEntry  = unsafe.Offsetof(function{}.entry)
)

// The registers of a call, once [translator.checkCall] has run.
const (
	calleeReg = r9
	eventReg  = rdx
	activeReg = rcx
)

// call is [Machine.tryCall], for a callee that has machine code. The callee's entry charges its steps.
func (t *translator) call(o *op) {
	site, landing := &t.fn.sites[o.t], t.NewLabel()
	if len(site.args) > maxUnrolled { // each word would take some 30 bytes of code
		t.stop()
		return
	}
	t.checkCall(o, site)
	t.savePC()
	t.Do(amd64.Add, field(calleeReg, functionActive), imm(1))
	t.Multiply(activeReg, imm(unsafe.Sizeof([]Value{})))
	t.Do(amd64.Add, activeReg, field(calleeReg, functionPool))
	t.Move(r8, activeReg.At(0))
	for i, slot := range site.args {
		t.copyValue(r8, registerAt(int32(i)), registerAt(slot))
	}
	t.Move(regsReg, r8)
	t.pushFrame(activeReg, landing)
	t.Move(rax, field(calleeReg, functionEntry))
	t.JumpTo(rax)

	t.Bind(landing)
	t.loadMirrors()
	t.set(o.dst, rax, rdx)
}

func (t *translator) checkCall(o *op, site *callSite) {
	t.Move(r8, imm(uintptr(unsafe.Pointer(site)))) // the function keeps its sites alive, and they do not move
	t.Load(1, rax, field(r8, unsafe.Offsetof(site.direct)))
	t.stopWhen(rax, amd64.Equal, imm(0))
	t.Move(rax, field(r8, unsafe.Offsetof(site.target)))
	t.stopWhen(rax, amd64.NotEqual, t.bits(o.a))
	t.Move(rax, field(r8, unsafe.Offsetof(site.target)+uintptr(valueTag)))
	t.stopWhen(rax, amd64.NotEqual, t.tag(o.a))
	t.stopIfOutOfFuel()
	t.nextEvent(eventReg)

	t.Move(calleeReg, field(r8, unsafe.Offsetof(site.fn)))
	t.stopWhen(field(calleeReg, functionEntry), amd64.Equal, imm(0))
	t.Move(activeReg, field(calleeReg, functionActive))
	t.stopWhen(activeReg, amd64.Equal, field(calleeReg, functionPool+sliceLen))

	t.Move(rax, machineDepth)
	t.stopWhen(rax, amd64.Less.Not(), field(machineReg, unsafe.Offsetof(Machine{}.frames)+sliceCap))
	t.stopWhen(rax, amd64.Less.Not(), field(machineReg, unsafe.Offsetof(Machine{}.maxDepth)))
}

// pushFrame is [Machine.activate], but leaves the pc for the callee to set when it stops or calls.
// The pointers that it stores and overwrites, to functions and their registers, live as long as
// the machine, so the collector need not hear of them.
func (t *translator) pushFrame(regsSlice amd64.Reg, returnTo amd64.Label) {
	t.Store(8, machineEvents, eventReg)
	t.Do(amd64.Add, machineDepth, imm(1))
	t.Do(amd64.Add, frameReg, frameSize)
	t.Store(8, field(frameReg, unsafe.Offsetof(Frame{}.Event)), eventReg)
	t.Store(1, frameWatch, imm(0))
	t.Store(8, frameFunction, calleeReg)
	for _, part := range []uintptr{0, sliceLen, sliceCap} {
		t.copyWord(field(frameReg, frameRegs+part), field(regsSlice, part))
	}
	t.copyWord(frameAllocas, machineAllocas)
	t.Move(rax, field(machineReg, unsafe.Offsetof(Machine{}.granted)))
	t.Do(amd64.Sub, rax, fuelReg)
	t.Store(8, field(frameReg, unsafe.Offsetof(Frame{}.entered)), rax)
	t.AddressOf(rax, returnTo)
	t.Store(8, frameReturnTo, rax)
}

// ret is [Machine.tryReturn], for a frame that machine code made and that has no stack objects.
// Such a frame is never the one at the floor. It hands the result over in RAX and RDX.
func (t *translator) ret(o *op) {
	t.Load(1, rax, frameWatch)
	t.stopUnlessClear(rax, rax)
	t.Move(r8, frameReturnTo)
	t.stopWhen(r8, amd64.Equal, imm(0))
	t.Move(rax, machineAllocas)
	t.stopWhen(rax, amd64.Greater, frameAllocas)

	t.Move(rax, t.bits(o.a))
	t.Move(rdx, t.tag(o.a))
	t.Move(rcx, frameFunction)
	t.Do(amd64.Sub, field(rcx, functionActive), imm(1))
	t.Do(amd64.Sub, machineDepth, imm(1))
	t.Do(amd64.Sub, frameReg, frameSize)
	t.Move(regsReg, field(frameReg, frameRegs))
	t.JumpTo(r8)
}
