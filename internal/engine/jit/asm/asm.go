// Package asm is the small instruction set that register code is translated to. A package for each
// architecture implements it as an [Assembler].
//
// It has two-operand instructions on 64 bits, and flags. No memory is ever writable and executable at once.
package asm

// An Assembler collects the machine code of one function.
//
// Do, Test, the checked products and FloatCompare set the flags. Multiply, Divide, Shift, LowestBit
// and HighestBit leave them meaningless. All else keeps them.
type Assembler interface {
	NewLabel() Label
	Bind(Label)
	Offset(Label) int32
	Size() int
	// Bytes returns the finished code. It reports false if a jump is too far for the architecture.
	Bytes() (code []byte, ok bool)

	// Move sets a register, and MoveIf does so if the condition holds.
	Move(dst Reg, src Operand)
	MoveIf(c Cond, dst Reg, src Operand)
	// Set makes a register 1 if the condition holds, and otherwise 0.
	Set(c Cond, dst Reg)
	// Load reads the low 1, 2, 4 or 8 bytes of a register or of memory, and clears the rest of dst.
	Load(size int, dst Reg, src Operand)
	// Store writes the low 1, 2, 4 or 8 bytes of a register or an immediate.
	Store(size int, dst Mem, src Operand)
	// Address sets a register to the address of a place.
	Address(dst Reg, m Mem)

	// Do computes dst = dst op src. At most one of them is in memory.
	Do(op Arithmetic, dst, src Operand)
	// Test sets the flags from r & mask.
	Test(r Reg, mask Operand)
	// Multiply computes dst *= src. MultiplySigned also reports [TooLarge].
	Multiply(dst Reg, src Operand)
	MultiplySigned(dst Reg, src Operand)
	// MultiplyUnsigned puts T0 * src in T2:T0, and reports [TooLarge] if T2 is not zero.
	MultiplyUnsigned(src Operand)
	// Divide puts T0 / src in T0 and the remainder in T2. The quotient must exist.
	Divide(signed bool, src Reg)
	// LowestBit and HighestBit set dst to the index of that set bit of src. There must be one.
	LowestBit(dst, src Reg)
	HighestBit(dst, src Reg)
	SwapBytes(r Reg)
	// Shift shifts a register by an immediate or by T1, which is less than 64.
	Shift(d Direction, r Reg, count Operand)

	Jump(l Label)
	JumpIf(c Cond, l Label)
	// JumpTo goes to the address in a register.
	JumpTo(r Reg)
	// Call is JumpTo for code that starts with TakeReturn, which puts the address after the call in
	// a register. ReturnTo goes back there. The processor predicts such a pair better than two jumps.
	Call(r Reg)
	TakeReturn(dst Reg)
	ReturnTo(r Reg)
	// Begin is where Go comes in, and Return goes back to Go.
	Begin()
	Return()

	// MoveFloat sets the low 64 bits of a floating-point register.
	MoveFloat(dst FloatReg, src Operand)
	Float(op FloatOp, double bool, operand Operand)
}

// An Arithmetic is an operation on two integers.
type Arithmetic uint8

// The operations. Compare is Sub for the flags alone. After Or, And and Xor, only [Equal] and [Negative] mean anything.
const (
	Add Arithmetic = iota
	Sub
	Compare
	Or
	And
	Xor
)

// A Direction is a way to shift.
type Direction uint8

// The directions.
const (
	Left Direction = iota
	Right
	RightSigned
)

// A FloatOp is an instruction on [X]. All but FloatStore take a [FloatReg] in place of memory.
type FloatOp uint8

// The instructions, each for a double or a single. A single that they compute from singles with
// zeros above them has zeros above it too.
const (
	FloatLoad     FloatOp = iota // X = memory
	FloatStore                   // memory = X
	FloatAdd                     // X += memory
	FloatSub                     // X -= memory
	FloatMul                     // X *= memory
	FloatDiv                     // X /= memory
	FloatCompare                 // X with memory: Unordered, and if not that then Below, Equal or neither
	FloatConvert                 // X = memory, in the other precision
	FloatFromInt                 // X = a signed register
	FloatTruncate                // a signed register = X
	FloatBits                    // a register = X's bits
)
