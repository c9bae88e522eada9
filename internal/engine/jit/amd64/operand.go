// Package amd64 assembles and runs the small part of x86-64 that the engine's hot functions need.
//
// Instructions work on 64 bits unless they take a size. Only arithmetic changes the flags.
// No memory is ever writable and executable at once.
package amd64

// An Operand is a [Reg], a [FloatReg], a [Mem] or an [Imm].
type Operand interface{ isOperand() }

// A Reg is a general register.
type Reg uint8

// The registers that code may use. Go keeps the stack and frame pointers, R14 and R15.
const (
	RAX Reg = 0
	RCX Reg = 1
	RDX Reg = 2
	RBX Reg = 3
	RSI Reg = 6
	RDI Reg = 7
	R8  Reg = 8
	R9  Reg = 9
	R10 Reg = 10
	R12 Reg = 12
	R13 Reg = 13

	noIndex Reg = 4  // how an address says that it has no index
	scratch Reg = 11 // holds an immediate that its instruction has no room for
)

// A FloatReg is a floating-point register.
type FloatReg uint8

// Code may use the registers from X to LastFloat. Go keeps the one after that zero.
const (
	X         FloatReg = 0
	LastFloat FloatReg = 14
)

// An Imm is a constant.
type Imm uint64

func (i Imm) fits8() bool  { return int64(i) == int64(int8(i)) }
func (i Imm) fits32() bool { return int64(i) == int64(int32(i)) }

// A Mem is a place in memory.
type Mem struct {
	base, index Reg
	shift       uint8
	offset      int32
}

// At returns the place that is offset bytes past where r points.
func (r Reg) At(offset int32) Mem { return Mem{base: r, index: noIndex, offset: offset} }

// Index returns the place that is index<<shift bytes past where r points. The shift is at most 3.
func (r Reg) Index(index Reg, shift uint8) Mem { return Mem{base: r, index: index, shift: shift} }

// Plus returns the place that is offset bytes past m.
func (m Mem) Plus(offset int32) Mem {
	m.offset += offset
	return m
}

func (Reg) isOperand()      {}
func (FloatReg) isOperand() {}
func (Imm) isOperand()      {}
func (Mem) isOperand()      {}

// A Cond is a condition on the flags. Below and Above are unsigned, Less and Greater signed.
type Cond uint8

// The conditions.
const (
	Overflow Cond = 0x0
	Below    Cond = 0x2 // or a carry
	Equal    Cond = 0x4 // or zero
	NotEqual Cond = 0x5
	Above    Cond = 0x7
	Negative Cond = 0x8
	Parity   Cond = 0xa // or unordered floats
	Less     Cond = 0xc
	Greater  Cond = 0xf
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }
