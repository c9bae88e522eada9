package jit

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// calls translates calls and returns.
//
// A callee finds its own registers and takes its arguments from the processor's. So nothing waits
// for the loads that lead to a function pointer: they only confirm what the processor has predicted.
type calls struct {
	lifetimes
	hasAllocas bool
}

// The fields that calls and returns work on.
var (
	stateEvents    = field(stateReg, unsafe.Offsetof(runstate.State{}.Events))
	stateGranted   = field(stateReg, unsafe.Offsetof(runstate.State{}.Granted))
	stateArguments = native(unsafe.Offsetof(runstate.Native{}.Arguments))

	frameWatch    = field(frameReg, unsafe.Offsetof(runstate.Frame{}.Watch))
	frameAllocas  = field(frameReg, unsafe.Offsetof(runstate.Frame{}.Allocas))
	frameReturnTo = field(frameReg, unsafe.Offsetof(runstate.Frame{}.ReturnTo))
	frameRegs     = field(frameReg, unsafe.Offsetof(runstate.Frame{}.First))
)

const (
	frameSize = imm(unsafe.Sizeof(runstate.Frame{}))

	functionPool   = unsafe.Offsetof(runstate.Function{}.Pool)
	functionActive = unsafe.Offsetof(runstate.Function{}.Active)
)

// argumentRegs hold the bits and the tags of a call's first words.
var argumentRegs = [...]struct{ bits, tag asm.Reg }{{t0, t2}, {t3, t4}, {asm.Kept0, asm.Kept1}, {asm.Kept2, asm.Kept3}}

// inTemporaries is how many of those are not kept registers.
const inTemporaries = 2

// A callee returns its result's first word in T0 and T2. If there are more, resultReg points to them all.
const resultReg = t4

// calleeReg points to the function that is being called.
const calleeReg = t5

func (t calls) call(o *regcode.Op) {
	site, link := &t.fn.Sites[o.T], &t.fn.Links[o.T]
	_, isNamed := t.constant(o.A)
	switch {
	case site.Builtin == regcode.LifetimeStart && len(site.Args) > 0 && t.sees(runstate.Ran):
		t.startLifetime(regcode.RegisterAt(site.Args[len(site.Args)-1]))
	case isNamed && link.Quick != nil:
		library{lifetimes: t.lifetimes}.quick(o, link.Quick)
	case len(site.Args) > regcode.MaxUnrolled || isNamed && !link.Direct || !isNamed && link.Signature == 0:
		t.leave()
	case isNamed:
		t.Move(calleeReg, address(link.Fn)) // which the link keeps alive
		t.callFunction(o)
	default:
		t.pointedCallee(o, link)
		t.callFunction(o)
	}
}

// callFunction and [calls.enter] are the dispatch loop's tryCall, for a callee that has machine code.
func (t calls) callFunction(o *regcode.Op) {
	t.Move(calleeReg, field(calleeReg, unsafe.Offsetof(runstate.Function{}.Entry)))
	t.stopWhen(calleeReg, asm.Equal, imm(0))
	t.savePC()
	args := t.fn.Sites[o.T].Args
	for i := len(argumentRegs); i < len(args); i++ {
		dst, src := stateArguments.Plus(int32(regcode.RegisterAt(int32(i)))), regcode.RegisterAt(args[i])
		t.copyWord(dst, t.bits(src))
		t.copyWord(dst.Plus(valueTag), t.tag(src))
	}
	for i, slot := range args[:min(len(args), len(argumentRegs))] {
		t.put(keptCopy{half{regcode.RegisterAt(slot), false}, argumentRegs[i].bits}, t.bits(regcode.RegisterAt(slot)))
		t.put(keptCopy{half{regcode.RegisterAt(slot), true}, argumentRegs[i].tag}, t.tag(regcode.RegisterAt(slot)))
	}
	t.Call(calleeReg)

	t.known.clear()
	t.loadMirrors()
	for i := range int32(o.Size) {
		if src := resultReg.At(int32(regcode.RegisterAt(i))); i > 0 {
			t.Move(t0, src)
			t.Move(t2, src.Plus(valueTag))
		}
		t.set(o.Dst+regcode.RegisterAt(i), t0, t2)
	}
}

// pointedCallee is [runstate.State.Callee], for the functions in its table.
func (t calls) pointedCallee(o *regcode.Op, link *runstate.Link) {
	t.stopWhen(t.bits(o.A), asm.NotEqual, imm(0))
	tag := t.inRegister(t2, t.tag(o.A))
	t.Move(t1, tag)
	t.Shift(asm.Right, t1, imm(memlayout.SlotShift))
	t.Move(calleeReg, t.element(stateReg, unsafe.Offsetof(runstate.State{}.Callees)))
	t.stopWhen(calleeReg, asm.Equal, imm(0))
	t.stopWhen(tag, asm.NotEqual, field(calleeReg, unsafe.Offsetof(runstate.Function{}.Address)))
	t.stopWhen(field(calleeReg, unsafe.Offsetof(runstate.Function{}.Signature)), asm.NotEqual, imm(link.Signature))
}

