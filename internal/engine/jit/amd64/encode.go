package amd64

import "encoding/binary"

// An Assembler collects machine code. The zero value is ready to use.
type Assembler struct {
	code   []byte
	labels []int32
	uses   []labelUse
}

// A Label is a place in the code. The zero Label is none.
type Label int32

type labelUse struct {
	end   int32 // of the instruction, whose last four bytes are the distance
	label Label
}

// NewLabel returns a label that [Assembler.Bind] must place.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, -1)
	return Label(len(a.labels))
}

// Bind places a label at the next instruction.
func (a *Assembler) Bind(l Label) { a.labels[l-1] = int32(len(a.code)) }

// Offset returns where a label was placed.
func (a *Assembler) Offset(l Label) int32 { return a.labels[l-1] }

// Size returns how many bytes the code has so far. Labels work within the first 2 GiB.
func (a *Assembler) Size() int { return len(a.code) }

// Bytes returns the code, with every use of a label resolved.
func (a *Assembler) Bytes() []byte {
	for _, use := range a.uses {
		if a.Offset(use.label) < 0 {
			panic("amd64: a label was never placed")
		}
		binary.LittleEndian.PutUint32(a.code[use.end-4:], uint32(a.Offset(use.label)-use.end))
	}
	return a.code
}

func (a *Assembler) emit(bytes ...byte) { a.code = append(a.code, bytes...) }

func (a *Assembler) immediate(value Imm, size int) {
	a.code = binary.LittleEndian.AppendUint64(a.code, uint64(value))[:len(a.code)+size]
}

func (a *Assembler) distanceTo(l Label) {
	a.immediate(0, 4)
	a.uses = append(a.uses, labelUse{int32(len(a.code)), l})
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

// encode emits an instruction on a register, or an extension of the opcode, and a second operand.
func (a *Assembler) encode(f form, reg Reg, operand Operand) {
	const direct, offset8, offset32, hasIndexByte = 0xc0, 0x40, 0x80, 4
	if r, isFloat := operand.(FloatReg); isFloat {
		operand = Reg(r)
	}
	m, inMemory := operand.(Mem)
	if !inMemory {
		m = operand.(Reg).At(0)
	}
	if f.prefix != 0 {
		a.emit(f.prefix)
	}
	extension := rex | byte(reg>>3<<2|m.index>>3<<1|m.base>>3)
	if f.wide {
		extension |= rexWide
	}
	if a.emit(extension); f.opcode > 0xff {
		a.emit(byte(f.opcode >> 8))
	}
	a.emit(byte(f.opcode))
	mode, offsetSize := byte(offset32), 4
	if Imm(m.offset).fits8() {
		mode, offsetSize = offset8, 1
	}
	switch field, base := byte(reg&7<<3), byte(m.base&7); {
	case !inMemory:
		a.emit(direct | field | base)
		return
	case m.index == noIndex && base != hasIndexByte:
		a.emit(mode | field | base)
	default:
		a.emit(mode|field|hasIndexByte, m.shift<<6|byte(m.index&7<<3)|base)
	}
	a.immediate(Imm(m.offset), offsetSize)
}

// inRegister replaces an immediate with a register that holds it.
func (a *Assembler) inRegister(operand Operand) Operand {
	if i, ok := operand.(Imm); ok {
		a.Move(scratch, i)
		return scratch
	}
	return operand
}
