package memory

import "github.com/globalopt/globalopt/internal/memlayout"

// A Value is up to 64 bits and what is known about them. Bits past its width are zero.
type Value struct {
	Bits uint64
	Tag  Tag
}

// A Tag is a [Kind] and a payload. The zero Tag marks plain bits.
type Tag uint64

// A Kind says how to read a [Value].
type Kind uint8

// The kinds. Memory carries the payloads of Poison, Runtime and Derived without looking at them.
const (
	Plain     Kind = iota
	Pointer        // Bits is an offset into the tag's object
	Undefined      // some bits were never set; see [Value.UndefinedBits]
	Poison         // the result of an invalid operation
	Runtime        // known only when the program runs
	Derived        // a function of addresses that is not itself a pointer
	Mixed          // bytes from several values; see [Memory.Pieces]
)

const (
	kindBits = memlayout.KindBits

	// A pointer's tag is its kind, region, generation and slot, from the low bits up.
	regionShift     = memlayout.RegionShift
	generationShift = memlayout.GenerationShift
	slotShift       = memlayout.SlotShift
	lastGeneration  = 1<<(slotShift-generationShift) - 1
)

// NewTag returns a tag with a payload of up to 61 bits.
func NewTag(kind Kind, payload uint64) Tag { return Tag(payload<<kindBits) | Tag(kind) }

// Kind returns the tag's kind.
func (t Tag) Kind() Kind { return Kind(t & (1<<kindBits - 1)) }

// Payload returns what [NewTag] was given.
func (t Tag) Payload() uint64 { return uint64(t >> kindBits) }

// Region returns where a pointer's object lives, or lived.
func (t Tag) Region() Region { return Region(t >> regionShift & 3) }

func (t Tag) slot() uint64       { return uint64(t >> slotShift) }
func (t Tag) generation() uint64 { return uint64(t>>generationShift) & lastGeneration }

// Bits returns a plain value.
func Bits(bits uint64) Value { return Value{Bits: bits} }

// Kind returns the kind of v's tag.
func (v Value) Kind() Kind { return v.Tag.Kind() }

// IsNull reports whether v is plain zero.
func (v Value) IsNull() bool { return v == Value{} }

// Add returns the pointer n bytes past v.
func (v Value) Add(n uint64) Value { return Value{Bits: v.Bits + n, Tag: v.Tag} }

// Undef returns a value with no defined bit.
func Undef() Value { return PartlyDefined(0, ^uint64(0)) }

// PartlyDefined returns bits with those in mask undefined. The tag has room for one flag for the
// top four bits; unless all four are undefined they become zero, as any undefined bit may.
func PartlyDefined(bits, mask uint64) Value {
	bits &^= mask
	if mask>>60 != 15 {
		mask &= 1<<60 - 1
	}
	if mask == 0 {
		return Value{Bits: bits}
	}
	return Value{Bits: bits, Tag: NewTag(Undefined, mask)}
}

// UndefinedBits returns which bits of v are undefined. It may include bits past v's width.
func (v Value) UndefinedBits() uint64 {
	if v.Kind() != Undefined {
		return 0
	}
	return uint64(int64(v.Tag) >> kindBits)
}

// A Piece is one byte of a value.
type Piece struct {
	Of    Value
	Size  uint8 // of the whole value, in bytes
	Index uint8 // 0 is the least significant byte
}
