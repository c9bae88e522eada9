package jit

import (
	"slices"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// From a pointer to its bytes there are five loads, each waiting for the last. The code here guesses
// what it can and checks the guess with a branch, which the processor does not wait for.

// findPage stops unless the address is of a permitted load that lies within one page.
func (t accesses) findPage(o *regcode.Op) {
	fields, found := &memlayout.Fields, t.NewLabel()
	base, isConstant := t.constant(o.A)
	samePage := !isConstant && o.Code == regcode.LoadIndex && t.followsFieldOf(o.A)
	if samePage {
		t.Move(t5, pageReg)
	}
	if global := t.memory.Object(base.Tag); isConstant && global != nil && global.Region() == memory.Static {
		t.Move(t3, imm(uintptr(unsafe.Pointer(global)))) // it lasts as long as the memory, and does not move
	} else {
		t.guessObject(found)
	}
	t.Move(t1, t0)
	t.Shift(asm.Right, t1, imm(memlayout.PageShift))
	if element := t.element(t3, fields.ObjectReadable); samePage {
		t.Move(t1, element)
		t.guess(pageReg, t5.At(0), t1)
	} else {
		t.Move(pageReg, element)
	}
	t.Do(asm.And, offsetReg, imm(1<<memlayout.PageShift-1))
	t.Bind(found)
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

// noObject is what an access has reached before its first run. It has no page.
var noObject = new(memory.Object)

// guessObject is findObject for the tag in T2. It tries the large object that the op last reached.
// For a small one that lies beside its page, it goes to pageFound with that page.
func (t accesses) guessObject(pageFound asm.Label) {
	fields, other, large, done := &memlayout.Fields, t.NewLabel(), t.NewLabel(), t.NewLabel()
	t.reached[t.pc] = noObject
	t.Move(t4, imm(uintptr(unsafe.Pointer(&t.reached[t.pc]))))
	t.Move(t3, t4.At(0))
	t.Do(asm.Compare, t2, field(t3, fields.ObjectTag))
	t.JumpIf(asm.NotEqual, other)
	t.Bind(done)
	t.detour(other, func() {
		t.findObject(t2)
		t.Do(asm.Compare, field(t3, fields.ObjectReadable+sliceLen), imm(1))
		t.JumpIf(asm.NotEqual, large)
		t.stopWhen(t0, asm.Above, imm(1<<memlayout.PageShift-1))
		t.Move(t1, field(t3, fields.ObjectReadable))
		t.guess(pageReg, field(t3, fields.UsualPage), t1.At(0))
		t.Jump(pageFound)

		t.Bind(large)
		t.Store(8, t4.At(0), t3) // the memory keeps every object alive
		t.Jump(done)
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
