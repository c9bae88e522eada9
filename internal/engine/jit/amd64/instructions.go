package amd64

import "github.com/globalopt/globalopt/internal/engine/jit/asm"

// The methods in this file implement [asm.Assembler], which describes them.

func (a *Assembler) Move(dst asm.Reg, src asm.Operand) {
	i, ok := src.(asm.Imm)
	switch {
	case src == dst:
	case !ok:
		a.encode(wide(0x8b), numbers[dst], src)
	case i>>32 == 0:
		a.emit(rex|numbers[dst]>>3, 0xb8|numbers[dst]&7)
		a.immediate(i, 4)
	default:
		a.emit(rexWide|numbers[dst]>>3, 0xb8|numbers[dst]&7)
		a.immediate(i, 8)
	}
}

func (a *Assembler) MoveIf(c asm.Cond, dst asm.Reg, src asm.Operand) {
	a.encode(wide(0x0f40|uint16(condition(c))), numbers[dst], a.inRegister(src))
}

func (a *Assembler) Set(c asm.Cond, dst asm.Reg) {
	a.encode(form{opcode: 0x0f90 | uint16(condition(c))}, 0, dst)
	a.Load(1, dst, dst)
}

func (a *Assembler) Load(size int, dst asm.Reg, src asm.Operand) {
	forms := [...]form{1: {opcode: 0x0fb6}, 2: {opcode: 0x0fb7}, 4: {opcode: 0x8b}, 8: wide(0x8b)}
	a.encode(forms[size], numbers[dst], src)
}

func (a *Assembler) Store(size int, dst asm.Mem, src asm.Operand) {
	f := [...]form{1: {opcode: 0x88}, 2: {prefix: 0x66, opcode: 0x89}, 4: {opcode: 0x89}, 8: wide(0x89)}[size]
	if i, ok := src.(asm.Imm); ok && fits32(i) {
		f.opcode += 0xc6 - 0x88
		a.encode(f, 0, dst)
		a.immediate(i, min(size, 4))
		return
	}
	a.encode(f, numbers[a.inRegister(src).(asm.Reg)], dst)
}

func (a *Assembler) Address(dst asm.Reg, m asm.Mem) { a.encode(wide(0x8d), numbers[dst], m) }

func (a *Assembler) Do(op asm.Arithmetic, dst, src asm.Operand) {
	i, isImm := src.(asm.Imm)
	m, isMem := src.(asm.Mem)
	extension := [...]byte{asm.Add: 0, asm.Or: 1, asm.And: 4, asm.Sub: 5, asm.Xor: 6, asm.Compare: 7}[op]
	switch {
	case isImm && fits8(i):
		a.encode(wide(0x83), extension, dst)
		a.immediate(i, 1)
	case isImm && fits32(i):
		a.encode(wide(0x81), extension, dst)
		a.immediate(i, 4)
	case isMem:
		a.encode(wide(uint16(extension)<<3|3), numbers[dst.(asm.Reg)], m)
	default:
		a.encode(wide(uint16(extension)<<3|1), numbers[a.inRegister(src).(asm.Reg)], dst)
	}
}

func (a *Assembler) Test(r asm.Reg, mask asm.Operand) {
	if i, ok := mask.(asm.Imm); ok && fits32(i) {
		a.encode(wide(0xf7), 0, r)
		a.immediate(i, 4)
		return
	}
	a.encode(wide(0x85), numbers[r], a.inRegister(mask))
}

func (a *Assembler) Multiply(dst asm.Reg, src asm.Operand) {
	a.encode(wide(0x0faf), numbers[dst], a.inRegister(src))
}

func (a *Assembler) MultiplySigned(dst asm.Reg, src asm.Operand) { a.Multiply(dst, src) }

func (a *Assembler) MultiplyUnsigned(src asm.Operand) { a.encode(wide(0xf7), 4, a.inRegister(src)) }

