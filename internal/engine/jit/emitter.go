package jit

import (
	"math"
	"slices"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// What the processor's registers hold. The temporaries are free within an op.
const (
	stateReg = asm.State
	regsReg  = asm.Regs
	frameReg = asm.Frame
	fuelReg  = asm.Fuel

	t0, t1, t2, t3, t4, t5 = asm.T0, asm.T1, asm.T2, asm.T3, asm.T4, asm.T5
)

type imm = asm.Imm

// An emitter has what the translation of every op needs: the frame's registers, and ways to stop.
type emitter struct {
	asm.Assembler
	fn     *runstate.Function
	memory *memory.Memory
	layout *ir.Layout
	target arith.Target

	pc       int32
	known    knowledge
	starts   []asm.Label        // of each op
	exits    []asm.Label        // for each op that has one, the code that stops before it
	detours  []func()           // emit the unlikely paths, which follow the ops
	mirrored []regcode.Register // in the order of their mirrors
	arriving []*knowledge       // for each op, what holds on all the jumps to it so far; nil if there are none
	loopEnds []int              // for each op that is jumped back to, the op after the last such jump
	carried  [][]keptCopy       // for each op, what its loop keeps in the processor's registers
	hasLeft  bool               // the latest op does not run on into the next
}

// detour puts an unlikely path of the present op after the ops. It must write none of the frame's registers.
func (t *emitter) detour(start asm.Label, emit func()) {
	pc := t.pc
	t.detours = append(t.detours, func() {
		t.pc = pc
		t.known.clear()
		t.Bind(start)
		emit()
	})
}

// detourIf runs an unlikely path if the condition holds, and then goes on.
func (t *emitter) detourIf(c asm.Cond, emit func()) { t.either(c, emit, func() {}) }

// either runs the unlikely path if the condition holds, and otherwise the likely one. Neither may add to what is known.
func (t *emitter) either(c asm.Cond, unlikely, likely func()) {
	start, done := t.NewLabel(), t.NewLabel()
	t.JumpIf(c, start)
	likely()
	t.Bind(done)
	t.detour(start, func() {
		unlikely()
		t.Jump(done)
	})
}

// stop returns to Go with the frame at the present op.
func (t *emitter) stop() {
	t.savePC()
	t.Return()
}

// leave is stop for an op that the code never does, so that it must be able to start at the next.
func (t *emitter) leave() {
	t.stop()
	t.known.clear()
}

func (t *emitter) savePC() {
	t.Store(4, field(frameReg, unsafe.Offsetof(runstate.Frame{}.PC)), imm(t.pc))
}

// exit returns the code that stops before the present op.
func (t *emitter) exit() asm.Label {
	if t.exits[t.pc] == 0 {
		t.exits[t.pc] = t.NewLabel()
	}
	return t.exits[t.pc]
}

func (t *emitter) stopIf(c asm.Cond) { t.JumpIf(c, t.exit()) }

// stopWhen stops if a compares with b in that way. It uses T1 if a is a constant.
func (t *emitter) stopWhen(a asm.Operand, c asm.Cond, b asm.Operand) {
	if _, isConstant := a.(imm); isConstant {
		t.Move(t1, a)
		a = t1
	}
	t.Do(asm.Compare, a, b)
	t.stopIf(c)
}

// stopUnlessClear stops if r has any bit of the mask.
func (t *emitter) stopUnlessClear(r asm.Reg, mask asm.Operand) {
	t.Test(r, mask)
	t.stopIf(asm.NotEqual)
}

// stopUnlessPlain must be on every path through the op, since what it checks is known from then on.
func (t *emitter) stopUnlessPlain(registers ...regcode.Register) {
	for _, r := range registers {
		if !t.isPlain(r) {
			t.stopWhen(t.tag(r), asm.NotEqual, imm(0))
			t.known.plain = append(t.known.plain, r)
		}
	}
}

func (t *emitter) isPlain(r regcode.Register) bool { return t.tag(r) == imm(0) }

// Where the parts of a slice and of a value lie.
const (
	sliceLen = unsafe.Sizeof(uintptr(0))
	sliceCap = 2 * sliceLen
	valueTag = int32(unsafe.Offsetof(memory.Value{}.Tag))
)

func field(pointer asm.Reg, offset uintptr) asm.Mem { return pointer.At(int32(offset)) }

// address is for something that does not move, and that outlives the code.
func address[T any](p *T) imm { return imm(uintptr(unsafe.Pointer(p))) }

func bitsAt(r regcode.Register) asm.Mem { return regsReg.At(int32(r)) }
func tagAt(r regcode.Register) asm.Mem  { return regsReg.At(int32(r) + valueTag) }

func (t *emitter) constant(r regcode.Register) (v memory.Value, ok bool) {
	return t.fn.Template[r.Slot()], r.Slot() >= t.fn.FirstConstant
}

// bits and tag return the halves of a register, from the nearest place that has them.
func (t *emitter) bits(r regcode.Register) asm.Operand {
	if v, ok := t.constant(r); ok {
		return imm(v.Bits)
	}
	return t.nearest(half{of: r})
}

func (t *emitter) tag(r regcode.Register) asm.Operand {
	if v, ok := t.constant(r); ok {
		return imm(v.Tag)
	}
	if slices.Contains(t.known.plain, r) {
		return imm(0)
	}
	return t.nearest(half{r, true})
}

// set writes a register. Neither half may come from memory, nor the tag from a kept register.
func (t *emitter) set(r regcode.Register, bits, tag asm.Operand) {
	t.Store(8, bitsAt(r), bits)
	t.setTag(r, tag)
	t.mirror(r, bits)
	if t.keep(half{of: r}, bits); tag != imm(0) {
		t.keep(half{r, true}, tag)
	}
}

// setTag finishes the write of a register.
func (t *emitter) setTag(r regcode.Register, tag asm.Operand) {
	if tag != imm(0) || !t.isPlain(r) {
		t.Store(8, tagAt(r), tag)
	}
	if t.known.forget(r); tag == imm(0) {
		t.known.plain = append(t.known.plain, r)
	}
}

// move copies one register to another.
func (t *emitter) move(dst, src regcode.Register) {
	bits, tag := t.outOfMemory(t0, t.bits(src)), t.inTemporary(t2, t.tag(src))
	if _, isMirrored := t.floatAt(dst).(asm.FloatReg); !isMirrored {
		t.set(dst, bits, tag)
		return
	}
	t.Store(8, bitsAt(dst), bits)
	t.setTag(dst, tag)
	t.mirror(dst, t.floatAt(src))
}

// outOfMemory loads an operand into r if it is in memory.
func (t *emitter) outOfMemory(r asm.Reg, operand asm.Operand) asm.Operand {
	if _, inMemory := operand.(asm.Mem); !inMemory {
		return operand
	}
	t.Move(r, operand)
	return r
}

// inRegister returns the register that holds an operand, which is r unless the operand is one.
func (t *emitter) inRegister(r asm.Reg, operand asm.Operand) asm.Reg {
	if held, ok := operand.(asm.Reg); ok {
		return held
	}
	t.Move(r, operand)
	return r
}

// inTemporary moves an operand to r unless it is a constant.
func (t *emitter) inTemporary(r asm.Reg, operand asm.Operand) asm.Operand {
	if _, isConstant := operand.(imm); isConstant {
		return operand
	}
	t.Move(r, operand)
	return r
}

// copyWord uses T0.
func (t *emitter) copyWord(dst asm.Mem, src asm.Operand) { t.Store(8, dst, t.outOfMemory(t0, src)) }

func (t *emitter) mask(r asm.Reg, o *regcode.Op) {
	switch o.X {
	case math.MaxUint64:
	case math.MaxUint32:
		t.Load(4, r, r)
	default:
		t.Do(asm.And, r, imm(o.X))
	}
}

func (t *emitter) signExtend(r asm.Reg, o *regcode.Op) {
	t.Shift(asm.Left, r, imm(o.Shift))
	t.Shift(asm.RightSigned, r, imm(o.Shift))
}

// atTop puts the operands in T0 and T1, shifted to the top of the word, so that the processor's
// 64-bit flags give the order and the overflow of the narrower type.
func (t *emitter) atTop(o *regcode.Op) {
	t.Move(t0, t.bits(o.A))
	t.Move(t1, t.bits(o.B))
	t.Shift(asm.Left, t0, imm(o.Shift))
	t.Shift(asm.Left, t1, imm(o.Shift))
}

// nextEvent puts the number of the next event in r, and stops if that is the one to break at.
func (t *emitter) nextEvent(r asm.Reg) {
	t.Move(r, stateEvents)
	t.Do(asm.Add, r, imm(1))
	t.stopWhen(r, asm.Equal, field(stateReg, unsafe.Offsetof(runstate.State{}.StopAt)))
}

// charge takes steps from the fuel, and leaves the flags alone.
func (t *emitter) charge(steps int32) {
	if steps != 0 {
		t.Address(fuelReg, fuelReg.At(-steps))
	}
}

func (t *emitter) stopIfOutOfFuel() {
	t.Test(fuelReg, fuelReg)
	t.stopIf(asm.Negative)
}
