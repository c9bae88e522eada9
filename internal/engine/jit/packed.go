package jit

import (
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// A packed object's bytes follow its header, and their marks follow those; see memory/packed.go.
// The code here takes the object in T3 and the offset in T0. It covers only aligned accesses.

// isPackable reports whether the target has packed objects.
func (t accesses) isPackable() bool { return t.layout.PointerSize() == 8 }

// packed does the access, or goes to a label if the object is not packed or the bytes are not in it.
func (t accesses) packed(o *regcode.Op, otherwise asm.Label) {
	fields := &memlayout.Fields
	t.Test(t0, ^imm(memlayout.MaxPacked-o.Size)) // the offset must be small and aligned
	t.JumpIf(asm.NotEqual, otherwise)
	t.Load(1, t1, field(t3, fields.PackedUsable))
	t.Do(asm.Sub, t1, t0)
	t.Do(asm.Compare, t1, imm(o.Size))
	t.JumpIf(asm.Less, otherwise)
	const marksReg = t5
	t.Load(1, marksReg, field(t3, fields.PackedCapacity))
	t.Do(asm.Add, marksReg, t3)
	start := int32(fields.PackedData)
	if o.Size < 8 { // it must not be a part of a pointer
		t.Move(t1, t0)
		t.Do(asm.And, t1, ^imm(7))
		t.Load(1, t1, marksReg.Index(t1, 0).Plus(start))
		t.stopUnlessClear(t1, imm(memlayout.PointerKind))
	}
	if data, marks := t3.Index(t0, 0).Plus(start), marksReg.Index(t0, 0).Plus(start); isLoad(o) {
		t.loadPacked(o, data, marks)
	} else {
		t.storePacked(o, data, marks)
	}
}

// loadPacked leaves the value in T4 and T2. Marks that are zero or a pointer's are its tag.
func (t accesses) loadPacked(o *regcode.Op, data, marks asm.Mem) {
	unset, done := t.NewLabel(), t.NewLabel()
	t.Load(int(o.Size), t4, data)
	t.Load(int(o.Size), t2, marks)
	if o.Size == 8 { // with no branch on whether a pointer is null, which is hard to predict
		t.Move(t1, t2)
		t.Do(asm.And, t1, imm(memlayout.PointerKind))
		t.Do(asm.Sub, t1, imm(1))
		t.Test(t1, t2)
	} else {
		t.Test(t2, t2)
	}
	t.JumpIf(asm.NotEqual, unset)
	t.Bind(done)
	t.detour(unset, func() {
		t.Shift(asm.Right, t2, imm(bits.TrailingZeros8(memlayout.UnsetMark)))
		t.Multiply(t2, imm(0xff))
		t.Do(asm.Or, t4, t2)
		t.Do(asm.Xor, t4, t2)
		t.undefinedTag(8 * int(o.Size))
		t.Jump(done)
	})
}

func (t accesses) storePacked(o *regcode.Op, data, marks asm.Mem) {
	t.Move(t1, field(memoryReg, memlayout.Fields.MemoryEpoch))
	t.stopWhen(t1, asm.NotEqual, field(t3, memlayout.Fields.ObjectBorn))
	mark := t.tag(o.Dst)
	if mark != imm(0) {
		undefined, done := t.NewLabel(), t.NewLabel()
		if t.Move(t2, mark); o.Size == 8 {
			t.Test(t2, imm(memlayout.NotAddress))
		} else {
			t.Test(t2, t2)
		}
		t.JumpIf(asm.NotEqual, undefined)
		t.Bind(done)
		t.detour(undefined, func() {
			t.stopUnlessUndefined(t2, t1)
			t.undefinedBits(t2, t2)
			for _, n := range []imm{4, 2, 1} { // the top bit of a byte is left if all its bits were set
				t.Move(t1, t2)
				t.Shift(asm.Left, t1, n)
				t.Do(asm.And, t2, t1)
			}
			t.Do(asm.And, t2, inEachByte(o, memlayout.UnsetMark))
			t.Jump(done)
		})
		mark = t2
	}
	t.Store(int(o.Size), marks, mark)
	t.Store(int(o.Size), data, t.outOfMemory(t4, t.bits(o.Dst)))
}