// enter is [runstate.State.Activate], but leaves the PC to be set when the function stops or calls,
// and the length of the stack until the code returns to Go. If it cannot make the frame, it stops
// with the caller at the call.
//
// It needs no write barrier. The pointers that it stores are to a linked function and its
// registers, which the engine never forgets. Those that it overwrites are left from a frame that
// has returned, and nothing reads them again.
func (t calls) enter() {
	declined := t.NewLabel()
	declineWhen := func(a asm.Operand, c asm.Cond, b asm.Operand) {
		t.Do(asm.Compare, a, b)
		t.JumpIf(c, declined)
	}
	t.detour(declined, t.Return)
	t.TakeReturn(t1)
	declineWhen(frameReg, asm.Equal, native(unsafe.Offsetof(runstate.Native{}.LastFrame)))
	t.Store(8, frameReturnTo.Plus(int32(frameSize)), t1)
	declineWhen(fuelReg, asm.Less, imm(0))
	t.Move(calleeReg, address(t.fn))
	t.Move(t1, field(calleeReg, functionActive))
	declineWhen(t1, asm.Equal, field(calleeReg, functionPool+sliceLen))
	t.Move(regsReg, field(calleeReg, functionPool))
	t.Move(regsReg, regsReg.Index(t1, 3))
	t.Move(t1, stateEvents)
	t.Do(asm.Add, t1, imm(1))
	declineWhen(t1, asm.Equal, field(stateReg, unsafe.Offsetof(runstate.State{}.StopAt)))

	t.Do(asm.Add, field(calleeReg, functionActive), imm(1))
	t.Do(asm.Add, frameReg, frameSize)
	t.Store(8, stateEvents, t1)
	t.Store(8, field(frameReg, unsafe.Offsetof(runstate.Frame{}.Event)), t1)
	t.Store(1, frameWatch, imm(0))
	t.Store(8, field(frameReg, unsafe.Offsetof(runstate.Frame{}.Fn)), calleeReg)
	t.Store(8, frameRegs, regsReg)
	t.Move(t1, field(stateReg, stateAllocas+sliceLen))
	t.Store(8, frameAllocas, t1)
	t.Move(t1, stateGranted)
	t.Do(asm.Sub, t1, fuelReg)
	t.Store(8, field(frameReg, unsafe.Offsetof(runstate.Frame{}.Entered)), t1)
	t.Do(asm.Sub, fuelReg, imm(t.fn.Blocks[0].Cost))
	t.takeArguments()
	t.loadMirrors()
}

func (t calls) takeArguments() {
	t.pc = -1 // so that what the first op reads is kept
	for i := min(t.fn.ParamWords, regcode.MaxUnrolled) - 1; i >= 0; i-- {
		switch r := regcode.RegisterAt(int32(i)); {
		case i < inTemporaries:
			t.set(r, argumentRegs[i].bits, argumentRegs[i].tag)
		case i < len(argumentRegs):
			t.Store(8, bitsAt(r), argumentRegs[i].bits)
			t.Store(8, tagAt(r), argumentRegs[i].tag)
			t.known.kept = append(t.known.kept, keptCopy{half{of: r}, argumentRegs[i].bits})
		default:
			for _, offset := range [...]int32{int32(r), int32(r) + valueTag} {
				t.Move(t1, stateArguments.Plus(offset))
				t.Store(8, regsReg.At(offset), t1)
			}
		}
	}
}

// ret is the dispatch loop's tryReturn, for a frame that machine code made.
// Such a frame is never the one at the floor. Its link has checked that the result has the words
// which the caller takes.
func (t calls) ret(o *regcode.Op) {
	t.Load(1, t0, frameWatch)
	t.stopUnlessClear(t0, t0)
	t.stopWhen(frameReturnTo, asm.Equal, imm(0))
	if t.hasAllocas {
		t.releaseStack()
	} else { // unless a model has made one
		t.Move(t0, field(stateReg, stateAllocas+sliceLen))
		t.stopWhen(t0, asm.Greater, frameAllocas)
	}
	if o.Size > 0 {
		t.Move(t0, t.bits(o.A))
		t.Move(t2, t.tag(o.A))
	}
	if o.Size > 1 {
		t.Address(resultReg, bitsAt(o.A))
	}
	t.Move(t1, address(&t.fn.Active))
	t.Do(asm.Sub, t1.At(0), imm(1))
	t.Move(t1, frameReturnTo)
	t.Do(asm.Sub, frameReg, frameSize)
	t.Move(regsReg, frameRegs)
	t.ReturnTo(t1)
	t.hasLeft = true
}
