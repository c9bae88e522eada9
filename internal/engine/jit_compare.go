package engine

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

func (t *translator) comparison(o *op) {
	c := t.test(o)
	if o.size != 0 {
		c = c.Not()
	}
	t.Set(c, rax)
	t.set(o.dst, rax, imm(0))
}

func (t *translator) selection(o *op) {
	c, chosen, other := t.test(o), register(o.t), register(o.f)
	t.Move(rax, t.bits(other))
	t.Move(rdx, t.tag(other))
	t.MoveIf(c, rax, bitsAt(chosen))
	if t.tag(chosen) != t.tag(other) {
		t.MoveIf(c, rdx, tagAt(chosen))
	}
	t.set(o.dst, rax, rdx)
}

// test sets the flags for a comparison, select or branch, and returns the condition that means true.
func (t *translator) test(o *op) amd64.Cond {
	t.Move(rax, t.bits(o.a))
	switch o.code {
	case opEqual, opBranchEqual:
		t.equate(o)
		return amd64.Equal
	case opLess, opBranchLess:
		t.stopUnlessComparable(o)
		t.Do(amd64.Compare, rax, t.bits(o.b))
		return amd64.Below
	case opSelect, opBranch:
		t.stopUnlessPlain(o.a)
		t.Test(rax, rax)
		return amd64.NotEqual
	}
	t.stopUnlessPlain(o.a, o.b)
	switch o.code {
	case opClear, opSelectClear, opBranchClear:
		t.Test(rax, t.bits(o.b))
		return amd64.Equal
	case opSelectEqual:
		t.Do(amd64.Compare, rax, t.bits(o.b))
		return amd64.Equal
	}
	t.Move(rcx, t.bits(o.b))
	if o.x != 0 {
		t.Do(amd64.Xor, rax, imm(o.x))
		t.Do(amd64.Xor, rcx, imm(o.x))
	}
	t.Do(amd64.Compare, rax, rcx)
	return amd64.Below
}

// equate is [equatable] or [Machine.areInside], and then [same], with a's bits in RAX.
func (t *translator) equate(o *op) {
	b, isConstant := t.constant(o.b)
	if isConstant && b.Tag == 0 && b.Bits != 0 {
		t.stopUnlessPlain(o.a)
		t.Do(amd64.Compare, rax, imm(b.Bits))
		return
	}
	t.Move(rdx, t.tag(o.a))
	t.stopUnlessClear(rdx, imm(notAddress))
	if !isConstant || !b.IsNull() {
		known := t.NewLabel()
		t.Do(amd64.Xor, rdx, t.tag(o.b))
		t.JumpIf(amd64.Equal, known)
		t.Move(rcx, t.tag(o.b))
		t.Do(amd64.Or, rcx, t.bits(o.b))
		t.JumpIf(amd64.Equal, known)
		t.stopUnlessInside(o)
		t.Bind(known)
		t.Do(amd64.Xor, rax, t.bits(o.b))
	}
	t.Do(amd64.Or, rax, rdx)
}

// stopUnlessInside checks two pointers with different tags, as when a list is walked to its sentinel.
// It leaves two static objects to the dispatch loop until that has found them apart.
func (t *translator) stopUnlessInside(o *op) {
	apart := t.NewLabel()
	for _, p := range [...]struct {
		operand register
		tag     amd64.Reg
	}{{o.a, r9}, {o.b, r10}} {
		t.Move(p.tag, t.tag(p.operand))
		t.findObject(p.tag)
		t.Load(1, rcx, field(r8, memlayout.Fields.ObjectLive))
		t.stopWhen(rcx, amd64.Equal, imm(0))
		t.Move(rcx, t.bits(p.operand))
		t.stopWhen(rcx, amd64.Below.Not(), field(r8, memlayout.Fields.ObjectSize))
	}
	t.Move(rcx, r9)
	t.Do(amd64.Or, rcx, r10)
	t.Test(rcx, imm(3<<memlayout.RegionShift))
	t.JumpIf(amd64.NotEqual, apart)
	t.stopWhen(r9, amd64.NotEqual, field(machineReg, unsafe.Offsetof(Machine{}.apart)))
	t.stopWhen(r10, amd64.NotEqual, field(machineReg, unsafe.Offsetof(Machine{}.apart)+unsafe.Sizeof(memory.Tag(0))))
	t.Bind(apart)
}

// stopUnlessComparable is [op.comparable], with a's bits in RAX.
func (t *translator) stopUnlessComparable(o *op) {
	plain, done := t.NewLabel(), t.NewLabel()
	if t.tag(o.a) == imm(0) || t.tag(o.b) == imm(0) {
		t.stopUnlessPlain(o.a, o.b)
	} else {
		t.Move(rdx, t.tag(o.a))
		t.stopWhen(rdx, amd64.NotEqual, t.tag(o.b))
		t.Test(rdx, rdx)
		t.JumpIf(amd64.Equal, plain)
		t.Do(amd64.And, rdx, imm(pointerKind|notAddress))
		t.stopWhen(rdx, amd64.NotEqual, imm(pointerKind))
		t.Move(rcx, t.bits(o.b))
		t.Do(amd64.Or, rcx, rax)
		t.stopUnlessClear(rcx, imm(1)<<(63-o.shift))
		t.Jump(done)
	}
	if t.Bind(plain); o.x != 0 {
		t.Move(rcx, t.bits(o.b))
		t.Do(amd64.Xor, rcx, rax)
		t.stopUnlessClear(rcx, imm(o.x))
	}
	t.Bind(done)
}
