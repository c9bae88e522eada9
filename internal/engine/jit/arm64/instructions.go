package arm64

import "github.com/globalopt/globalopt/internal/engine/jit/asm"

// The methods in this file implement [asm.Assembler], which describes them.

func (a *Assembler) Move(dst asm.Reg, src asm.Operand) {
	if r := a.inRegister(src, number(dst)); r != number(dst) {
		a.op(or, number(dst), zero, r)
	}
}

func (a *Assembler) MoveIf(c asm.Cond, dst asm.Reg, src asm.Operand) {
	a.op(selectIf|condition(c)<<12, number(dst), a.inRegister(src, source), number(dst))
}

func (a *Assembler) Set(c asm.Cond, dst asm.Reg) {
	a.op(incrementUnless|condition(c.Not())<<12, number(dst), zero, zero)
}

func (a *Assembler) Load(size int, dst asm.Reg, src asm.Operand) {
	if m, inMemory := src.(asm.Mem); inMemory {
		a.transfer(load, size, number(dst), m)
		return
	}
	a.op(unsignedField|uint32(8*size-1)<<10, number(dst), number(src.(asm.Reg)), 0)
}

func (a *Assembler) Store(size int, dst asm.Mem, src asm.Operand) {
	r := zero
	if src != asm.Imm(0) {
		r = a.inRegister(src, source)
	}
	a.transfer(store, size, r, dst)
}

func (a *Assembler) Address(dst asm.Reg, m asm.Mem) {
	d, base := number(dst), number(m.Base)
	if m.Scaled != 0 {
		a.op(add|uint32(m.Shift)<<10, d, base, number(m.Scaled))
		base = d
	}
	if offset := int64(m.Offset); offset < 0 {
		a.arithmetic(subtract, d, base, asm.Imm(-offset))
	} else if offset > 0 || base != d {
		a.arithmetic(add, d, base, asm.Imm(offset))
	}
}

func (a *Assembler) Do(op asm.Arithmetic, dst, src asm.Operand) {
	d := a.inRegister(dst, destination)
	switch op {
	case asm.Compare:
		a.arithmetic(subtractFlags, zero, d, src)
		return
	case asm.Add:
		a.arithmetic(addFlags, d, d, src)
	case asm.Sub:
		a.arithmetic(subtractFlags, d, d, src)
	case asm.And:
		a.op(andFlags, d, d, a.inRegister(src, source))
	case asm.Or, asm.Xor: // which have no form that sets the flags
		a.op([...]uint32{asm.Or: or, asm.Xor: xor}[op], d, d, a.inRegister(src, source))
		a.op(andFlags, zero, d, d)
	}
	if m, inMemory := dst.(asm.Mem); inMemory {
		a.transfer(store, 8, d, m)
	}
}

func (a *Assembler) Test(r asm.Reg, mask asm.Operand) {
	a.op(andFlags, zero, number(r), a.inRegister(mask, source))
}

func (a *Assembler) Multiply(dst asm.Reg, src asm.Operand) {
	a.op(multiply, number(dst), number(dst), a.inRegister(src, source))
}

func (a *Assembler) MultiplySigned(dst asm.Reg, src asm.Operand) {
	const signOf = 2<<22 | 63<<10 // the second operand, shifted right by 63
	d, factor := number(dst), a.inRegister(src, source)
	a.op(signedHigh, destination, d, factor)
	a.op(multiply, d, d, factor)
	a.op(subtractFlags|signOf, zero, destination, d)
}

func (a *Assembler) MultiplyUnsigned(src asm.Operand) {
	low, high, factor := number(asm.T0), number(asm.T2), a.inRegister(src, source)
	a.op(unsignedHigh, destination, low, factor)
	a.op(multiply, low, low, factor)
	a.op(andFlags, high, destination, destination)
}

func (a *Assembler) Divide(signed bool, src asm.Reg) {
	instruction, dividend := uint32(unsignedDivide), number(asm.T0)
	if signed {
		instruction = signedDivide
	}
	a.op(instruction, destination, dividend, number(src))
	a.op(multiplySubtract|dividend<<10, number(asm.T2), destination, number(src))
	a.op(or, dividend, zero, destination)
}

func (a *Assembler) LowestBit(dst, src asm.Reg) {
	a.op(reverseBits, number(dst), number(src), 0)
	a.op(leadingZeros, number(dst), number(dst), 0)
}

