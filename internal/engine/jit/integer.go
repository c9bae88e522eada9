package jit

import (
	"math"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// integers translates integer arithmetic and casts.
type integers struct{ *emitter }

// integer translates arithmetic and casts, which work on T0.
func (t integers) integer(o *regcode.Op) {
	switch {
	case o.Code == regcode.Sub && t.sees(runstate.Pointers):
		t.Move(t2, t.tag(o.A))
		t.stopWhen(t2, asm.NotEqual, t.tag(o.B))
		t.stopUnlessClear(t2, imm(memlayout.NotAddress))
	case o.Code == regcode.Scale || o.B == o.A:
		t.stopUnlessPlain(o.A)
	default:
		t.stopUnlessPlain(o.A, o.B)
	}
	t.Move(t0, t.bits(o.A))
	t.compute(o)
	t.set(o.Dst, t0, imm(0))
}

// compute does an op on plain operands, of which the first is in T0.
func (t integers) compute(o *regcode.Op) {
	switch b := t.bits(o.B); o.Code {
	case regcode.Add, regcode.AddChecked:
		t.addOrSubtract(o, asm.Add)
	case regcode.Sub, regcode.SubChecked:
		t.addOrSubtract(o, asm.Sub)
	case regcode.CountEqual, regcode.CountLess, regcode.CountLessSigned:
		t.count(o)
	case regcode.Mul, regcode.MulChecked:
		t.multiply(o)
	case regcode.Scale:
		t.scale(o)
	case regcode.UDiv, regcode.URem, regcode.SDiv, regcode.SRem:
		t.divide(o)
	case regcode.Shl, regcode.LShr, regcode.AShr:
		t.shift(o)
	case regcode.And, regcode.Or:
		t.andOr(o)
	case regcode.Xor:
		t.Do(asm.Xor, t0, b)
	case regcode.Trunc:
		t.truncate(o)
	case regcode.ZExt:
		t.stopWhen(t0, asm.Above, imm(o.X))
	case regcode.SExt:
		t.signExtend(t0, o)
		t.mask(t0, o)
	}
}

func (t integers) andOr(o *regcode.Op) {
	if o.Code == regcode.And {
		t.Do(asm.And, t0, t.bits(o.B))
		return
	}
	if o.X != 0 {
		t.stopUnlessClear(t0, t.bits(o.B))
	}
	t.Do(asm.Or, t0, t.bits(o.B))
}

func (t integers) truncate(o *regcode.Op) {
	switch o.Flags {
	case 0:
	case regcode.NoSignedWrap:
		t.Move(t1, t0)
		t.signExtend(t1, o)
		t.Do(asm.Add, t1, imm(o.X>>1+1))
		t.stopWhen(t1, asm.Above, imm(o.X))
	default:
		t.stopWhen(t0, asm.Above, imm(o.X>>(o.Flags&regcode.NoSignedWrap)))
	}
	t.mask(t0, o)
}

func (t integers) addOrSubtract(o *regcode.Op, operation asm.Arithmetic) {
	if o.Flags == 0 {
		t.Do(operation, t0, t.bits(o.B))
		t.mask(t0, o)
		return
	}
	t.atTop(o)
	t.Do(operation, t0, t1)
	if o.Flags&regcode.NoSignedWrap != 0 {
		t.stopIf(asm.Overflow)
	}
	if o.Flags&regcode.NoUnsignedWrap != 0 {
		t.stopIf(unsignedOverflow(operation))
	}
	t.Shift(asm.Right, t0, imm(o.Shift))
}

// unsignedOverflow returns the condition that an addition or a subtraction has wrapped.
func unsignedOverflow(operation asm.Arithmetic) asm.Cond {
	if operation == asm.Add {
		return asm.Carry
	}
	return asm.Below
}

// count is the add of a CountEqual, CountLess or CountLessSigned; the branch after it is an op of its own.
func (t integers) count(o *regcode.Op) {
	if o.Flags == 0 || o.Shift == 0 {
		t.addOrSubtract(o, asm.Add)
		return
	}
	t.Move(t1, t0) // what stays clear of the sign bit cannot overflow
	t.Do(asm.Add, t0, t.bits(o.B))
	t.Do(asm.Or, t1, t.bits(o.B))
	t.Do(asm.Or, t1, t0)
	t.Do(asm.Compare, t1, imm(o.X>>1))
	t.detourIf(asm.Above, func() {
		t.Move(t0, t.bits(o.A))
		t.addOrSubtract(o, asm.Add)
	})
}

func (t integers) multiply(o *regcode.Op) {
	if o.Flags&regcode.NoUnsignedWrap != 0 {
		t.Shift(asm.Left, t0, imm(o.Shift))
		t.MultiplyUnsigned(t.bits(o.B))
		t.stopIf(asm.TooLarge)
		t.Move(t0, t.bits(o.A))
	}
	if o.Flags&regcode.NoSignedWrap == 0 {
		t.Multiply(t0, t.bits(o.B))
		t.mask(t0, o)
		return
	}
	t.Move(t1, t.bits(o.B))
	t.signExtend(t1, o)
	t.Shift(asm.Left, t0, imm(o.Shift))
	t.MultiplySigned(t0, t1)
	t.stopIf(asm.TooLarge)
	t.Shift(asm.Right, t0, imm(o.Shift))
}

func (t integers) scale(o *regcode.Op) {
	s := (*regcode.Scaling)(unsafe.Pointer(&t.fn.Template[o.B.Slot()]))
	distance := t0
	if s.Low != 0 {
		t.Move(t1, t0)
		t.Do(asm.Sub, t1, imm(s.Low))
		t.mask(t1, o)
		distance = t1
	}
	t.stopWhen(distance, asm.Above, imm(s.Span))
	if s.Factor != 1 {
		t.Multiply(t0, imm(s.Factor))
	}
	t.Do(asm.Add, t0, imm(s.Offset))
	t.mask(t0, o)
}

func (t integers) divide(o *regcode.Op) {
	signed := o.Code == regcode.SDiv || o.Code == regcode.SRem
	d, isConstant := t.bits(o.B).(imm)
	switch largest := imm(min(o.X>>1, math.MaxUint32)); {
	case !isConstant || d < 2 || d > largest || o.Flags != 0:
		t.divideSlowly(o, signed)
	case !signed && o.X <= math.MaxUint32:
		t.divideSmall(o, d)
	case o.X <= math.MaxUint32:
		t.Do(asm.Compare, t0, largest)
		t.either(asm.Above, func() { t.divideSlowly(o, signed) }, func() { t.divideSmall(o, d) })
	default:
		t.divideSlowly(o, signed)
	}
}

// divideSmall divides by a product with the reciprocal, rounded up. With 64 bits of that, the
// quotient of two 32-bit numbers is exact.
func (t integers) divideSmall(o *regcode.Op, d imm) {
	t.Move(t1, t0)
	t.MultiplyUnsigned(math.MaxUint64/d + 1)
	if o.Code == regcode.UDiv || o.Code == regcode.SDiv {
		t.Move(t0, t2)
		return
	}
	t.Multiply(t2, d)
	t.Move(t0, t1)
	t.Do(asm.Sub, t0, t2)
}

func (t integers) divideSlowly(o *regcode.Op, signed bool) {
	t.Move(t1, t.bits(o.B))
	t.stopWhen(t1, asm.Equal, imm(0))
	if signed {
		t.signExtend(t0, o)
		t.signExtend(t1, o)
		t.stopWhen(t1, asm.Equal, imm(math.MaxUint64))
	}
	t.Divide(signed, t1)
	if o.Code == regcode.URem || o.Code == regcode.SRem {
		t.Move(t0, t2)
	} else if o.Flags != 0 {
		t.stopUnlessClear(t2, t2)
	}
	t.mask(t0, o)
}

// shift checks flags by shifting back, which must give the operand.
func (t integers) shift(o *regcode.Op) {
	count := t.bits(o.B)
	if n, ok := count.(imm); !ok || n >= imm(o.Size) {
		t.Move(t1, count)
		t.stopWhen(t1, asm.Below.Not(), imm(o.Size))
		count = t1
	}
	undo := func(d asm.Direction) {
		if t.Move(t2, t0); d == asm.RightSigned {
			t.signExtend(t2, o)
		}
		t.Shift(d, t2, count)
		t.mask(t2, o)
		t.stopWhen(t2, asm.NotEqual, t.bits(o.A))
	}
	switch o.Code {
	case regcode.Shl:
		t.Shift(asm.Left, t0, count)
		t.mask(t0, o)
	case regcode.LShr:
		t.Shift(asm.Right, t0, count)
	case regcode.AShr:
		t.signExtend(t0, o)
		t.Shift(asm.RightSigned, t0, count)
		t.mask(t0, o)
	}
	if o.Code != regcode.Shl && o.Flags != 0 {
		undo(asm.Left)
	}
	if o.Code == regcode.Shl && o.Flags&regcode.NoUnsignedWrap != 0 {
		undo(asm.Right)
	}
	if o.Code == regcode.Shl && o.Flags&regcode.NoSignedWrap != 0 {
		undo(asm.RightSigned)
	}
}
