package jit

import (
	"math/bits"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// lifetimes translates what makes and frees packed objects. It only takes those that were freed
// since the last checkpoint: a new one comes from Go's allocator, and an older one needs the journal.
type lifetimes struct{ *emitter }

const (
	stateAllocas = unsafe.Offsetof(runstate.State{}.Allocas)
	ownerWord    = int32(unsafe.Sizeof(uintptr(0))) // where an interface has its value, after its type

	// memoryReg points to the memory during a routine, once [lifetimes.beginRoutine] has run.
	memoryReg = t5
)

// beginRoutine frees the kept registers for other uses. It stops if the memory has effort that is yet to be charged.
func (t lifetimes) beginRoutine() {
	t.known.kept, t.known.place = t.known.kept[:0], place{}
	t.Move(memoryReg, address(t.memory))
	t.stopWhen(field(memoryReg, memlayout.Fields.MemoryEffort), asm.NotEqual, imm(0))
}

// exert is [runstate.State.Exert].
func (t lifetimes) exert(effort asm.Operand) {
	t.Do(asm.Add, field(stateReg, unsafe.Offsetof(runstate.State{}.Exerted)), effort)
	t.Do(asm.Sub, stateGranted, effort)
	t.Do(asm.Sub, fuelReg, effort)
}

// chargeBytes takes a step for each so many bytes, which is a power of two, by way of T1.
func (t lifetimes) chargeBytes(n asm.Operand, perStep uint) {
	if n, isConstant := n.(imm); isConstant {
		t.charge(int32(uint(n) / perStep))
		return
	}
	t.Move(t1, n)
	t.Shift(asm.Right, t1, imm(bits.TrailingZeros(perStep)))
	t.Do(asm.Sub, fuelReg, t1)
}

func (t lifetimes) countWrites(n imm) {
	t.Do(asm.Add, field(memoryReg, memlayout.Fields.MemoryWrites), n)
}

// mayPack reports whether an object with a size that is constant or not may be a packed one.
func (t lifetimes) mayPack(size asm.Operand, align uint64) bool {
	n, isConstant := size.(imm)
	return t.layout.PointerSize() == 8 && !t.layout.BigEndian && bits.OnesCount64(align) == 1 && (!isConstant || n-1 < memlayout.MaxPacked)
}

func (t lifetimes) alloca(o *regcode.Op) {
	if !t.mayPack(imm(o.X), 1<<o.Size) {
		t.leave()
		return
	}
	const heightReg = asm.Kept0
	t.beginRoutine()
	t.Move(heightReg, field(stateReg, stateAllocas+sliceLen))
	t.stopWhen(heightReg, asm.Equal, field(stateReg, stateAllocas+sliceCap))
	t.allocate(memory.Stack, imm(o.X), 1<<o.Size)
	t.markAll(imm(o.X), memlayout.Unset)
	t.countWrites(1)
	t.exert(imm(runstate.AllocateEffort))
	t.Move(t1, field(stateReg, stateAllocas))
	t.Store(8, t1.Index(heightReg, 3), objectReg) // the table of objects keeps it alive
	t.Do(asm.Add, heightReg, imm(1))
	t.Store(8, field(stateReg, stateAllocas+sliceLen), heightReg)
	t.known.clear()
	t.set(o.Dst, imm(0), tagReg)
}

// allocate is [memory.Memory.Allocate] for a size from 1 to the largest packed one, and charges
// its steps. It leaves the object in T3 and its tag in T2, with no owner and its marks not yet set.
func (t lifetimes) allocate(region memory.Region, size asm.Operand, align uint64) {
	const listReg = t4
	fields := &memlayout.Fields
	t.Move(t0, imm(memlayout.MaxPackedCost))
	for _, part := range fields.MemoryInUse {
		t.Do(asm.Add, t0, field(memoryReg, part))
	}
	t.stopWhen(t0, asm.Above, field(memoryReg, fields.MemoryLimit))
	t.findIdleList(listReg, size)
	t.stopWhen(field(listReg, fields.IdleLength), asm.Equal, imm(0))
	t.Move(t1, field(listReg, fields.IdleNewest))
	t.Move(objectReg, stateObjects)
	t.Move(objectReg, objectReg.Index(t1, 3))
	t.stopUnlessCurrent(field(objectReg, fields.ObjectBorn))

	t.copyWord(field(listReg, fields.IdleNewest), field(objectReg, fields.PackedData))
	t.Do(asm.Sub, field(listReg, fields.IdleLength), imm(1))
	t.Move(tagReg, field(objectReg, fields.ObjectTag))
	t.Do(asm.And, tagReg, ^imm(3<<memlayout.RegionShift))
	t.Do(asm.Or, tagReg, imm(region)<<memlayout.RegionShift)
	t.Store(8, field(objectReg, fields.ObjectTag), tagReg)
	t.Store(1, field(objectReg, fields.ObjectAccess), imm(memory.Open))
	t.Store(1, field(objectReg, fields.ObjectLive), imm(1))
	t.Store(1, field(objectReg, fields.ObjectChanged), imm(1))
	t.Store(1, field(objectReg, fields.PackedSize), size)
	t.Store(1, field(objectReg, fields.PackedUsable), size)
	t.Store(1, field(objectReg, fields.PackedAlignShift), imm(bits.TrailingZeros64(align)))
	t.chargeBytes(size, runstate.AllocatedBytesPerStep)
}

// findIdleList finds the freed objects that suit a size, by way of T1.
func (t lifetimes) findIdleList(dst asm.Reg, size asm.Operand) {
	fields := &memlayout.Fields
	if n, isConstant := size.(imm); isConstant {
		t.Address(dst, field(memoryReg, fields.MemoryIdle+uintptr(memlayout.ClassOf(uint64(n)))*fields.IdleSize))
		return
	}
	t.Address(t1, size.(asm.Reg).At(15))
	t.Shift(asm.Right, t1, imm(4))
	t.Shift(asm.Left, t1, imm(2))
	t.Move(dst, imm(memlayout.Classes))
	t.Shift(asm.Right, dst, t1)
	t.Do(asm.And, dst, imm(15))
	t.Multiply(dst, imm(fields.IdleSize))
	t.Address(dst, memoryReg.Index(dst, 0).Plus(int32(fields.MemoryIdle)))
}

// markAll gives one state to the first bytes of the object in T3, in whole words. It uses T0, T1 and T4.
func (t lifetimes) markAll(size asm.Operand, state uint64) {
	t.Move(t1, inEachByte(8, state))
	if n, isConstant := size.(imm); isConstant {
		t.setWords(objectReg, int32(memlayout.Capacities[memlayout.ClassOf(uint64(n))]), n, t1)
		return
	}
	t.findMarks(t4, objectReg)
	t.setWords(t4, 0, size, t1)
}

// setWords stores a word over at least size bytes, some way past the header of an object. It uses T0.
func (t lifetimes) setWords(object asm.Reg, skip int32, size, word asm.Operand) {
	skip += int32(memlayout.Fields.PackedData)
	if n, isConstant := size.(imm); isConstant {
		for i := int32(0); i < int32(n); i += 8 {
			t.Store(8, object.At(skip+i), word)
		}
		return
	}
	again := t.NewLabel()
	t.Move(t0, imm(0))
	t.Bind(again)
	t.Store(8, object.Index(t0, 0).Plus(skip), word)
	t.Do(asm.Add, t0, imm(8))
	t.Do(asm.Compare, t0, size)
	t.JumpIf(asm.Below, again)
}

// recycle is [memory.Memory.Free] for the object in T3, if it is packed. It uses T0 to T2, and T4.
func (t lifetimes) recycle() {
	const (
		listReg     = t4
		generations = imm(1<<memlayout.SlotShift - 1<<memlayout.GenerationShift)
	)
	fields := &memlayout.Fields
	t.Load(1, t0, field(objectReg, fields.PackedUsable))
	t.stopWhen(t0, asm.Equal, imm(0))
	t.stopUnlessCurrent(field(objectReg, fields.ObjectBorn))
	t.Move(tagReg, field(objectReg, fields.ObjectTag))
	t.Do(asm.Add, tagReg, imm(1<<memlayout.GenerationShift))
	t.Test(tagReg, generations)
	t.stopIf(asm.Equal)

	t.findIdleList(listReg, t0)
	t.Store(8, field(objectReg, fields.ObjectTag), tagReg)
	t.Store(1, field(objectReg, fields.ObjectLive), imm(0))
	t.Store(1, field(objectReg, fields.PackedUsable), imm(0))
	t.copyWord(field(objectReg, fields.PackedData), field(listReg, fields.IdleNewest))
	t.Shift(asm.Right, tagReg, imm(memlayout.SlotShift))
	t.Store(8, field(listReg, fields.IdleNewest), tagReg)
	t.Do(asm.Add, field(listReg, fields.IdleLength), imm(1))
	t.countWrites(1)
}

// releaseStack is [runstate.State.ReleaseStack] for the frame's objects. It may stop with some of
// them freed, so it is only for a return that the dispatch loop is sure to finish.
func (t lifetimes) releaseStack() {
	const heightReg = asm.Kept0
	again, done := t.NewLabel(), t.NewLabel()
	t.known.kept = t.known.kept[:0]
	t.Move(memoryReg, address(t.memory))
	t.Move(heightReg, field(stateReg, stateAllocas+sliceLen))
	t.Do(asm.Compare, heightReg, frameAllocas)
	t.JumpIf(asm.Greater.Not(), done)
	t.Bind(again)
	t.Do(asm.Sub, heightReg, imm(1))
	t.Move(objectReg, field(stateReg, stateAllocas))
	t.Move(objectReg, objectReg.Index(heightReg, 3))
	t.stopWhen(field(objectReg, memlayout.Fields.ObjectOwner), asm.NotEqual, imm(0))
	t.recycle()
	t.Store(8, field(stateReg, stateAllocas+sliceLen), heightReg)
	t.Do(asm.Compare, heightReg, frameAllocas)
	t.JumpIf(asm.Greater, again)
	t.Bind(done)
}

// startLifetime makes a packed stack object uninitialized.
func (t lifetimes) startLifetime(pointer regcode.Register) {
	const sizeReg = asm.Kept0
	fields := &memlayout.Fields
	t.beginRoutine()
	t.stopWhen(t.bits(pointer), asm.NotEqual, imm(0))
	t.Move(tagReg, t.tag(pointer))
	t.findObject(tagReg)
	t.Do(asm.And, tagReg, imm(3<<memlayout.RegionShift))
	t.stopWhen(tagReg, asm.NotEqual, imm(memory.Stack)<<memlayout.RegionShift)
	t.Load(1, sizeReg, field(objectReg, fields.PackedUsable))
	t.stopWhen(sizeReg, asm.Equal, imm(0))
	t.stopUnlessCurrent(field(objectReg, fields.ObjectBorn))
	t.setWords(objectReg, 0, sizeReg, imm(0))
	t.markAll(sizeReg, memlayout.Unset)
	t.countWrites(1)
	t.chargeBytes(sizeReg, runstate.AllocatedBytesPerStep)
	t.exert(imm(runstate.QuickEffort))
	t.known.clear()
}