func (a *Assembler) Divide(signed bool, src asm.Reg) {
	if signed {
		a.emit(rexWide, 0x99) // RAX's sign into RDX
		a.encode(wide(0xf7), 7, src)
		return
	}
	a.Move(asm.T2, asm.Imm(0))
	a.encode(wide(0xf7), 6, src)
}

func (a *Assembler) LowestBit(dst, src asm.Reg) { a.encode(wide(0x0fbc), numbers[dst], src) }

func (a *Assembler) HighestBit(dst, src asm.Reg) { a.encode(wide(0x0fbd), numbers[dst], src) }

func (a *Assembler) SwapBytes(r asm.Reg) { a.emit(rexWide|numbers[r]>>3, 0x0f, 0xc8|numbers[r]&7) }

func (a *Assembler) Shift(d asm.Direction, r asm.Reg, count asm.Operand) {
	extension := [...]byte{asm.Left: 4, asm.Right: 5, asm.RightSigned: 7}[d]
	if count == asm.T1 {
		a.encode(wide(0xd3), extension, r)
	} else if i := count.(asm.Imm); i != 0 {
		a.encode(wide(0xc1), extension, r)
		a.immediate(i, 1)
	}
}

func (a *Assembler) Jump(l asm.Label) {
	a.emit(0xe9)
	a.distanceTo(l)
}

func (a *Assembler) JumpIf(c asm.Cond, l asm.Label) {
	a.emit(0x0f, 0x80|condition(c))
	a.distanceTo(l)
}

func (a *Assembler) JumpTo(r asm.Reg) { a.encode(form{opcode: 0xff}, 4, r) }

func (a *Assembler) Call(r asm.Reg) { a.encode(form{opcode: 0xff}, 2, r) }

func (a *Assembler) TakeReturn(dst asm.Reg) { a.emit(rex|numbers[dst]>>3, 0x58|numbers[dst]&7) }

func (a *Assembler) ReturnTo(r asm.Reg) {
	a.emit(rex|numbers[r]>>3, 0x50|numbers[r]&7)
	a.Return()
}

func (a *Assembler) Begin() {}

func (a *Assembler) Return() { a.emit(0xc3) }

func (a *Assembler) MoveFloat(dst asm.FloatReg, src asm.Operand) {
	if _, isFloat := src.(asm.FloatReg); isFloat {
		a.encode(form{opcode: 0x0f28}, byte(dst), src)
		return
	}
	a.encode(form{prefix: 0x66, wide: true, opcode: 0x0f6e}, byte(dst), a.inRegister(src))
}

func (a *Assembler) Float(op asm.FloatOp, double bool, operand asm.Operand) {
	const x, packedDouble = byte(asm.X), 0x66
	f := form{prefix: 0xf3, opcode: 0x0f00 | [...]uint16{
		asm.FloatLoad: 0x10, asm.FloatStore: 0x11, asm.FloatAdd: 0x58, asm.FloatSub: 0x5c, asm.FloatMul: 0x59, asm.FloatDiv: 0x5e,
		asm.FloatCompare: 0x2e, asm.FloatConvert: 0x5a, asm.FloatFromInt: 0x2a, asm.FloatTruncate: 0x2c, asm.FloatBits: 0x7e,
	}[op]}
	if double {
		f.prefix = 0xf2
	}
	switch op {
	case asm.FloatLoad:
		if _, isFloat := operand.(asm.FloatReg); isFloat { // a scalar move would keep X's upper bits, and wait for them
			a.MoveFloat(asm.X, operand)
			return
		}
	case asm.FloatCompare:
		if f.prefix = 0; double {
			f.prefix = packedDouble
		}
	case asm.FloatConvert, asm.FloatFromInt:
		a.emit(0x0f, 0x57, 0xc0) // clear X, or the instruction waits for its old value
		f.wide = op == asm.FloatFromInt
	case asm.FloatTruncate:
		f.wide = true
		a.encode(f, numbers[operand.(asm.Reg)], asm.X)
		return
	case asm.FloatBits:
		f.prefix, f.wide = packedDouble, double
	}
	a.encode(f, x, operand)
}
