package engine

import (
	"math"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
)

// integer translates arithmetic and casts, which work on RAX.
func (t *translator) integer(o *op) {
	switch {
	case o.code == opSub:
		t.Move(rdx, t.tag(o.a))
		t.stopWhen(rdx, amd64.NotEqual, t.tag(o.b))
		t.stopUnlessClear(rdx, imm(notAddress))
	case o.code == opScale || o.b == o.a:
		t.stopUnlessPlain(o.a)
	default:
		t.stopUnlessPlain(o.a, o.b)
	}
	t.Move(rax, t.bits(o.a))
	switch b := t.bits(o.b); o.code {
	case opAdd, opAddChecked:
		t.addOrSubtract(o, amd64.Add)
	case opSub, opSubChecked:
		t.addOrSubtract(o, amd64.Sub)
	case opCountEqual, opCountLess, opCountLessSigned:
		t.count(o)
	case opMul, opMulChecked:
		t.multiply(o)
	case opScale:
		t.scale(o)
	case opUDiv, opURem, opSDiv, opSRem:
		t.divide(o)
	case opShl, opLShr, opAShr:
		t.shift(o)
	case opAnd:
		t.Do(amd64.And, rax, b)
	case opOr:
		if o.x != 0 {
			t.stopUnlessClear(rax, b)
		}
		t.Do(amd64.Or, rax, b)
	case opXor:
		t.Do(amd64.Xor, rax, b)
	case opTrunc:
		t.truncate(o)
	case opZExt:
		t.stopWhen(rax, amd64.Above, imm(o.x))
	case opSExt:
		t.signExtend(rax, o)
		t.mask(rax, o)
	}
	t.set(o.dst, rax, imm(0))
}

func (t *translator) truncate(o *op) {
	switch o.flags {
	case 0:
	case noSignedWrap:
		t.Move(rcx, rax)
		t.signExtend(rcx, o)
		t.Do(amd64.Add, rcx, imm(o.x>>1+1))
		t.stopWhen(rcx, amd64.Above, imm(o.x))
	default:
		t.stopWhen(rax, amd64.Above, imm(o.x>>(o.flags&noSignedWrap)))
	}
	t.mask(rax, o)
}

func (t *translator) mask(r amd64.Reg, o *op) {
	switch o.x {
	case math.MaxUint64:
	case math.MaxUint32:
		t.Load(4, r, r)
	default:
		t.Do(amd64.And, r, imm(o.x))
	}
}

func (t *translator) signExtend(r amd64.Reg, o *op) {
	t.Shift(amd64.Left, r, imm(o.shift))
	t.Shift(amd64.RightSigned, r, imm(o.shift))
}

// atTop puts the operands in RAX and RCX at the top of the word, where they order and overflow as words do.
func (t *translator) atTop(o *op) {
	t.Move(rax, t.bits(o.a))
	t.Move(rcx, t.bits(o.b))
	t.Shift(amd64.Left, rax, imm(o.shift))
	t.Shift(amd64.Left, rcx, imm(o.shift))
}

func (t *translator) addOrSubtract(o *op, operation amd64.Arithmetic) {
	if o.flags == 0 {
		t.Do(operation, rax, t.bits(o.b))
		t.mask(rax, o)
		return
	}
	t.atTop(o)
	t.Do(operation, rax, rcx)
	if o.flags&noSignedWrap != 0 {
		t.stopIf(amd64.Overflow)
	}
	if o.flags&noUnsignedWrap != 0 {
		t.stopIf(amd64.Below)
	}
	t.Shift(amd64.Right, rax, imm(o.shift))
}

// count is the add of an opCount; the branch after it is an op of its own.
func (t *translator) count(o *op) {
	t.Move(rcx, rax)
	t.Do(amd64.Add, rax, t.bits(o.b))
	t.Do(amd64.Or, rcx, t.bits(o.b))
	t.Do(amd64.Or, rcx, rax)
	t.stopWhen(rcx, amd64.Above, imm(o.x>>1))
}

func (t *translator) multiply(o *op) {
	if o.flags&noUnsignedWrap != 0 {
		t.Shift(amd64.Left, rax, imm(o.shift))
		t.MultiplyUnsigned(t.bits(o.b))
		t.stopIf(amd64.Overflow)
		t.Move(rax, t.bits(o.a))
	}
	if o.flags&noSignedWrap == 0 {
		t.Multiply(rax, t.bits(o.b))
		t.mask(rax, o)
		return
	}
	t.Move(rcx, t.bits(o.b))
	t.signExtend(rcx, o)
	t.Shift(amd64.Left, rax, imm(o.shift))
	t.Multiply(rax, rcx)
	t.stopIf(amd64.Overflow)
	t.Shift(amd64.Right, rax, imm(o.shift))
}

func (t *translator) scale(o *op) {
	s := (*scaling)(unsafe.Pointer(o.b.in(unsafe.Pointer(unsafe.SliceData(t.fn.template)))))
	t.Move(rcx, rax)
	t.Do(amd64.Sub, rcx, imm(s.low))
	t.mask(rcx, o)
	t.stopWhen(rcx, amd64.Above, imm(s.span))
	if s.factor != 1 {
		t.Multiply(rax, imm(s.factor))
	}
	t.Do(amd64.Add, rax, imm(s.offset))
	t.mask(rax, o)
}

func (t *translator) divide(o *op) {
	signed := o.code == opSDiv || o.code == opSRem
	t.Move(rcx, t.bits(o.b))
	t.stopWhen(rcx, amd64.Equal, imm(0))
	if signed {
		t.signExtend(rax, o)
		t.signExtend(rcx, o)
		t.stopWhen(rcx, amd64.Equal, imm(math.MaxUint64))
	}
	t.Divide(signed, rcx)
	if o.code == opURem || o.code == opSRem {
		t.Move(rax, rdx)
	} else if o.flags != 0 {
		t.stopUnlessClear(rdx, rdx)
	}
	t.mask(rax, o)
}

// shift checks flags by shifting back, which must give the operand.
func (t *translator) shift(o *op) {
	count := t.bits(o.b)
	if n, ok := count.(imm); !ok || n >= imm(o.size) {
		t.Move(rcx, count)
		t.stopWhen(rcx, amd64.Below.Not(), imm(o.size))
		count = rcx
	}
	undo := func(d amd64.Direction) {
		if t.Move(rdx, rax); d == amd64.RightSigned {
			t.signExtend(rdx, o)
		}
		t.Shift(d, rdx, count)
		t.mask(rdx, o)
		t.stopWhen(rdx, amd64.NotEqual, t.bits(o.a))
	}
	switch o.code {
	case opShl:
		t.Shift(amd64.Left, rax, count)
		t.mask(rax, o)
	case opLShr:
		t.Shift(amd64.Right, rax, count)
	case opAShr:
		t.signExtend(rax, o)
		t.Shift(amd64.RightSigned, rax, count)
		t.mask(rax, o)
	}
	if o.code != opShl && o.flags != 0 {
		undo(amd64.Left)
	}
	if o.code == opShl && o.flags&noUnsignedWrap != 0 {
		undo(amd64.Right)
	}
	if o.code == opShl && o.flags&noSignedWrap != 0 {
		undo(amd64.RightSigned)
	}
}
