package jit

import (
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
)

// wide is the dispatch loop's tryWide. The result builds up in T0 and T2.
func (t integers) wide(o *regcode.Op) {
	aHigh, bHigh := o.A+regcode.RegisterAt(1), o.B+regcode.RegisterAt(1)
	t.stopUnlessPlain(o.A, aHigh, o.B, bHigh)
	t.Move(t0, t.bits(o.A))
	if o.Code == regcode.AddWide {
		t.addWide(o, t.bits(aHigh), t.bits(bHigh))
	} else {
		t.multiplyWide(o, t.bits(aHigh), t.bits(bHigh))
	}
	t.set(o.Dst, t0, imm(0))
	t.set(o.Dst+regcode.RegisterAt(1), t2, imm(0))
}

func (t integers) addWide(o *regcode.Op, aHigh, bHigh asm.Operand) {
	t.Do(asm.Add, t0, t.bits(o.B))
	t.Set(asm.Carry, t2)
	t.Do(asm.Add, t2, aHigh)
	t.Do(asm.Add, t2, bHigh)
	if o.Flags&regcode.NoSignedWrap != 0 {
		t.Move(t1, t2)
	} else {
		t.Move(t1, imm(0))
	}
	if o.Flags != 0 {
		t.Do(asm.Or, t1, aHigh)
		t.Do(asm.Or, t1, bHigh)
		t.stopIf(asm.Negative)
	}
}

func (t integers) multiplyWide(o *regcode.Op, aHigh, bHigh asm.Operand) {
	t.MultiplyUnsigned(t.bits(o.B))
	if o.Flags == 0 {
		for _, cross := range [...][2]asm.Operand{{t.bits(o.A), bHigh}, {aHigh, t.bits(o.B)}} {
			t.Move(t1, cross[0])
			t.Multiply(t1, cross[1])
			t.Do(asm.Add, t2, t1)
		}
		return
	}
	t.Move(t1, aHigh)
	t.Do(asm.Or, t1, bHigh)
	t.stopIf(asm.NotEqual)
	if o.Flags&regcode.NoSignedWrap != 0 {
		t.Test(t2, t2)
		t.stopIf(asm.Negative)
	}
}
