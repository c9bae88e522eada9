package engine

import (
	"math/bits"
	"unsafe"

	"github.com/globalopt/globalopt/internal/ir"
)

// An op is one step of register code. Unless its opcode says otherwise, it computes dst from a and
// b, x is the mask of the result's width, and shift is 64 less the operands' width.
type op struct {
	code  opcode
	shift uint8
	size  uint8
	flags opFlags

	dst, a, b register
	t, f      int32
	x         uint64
}

// A register is a byte offset into a frame's registers.
type register uint32

const (
	opSize    = int32(unsafe.Sizeof(op{}))
	valueSize = uint64(unsafe.Sizeof(Value{}))
)

func registerAt(slot int32) register { return register(uint64(slot) * valueSize) }

// in returns the register. The compiler only makes offsets within the frame, so the dispatch loop
// can do without the bounds check on each of three operands.
func (r register) in(regs unsafe.Pointer) *Value { return (*Value)(unsafe.Add(regs, r)) }

// plus returns the op that is n bytes on. Code ends with an op that never continues.
func (o *op) plus(n int32) *op { return (*op)(unsafe.Add(unsafe.Pointer(o), n)) }

type opcode uint8

const (
	opSlow opcode = iota // run the general path

	opMove
	opAdd
	opAddChecked
	opSub // also of two pointers into one object
	opSubChecked
	opMul
	opMulChecked
	opScale // a*k + c, for a within a range; see [scaling]
	opUDiv
	opURem
	opSDiv
	opSRem
	opShl
	opLShr
	opAShr
	opAnd
	opOr // x has the bits that must not be set in both
	opXor
	opTrunc // a & x
	opZExt  // a, which must not exceed x
	opSExt

	opAddWide // on pairs of registers
	opMulWide

	opEqual // size is 1 to negate
	opLess  // unsigned; x is the sign bit if both signs must agree
	opLessSigned
	opClear // a & b == 0

	opSelect      // register t if a, else register f
	opSelectEqual // if a == b
	opSelectLess  // if a < b; x is the sign bit if they are signed
	opSelectClear // if a & b == 0

	opOffset // a + t
	opIndex  // a + b*f + t, with b sign-extended

	opAlloca    // x bytes, aligned to 1<<size
	opLoad      // size bytes at a + t
	opLoadIndex // at the address that opIndex gives
	opStore     // stores register dst
	opStoreIndex

	opAdd64 // a result must be smaller than x, as [magnitude] orders them
	opSub64
	opMul64
	opDiv64
	opAdd32
	opSub32
	opMul32
	opDiv32
	opCompare64 // size is the predicate
	opCompare32
	opIntTo64 // a must have no bit of x
	opIntTo32
	op64ToInt // size is 1 if the result is unsigned
	op32ToInt
	op32To64
	op64To32

	opMoveAndJump // a move that runs straight on into the opJump after it
	opJump        // goes t bytes on and charges x steps
	opBranch      // goes t bytes on if a, else f; the halves of dst are their steps
	opBranchEqual
	opBranchLess
	opBranchLessSigned
	opBranchClear // if a & b == 0

	opCountEqual // an add that runs straight on into the opBranchEqual after it
	opCountLess
	opCountLessSigned

	opSwitch   // t indexes function.switches
	opCall     // calls a; t indexes function.sites
	opShortcut // a call to an intrinsic that is a function of plain words
	opCopy     // a call to llvm.memcpy: dst bytes from b to a
	opReturn
)

type opFlags uint8

const (
	noSignedWrap opFlags = 1 << iota
	noUnsignedWrap
	exact
	finite // a float op's operands must be
	normal // nor may they or the result be so small that the target may flush them to zero
)

func flagsOf(in *ir.Inst) (flags opFlags) {
	if in.Flags&ir.NSW != 0 {
		flags |= noSignedWrap
	}
	if in.Flags&ir.NUW != 0 {
		flags |= noUnsignedWrap
	}
	if in.Flags&ir.Exact != 0 {
		flags |= exact
	}
	return flags
}

func (o *op) signed(v uint64) int64 { return int64(v<<(o.shift&63)) >> (o.shift & 63) }

// addWraps reports whether r = a + b breaks the op's flags. Rearranged, it serves subtraction too.
func (o *op) addWraps(a, b, r uint64) bool {
	return a|b|r > o.x>>1 && (o.flags&noUnsignedWrap != 0 && r < a || o.flags&noSignedWrap != 0 && (a^r)&(b^r) > o.x>>1)
}

// checkedProduct returns a * b if they are plain and keep to the op's flags.
// At the top of the word, a overflows as a word does.
func (o *op) checkedProduct(a, b Value) (product uint64, ok bool) {
	x, y := int64(a.Bits<<(o.shift&63)), o.signed(b.Bits)
	unsignedHigh, _ := bits.Mul64(uint64(x), b.Bits)
	high, low := bits.Mul64(uint64(x), uint64(y))
	signedHigh := int64(high) - x>>63&y - y>>63&x
	wraps := o.flags&noUnsignedWrap != 0 && unsignedHigh != 0 || o.flags&noSignedWrap != 0 && signedHigh != int64(low)>>63
	return low >> (o.shift & 63), plain(&a, &b) && !wraps
}

// truncates reports whether a keeps to the flags of an opTrunc.
func (o *op) truncates(a uint64) bool {
	if o.flags == noSignedWrap {
		return uint64(o.signed(a))+o.x>>1+1 <= o.x
	}
	return o.flags == 0 || a <= o.x>>(o.flags&noSignedWrap)
}

// counts reports whether a + b is a plain sum with no sign bit in sight, which no flag objects to.
func (o *op) counts(a, b *Value) bool { return plain(a, b) && a.Bits|b.Bits|(a.Bits+b.Bits) <= o.x>>1 }

func (o *op) shlWraps(a, n, r uint64) bool {
	return o.flags&noUnsignedWrap != 0 && r>>(n&63) != a || o.flags&noSignedWrap != 0 && o.signed(r)>>(n&63) != o.signed(a)
}

// comparable reports whether a and b order as their bits do: both plain, or into one object.
func (o *op) comparable(a, b *Value) bool {
	return a.Tag == b.Tag && (a.Tag == 0 && (a.Bits^b.Bits)&o.x == 0 || a.Tag&7 == pointerKind && o.signed(a.Bits|b.Bits) >= 0)
}

// equatable reports whether a and b are equal just if they are the same: as above, or one is null.
func equatable(a, b *Value) bool {
	return (a.Tag|b.Tag)&notAddress == 0 && (a.Tag == b.Tag || uint64(b.Tag)|b.Bits == 0)
}

const (
	pointerKind = 1 // the low bits of a pointer's tag
	notAddress  = 6 // the bits of a tag that are clear in plain values and pointers only
)

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
