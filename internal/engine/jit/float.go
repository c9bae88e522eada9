package jit

import (
	"math"
	"slices"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
)

// floats translates float arithmetic, comparisons and conversions.
type floats struct{ *emitter }

var stateFloatGate = field(stateReg, unsafe.Offsetof(runstate.State{}.FloatGate))

const inSingle, inDouble = false, true

func (t floats) float(o *regcode.Op) {
	t.stopUnlessPlain(o.A, o.B)
	if o.Code == regcode.DoubleToInt || o.Code == regcode.SingleToInt {
		t.floatToInteger(o, o.Code == regcode.DoubleToInt)
		return
	}
	t.stopIfGated()
	switch o.Code {
	case regcode.Add64, regcode.Sub64, regcode.Mul64, regcode.Div64:
		t.floatPair(o, asm.FloatAdd+asm.FloatOp(o.Code-regcode.Add64), inDouble)
		t.setFloat(o, inDouble)
	case regcode.Add32, regcode.Sub32, regcode.Mul32, regcode.Div32:
		t.floatPair(o, asm.FloatAdd+asm.FloatOp(o.Code-regcode.Add32), inSingle)
		t.setFloat(o, inSingle)
	case regcode.Compare64, regcode.Compare32:
		t.floatPair(o, asm.FloatCompare, o.Code == regcode.Compare64)
		t.setPredicate(o)
	case regcode.SingleToDouble, regcode.DoubleToSingle:
		t.stopIfTiny(o, o.Code == regcode.DoubleToSingle, o.A)
		t.Float(asm.FloatConvert, o.Code == regcode.DoubleToSingle, t.floatAt(o.A))
		t.setFloat(o, o.Code == regcode.SingleToDouble)
	case regcode.IntToDouble, regcode.IntToSingle:
		t.integerToFloat(o, o.Code == regcode.IntToDouble)
	}
}

func (t floats) stopIfGated() {
	if !t.known.gateOpen {
		t.stopWhen(stateFloatGate, asm.NotEqual, imm(0))
		t.known.gateOpen = true
	}
}

func (t floats) floatPair(o *regcode.Op, operation asm.FloatOp, double bool) {
	if o.Flags&regcode.Finite != 0 && (operation == asm.FloatDiv || operation == asm.FloatCompare) {
		for _, r := range [...]regcode.Register{o.A, o.B} {
			t.Move(t0, t.bits(r))
			t.stopUnlessSmaller(regcode.Infinity, double)
		}
	}
	t.stopIfTiny(o, double, o.A, o.B)
	t.Float(asm.FloatLoad, double, t.floatAt(o.A))
	t.Float(operation, double, t.floatAt(o.B))
}

// stopIfTiny checks operands as the dispatch loop's mayFlush64 does. One test of the exponent clears
// all but zero and the smallest values.
func (t floats) stopIfTiny(o *regcode.Op, double bool, operands ...regcode.Register) {
	isTiny, highHalf, largerExponents := regcode.IsTiny32, int32(0), imm(0xfe<<23)
	if double {
		isTiny, highHalf, largerExponents = regcode.IsTiny64, 4, 0x7fe<<20
	}
	for _, r := range operands {
		v, isConstant := t.constant(r)
		if o.Flags&regcode.Normal == 0 || isConstant && !isTiny(v.Bits) || slices.Contains(t.known.notTiny, r) {
			continue
		}
		small, done := t.NewLabel(), t.NewLabel()
		t.Load(4, t0, bitsAt(r).Plus(highHalf))
		t.Test(t0, largerExponents)
		t.JumpIf(asm.Equal, small)
		t.Bind(done)
		t.detour(small, func() {
			t.Move(t0, bitsAt(r))
			t.stopIfTinyResult(o, double)
			t.Jump(done)
		})
		t.known.notTiny = append(t.known.notTiny, r)
	}
}

// stopIfTinyResult checks the float in T0, which it keeps.
func (t floats) stopIfTinyResult(o *regcode.Op, double bool) {
	if o.Flags&regcode.Normal == 0 {
		return
	}
	exponent := regcode.DoubleExponent
	if t.Address(t1, t0.Index(t0, 0).Plus(-1)); !double {
		t.Load(4, t1, t1)
		exponent = regcode.SingleExponent
	}
	t.Shift(asm.Right, t1, imm(exponent))
	t.Test(t1, t1)
	t.stopIf(asm.Equal)
}

