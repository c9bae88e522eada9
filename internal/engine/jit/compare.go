package jit

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// comparisons translates the comparisons of integers and pointers, and selects.
type comparisons struct{ *emitter }

func (t comparisons) comparison(o *regcode.Op) {
	c := t.test(o)
	if o.Size != 0 {
		c = c.Not()
	}
	t.Set(c, t0)
	t.set(o.Dst, t0, imm(0))
}

func (t comparisons) selection(o *regcode.Op) {
	c, chosen, other := t.test(o), regcode.Register(o.T), regcode.Register(o.F)
	t.Move(t0, t.bits(other))
	t.MoveIf(c, t0, t.bits(chosen))
	tag := t.inTemporary(t2, t.tag(other))
	if t.tag(chosen) != t.tag(other) {
		t.Move(t2, tag)
		t.MoveIf(c, t2, t.tag(chosen))
		tag = t2
	}
	t.set(o.Dst, t0, tag)
}

// test sets the flags for a comparison, select or branch, and returns the condition that means true.
func (t comparisons) test(o *regcode.Op) asm.Cond {
	t.Move(t0, t.bits(o.A))
	switch o.Code {
	case regcode.Equal, regcode.BranchEqual:
		t.equate(o)
		return asm.Equal
	case regcode.Less, regcode.BranchLess:
		t.stopUnlessComparable(o)
		t.Do(asm.Compare, t0, t.bits(o.B))
		return asm.Below
	case regcode.Clear, regcode.SelectClear, regcode.BranchClear:
		t.stopUnlessPickedAreDefined(o)
		t.Test(t0, t.bits(o.B))
		return asm.Equal
	case regcode.Select, regcode.Branch:
		t.stopUnlessPlain(o.A)
		t.Test(t0, t0)
		return asm.NotEqual
	}
	if t.stopUnlessPlain(o.A, o.B); o.Code == regcode.SelectEqual {
		t.Do(asm.Compare, t0, t.bits(o.B))
		return asm.Equal
	}
	if o.X == 0 {
		t.Do(asm.Compare, t0, t.bits(o.B))
		return asm.Below
	}
	t.atTop(o)
	t.Do(asm.Compare, t0, t1)
	return asm.Less
}

// stopUnlessPickedAreDefined is the dispatch loop's picksDefined.
func (t comparisons) stopUnlessPickedAreDefined(o *regcode.Op) {
	if t.stopUnlessPlain(o.B); !t.sees(runstate.Undefined) {
		t.stopUnlessPlain(o.A)
		return
	}
	t.Move(t2, t.tag(o.A))
	t.Test(t2, t2)
	t.detourIf(asm.NotEqual, func() {
		t.stopUnlessUndefined(t2, t1)
		t.undefinedBits(t2, t2)
		t.stopUnlessClear(t2, t.bits(o.B))
	})
}

// equate is the dispatch loop's equatable or the dispatch loop's areInside, and then the dispatch loop's same, with a's bits in T0.
func (t comparisons) equate(o *regcode.Op) {
	b, isConstant := t.constant(o.B)
	if !t.sees(runstate.Pointers) {
		t.stopUnlessPlain(o.A, o.B)
		t.Do(asm.Compare, t0, t.bits(o.B))
		return
	}
	t.Move(t2, t.tag(o.A))
	t.stopUnlessClear(t2, imm(memlayout.NotAddress))
	if !isConstant || !b.IsNull() {
		known := t.NewLabel()
		t.Do(asm.Xor, t2, t.tag(o.B))
		t.JumpIf(asm.Equal, known)
		t.Move(t1, t.tag(o.B))
		t.Do(asm.Or, t1, t.bits(o.B))
		if t.sees(runstate.Apart) {
			t.JumpIf(asm.Equal, known)
			t.stopUnlessInside(o)
			t.known.place = place{}
		} else {
			t.stopIf(asm.NotEqual)
		}
		t.Bind(known)
		t.Do(asm.Xor, t0, t.bits(o.B))
	}
	t.Do(asm.Or, t0, t2)
}

// stopUnlessInside checks two pointers with different tags, as when a list is walked to its sentinel.
// It leaves two static objects to the dispatch loop until that has found them apart.
func (t comparisons) stopUnlessInside(o *regcode.Op) {
	fields, inside, done := &memlayout.Fields, t.NewLabel(), t.NewLabel()
	t.Move(t4, t.tag(o.A))
	t.Move(t5, t.tag(o.B))
	t.Move(t1, t4)
	t.Do(asm.Or, t1, t5)
	t.Test(t1, imm(3<<memlayout.RegionShift))
	t.JumpIf(asm.NotEqual, inside)
	t.stopUnlessApart(t4, t5)
	t.Move(t1, t0)
	t.Do(asm.Or, t1, t.bits(o.B))
	t.JumpIf(asm.Equal, done) // which covers functions, though they have no bytes

	t.Bind(inside)
	for _, p := range [...]struct {
		operand regcode.Register
		tag     asm.Reg
	}{{o.A, t4}, {o.B, t5}} {
		t.findObject(p.tag)
		t.Load(1, t1, field(t3, fields.ObjectLive))
		t.stopWhen(t1, asm.Equal, imm(0))
		t.Load(1, t1, field(t3, fields.PackedUsable)) // this or the next is 0, or they are equal
		t.Move(t3, field(t3, fields.ObjectPaging))
		t.Do(asm.Or, t1, field(t3, fields.PagingSize))
		t.stopWhen(t1, asm.Above.Not(), t.bits(p.operand))
	}
	t.Bind(done)
}

// stopUnlessApart looks two tags up as [runstate.State.ApartEntry] does, by way of T1.
func (t comparisons) stopUnlessApart(a, b asm.Reg) {
	const tagSize = int32(unsafe.Sizeof(memory.Tag(0)))
	t.Address(t1, a.Index(b, 3))
	t.Shift(asm.Right, t1, imm(memlayout.SlotShift))
	t.Do(asm.And, t1, imm(len(runstate.State{}.Apart)-1))
	t.Do(asm.Add, t1, t1)
	entry := stateReg.Index(t1, 3).Plus(int32(unsafe.Offsetof(runstate.State{}.Apart)))
	t.stopWhen(a, asm.NotEqual, entry)
	t.stopWhen(b, asm.NotEqual, entry.Plus(tagSize))
}

// stopUnlessComparable is the dispatch loop's comparable, with a's bits in T0.
func (t comparisons) stopUnlessComparable(o *regcode.Op) {
	plain, done := t.NewLabel(), t.NewLabel()
	if !t.sees(runstate.Pointers) {
		t.stopUnlessPlain(o.A, o.B)
	} else {
		t.Move(t2, t.tag(o.A))
		t.stopWhen(t2, asm.NotEqual, t.tag(o.B))
		t.Test(t2, t2)
		t.JumpIf(asm.Equal, plain)
		t.Do(asm.And, t2, imm(memlayout.PointerKind|memlayout.NotAddress))
		t.stopWhen(t2, asm.NotEqual, imm(memlayout.PointerKind))
		t.Move(t1, t.bits(o.B))
		t.Do(asm.Or, t1, t0)
		t.stopUnlessClear(t1, imm(1)<<(63-o.Shift))
		t.Jump(done)
	}
	if t.Bind(plain); o.X != 0 {
		t.Move(t1, t.bits(o.B))
		t.Do(asm.Xor, t1, t0)
		t.stopUnlessClear(t1, imm(o.X))
	}
	t.Bind(done)
}
