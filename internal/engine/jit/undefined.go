package jit

import (
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// The code here follows undefined bits through what sets a bit-field: a load, an and, an or and a store.

// bitwise is And or Or on operands that may have undefined bits, as the dispatch loop's tryUndefined is.
func (t integers) bitwise(o *regcode.Op) {
	undefined, done := t.NewLabel(), t.NewLabel()
	t.Move(t2, t.tag(o.A))
	t.Do(asm.Or, t2, t.tag(o.B))
	t.JumpIf(asm.NotEqual, undefined)
	t.Move(t0, t.bits(o.A))
	t.andOr(o)
	t.Bind(done)
	t.set(o.Dst, t0, t2)

	t.detour(undefined, func() {
		const ua, ub = t3, t4
		t.stopUnlessUndefined(t2, t2)
		t.undefinedBits(ua, t.tag(o.A))
		t.undefinedBits(ub, t.tag(o.B))
		t.Move(t2, ua)
		t.Do(asm.Or, t2, ub)
		if t.Move(t0, t.bits(o.A)); o.Code == regcode.And { // a bit stays undefined unless one side has a 0
			t.Do(asm.Or, ua, t0)
			t.Do(asm.Or, ub, t.bits(o.B))
			t.Do(asm.And, t2, ua)
			t.Do(asm.And, t2, ub)
			t.Do(asm.And, t0, t.bits(o.B))
		} else { // or a 1
			t.Do(asm.Or, t0, t.bits(o.B))
			t.Do(asm.Or, t2, t0)
			t.Do(asm.Xor, t2, t0)
		}
		t.undefinedTag(int(o.Size))
		t.Jump(done)
	})
}

// stopUnlessUndefined checks the kind of a tag, by way of a spare register.
func (t *emitter) stopUnlessUndefined(tag, spare asm.Reg) {
	t.Move(spare, tag)
	t.Do(asm.And, spare, imm(1<<memlayout.KindBits-1))
	t.stopWhen(spare, asm.NotEqual, imm(memlayout.UndefinedKind))
}

// undefinedBits is [memory.Value.UndefinedBits] for a tag that is plain or undefined.
func (t *emitter) undefinedBits(dst asm.Reg, tag asm.Operand) {
	t.Move(dst, tag)
	t.Shift(asm.RightSigned, dst, imm(memlayout.KindBits))
}

// undefinedTag turns the mask of undefined bits in T2 into a tag, by way of T1.
// It is [memory.PartlyDefined], but gives [memory.Undef] if no bit of the width is defined.
func (t *emitter) undefinedTag(width int) {
	const topFour = 15 << 60
	done, all := t.NewLabel(), imm(shape.Mask(width))
	t.Do(asm.And, t2, all)
	if width > 60 { // the tag has one flag for the top four bits
		t.Move(t1, t2)
		t.Do(asm.And, t1, ^imm(topFour))
		t.Do(asm.Compare, t2, all)
		t.MoveIf(asm.Equal, t1, ^imm(0))
		t.Do(asm.Compare, t2, imm(topFour))
		t.MoveIf(asm.Below, t2, t1)
	} else {
		t.Do(asm.Compare, t2, all)
		t.MoveIf(asm.Equal, t2, ^imm(0))
	}
	t.Test(t2, t2)
	t.JumpIf(asm.Equal, done)
	t.Shift(asm.Left, t2, imm(memlayout.KindBits))
	t.Do(asm.Or, t2, imm(memlayout.UndefinedKind))
	t.Bind(done)
}
