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
	stateReg  = asm.State
	regsReg   = asm.Regs
	frameReg  = asm.Frame
	memoryReg = asm.Memory
	fuelReg   = asm.Fuel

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
	reached  []unsafe.Pointer   // an object for each access; see [accesses.guessObject]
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

func (t *emitter) stopIf(c asm.Cond) {
	if t.exits[t.pc] == 0 {
		t.exits[t.pc] = t.NewLabel()
	}
	t.JumpIf(c, t.exits[t.pc])
}

// stopWhen stops if a compares with b in that way.
func (t *emitter) stopWhen(a asm.Operand, c asm.Cond, b asm.Operand) {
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
			t.stopWhen(tagAt(r), asm.NotEqual, imm(0))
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
	for _, c := range t.known.kept {
		if c.of == r {
			return c.in
		}
	}
	return bitsAt(r)
}

func (t *emitter) tag(r regcode.Register) asm.Operand {
	if v, ok := t.constant(r); ok {
		return imm(v.Tag)
	}
	if slices.Contains(t.known.plain, r) {
		return imm(0)
	}
	return tagAt(r)
}

// set writes a register. Neither half may come from memory.
func (t *emitter) set(r regcode.Register, bits, tag asm.Operand) {
	t.Store(8, bitsAt(r), bits)
	t.setTag(r, tag)
	if t.mirror(r, bits); t.isReadSoon(r) {
		t.Move(t.known.keep(r), bits)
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
	bits, tag := t.outOfMemory(t0, t.bits(src)), t.outOfMemory(t2, t.tag(src))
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

// copyValue copies a register to another frame, half by half: one wide load would stall on the two stores that made the value.
func (t *emitter) copyValue(base asm.Reg, dst, src regcode.Register) {
	t.copyWord(base.At(int32(dst)), t.bits(src))
	t.copyWord(base.At(int32(dst)+valueTag), t.tag(src))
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

func (t *emitter) stopIfOutOfFuel() {
	t.Test(fuelReg, fuelReg)
	t.stopIf(asm.Negative)
}
