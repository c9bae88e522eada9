package jit

import (
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// The code here follows undefined bits through what sets and reads a bit-field.

// followsUndefined reports whether the op has met undefined bits, and can follow them.
func (t integers) followsUndefined(o *regcode.Op) bool {
	if o.Size == 0 || !t.sees(runstate.Undefined) {
		return false
	}
	switch o.Code {
	case regcode.And, regcode.Or, regcode.Xor, regcode.Add, regcode.ZExt:
		return true
	case regcode.Sub:
		return !t.sees(runstate.Pointers)
	case regcode.Trunc:
		return o.Narrows()
	case regcode.Shl, regcode.LShr, regcode.AShr:
		count, isConstant := t.constant(o.B)
		return isConstant && count.Tag == 0 && count.Bits < uint64(o.Size)
	}
	return false
}

// withUndefined is the dispatch loop's tryUndefined, and the plain op where no bit is undefined.
func (t integers) withUndefined(o *regcode.Op) {
	t.Move(t2, t.tag(o.A))
	t.Move(t0, t.bits(o.A))
	t.Do(asm.Or, t2, t.tag(o.B))
	t.either(asm.Equal, func() {
		t.compute(o)
		t.Move(t2, imm(0))
	}, func() {
		t.stopUnlessUndefined(t2, t1)
		t.undefinedBits(t2, t2)
		t.undefinedTag(t.moveUndefined(o))
	})
	t.set(o.Dst, t0, t2)
}

// moveUndefined computes an op's bits in T0 and the mask of the undefined ones in T2, which has those
// of the operands. It returns the result's width.
func (t integers) moveUndefined(o *regcode.Op) (width int) {
	const ua, ub = t1, t4
	operand := imm(shape.Mask(int(o.Size)))
	switch b := t.bits(o.B); o.Code {
	case regcode.And: // a bit stays undefined unless one side has a 0
		t.undefinedBits(ua, t.tag(o.A))
		t.undefinedBits(ub, t.tag(o.B))
		t.Do(asm.Or, ua, t0)
		t.Do(asm.Or, ub, b)
		t.Do(asm.And, t2, ua)
		t.Do(asm.And, t2, ub)
		t.Do(asm.And, t0, b)
	case regcode.Or: // or a 1
		t.Do(asm.Or, t0, b)
		t.Do(asm.Or, t2, t0)
		t.Do(asm.Xor, t2, t0)
	case regcode.Xor:
		t.Do(asm.Xor, t0, b)
		t.clearUndefined(operand)
	case regcode.Add, regcode.Sub: // a carry spoils all that is above the lowest undefined bit
		if o.Code == regcode.Add {
			t.Do(asm.Add, t0, b)
		} else {
			t.Do(asm.Sub, t0, b)
		}
		t.Do(asm.And, t2, operand)
		t.Move(t1, imm(0))
		t.Do(asm.Sub, t1, t2)
		t.Do(asm.Or, t2, t1)
		t.clearUndefined(operand)
	case regcode.AShr:
		for _, r := range [...]asm.Reg{t0, t2} {
			t.signExtend(r, o)
			t.Shift(asm.RightSigned, r, b)
		}
		t.Do(asm.And, t0, operand)
	case regcode.Shl:
		t.Shift(asm.Left, t0, b)
		t.Shift(asm.Left, t2, b)
		t.Do(asm.And, t0, operand)
	case regcode.LShr:
		t.Do(asm.And, t2, operand)
		t.Shift(asm.Right, t0, b)
		t.Shift(asm.Right, t2, b)
	case regcode.Trunc:
		t.mask(t0, o)
		return bits.Len64(o.X)
	case regcode.ZExt:
		t.Do(asm.And, t2, operand)
		return 64
	}
	return int(o.Size)
}

// clearUndefined clears the bits of T0 that are in T2 or outside a mask.
func (t integers) clearUndefined(mask imm) {
	t.Do(asm.Or, t0, t2)
	t.Do(asm.Xor, t0, t2)
	t.Do(asm.And, t0, mask)
}

// withUnsetBytes turns the states of a load's bytes, in T2, into its tag, and clears the unset ones in T4.
func (t accesses) withUnsetBytes(o *regcode.Op) {
	t.Shift(asm.Right, tagReg, imm(bits.TrailingZeros8(memlayout.Unset)))
	t.Multiply(tagReg, imm(0xff))
	t.Do(asm.Or, valueReg, tagReg)
	t.Do(asm.Xor, valueReg, tagReg)
	t.undefinedTag(8 * int(o.Size))
}

// unsetBytes turns the tag of a store's value, in T2, into the states of its bytes, or stops if it is not undefined.
func (t accesses) unsetBytes(o *regcode.Op) {
	t.stopUnlessUndefined(tagReg, t1)
	t.undefinedBits(tagReg, tagReg)
	for _, n := range []imm{4, 2, 1} { // the top bit of a byte is left if all its bits were set
		t.Move(t1, tagReg)
		t.Shift(asm.Left, t1, n)
		t.Do(asm.And, tagReg, t1)
	}
	t.Do(asm.And, tagReg, inEachByte(o.Size, memlayout.Unset))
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