// stopUnlessSmaller checks the [magnitude] of the float in T0, which it keeps.
func (t floats) stopUnlessSmaller(limit uint64, double bool) {
	t.Address(t1, t0.Index(t0, 0))
	if !double { // the limit is one that a single can hold, or just past one
		t.Load(4, t1, t1)
		limit = uint64(math.Float32bits(float32(math.Float64frombits(limit>>1))))<<1 | limit&1
	}
	t.stopWhen(t1, asm.Below.Not(), imm(limit))
}

// setFloat checks the result as the dispatch loop's isRoutine does, and writes it.
// One comparison of the exponent clears all but zero and the values at either end.
func (t floats) setFloat(o *regcode.Op, double bool) {
	extreme, done := t.NewLabel(), t.NewLabel()
	exponent, exponents := regcode.SingleExponent, imm(1<<8)
	t.Float(asm.FloatBits, double, t0)
	if t.Address(t1, t0.Index(t0, 0)); double {
		exponent, exponents = regcode.DoubleExponent, 1<<11
	} else {
		t.Load(4, t1, t1)
	}
	t.Shift(asm.Right, t1, imm(exponent))
	t.Do(asm.Sub, t1, imm(2))
	t.Do(asm.Compare, t1, exponents-4)
	t.JumpIf(asm.Below.Not(), extreme)
	t.Bind(done)
	t.detour(extreme, func() {
		t.stopUnlessSmaller(o.X, double)
		t.stopIfTinyResult(o, double)
		t.Jump(done)
	})
	if t.writeFloat(o, double); o.Flags&regcode.Normal != 0 {
		t.known.notTiny = append(t.known.notTiny, o.Dst)
	}
}

// writeFloat writes the result that is in both X and T0. A single has zeros above it in each.
func (t floats) writeFloat(o *regcode.Op, double bool) {
	if double {
		t.Float(asm.FloatStore, double, bitsAt(o.Dst)) // sooner ready than T0
	} else {
		t.Store(8, bitsAt(o.Dst), t0)
	}
	t.setTag(o.Dst, imm(0))
	t.mirror(o.Dst, asm.X)
}

func (t floats) integerToFloat(o *regcode.Op, double bool) {
	if t.Move(t0, t.bits(o.A)); o.X != 0 {
		t.stopUnlessClear(t0, imm(o.X))
	}
	t.signExtend(t0, o)
	t.Float(asm.FloatFromInt, double, t0)
	t.Float(asm.FloatBits, double, t0)
	t.writeFloat(o, double)
	t.known.notTiny = append(t.known.notTiny, o.Dst)
}

// floatToInteger checks the operand as the dispatch loop's holds does.
func (t floats) floatToInteger(o *regcode.Op, double bool) {
	if double {
		t.Float(asm.FloatLoad, inDouble, t.floatAt(o.A))
	} else {
		t.Float(asm.FloatConvert, inSingle, t.floatAt(o.A))
	}
	t.Float(asm.FloatBits, inDouble, t0)
	if t.stopUnlessSmaller(regcode.Magnitude(o.IntegerLimit()), inDouble); o.Size != 0 {
		t.Test(t0, t0)
		t.stopIf(asm.Negative)
	}
	t.Float(asm.FloatTruncate, inDouble, t0)
	t.mask(t0, o)
	t.set(o.Dst, t0, imm(0))
}

// setPredicate picks the predicate's answer for the outcome in the flags.
func (t floats) setPredicate(o *regcode.Op) {
	t.Move(t0, imm(regcode.CompareFloats(o.Size, 1, 0)))
	t.MoveIf(asm.Below, t0, imm(regcode.CompareFloats(o.Size, 0, 1)))
	t.MoveIf(asm.Equal, t0, imm(regcode.CompareFloats(o.Size, 0, 0)))
	t.MoveIf(asm.Unordered, t0, imm(regcode.CompareFloats(o.Size, 0, math.NaN())))
	t.set(o.Dst, t0, imm(0))
}
