package jit

import (
	"slices"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// From a pointer to the bytes of a page there are six loads, each waiting for the last. The code here guesses
// what it can and checks the guess with a branch, which the processor does not wait for.

// findPage stops unless the address is of a permitted load that lies within one page of the object in T3.
func (t accesses) findPage(o *regcode.Op, samePage bool) {
	fields := &memlayout.Fields
	t.Move(t3, field(t3, fields.ObjectPaging))
	t.Move(t1, t0)
	t.Shift(asm.Right, t1, imm(memlayout.PageShift))
	if element := t.element(t3, fields.PagingReadable); samePage {
		t.Move(t1, element)
		t.guess(pageReg, t5.At(0), t1)
	} else {
		t.Move(pageReg, element)
	}
	t.Do(asm.And, offsetReg, imm(1<<memlayout.PageShift-1))
	t.Address(t1, offsetReg.At(int32(o.Size)))
	t.stopWhen(t1, asm.Above, field(pageReg, fields.PageData+sliceLen))
}

// followsFieldOf reports whether the last few ops loaded a field by the same pointer, as the key is
// in n->child[k < n->key]. That load's page is likely to be in its register still.
func (t accesses) followsFieldOf(pointer regcode.Register) bool {
	for _, o := range slices.Backward(t.fn.Code[max(t.pc-4, 0):t.pc]) {
		if regcode.Load <= o.Code && o.Code <= regcode.StoreIndex {
			return o.Code == regcode.Load && o.A == pointer
		}
	}
	return false
}

// guessObject is findObject for the tag in T2. It tries the object with pages that the op last
// reached. If the object turns out to be packed, it does the whole access and goes to done.
func (t accesses) guessObject(o *regcode.Op, done asm.Label) {
	other, paged, found := t.NewLabel(), t.NewLabel(), t.NewLabel()
	t.reached[t.pc] = memlayout.NoObject(unsafe.Pointer(t.memory))
	t.Move(t4, imm(uintptr(unsafe.Pointer(&t.reached[t.pc]))))
	t.Move(t3, t4.At(0))
	t.Do(asm.Compare, t2, field(t3, memlayout.Fields.ObjectTag))
	t.JumpIf(asm.NotEqual, other)
	t.Bind(found)
	t.detour(other, func() {
		if t.findObject(t2); t.isPackable() {
			t.packed(o, paged)
			t.Jump(done)
		}
		t.Bind(paged)
		t.Store(8, t4.At(0), t3) // the memory keeps every object alive
		t.Jump(found)
	})
}

// guess loads a pointer that is likely to be the address of a place.
func (t accesses) guess(dst asm.Reg, likely asm.Mem, pointer asm.Operand) {
	wrong, done := t.NewLabel(), t.NewLabel()
	t.Address(dst, likely)
	t.Do(asm.Compare, dst, pointer)
	t.JumpIf(asm.NotEqual, wrong)
	t.Bind(done)
	t.detour(wrong, func() {
		t.Move(dst, pointer)
		t.Jump(done)
	})
}

// findObject puts in T3 the object that a tag names, by way of T1. It may be dead.
func (t *emitter) findObject(tag asm.Reg) {
	t.Move(t1, tag)
	t.Shift(asm.Right, t1, imm(memlayout.SlotShift))
	t.Move(t3, t.element(memoryReg, memlayout.Fields.MemoryObjects))
	t.stopWhen(tag, asm.NotEqual, field(t3, memlayout.Fields.ObjectTag))
}

// element returns where index T1 of a slice is, by way of T3, or stops if there is none.
func (t *emitter) element(owner asm.Reg, slice uintptr) asm.Mem {
	t.stopWhen(t1, asm.Below.Not(), field(owner, slice+sliceLen))
	t.Move(t3, field(owner, slice))
	return t3.Index(t1, 3)
}
