package engine

import (
	"math"
	"unsafe"

	"github.com/globalopt/globalopt/internal/amd64"
)

var machineFloatGate = field(machineReg, unsafe.Offsetof(Machine{}.floatGate))

func (t *translator) float(o *op) {
	const single, double = false, true
	t.stopUnlessPlain(o.a, o.b)
	if o.code != op64ToInt {
		t.stopWhen(machineFloatGate, amd64.NotEqual, imm(0))
	}
	switch o.code {
	case opAdd64, opSub64, opMul64, opDiv64:
		t.floatPair(o, amd64.FloatAdd+amd64.FloatOp(o.code-opAdd64), double)
		t.setDouble(o)
	case opAdd32, opSub32, opMul32, opDiv32:
		t.floatPair(o, amd64.FloatAdd+amd64.FloatOp(o.code-opAdd32), single)
		t.setSingle(o, math.Inf(1))
	case opCompare64, opCompare32:
		t.floatPair(o, amd64.FloatCompare, o.code == opCompare64)
		t.setPredicate(o)
	case op32To64:
		t.Float(amd64.FloatConvert, single, bitsAt(o.a))
		t.setDouble(o)
	case op64To32:
		t.Float(amd64.FloatConvert, double, bitsAt(o.a))
		t.setSingle(o, math.Inf(1))
	case opIntTo64:
		t.Move(rax, t.bits(o.a))
		t.signExtend(rax, o)
		t.Float(amd64.FloatFromInt, double, rax)
		t.setDouble(o)
	case op64ToInt:
		t.Move(rax, t.bits(o.a))
		t.stopUnlessSmaller(float64(int64(o.x >> 1)))
		t.Float(amd64.FloatLoad, double, bitsAt(o.a))
		t.Float(amd64.FloatTruncate, double, rax)
		t.mask(rax, o)
		t.set(o.dst, rax, imm(0))
	}
}

func (t *translator) floatPair(o *op, operation amd64.FloatOp, double bool) {
	t.Float(amd64.FloatLoad, double, bitsAt(o.a))
	t.Float(operation, double, bitsAt(o.b))
}

// stopUnlessSmaller checks the magnitude of the double in RAX. Without their signs, doubles order
// as their bits do, with NaNs last.
func (t *translator) stopUnlessSmaller(limit float64) {
	t.Do(amd64.Add, rax, rax)
	t.stopWhen(rax, amd64.Below.Not(), imm(math.Float64bits(limit)<<1))
}

// setDouble and setSingle leave a result that is not finite to the general path; see [Machine.isRoutine].
func (t *translator) setDouble(o *op) {
	t.Float(amd64.FloatBits, true, rax)
	t.stopUnlessSmaller(math.Inf(1))
	t.Float(amd64.FloatStore, true, bitsAt(o.dst))
	t.Store(8, tagAt(o.dst), imm(0))
}

func (t *translator) setSingle(o *op, limit float64) {
	t.Float(amd64.FloatBits, false, rax)
	t.Move(rcx, rax)
	t.Do(amd64.And, rcx, imm(math.MaxInt32))
	t.stopWhen(rcx, amd64.Below.Not(), imm(math.Float32bits(float32(limit))))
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
