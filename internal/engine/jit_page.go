package engine

import (
	"slices"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// From a pointer to its bytes there are five loads, each waiting for the last. The code here guesses
// what it can and checks the guess with a branch, which the processor does not wait for.

// findPage stops unless the address is of a permitted load that lies within one page.
func (t *translator) findPage(o *op) {
	fields, found := &memlayout.Fields, t.NewLabel()
	base, isConstant := t.constant(o.a)
	samePage := !isConstant && o.code == opLoadIndex && t.followsFieldOf(o.a)
	if samePage {
		t.Move(r10, pageReg)
	}
	if global := t.m.Memory.Object(base.Tag); isConstant && global != nil && global.Region() == memory.Static {
		t.Move(r8, imm(uintptr(unsafe.Pointer(global)))) // it lasts as long as the memory, and does not move
	} else {
		t.guessObject(found)
	}
	t.Move(rcx, rax)
	t.Shift(amd64.Right, rcx, imm(memlayout.PageShift))
	if element := t.element(r8, fields.ObjectReadable); samePage {
		t.Move(rcx, element)
		t.guess(pageReg, r10.At(0), rcx)
	} else {
		t.Move(pageReg, element)
	}
	t.Do(amd64.And, offsetReg, imm(1<<memlayout.PageShift-1))
	t.Bind(found)
	t.Address(rcx, offsetReg.At(int32(o.size)))
	t.stopWhen(rcx, amd64.Above, field(pageReg, fields.PageData+sliceLen))
}

// followsFieldOf reports whether the last few ops loaded a field by the same pointer, as the key is
// in n->child[k < n->key]. That load's page is likely to be in its register still.
func (t *translator) followsFieldOf(pointer register) bool {
	for _, o := range slices.Backward(t.fn.code[max(t.pc-4, 0):t.pc]) {
		if opLoad <= o.code && o.code <= opStoreIndex {
			return o.code == opLoad && o.a == pointer
		}
	}
	return false
}

// noObject is what an access has reached before its first run. It has no page.
var noObject = new(memory.Object)

// guessObject is findObject for the tag in RDX. It tries the large object that the op last reached.
// For a small one that lies beside its page, it goes to pageFound with that page.
func (t *translator) guessObject(pageFound amd64.Label) {
	fields, other, large, done := &memlayout.Fields, t.NewLabel(), t.NewLabel(), t.NewLabel()
	t.reached[t.pc] = noObject
	t.Move(r9, imm(uintptr(unsafe.Pointer(&t.reached[t.pc]))))
	t.Move(r8, r9.At(0))
	t.Do(amd64.Compare, rdx, field(r8, fields.ObjectTag))
	t.JumpIf(amd64.NotEqual, other)
	t.Bind(done)
	t.detour(other, func() {
		t.findObject(rdx)
		t.Do(amd64.Compare, field(r8, fields.ObjectReadable+sliceLen), imm(1))
		t.JumpIf(amd64.NotEqual, large)
		t.stopWhen(rax, amd64.Above, imm(1<<memlayout.PageShift-1))
		t.Move(rcx, field(r8, fields.ObjectReadable))
		t.guess(pageReg, field(r8, fields.UsualPage), rcx.At(0))
		t.Jump(pageFound)

		t.Bind(large)
		t.Store(8, r9.At(0), r8) // the memory keeps every object alive
		t.Jump(done)
	})
}

// guess loads a pointer that is likely to be the address of a place.
func (t *translator) guess(dst amd64.Reg, likely amd64.Mem, pointer amd64.Operand) {
	wrong, done := t.NewLabel(), t.NewLabel()
	t.Address(dst, likely)
	t.Do(amd64.Compare, dst, pointer)
	t.JumpIf(amd64.NotEqual, wrong)
	t.Bind(done)
	t.detour(wrong, func() {
		t.Move(dst, pointer)
		t.Jump(done)
	})
}

// findObject puts in R8 the object that a tag names, by way of RCX. It may be dead.
func (t *translator) findObject(tag amd64.Reg) {
	t.Move(rcx, tag)
	t.Shift(amd64.Right, rcx, imm(memlayout.SlotShift))
	t.Move(r8, t.element(memoryReg, memlayout.Fields.MemoryObjects))
	t.stopWhen(tag, amd64.NotEqual, field(r8, memlayout.Fields.ObjectTag))
}

// element returns where index RCX of a slice is, by way of R8, or stops if there is none.
func (t *translator) element(owner amd64.Reg, slice uintptr) amd64.Mem {
	t.stopWhen(rcx, amd64.Below.Not(), field(owner, slice+sliceLen))
	t.Move(r8, field(owner, slice))
	return r8.Index(rcx, 3)
}
