package jit

import (
	"math"
	"strings"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/shape"
)

// intrinsics translates the calls that have a shortcut.
type intrinsics struct{ floats }

// shortcut is the dispatch loop's tryShortcut for the intrinsics that compilers make of everyday arithmetic.
// Leaving those to the dispatch loop made a loop of them 1.4 times as slow as with no machine code.
func (t intrinsics) shortcut(o *regcode.Op) {
	in, site := t.fn.Insts[t.pc], &t.fn.Sites[o.T]
	name, _ := regcode.Intrinsic(in)
	typ := site.Types[0]
	var args [3]regcode.Register
	for i, slot := range site.Args {
		args[i] = regcode.RegisterAt(slot)
		t.stopUnlessPlain(args[i])
	}
	t.stopIfGated()
	t.nextEvent(t4)
	lane := &regcode.Op{Dst: o.Dst, A: args[0], B: args[1], Shift: uint8(64 - typ.Bits), Size: uint8(typ.Bits), X: shape.Mask(typ.Bits)}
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
		t.Move(t0, t.bits(lane.A))
		t.SwapBytes(t0)
		t.setFromTop(lane)
	case "fshl", "fshr":
		t.funnelShift(lane, args[2], name == "fshl")
	case "uadd.with.overflow", "sadd.with.overflow":
		t.withOverflow(lane, asm.Add, name[0] == 's')
	case "usub.with.overflow", "ssub.with.overflow":
		t.withOverflow(lane, asm.Sub, name[0] == 's')
	case "fmuladd":
		if t.target.FusionOf(t.fn.Global.Attrs, typ) != arith.Separate {
			t.leave()
			return
		}
		t.multiplyAdd(lane, args[2])
	default:
		t.leave()
	}
	t.Store(8, stateEvents, t4)
}

func (t intrinsics) setFromTop(o *regcode.Op) {
	t.Shift(asm.Right, t0, imm(o.Shift))
	t.set(o.Dst, t0, imm(0))
}

func (t intrinsics) extreme(o *regcode.Op, signed, greatest bool) {
	second := asm.Above
	if signed {
		second = asm.Greater
	}
	if greatest {
		second = second.Not()
	}
	t.atTop(o)
	t.Do(asm.Compare, t0, t1)
	t.MoveIf(second, t0, t1)
	t.setFromTop(o)
}

func (t intrinsics) absolute(o *regcode.Op) {
	t.atTop(o)
	t.Move(t1, imm(0))
	t.Do(asm.Sub, t1, t0)
	t.stopIf(asm.Overflow)
	t.MoveIf(asm.Greater, t0, t1)
	t.setFromTop(o)
}

func (t intrinsics) countZeros(o *regcode.Op, leading bool) {
	t.Move(t1, t.bits(o.A))
	t.stopWhen(t1, asm.Equal, imm(0))
	if leading {
		t.HighestBit(t1, t1)
		t.Move(t0, imm(o.Size-1))
		t.Do(asm.Sub, t0, t1)
	} else {
		t.LowestBit(t0, t1)
	}
	t.set(o.Dst, t0, imm(0))
}

// countOnes adds neighbouring bits, then pairs, then nibbles, then all bytes. Not every x86-64 has POPCNT.
func (t intrinsics) countOnes(o *regcode.Op) {
	t.Move(t0, t.bits(o.A))
	for i, lowHalves := range []imm{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f} {
		t.Move(t1, t0)
		t.Shift(asm.Right, t1, imm(1)<<i)
		t.Do(asm.And, t0, lowHalves)
		t.Do(asm.And, t1, lowHalves)
		t.Do(asm.Add, t0, t1)
	}
	t.Multiply(t0, imm(0x0101010101010101))
	t.Shift(asm.Right, t0, imm(56))
	t.set(o.Dst, t0, imm(0))
}

// funnelShift covers a constant count, as in the rotations of a hash function, and any count of a usual width.
func (t intrinsics) funnelShift(o *regcode.Op, count regcode.Register, left bool) {
	n, isConstant := t.bits(count).(imm)
	if n %= imm(o.Size); !isConstant || n == 0 {
		t.funnelShiftBy(o, count, left)
		return
	}
	if !left {
		n = imm(o.Size) - n
	}
	t.Move(t0, t.bits(o.A))
	t.Move(t1, t.bits(o.B))
	t.Shift(asm.Left, t0, n)
	t.Shift(asm.Right, t1, imm(o.Size)-n)
	t.Do(asm.Or, t0, t1)
	t.mask(t0, o)
	t.set(o.Dst, t0, imm(0))
}

// funnelShiftBy shifts one operand by the count, and the other by one and then by the rest, so that no shift is by the whole width.
func (t intrinsics) funnelShiftBy(o *regcode.Op, count regcode.Register, left bool) {
	if o.Size&(o.Size-1) != 0 {
		t.leave()
		return
	}
	main, other, towards, away := o.A, o.B, asm.Left, asm.Right
	if !left {
		main, other, towards, away = o.B, o.A, asm.Right, asm.Left
	}
	t.Move(t1, t.bits(count))
	t.Do(asm.And, t1, imm(o.Size-1))
	t.Move(t0, t.bits(main))
	t.Shift(towards, t0, t1)
	t.Do(asm.Xor, t1, imm(o.Size-1))
	t.Move(t2, t.bits(other))
	t.Shift(away, t2, imm(1))
	t.Shift(away, t2, t1)
	t.Do(asm.Or, t0, t2)
	t.mask(t0, o)
	t.set(o.Dst, t0, imm(0))
}

func (t intrinsics) withOverflow(o *regcode.Op, operation asm.Arithmetic, signed bool) {
	overflow := unsignedOverflow(operation)
	if signed {
		overflow = asm.Overflow
	}
	t.atTop(o)
	t.Do(operation, t0, t1)
	t.Set(overflow, t2)
	t.setFromTop(o)
	t.set(o.Dst+regcode.RegisterAt(1), t2, imm(0))
}

func (t intrinsics) multiplyAdd(o *regcode.Op, addend regcode.Register) {
	double := o.Size == 64
	if t.target.LinkMayFlush {
		o.Flags |= regcode.Normal
	}
	t.stopIfTiny(o, double, addend)
	if t.floatPair(o, asm.FloatMul, double); o.Flags&regcode.Normal != 0 {
		t.Float(asm.FloatBits, double, t0)
		t.stopIfTinyResult(o, double)
	}
	t.Float(asm.FloatAdd, double, t.floatAt(addend))
	if o.X = regcode.Infinity; !double {
		o.X = regcode.Magnitude(math.MaxFloat32) // the shortcut declines a sum that only rounds down to this
	}
	t.setFloat(o, double)
}
