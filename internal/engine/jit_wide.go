package engine

import "github.com/globalopt/globalopt/internal/engine/jit/amd64"

// wide is [op.tryWide]. The result builds up in RAX and RDX.
func (t *translator) wide(o *op) {
	aHigh, bHigh := o.a+registerAt(1), o.b+registerAt(1)
	t.stopUnlessPlain(o.a, aHigh, o.b, bHigh)
	t.Move(rax, t.bits(o.a))
	if o.code == opAddWide {
		t.addWide(o, t.bits(aHigh), t.bits(bHigh))
	} else {
		t.multiplyWide(o, t.bits(aHigh), t.bits(bHigh))
	}
	t.set(o.dst, rax, imm(0))
	t.set(o.dst+registerAt(1), rdx, imm(0))
}

func (t *translator) addWide(o *op, aHigh, bHigh amd64.Operand) {
	t.Do(amd64.Add, rax, t.bits(o.b))
	t.Set(amd64.Below, rdx)
	t.Do(amd64.Add, rdx, aHigh)
	t.Do(amd64.Add, rdx, bHigh)
	if o.flags&noSignedWrap != 0 {
		t.Move(rcx, rdx)
	} else {
		t.Move(rcx, imm(0))
	}
	if o.flags != 0 {
		t.Do(amd64.Or, rcx, aHigh)
		t.Do(amd64.Or, rcx, bHigh)
		t.stopIf(amd64.Negative)
	}
}

func (t *translator) multiplyWide(o *op, aHigh, bHigh amd64.Operand) {
	t.MultiplyUnsigned(t.bits(o.b))
	if o.flags == 0 {
		for _, cross := range [...][2]amd64.Operand{{t.bits(o.a), bHigh}, {aHigh, t.bits(o.b)}} {
			t.Move(rcx, cross[0])
			t.Multiply(rcx, cross[1])
			t.Do(amd64.Add, rdx, rcx)
		}
		return
	}
	t.Move(rcx, aHigh)
	t.Do(amd64.Or, rcx, bHigh)
	t.stopIf(amd64.NotEqual)
	if o.flags&noSignedWrap != 0 {
		t.Test(rdx, rdx)
		t.stopIf(amd64.Negative)
	}
}