func (a *Assembler) HighestBit(dst, src asm.Reg) {
	a.op(leadingZeros, number(dst), number(src), 0)
	a.op(xor, number(dst), number(dst), a.inRegister(asm.Imm(63), source))
}

func (a *Assembler) SwapBytes(r asm.Reg) { a.op(reverseBytes, number(r), number(r), 0) }

func (a *Assembler) Shift(d asm.Direction, r asm.Reg, count asm.Operand) {
	n, isConstant := count.(asm.Imm)
	switch r, n := number(r), uint32(n); {
	case !isConstant:
		kind := [...]uint32{asm.Left: 0, asm.Right: 1, asm.RightSigned: 2}[d]
		a.op(shiftByRegister|kind<<10, r, r, number(count.(asm.Reg)))
	case n == 0:
	case d == asm.Left: // a field move gives its rotation in place of a third register
		a.op(unsignedField|(63-n)<<10, r, r, 64-n)
	case d == asm.Right:
		a.op(unsignedField|63<<10, r, r, n)
	default:
		a.op(signedField|63<<10, r, r, n)
	}
}

func (a *Assembler) Jump(l asm.Label) {
	a.emit(jump)
	a.Use(l)
}

func (a *Assembler) JumpIf(c asm.Cond, l asm.Label) {
	a.emit(jumpIf | condition(c))
	a.Use(l)
}

func (a *Assembler) JumpTo(r asm.Reg) { a.op(jumpTo, 0, number(r), 0) }

func (a *Assembler) Call(r asm.Reg) { a.op(call, 0, number(r), 0) }

func (a *Assembler) TakeReturn(dst asm.Reg) { a.op(or, number(dst), zero, link) }

func (a *Assembler) ReturnTo(r asm.Reg) { a.op(returnTo, 0, number(r), 0) }

func (a *Assembler) Begin() { a.op(or, wayOut, zero, link) }

func (a *Assembler) Return() { a.op(returnTo, 0, wayOut, 0) }

func (a *Assembler) MoveFloat(dst asm.FloatReg, src asm.Operand) {
	const fromFloat, fromInteger = 0x1e604000, 0x9e670000
	switch src := src.(type) {
	case asm.FloatReg:
		a.op(fromFloat, register(dst), register(src), 0)
	case asm.Mem:
		a.transfer(load|ofFloat, 8, register(dst), src)
	default:
		a.op(fromInteger, register(dst), a.inRegister(src, source), 0)
	}
}

// floatInstructions are for singles. Bit 22 makes each the same for doubles.
var floatInstructions = [...]uint32{
	asm.FloatLoad: 0x1e204000, asm.FloatAdd: 0x1e202800, asm.FloatSub: 0x1e203800, asm.FloatMul: 0x1e200800,
	asm.FloatDiv: 0x1e201800, asm.FloatCompare: 0x1e202000, asm.FloatConvert: 0x1e22c000,
	asm.FloatFromInt: 0x9e220000, asm.FloatTruncate: 0x9e380000, asm.FloatBits: 0x1e260000,
}

func (a *Assembler) Float(op asm.FloatOp, double bool, operand asm.Operand) {
	const x = register(asm.X)
	instruction, size := floatInstructions[op], 4
	if double {
		// A conversion then goes to a single, and the bits to a whole register.
		instruction, size = instruction^1<<22^[...]uint32{asm.FloatConvert: 1 << 15, asm.FloatBits: 1 << 31}[op], 8
	}
	switch op {
	case asm.FloatStore:
		a.transfer(store|ofFloat, size, x, operand.(asm.Mem))
	case asm.FloatFromInt:
		a.op(instruction, x, number(operand.(asm.Reg)), 0)
	case asm.FloatTruncate, asm.FloatBits:
		a.op(instruction, number(operand.(asm.Reg)), x, 0)
	case asm.FloatLoad, asm.FloatConvert:
		a.op(instruction, x, a.inFloatRegister(operand, size), 0)
	default:
		a.op(instruction, x, x, a.inFloatRegister(operand, size))
	}
}

func (a *Assembler) inFloatRegister(operand asm.Operand, size int) register {
	if r, ok := operand.(asm.FloatReg); ok {
		return register(r)
	}
	a.transfer(load|ofFloat, size, floatOperand, operand.(asm.Mem))
	return floatOperand
}
