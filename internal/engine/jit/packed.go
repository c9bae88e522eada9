package jit

import (
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// A packed object's bytes follow its header, and their marks follow those; see memory/packed.go.
// The code here covers only aligned accesses.

// marksReg is to a packed object's marks what objectReg is to its bytes.
const marksReg = t5

// oneSize returns the size of all the packed objects that the op has met, or 0 if they differ.
func (t accesses) oneSize() uint8 {
	if t.sees(runstate.ManySizes) {
		return 0
	}
	return t.fn.Notes[t.pc].Size
}

// findPacked finds the object that a register points into. Given a size, it stops unless that is a
// packed object's. Otherwise the object may yet turn out not to be packed.
func (t accesses) findPacked(pointer regcode.Register, size uint8) {
	if t.known.place.is(inObject, pointer) {
		return
	}
	if global := t.global(pointer); global != nil {
		t.Move(objectReg, address(global))
	} else {
		t.findObject(t.inRegister(tagReg, t.tag(pointer)))
	}
	if size == 0 {
		t.findMarks(marksReg, objectReg)
	} else {
		t.Load(1, t1, field(objectReg, memlayout.Fields.PackedUsable))
		t.stopWhen(t1, asm.NotEqual, imm(size))
	}
	t.known.place = place{kind: inObject, pointer: pointer, size: size}
}

// cells returns where the bytes of the object that was found start, and where their marks do.
func (t accesses) cells() (data, marks asm.Mem) {
	data = field(objectReg, memlayout.Fields.PackedData)
	if size := t.known.place.size; size != 0 {
		return data, data.Plus(int32(memlayout.Capacities[memlayout.ClassOf(uint64(size))]))
	}
	return data, field(marksReg, memlayout.Fields.PackedData)
}

func (t *emitter) findMarks(dst, object asm.Reg) {
	t.Load(1, dst, field(object, memlayout.Fields.PackedCapacity))
	t.Do(asm.Add, dst, object)
}

// packedField does an access at a constant offset from the start of a packed object.
func (t accesses) packedField(o *regcode.Op) {
	t.findPacked(o.A, t.oneSize())
	known := &t.known.place
	if known.extent == 0 {
		t.stopWhen(t.bits(o.A), asm.NotEqual, imm(0))
		known.extent = int32(known.size)
	}
	if end := o.T + int32(o.Size); end > known.extent {
		t.Load(1, t1, field(objectReg, memlayout.Fields.PackedUsable))
		t.stopWhen(t1, asm.Below, imm(end))
		known.extent = end
	}
	data, marks := t.cells()
	t.packedAt(o, data.Plus(o.T), marks.Plus(o.T), func() { t.stopIfPointer(marks.Plus(o.T &^ 7)) })
}

// packed does the access at the offset in T0, or goes to a label if the object is not packed or the bytes are not in it.
func (t accesses) packed(o *regcode.Op, otherwise asm.Label) {
	if o.Size > 1 {
		t.Test(offsetReg, imm(o.Size-1))
		t.JumpIf(asm.NotEqual, otherwise)
	}
	var limit asm.Operand = imm(t.known.place.size &^ (o.Size - 1))
	if t.known.place.size == 0 {
		limit = t1
		if t.Load(1, t1, field(objectReg, memlayout.Fields.PackedUsable)); o.Size > 1 {
			t.Do(asm.And, t1, ^imm(o.Size-1))
		}
	}
	t.Do(asm.Compare, offsetReg, limit)
	t.JumpIf(asm.Below.Not(), otherwise)
	data, marks := t.cells()
	t.packedAt(o, indexed(data, offsetReg), indexed(marks, offsetReg), func() { t.stopIfInPointer(marks) })
}

func indexed(m asm.Mem, index asm.Reg) asm.Mem { return m.Base.Index(index, 0).Plus(m.Offset) }

// stopIfInPointer checks the word that the offset in T0 lies in, by way of T1.
func (t *emitter) stopIfInPointer(marks asm.Mem) {
	t.Move(t1, offsetReg)
	t.Do(asm.And, t1, ^imm(7))
	t.stopIfPointer(indexed(marks, t1))
}

func (t *emitter) stopIfPointer(wordMarks asm.Mem) {
	t.Load(1, t1, wordMarks)
	t.stopUnlessClear(t1, imm(memlayout.PointerKind))
}

// packedAt does an access that is within the object. checkWord stops if that lies in a pointer.
func (t accesses) packedAt(o *regcode.Op, data, marks asm.Mem, checkWord func()) {
	if isLoad(o) {
		t.loadPacked(o, data, marks, checkWord)
		return
	}
	if !t.known.place.writable {
		t.stopUnlessCurrent(field(objectReg, memlayout.Fields.ObjectBorn))
		t.known.place.writable = true
	}
	if o.Size < 8 {
		checkWord()
	}
	t.Store(int(o.Size), marks, t.marksToStore(o))
	t.Store(int(o.Size), data, t.outOfMemory(valueReg, t.bits(o.Dst)))
}

// loadPacked leaves the value in T4 and T2. Marks that are zero or a pointer's are its tag.
func (t accesses) loadPacked(o *regcode.Op, data, marks asm.Mem, checkWord func()) {
	if o.Size < 4 { // neither half of a tag is zero, but a byte of it may be
		checkWord()
	}
	t.Load(int(o.Size), valueReg, data)
	t.Load(int(o.Size), tagReg, marks)
	if t.seesPointers(o) && !t.sees(runstate.Plain|runstate.Undefined) {
		t.Test(tagReg, imm(memlayout.PointerKind))
		t.stopIf(asm.Equal)
		return
	}
	if t.seesPointers(o) { // with no branch on whether a pointer is null, which is hard to predict
		t.Move(t1, tagReg)
		t.Do(asm.And, t1, imm(memlayout.PointerKind))
		t.Do(asm.Sub, t1, imm(1))
		t.Test(t1, tagReg)
	} else {
		t.Test(tagReg, tagReg)
	}
	if !t.sees(runstate.Undefined) {
		t.stopIf(asm.NotEqual)
		return
	}
	t.detourIf(asm.NotEqual, func() {
		if o.Size >= 4 {
			checkWord()
		}
		t.withUnsetBytes(o)
	})
}

// marksToStore returns the marks for a store's value, by way of T1 and T2.
func (t accesses) marksToStore(o *regcode.Op) asm.Operand {
	if t.isPlain(o.Dst) || !t.seesPointers(o) && !t.sees(runstate.Undefined) {
		return imm(0)
	}
	if t.Move(tagReg, t.tag(o.Dst)); o.Size == 8 {
		t.Test(tagReg, imm(memlayout.NotAddress))
	} else {
		t.Test(tagReg, tagReg)
	}
	if t.sees(runstate.Undefined) {
		t.detourIf(asm.NotEqual, func() { t.unsetBytes(o) })
	} else {
		t.stopIf(asm.NotEqual)
	}
	return tagReg
}
