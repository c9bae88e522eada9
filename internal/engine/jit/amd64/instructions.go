package amd64

// Move sets a register.
func (a *Assembler) Move(dst Reg, src Operand) {
	i, ok := src.(Imm)
	switch {
	case !ok:
		a.encode(wide(0x8b), dst, src)
	case i>>32 == 0:
		a.emit(rex|byte(dst>>3), 0xb8|byte(dst&7))
		a.immediate(i, 4)
	default:
		a.emit(rexWide|byte(dst>>3), 0xb8|byte(dst&7))
		a.immediate(i, 8)
	}
}

// MoveIf sets a register if the condition holds.
func (a *Assembler) MoveIf(c Cond, dst Reg, src Operand) {
	a.encode(wide(0x0f40|uint16(c)), dst, a.inRegister(src))
}

// Set makes a register 1 if the condition holds, and otherwise 0.
func (a *Assembler) Set(c Cond, dst Reg) {
	a.encode(form{opcode: 0x0f90 | uint16(c)}, 0, dst)
	a.Load(1, dst, dst)
}

// Load reads the low 1, 2, 4 or 8 bytes of a register or of memory, and clears the rest of dst.
func (a *Assembler) Load(size int, dst Reg, src Operand) {
	forms := [...]form{1: {opcode: 0x0fb6}, 2: {opcode: 0x0fb7}, 4: {opcode: 0x8b}, 8: wide(0x8b)}
	a.encode(forms[size], dst, src)
}

// Store writes the low 1, 2, 4 or 8 bytes of a register or an immediate.
func (a *Assembler) Store(size int, dst Mem, src Operand) {
	f := [...]form{1: {opcode: 0x88}, 2: {prefix: 0x66, opcode: 0x89}, 4: {opcode: 0x89}, 8: wide(0x89)}[size]
	if i, ok := src.(Imm); ok && i.fits32() {
		f.opcode += 0xc6 - 0x88
		a.encode(f, 0, dst)
		a.immediate(i, min(size, 4))
		return
	}
	a.encode(f, a.inRegister(src).(Reg), dst)
}

// Address sets a register to the address of a place.
func (a *Assembler) Address(dst Reg, m Mem) { a.encode(wide(0x8d), dst, m) }

// AddressOf sets a register to the address of a label.
func (a *Assembler) AddressOf(dst Reg, l Label) {
	const fromNextInstruction = 5
	a.emit(rexWide|byte(dst>>3<<2), 0x8d, byte(dst&7<<3)|fromNextInstruction)
	a.distanceTo(l)
}

// An Arithmetic is an operation on two integers.
type Arithmetic uint8

// The operations. Compare is Sub for the flags alone.
const (
	Add     Arithmetic = 0
	Or      Arithmetic = 1
	And     Arithmetic = 4
	Sub     Arithmetic = 5
	Xor     Arithmetic = 6
	Compare Arithmetic = 7
)

// Do computes dst = dst op src. At most one of them is in memory.
func (a *Assembler) Do(op Arithmetic, dst, src Operand) {
	i, isImm := src.(Imm)
	m, isMem := src.(Mem)
	switch {
	case isImm && i.fits8():
		a.encode(wide(0x83), Reg(op), dst)
		a.immediate(i, 1)
	case isImm && i.fits32():
		a.encode(wide(0x81), Reg(op), dst)
		a.immediate(i, 4)
	case isMem:
		a.encode(wide(uint16(op)<<3|3), dst.(Reg), m)
	default:
		a.encode(wide(uint16(op)<<3|1), a.inRegister(src).(Reg), dst)
	}
}

// Test sets the flags from r & mask.
func (a *Assembler) Test(r Reg, mask Operand) {
	if i, ok := mask.(Imm); ok && i.fits32() {
		a.encode(wide(0xf7), 0, r)
		a.immediate(i, 4)
		return
	}
	a.encode(wide(0x85), r, a.inRegister(mask))
}

// Multiply computes dst *= src, and reports signed [Overflow].
func (a *Assembler) Multiply(dst Reg, src Operand) { a.encode(wide(0x0faf), dst, a.inRegister(src)) }

// MultiplyUnsigned puts RAX * src in RDX:RAX, and reports [Overflow] into RDX.
func (a *Assembler) MultiplyUnsigned(src Operand) { a.encode(wide(0xf7), 4, a.inRegister(src)) }

