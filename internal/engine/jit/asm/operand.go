package asm

// An Operand is a [Reg], a [FloatReg], a [Mem] or an [Imm].
type Operand interface{ isOperand() }

// A Reg is a general register.
type Reg uint8

// The registers. Code starts with the last four set, and with an address in T2.
const (
	T0 Reg = iota + 1
	T1
	T2
	T3
	T4
	T5
	Kept0
	Kept1
	Kept2
	Kept3

	State
	Regs
	Frame
	Fuel
)

// A FloatReg is a floating-point register.
type FloatReg uint8

// Code may use the registers from X to LastFloat.
const (
	X         FloatReg = 0
	LastFloat FloatReg = 14
)

// An Imm is a constant.
type Imm uint64

// A Mem is the place at Base + Scaled<<Shift + Offset.
type Mem struct {
	Base, Scaled Reg // Scaled is 0 if there is none
	Shift        uint8
	Offset       int32
}

// At returns the place that is offset bytes past where r points.
func (r Reg) At(offset int32) Mem { return Mem{Base: r, Offset: offset} }

// Index returns the place that is index<<shift bytes past where r points. The shift is at most 3.
func (r Reg) Index(index Reg, shift uint8) Mem { return Mem{Base: r, Scaled: index, Shift: shift} }

// Plus returns the place that is offset bytes past m.
func (m Mem) Plus(offset int32) Mem {
	m.Offset += offset
	return m
}

func (Reg) isOperand()      {}
func (FloatReg) isOperand() {}
func (Imm) isOperand()      {}
func (Mem) isOperand()      {}

// A Cond is a condition on the flags.
type Cond uint8

// The conditions. Each is followed by its opposite.
const (
	Equal     Cond = 2 * iota // or zero
	Negative                  // the result's top bit is set
	Below                     // unsigned, after a subtraction or a comparison
	Above                     // likewise
	Less                      // signed, likewise
	Greater                   // likewise
	Carry                     // unsigned overflow of an addition
	Overflow                  // signed overflow of an addition or a subtraction
	TooLarge                  // of a checked product
	Unordered                 // of two floats

	NotEqual = Equal + 1
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }
