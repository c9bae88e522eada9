package jit

import (
	"math/bits"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// accesses translates loads, stores and the arithmetic of their addresses.
type accesses struct{ *emitter }

// The registers of an access. Only accesses, calls, stack objects and comparisons of two objects use
// T3 and T5, so the next access by the same pointer may find them as they were; see [place].
const (
	offsetReg = t0
	tagReg    = t2 // of the pointer, and then of the value
	objectReg = t3
	valueReg  = t4
)

// native returns a field of [runstate.Native].
func native(offset uintptr) asm.Mem {
	return field(stateReg, unsafe.Offsetof(runstate.State{}.Native)+offset)
}

var (
	stateObjects     = native(unsafe.Offsetof(runstate.Native{}.Objects))
	stateObjectCount = native(unsafe.Offsetof(runstate.Native{}.ObjectCount))
	stateEpoch       = native(unsafe.Offsetof(runstate.Native{}.Epoch))
)

// viewMemory copies the fields of the memory that accesses read, and that no machine code changes.
func (t accesses) viewMemory() {
	t.Move(t1, address(t.memory))
	t.copyWord(stateObjects, field(t1, memlayout.Fields.MemoryObjects))
	t.copyWord(stateObjectCount, field(t1, memlayout.Fields.MemoryObjects+sliceLen))
	t.copyWord(stateEpoch, field(t1, memlayout.Fields.MemoryEpoch))
}

func isLoad(o *regcode.Op) bool { return o.Code == regcode.Load || o.Code == regcode.LoadIndex }
func isIndexed(o *regcode.Op) bool {
	return o.Code == regcode.LoadIndex || o.Code == regcode.StoreIndex
}
func isAccess(o *regcode.Op) bool { return regcode.Load <= o.Code && o.Code <= regcode.StoreIndex }

func (t accesses) pointerArithmetic(o *regcode.Op) {
	tag := t.tag(o.A)
	if known, isConstant := tag.(imm); !isConstant || known&memlayout.NotAddress != 0 {
		t.Move(tagReg, tag)
		t.stopUnlessClear(tagReg, imm(memlayout.NotAddress))
		tag = tagReg
	}
	t.offset(o)
	t.mask(offsetReg, o)
	t.set(o.Dst, offsetReg, tag)
}

// offset puts the offset of an op's address in T0, by way of T1.
func (t accesses) offset(o *regcode.Op) {
	if o.Code != regcode.Index && !isIndexed(o) {
		t.offsetFrom(o)
		return
	}
	t.stopUnlessPlain(o.B)
	stride := uint64(o.F)
	if base, isConstant := t.bits(o.A).(imm); isConstant && base+imm(o.T) == 0 && stride == 1 && o.Shift == 0 {
		t.Move(offsetReg, t.bits(o.B))
		return
	}
	t.offsetFrom(o)
	t.Move(t1, t.bits(o.B))
	t.signExtend(t1, o)
	switch shift := bits.TrailingZeros64(stride); {
	case stride != 1<<shift:
		t.Multiply(t1, imm(stride))
	case shift <= 3:
		t.Address(offsetReg, offsetReg.Index(t1, uint8(shift)))
		return
	default:
		t.Shift(asm.Left, t1, imm(shift))
	}
	t.Do(asm.Add, offsetReg, t1)
}

func (t accesses) offsetFrom(o *regcode.Op) {
	if base, isConstant := t.bits(o.A).(imm); isConstant {
		t.Move(offsetReg, base+imm(o.T))
	} else if t.Move(offsetReg, t.bits(o.A)); o.T != 0 {
		t.Do(asm.Add, offsetReg, imm(o.T))
	}
}

// access is [memory.Memory.TryLoad] or [memory.Memory.TryStore], for the kinds of object and of
// value that the op has met.
func (t accesses) access(o *regcode.Op) {
	if !t.sees(runstate.Packed | runstate.Paged) {
		t.leave()
		return
	}
	isTagged := t.seesPointers(o) || t.sees(runstate.Undefined)
	if !isLoad(o) && !isTagged {
		t.stopUnlessPlain(o.Dst)
	}
	switch {
	case bits.OnesCount8(o.Size) != 1 || t.sees(runstate.Unaligned) && !t.seesPointers(o):
		t.unaligned(o)
	case !t.sees(runstate.Packed):
		t.findPage(o)
		t.paged(o)
	case t.sees(runstate.Paged):
		t.packedOrPaged(o)
	case t.sees(runstate.Interior):
		t.findPacked(o.A, t.oneSize())
		t.offset(o)
		t.packed(o, t.exit())
	default:
		t.packedField(o)
	}
	switch {
	case isLoad(o) && isTagged:
		t.set(o.Dst, valueReg, tagReg)
	case isLoad(o):
		t.set(o.Dst, valueReg, imm(0))
	}
}

func (t accesses) packedOrPaged(o *regcode.Op) {
	paged, done := t.NewLabel(), t.NewLabel()
	if t.known.place.size != 0 {
		t.known.place = place{}
	}
	t.findPacked(o.A, 0)
	t.offset(o)
	t.packed(o, paged)
	t.detour(paged, func() {
		t.pageOfObject(o)
		t.paged(o)
		t.Jump(done)
	})
	t.Bind(done)
	t.known.place = place{}
}

// seesPointers reports whether the op has loaded or stored a whole pointer.
func (t accesses) seesPointers(o *regcode.Op) bool {
	return t.sees(runstate.Pointers) && t.isWordSized(o)
}

func (t accesses) isWordSized(o *regcode.Op) bool { return uint64(o.Size) == t.layout.PointerSize() }

// inEachByte repeats a state for each of so many bytes.
func inEachByte(size uint8, state uint64) imm {
	return imm(state * 0x0101010101010101 >> (64 - 8*size))
}

// findObject puts in T3 the object that a tag names, by way of T1. It may be dead.
func (t *emitter) findObject(tag asm.Reg) {
	t.Move(t1, tag)
	t.Shift(asm.Right, t1, imm(memlayout.SlotShift))
	t.stopWhen(t1, asm.Below.Not(), stateObjectCount)
	t.Move(objectReg, stateObjects)
	t.Move(objectReg, objectReg.Index(t1, 3))
	t.stopWhen(tag, asm.NotEqual, field(objectReg, memlayout.Fields.ObjectTag))
}

// element returns where index T1 of a slice is, by way of T3, or stops if there is none.
func (t *emitter) element(owner asm.Reg, slice uintptr) asm.Mem {
	t.stopWhen(t1, asm.Below.Not(), field(owner, slice+sliceLen))
	t.Move(t3, field(owner, slice))
	return t3.Index(t1, 3)
}

// stopUnlessCurrent stops unless an epoch is the memory's, so that a write needs no journal. It uses T1.
func (t *emitter) stopUnlessCurrent(epoch asm.Mem) {
	t.Move(t1, stateEpoch)
	t.stopWhen(t1, asm.NotEqual, epoch)
}
