package engine

import (
	"math"
	"strings"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
)

// shortcut is [Machine.tryShortcut] for the intrinsics that compilers make of everyday arithmetic.
// Leaving those to the dispatch loop made a loop of them 1.4 times as slow as with no machine code.
func (t *translator) shortcut(o *op) {
	in, site := t.fn.insts[t.pc], &t.fn.sites[o.t]
	name, _ := Intrinsic(in)
	typ := site.types[0]
	var args [3]register
	for i, slot := range site.args {
		args[i] = registerAt(slot)
		t.stopUnlessPlain(args[i])
	}
	t.stopWhen(machineFloatGate, amd64.NotEqual, imm(0))
	t.nextEvent(r8)
	lane := &op{dst: o.dst, a: args[0], b: args[1], shift: uint8(64 - typ.Bits), size: uint8(typ.Bits), x: lowBits(typ.Bits)}
	switch name = name[:strings.LastIndexByte(name, '.')]; name {
	case "umin", "umax", "smin", "smax":
		t.extreme(lane, name[0] == 's', name[1:] == "max")
	case "abs":
		t.absolute(lane)
	case "ctlz", "cttz":
		t.countZeros(lane, name == "ctlz")
	case "ctpop":
		t.countOnes(lane)
	case "bswap":
		t.Move(rax, t.bits(lane.a))
		t.SwapBytes(rax)
		t.setFromTop(lane)
	case "fshl", "fshr":
		t.funnelShift(lane, args[2], name == "fshl")
	case "uadd.with.overflow", "sadd.with.overflow":
		t.withOverflow(lane, amd64.Add, name[0] == 's')
	case "usub.with.overflow", "ssub.with.overflow":
		t.withOverflow(lane, amd64.Sub, name[0] == 's')
	case "fmuladd":
		if t.m.Target.FusionOf(t.fn.global.Attrs, typ) != arith.Separate {
			t.stop()
		}
		t.multiplyAdd(lane, args[2])
	default:
		t.stop()
	}
	t.Store(8, machineEvents, r8)
}

// nextEvent puts the number of the next event in r, and stops if that is the one to break at.
func (t *translator) nextEvent(r amd64.Reg) {
	t.Move(r, machineEvents)
	t.Do(amd64.Add, r, imm(1))
	t.stopWhen(r, amd64.Equal, field(machineReg, unsafe.Offsetof(Machine{}.stopAt)))
}

func (t *translator) setFromTop(o *op) {
	t.Shift(amd64.Right, rax, imm(o.shift))
	t.set(o.dst, rax, imm(0))
}

func (t *translator) extreme(o *op, signed, greatest bool) {
	second := amd64.Above
	if signed {
		second = amd64.Greater
	}
	if greatest {
		second = second.Not()
	}
	t.atTop(o)
	t.Do(amd64.Compare, rax, rcx)
	t.MoveIf(second, rax, rcx)
	t.setFromTop(o)
}

func (t *translator) absolute(o *op) {
	t.atTop(o)
	t.Move(rcx, imm(0))
	t.Do(amd64.Sub, rcx, rax)
	t.stopIf(amd64.Overflow)
	t.MoveIf(amd64.Greater, rax, rcx)
	t.setFromTop(o)
}

func (t *translator) countZeros(o *op, leading bool) {
	t.Move(rcx, t.bits(o.a))
	t.stopWhen(rcx, amd64.Equal, imm(0))
	if leading {
		t.HighestBit(rcx, rcx)
		t.Move(rax, imm(o.size-1))
		t.Do(amd64.Sub, rax, rcx)
	} else {
		t.LowestBit(rax, rcx)
	}
	t.set(o.dst, rax, imm(0))
}

// countOnes adds neighbouring bits, then pairs, then nibbles, then all bytes. Not every x86-64 has POPCNT.
func (t *translator) countOnes(o *op) {
	t.Move(rax, t.bits(o.a))
	for i, lowHalves := range []imm{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f} {
		t.Move(rcx, rax)
		t.Shift(amd64.Right, rcx, imm(1)<<i)
		t.Do(amd64.And, rax, lowHalves)
		t.Do(amd64.And, rcx, lowHalves)
		t.Do(amd64.Add, rax, rcx)
	}
	t.Multiply(rax, imm(0x0101010101010101))
	t.Shift(amd64.Right, rax, imm(56))
	t.set(o.dst, rax, imm(0))
}

// funnelShift covers a constant count, as in the rotations of a hash function.
func (t *translator) funnelShift(o *op, count register, left bool) {
	n, isConstant := t.bits(count).(imm)
	if n %= imm(o.size); !isConstant || n == 0 {
		t.stop()
		return
	}
	if !left {
		n = imm(o.size) - n
	}
	t.Move(rax, t.bits(o.a))
	t.Move(rcx, t.bits(o.b))
	t.Shift(amd64.Left, rax, n)
	t.Shift(amd64.Right, rcx, imm(o.size)-n)
	t.Do(amd64.Or, rax, rcx)
	t.mask(rax, o)
	t.set(o.dst, rax, imm(0))
}

func (t *translator) withOverflow(o *op, operation amd64.Arithmetic, signed bool) {
	overflow := amd64.Below
	if signed {
		overflow = amd64.Overflow
	}
	t.atTop(o)
	t.Do(operation, rax, rcx)
	t.Set(overflow, rdx)
	t.setFromTop(o)
	t.set(o.dst+registerAt(1), rdx, imm(0))
}

func (t *translator) multiplyAdd(o *op, addend register) {
	double := o.size == 64
	if t.m.Target.LinkMayFlush {
		o.flags |= normal
	}
	t.stopIfTiny(o, double, addend)
	if t.floatPair(o, amd64.FloatMul, double); o.flags&normal != 0 {
		t.Float(amd64.FloatBits, double, rax)
		t.stopIfTinyResult(o, double)
	}
	t.Float(amd64.FloatAdd, double, t.floatAt(addend))
	if o.x = infinity; !double {
		o.x = magnitude(math.MaxFloat32) // the shortcut declines a sum that only rounds down to this
	}
	t.setFloat(o, double)
}
