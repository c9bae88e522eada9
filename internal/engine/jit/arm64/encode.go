// Package arm64 assembles and runs the instructions of package asm on AArch64.
package arm64

import (
	"encoding/binary"
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
)

// An Assembler is an [asm.Assembler]. The zero value is ready to use.
type Assembler struct{ asm.Buffer }

// A register is a number in an instruction. Those of package asm are X0 to X13, in order.
type register = uint32

// The registers that one instruction of package asm uses on its way.
const (
	spare        register = 14
	destination  register = 15 // an operand in memory that is written back, or the high half of a product
	source       register = 16 // an operand that is in memory or immediate
	place        register = 17 // an address that needs computing
	zero         register = 31
	floatOperand register = 31 // among the floating-point registers
)

// A call leaves its return address in link. That of Go's call is kept in wayOut.
const link, wayOut register = 30, 19

func number(r asm.Reg) register { return register(r - asm.T0) }

var conditions = [...]uint32{
	asm.Equal: 0x0, asm.Negative: 0x4, asm.Below: 0x3, asm.Above: 0x8, asm.Less: 0xb, asm.Greater: 0xc,
	asm.Carry: 0x2, asm.Overflow: 0x6, asm.TooLarge: 0x1, asm.Unordered: 0x6,
}

func condition(c asm.Cond) uint32 { return conditions[c&^1] ^ uint32(c&1) }

// The instructions, on 64 bits, without their operands.
const (
	add, addFlags, subtract, subtractFlags = 0x8b000000, 0xab000000, 0xcb000000, 0xeb000000
	andFlags, or, xor                      = 0xea000000, 0xaa000000, 0xca000000
	immediateForm                          = 0x1a000000 // flips an add or a subtract to its form with 12 bits

	moveZero, moveNot, moveKeep = 0xd2800000, 0x92800000, 0xf2800000
	selectIf, incrementUnless   = 0x9a800000, 0x9a800400
	signedField, unsignedField  = 0x93400000, 0xd3400000

	multiply, multiplySubtract   = 0x9b007c00, 0x9b008000
	signedHigh, unsignedHigh     = 0x9b407c00, 0x9bc07c00
	signedDivide, unsignedDivide = 0x9ac00c00, 0x9ac00800
	shiftByRegister              = 0x9ac02000

	reverseBits, reverseBytes, leadingZeros = 0xdac00000, 0xdac00c00, 0xdac01000

	jump, jumpIf, jumpTo, call, returnTo = 0x14000000, 0x54000000, 0xd61f0000, 0xd63f0000, 0xd65f0000
)

// What a transfer does.
const (
	store, load = 0, 1 << 22
	ofFloat     = 1 << 26
)

func (a *Assembler) emit(instruction uint32) {
	a.Text = binary.LittleEndian.AppendUint32(a.Text, instruction)
}

// op emits an instruction that computes d from n and m.
func (a *Assembler) op(instruction uint32, d, n, m register) { a.emit(instruction | m<<16 | n<<5 | d) }

// Bytes returns the code, with every use of a label resolved. A conditional jump reaches 1 MiB.
func (a *Assembler) Bytes() ([]byte, bool) {
	for field, distance := range a.Uses() {
		instruction, words := binary.LittleEndian.Uint32(field), distance/4+1
		width, at := 19, 5
		if instruction == jump {
			width, at = 26, 0
		}
		if words < -1<<(width-1) || words >= 1<<(width-1) {
			return nil, false
		}
		binary.LittleEndian.PutUint32(field, instruction|uint32(words)&(1<<width-1)<<at)
	}
	return a.Text, true
}

// constant builds a value from its 16-bit parts, starting from all zeros or all ones.
func (a *Assembler) constant(d register, value uint64) {
	instruction, filler := uint32(moveZero), uint16(0)
	if bits.OnesCount64(value) > 32 {
		instruction, filler = moveNot, 0xffff
	}
	for i := range uint32(4) {
		part := uint16(value >> (16 * i))
		switch {
		case part == filler && (i > 0 || value != 0 && ^value != 0):
			continue
		case instruction == moveNot:
			part = ^part
		}
		a.emit(instruction | i<<21 | uint32(part)<<5 | d)
		instruction = moveKeep
	}
}

// inRegister returns the register that holds an operand, which is spare unless the operand is one.
func (a *Assembler) inRegister(operand asm.Operand, spare register) register {
	switch operand := operand.(type) {
	case asm.Reg:
		return number(operand)
	case asm.Imm:
		a.constant(spare, uint64(operand))
	case asm.Mem:
		a.transfer(load, 8, spare, operand)
	}
	return spare
}

// transfer loads or stores size bytes.
func (a *Assembler) transfer(kind uint32, size int, r register, m asm.Mem) {
	const byOffset, byRegister = 0x39000000, 0x38206800
	kind |= uint32(bits.TrailingZeros(uint(size))) << 30
	base, offset := number(m.Base), int(m.Offset)
	if m.Scaled != 0 {
		a.op(add|uint32(m.Shift)<<10, place, base, number(m.Scaled))
		base = place
	}
	if offset >= 0 && offset%size == 0 && offset/size < 1<<12 {
		a.op(byOffset|kind|uint32(offset/size)<<10, r, base, 0)
		return
	}
	a.constant(spare, uint64(offset))
	a.op(byRegister|kind, r, base, spare)
}

// arithmetic emits an add or a subtract of an operand, as an immediate if it fits.
func (a *Assembler) arithmetic(instruction uint32, d, n register, operand asm.Operand) {
	if i, ok := operand.(asm.Imm); ok && i < 1<<12 {
		a.op(instruction^immediateForm|uint32(i)<<10, d, n, 0)
		return
	}
	a.op(instruction, d, n, a.inRegister(operand, source))
}
