package engine

import (
	"math"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
)

var machineFloatGate = field(machineReg, unsafe.Offsetof(Machine{}.floatGate))

const inSingle, inDouble = false, true

func (t *translator) float(o *op) {
	t.stopUnlessPlain(o.a, o.b)
	if o.code == op64ToInt || o.code == op32ToInt {
		t.floatToInteger(o, o.code == op64ToInt)
		return
	}
	t.stopWhen(machineFloatGate, amd64.NotEqual, imm(0))
	switch o.code {
	case opAdd64, opSub64, opMul64, opDiv64:
		t.floatPair(o, amd64.FloatAdd+amd64.FloatOp(o.code-opAdd64), inDouble)
		t.setFloat(o, inDouble)
	case opAdd32, opSub32, opMul32, opDiv32:
		t.floatPair(o, amd64.FloatAdd+amd64.FloatOp(o.code-opAdd32), inSingle)
		t.setFloat(o, inSingle)
	case opCompare64, opCompare32:
		t.floatPair(o, amd64.FloatCompare, o.code == opCompare64)
		t.setPredicate(o)
	case op32To64, op64To32:
		t.stopIfTiny(o, o.code == op64To32, o.a)
		t.Float(amd64.FloatConvert, o.code == op64To32, t.floatAt(o.a))
		t.setFloat(o, o.code == op32To64)
	case opIntTo64, opIntTo32:
		t.integerToFloat(o, o.code == opIntTo64)
	}
}

func (t *translator) floatPair(o *op, operation amd64.FloatOp, double bool) {
	if o.flags&finite != 0 && (operation == amd64.FloatDiv || operation == amd64.FloatCompare) {
		for _, r := range [...]register{o.a, o.b} {
			t.Move(rax, t.bits(r))
			t.stopUnlessSmaller(infinity, double)
		}
	}
	t.stopIfTiny(o, double, o.a, o.b)
	t.Float(amd64.FloatLoad, double, t.floatAt(o.a))
	t.Float(operation, double, t.floatAt(o.b))
}

// stopIfTiny checks operands as [op.mayFlush64] does.
func (t *translator) stopIfTiny(o *op, double bool, operands ...register) {
	isTiny := isTiny32
	if double {
		isTiny = isTiny64
	}
	for _, r := range operands {
		if v, isConstant := t.constant(r); o.flags&normal != 0 && (!isConstant || isTiny(v.Bits)) {
			t.Move(rax, t.bits(r))
			t.stopIfTinyResult(o, double)
		}
	}
}

// stopIfTinyResult checks the float in RAX, which it keeps.
func (t *translator) stopIfTinyResult(o *op, double bool) {
	if o.flags&normal == 0 {
		return
	}
	exponent := doubleExponent
	if t.Address(rcx, rax.Index(rax, 0).Plus(-1)); !double {
		t.Load(4, rcx, rcx)
		exponent = singleExponent
	}
	t.Shift(amd64.Right, rcx, imm(exponent))
	t.stopIf(amd64.Equal)
}

// stopUnlessSmaller checks the [magnitude] of the float in RAX, which it keeps.
func (t *translator) stopUnlessSmaller(limit uint64, double bool) {
	t.Address(rcx, rax.Index(rax, 0))
	if !double { // the limit is one that a single can hold, or just past one
		t.Load(4, rcx, rcx)
		limit = uint64(math.Float32bits(float32(math.Float64frombits(limit>>1))))<<1 | limit&1
	}
	t.stopWhen(rcx, amd64.Below.Not(), imm(limit))
}

// setFloat checks the result as [Machine.isRoutine] does, and writes it.
func (t *translator) setFloat(o *op, double bool) {
	t.Float(amd64.FloatBits, double, rax)
	t.stopUnlessSmaller(o.x, double)
	t.stopIfTinyResult(o, double)
	t.writeFloat(o, double)
}

// writeFloat writes the result that is in both X and RAX. A single has zeros above it in each.
func (t *translator) writeFloat(o *op, double bool) {
	if double {
		t.Float(amd64.FloatStore, double, bitsAt(o.dst)) // sooner ready than RAX
	} else {
		t.Store(8, bitsAt(o.dst), rax)
	}
	t.Store(8, tagAt(o.dst), imm(0))
	t.mirror(o.dst, amd64.X)
}

func (t *translator) integerToFloat(o *op, double bool) {
	if t.Move(rax, t.bits(o.a)); o.x != 0 {
		t.stopUnlessClear(rax, imm(o.x))
	}
	t.signExtend(rax, o)
	t.Float(amd64.FloatFromInt, double, rax)
	t.Float(amd64.FloatBits, double, rax)
	t.writeFloat(o, double)
}

// floatToInteger checks the operand as [op.holds] does.
func (t *translator) floatToInteger(o *op, double bool) {
	if double {
		t.Float(amd64.FloatLoad, inDouble, t.floatAt(o.a))
	} else {
		t.Float(amd64.FloatConvert, inSingle, t.floatAt(o.a))
	}
	t.Float(amd64.FloatBits, inDouble, rax)
	if t.stopUnlessSmaller(magnitude(o.integerLimit()), inDouble); o.size != 0 {
		t.Test(rax, rax)
		t.stopIf(amd64.Negative)
	}
	t.Float(amd64.FloatTruncate, inDouble, rax)
	t.mask(rax, o)
	t.set(o.dst, rax, imm(0))
}

// setPredicate picks the predicate's answer for the outcome in the flags.
func (t *translator) setPredicate(o *op) {
	t.Move(rax, imm(compareFloats(o.size, 1, 0)))
	t.MoveIf(amd64.Below, rax, imm(compareFloats(o.size, 0, 1)))
	t.MoveIf(amd64.Equal, rax, imm(compareFloats(o.size, 0, 0)))
	t.MoveIf(amd64.Parity, rax, imm(compareFloats(o.size, 0, math.NaN())))
	t.set(o.dst, rax, imm(0))
}
