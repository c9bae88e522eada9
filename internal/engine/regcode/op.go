package regcode

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/ir"
)

// An Op is one step of register code. Unless its opcode says otherwise, it computes Dst from A and
// B, X is the mask of the result's width, and Shift is 64 less the operands' width.
type Op struct {
	Code  Opcode
	Shift uint8
	Size  uint8
	Flags Flags

	Dst, A, B Register
	T, F      int32
	X         uint64
}

// A Register is a byte offset into a frame's registers.
type Register uint32

// The sizes of an op and of a register, in bytes.
const (
	OpSize    = int32(unsafe.Sizeof(Op{}))
	ValueSize = uint64(unsafe.Sizeof(Value{}))
)

// RegisterAt returns the register with an index in the frame.
func RegisterAt(slot int32) Register { return Register(uint64(slot) * ValueSize) }

// Slot returns the register's index in the frame.
func (r Register) Slot() int { return int(uint64(r) / ValueSize) }

// In returns the register within a frame. [Function.Verify] has checked the offset, so the dispatch
// loop can do without a bounds check on each of three operands.
func (r Register) In(regs unsafe.Pointer) *Value { return (*Value)(unsafe.Add(regs, r)) }

// An Opcode says what an [Op] does.
type Opcode uint8

// The opcodes.
const (
	Slow Opcode = iota // run the general path

	Move
	Add
	AddChecked
	Sub // also of two pointers into one object
	SubChecked
	Mul
	MulChecked
	Scale // A*k + c, for A within a range; see [Scaling]
	UDiv
	URem
	SDiv
	SRem
	Shl
	LShr
	AShr
	And
	Or // X has the bits that must not be set in both
	Xor
	Trunc // A & X
	ZExt  // A, which must not exceed X
	SExt

	AddWide // on pairs of registers
	MulWide

	Equal // Size is 1 to negate
	Less  // unsigned; X is the sign bit if both signs must agree
	LessSigned
	Clear // A & B == 0

	Select      // register T if A, else register F
	SelectEqual // if A == B
	SelectLess  // if A < B; X is the sign bit if they are signed
	SelectClear // if A & B == 0

	Offset // A + T
	Index  // A + B*F + T, with B sign-extended

	Alloca    // X bytes, aligned to 1<<Size
	Load      // Size bytes at A + T
	LoadIndex // at the address that Index gives
	Store     // stores register Dst
	StoreIndex

	Add64 // a result must be smaller than X, as [Magnitude] orders them
	Sub64
	Mul64
	Div64
	Add32
	Sub32
	Mul32
	Div32
	Compare64 // Size is the predicate
	Compare32
	IntToDouble // A must have no bit of X
	IntToSingle
	DoubleToInt // Size is 1 if the result is unsigned
	SingleToInt
	SingleToDouble
	DoubleToSingle

	MoveAndJump // a move that runs straight on into the Jump after it
	Jump        // goes T bytes on and charges X steps
	Branch      // goes T bytes on if A, else F; the halves of Dst are their steps
	BranchEqual
	BranchLess
	BranchLessSigned
	BranchClear // if A & B == 0

	CountEqual // an add that runs straight on into the BranchEqual after it
	CountLess
	CountLessSigned

	Switch   // T indexes Function.Switches
	Call     // calls A for a result of Size words; T indexes Function.Sites
	Shortcut // a call to an intrinsic that is a function of plain words
	Return   // Size words from A
)

// WritesDst reports whether Dst is where the op puts a result.
func (o *Op) WritesDst() bool {
	switch o.Code {
	case Slow, Store, StoreIndex, Switch, Return:
		return false
	case Call:
		return o.Size > 0
	}
	return o.Code < Jump || o.Code > BranchClear
}

// Narrows reports whether a Trunc drops bits. One that does not stands for a freeze.
func (o *Op) Narrows() bool { return o.X < ^uint64(0)>>(o.Shift&63) }

// Flags are the conditions under which an op's result is not poison.
type Flags uint8

// The flags.
const (
	NoSignedWrap Flags = 1 << iota
	NoUnsignedWrap
	Exact
	Finite // a float op's operands must be
	Normal // nor may they or the result be so small that the target may flush them to zero
)

func flagsOf(in *ir.Inst) (flags Flags) {
	if in.Flags&ir.NSW != 0 {
		flags |= NoSignedWrap
	}
	if in.Flags&ir.NUW != 0 {
		flags |= NoUnsignedWrap
	}
	if in.Flags&ir.Exact != 0 {
		flags |= Exact
	}
	return flags
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
