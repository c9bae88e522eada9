package jit

import (
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// unaligned does an access of plain or undefined bytes of any size and alignment, as to the
// bit-fields of a packed structure. A load leaves its value in T4 and T2.
func (t accesses) unaligned(o *regcode.Op) {
	t.offset(o)
	t.known.kept, t.known.place = t.known.kept[:0], place{}
	var use runUse
	switch isUndefined := t.sees(runstate.Undefined); {
	case isLoad(o) && isUndefined:
		use.inPaging = t.stopIfForgotten
	case isUndefined:
		use = t.forWriting(func() { t.addStates(memlayout.Unset) })
	case !isLoad(o):
		use = t.forWriting(func() {})
	}
	t.findRunAtOffset(firstRun, o.A, use)
	t.stopWhen(t2, asm.Below, imm(o.Size))
	t.loadPieces(tagReg, firstRun.state, o.Size)
	if isLoad(o) {
		t.loadPieces(valueReg, firstRun.data, o.Size)
		t.stopUnlessData(o)
		return
	}
	t.stopUnlessClear(tagReg, ^inEachByte(o.Size, memlayout.Unset))
	t.Move(tagReg, t.tag(o.Dst))
	if t.Test(tagReg, tagReg); t.sees(runstate.Undefined) {
		t.detourIf(asm.NotEqual, func() { t.unsetBytes(o) })
	} else {
		t.stopIf(asm.NotEqual)
	}
	t.Move(valueReg, t.bits(o.Dst))
	t.storePieces(firstRun.state, tagReg, o.Size)
	t.storePieces(firstRun.data, valueReg, o.Size)
}

// loadPieces uses T1.
func (t accesses) loadPieces(dst, from asm.Reg, n uint8) {
	t.Move(dst, imm(0))
	for at, size := range pieces(int32(n)) {
		t.Load(size, t1, from.At(at))
		t.Shift(asm.Left, t1, imm(8*at))
		t.Do(asm.Or, dst, t1)
	}
}

// storePieces uses src up.
func (t accesses) storePieces(to, src asm.Reg, n uint8) {
	for at, size := range pieces(int32(n)) {
		t.Store(size, to.At(at), src)
		t.Shift(asm.Right, src, imm(8*size%64))
	}
}
