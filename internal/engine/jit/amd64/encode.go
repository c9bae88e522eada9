// Package amd64 assembles and runs the instructions of package asm on x86-64.
package amd64

import (
	"encoding/binary"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
)

// An Assembler is an [asm.Assembler]. The zero value is ready to use.
type Assembler struct{ asm.Buffer }

// Bytes returns the code, with every use of a label resolved.
func (a *Assembler) Bytes() ([]byte, bool) {
	for field, distance := range a.Uses() {
		binary.LittleEndian.PutUint32(field, uint32(distance))
	}
	return a.Text, true
}

// scratch holds an immediate that its instruction has no room for.
const scratch = asm.Fuel + 1

// numbers gives each register its encoding. Go keeps the stack pointer. It restores the frame
// pointer and R14 after a call to assembly, and its signal handler relies on neither.
var numbers = [...]byte{
	0: 4, // how an address says that it has no index

	asm.T0: 0, asm.T1: 1, asm.T2: 2, asm.T3: 8, asm.T4: 9, asm.T5: 10, // RAX, RCX, RDX, R8, R9, R10
	asm.State: 7, asm.Regs: 3, asm.Frame: 12, asm.Fuel: 6, // RDI, RBX, R12, RSI
	asm.Kept0: 14, asm.Kept1: 15, asm.Kept2: 13, asm.Kept3: 5,
	scratch: 11,
}

var conditions = [...]byte{
	asm.Equal: 0x4, asm.Negative: 0x8, asm.Below: 0x2, asm.Above: 0x7, asm.Less: 0xc, asm.Greater: 0xf,
	asm.Carry: 0x2, asm.Overflow: 0x0, asm.TooLarge: 0x0, asm.Unordered: 0xa,
}

func condition(c asm.Cond) byte { return conditions[c&^1] ^ byte(c&1) }

func fits8(i asm.Imm) bool  { return int64(i) == int64(int8(i)) }
func fits32(i asm.Imm) bool { return int64(i) == int64(int32(i)) }

func (a *Assembler) emit(bytes ...byte) { a.Text = append(a.Text, bytes...) }

func (a *Assembler) immediate(value asm.Imm, size int) {
	a.Text = binary.LittleEndian.AppendUint64(a.Text, uint64(value))[:len(a.Text)+size]
}

func (a *Assembler) distanceTo(l asm.Label) {
	a.immediate(0, 4)
	a.Use(l)
}

// A form is what precedes an instruction's operands.
type form struct {
	prefix byte   // or 0
	wide   bool   // the operands have 64 bits
	opcode uint16 // a two-byte opcode has 0x0f in its high byte
}

func wide(opcode uint16) form { return form{wide: true, opcode: opcode} }

const (
	rex     = 0x40
	rexWide = 0x48
)

// encode emits an instruction on a register's number, or an extension of the opcode, and a second operand.
func (a *Assembler) encode(f form, reg byte, operand asm.Operand) {
	const direct, offset8, offset32, hasIndexByte = 0xc0, 0x40, 0x80, 4
	var base byte
	m, inMemory := operand.(asm.Mem)
	switch operand := operand.(type) {
	case asm.FloatReg:
		base = byte(operand)
	case asm.Reg:
		base = numbers[operand]
	default:
		base = numbers[m.Base]
	}
	if f.prefix != 0 {
		a.emit(f.prefix)
	}
	index := numbers[m.Scaled]
	extension := rex | reg>>3<<2 | index>>3<<1 | base>>3
	if f.wide {
		extension |= rexWide
	}
	if a.emit(extension); f.opcode > 0xff {
		a.emit(byte(f.opcode >> 8))
	}
	a.emit(byte(f.opcode))
	mode, offsetSize := byte(offset32), 4
	if fits8(asm.Imm(m.Offset)) {
		mode, offsetSize = offset8, 1
	}
	switch field, base := reg&7<<3, base&7; {
	case !inMemory:
		a.emit(direct | field | base)
		return
	case m.Scaled == 0 && base != hasIndexByte:
		a.emit(mode | field | base)
	default:
		a.emit(mode|field|hasIndexByte, m.Shift<<6|index&7<<3|base)
	}
	a.immediate(asm.Imm(m.Offset), offsetSize)
}

// inRegister replaces an immediate with a register that holds it.
func (a *Assembler) inRegister(operand asm.Operand) asm.Operand {
	if i, ok := operand.(asm.Imm); ok {
		a.Move(scratch, i)
		return scratch
	}
	return operand
}