// Divide puts RAX / src in RAX and the remainder in RDX. It faults unless the quotient exists.
func (a *Assembler) Divide(signed bool, src Reg) {
	if signed {
		a.emit(rexWide, 0x99) // RAX's sign into RDX
		a.encode(wide(0xf7), 7, src)
		return
	}
	a.Move(RDX, Imm(0))
	a.encode(wide(0xf7), 6, src)
}

// LowestBit sets dst to the index of src's lowest set bit. There must be one.
func (a *Assembler) LowestBit(dst, src Reg) { a.encode(wide(0x0fbc), dst, src) }

// HighestBit is [Assembler.LowestBit] from the other end.
func (a *Assembler) HighestBit(dst, src Reg) { a.encode(wide(0x0fbd), dst, src) }

// SwapBytes reverses a register's eight bytes.
func (a *Assembler) SwapBytes(r Reg) { a.emit(rexWide|byte(r>>3), 0x0f, 0xc8|byte(r&7)) }

// A Direction is a way to shift.
type Direction uint8

// The directions.
const (
	Left        Direction = 4
	Right       Direction = 5
	RightSigned Direction = 7
)

// Shift shifts a register by an immediate or by RCX.
func (a *Assembler) Shift(d Direction, r Reg, count Operand) {
	if count == RCX {
		a.encode(wide(0xd3), Reg(d), r)
	} else if i := count.(Imm); i != 0 {
		a.encode(wide(0xc1), Reg(d), r)
		a.immediate(i, 1)
	}
}

// Jump goes to a label.
func (a *Assembler) Jump(l Label) {
	a.emit(0xe9)
	a.distanceTo(l)
}

// JumpIf goes to a label if the condition holds.
func (a *Assembler) JumpIf(c Cond, l Label) {
	a.emit(0x0f, 0x80|byte(c))
	a.distanceTo(l)
}

// JumpTo goes to the address in a register.
func (a *Assembler) JumpTo(r Reg) { a.encode(form{opcode: 0xff}, 4, r) }

// Return ends the [Run].
func (a *Assembler) Return() { a.emit(0xc3) }

// MoveFloat sets the low 64 bits of a floating-point register.
func (a *Assembler) MoveFloat(dst FloatReg, src Operand) {
	if _, isFloat := src.(FloatReg); isFloat {
		a.encode(form{opcode: 0x0f28}, Reg(dst), src)
		return
	}
	a.encode(form{prefix: 0x66, wide: true, opcode: 0x0f6e}, Reg(dst), a.inRegister(src))
}

// A FloatOp is an instruction on [X]. All but FloatStore take a [FloatReg] in place of memory.
type FloatOp uint8

// The instructions, each for a double or a single.
const (
	FloatLoad     FloatOp = iota // X = memory
	FloatStore                   // memory = X
	FloatAdd                     // X += memory
	FloatSub                     // X -= memory
	FloatMul                     // X *= memory
	FloatDiv                     // X /= memory
	FloatCompare                 // X with memory: Below, Equal or Above, or Parity with the first two
	FloatConvert                 // X = memory, in the other precision
	FloatFromInt                 // X = a signed register
	FloatTruncate                // a signed register = X
	FloatBits                    // a register = X's bits
)

// Float emits a floating-point instruction.
func (a *Assembler) Float(op FloatOp, double bool, operand Operand) {
	const x, packedDouble = Reg(X), 0x66
	f := form{prefix: 0xf3, opcode: 0x0f00 | [...]uint16{
		FloatLoad: 0x10, FloatStore: 0x11, FloatAdd: 0x58, FloatSub: 0x5c, FloatMul: 0x59, FloatDiv: 0x5e,
		FloatCompare: 0x2e, FloatConvert: 0x5a, FloatFromInt: 0x2a, FloatTruncate: 0x2c, FloatBits: 0x7e,
	}[op]}
	if double {
		f.prefix = 0xf2
	}
	switch op {
	case FloatLoad:
		if _, isFloat := operand.(FloatReg); isFloat { // a scalar move would keep X's upper bits, and wait for them
			a.MoveFloat(X, operand)
			return
		}
	case FloatCompare:
		if f.prefix = 0; double {
			f.prefix = packedDouble
		}
	case FloatConvert, FloatFromInt:
		a.emit(0x0f, 0x57, 0xc0) // clear X, or the instruction waits for its old value
		f.wide = op == FloatFromInt
	case FloatTruncate:
		f.wide = true
		a.encode(f, operand.(Reg), x)
		return
	case FloatBits:
		f.prefix, f.wide = packedDouble, double
	}
	a.encode(f, x, operand)
}
