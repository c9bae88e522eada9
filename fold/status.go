package fold

import "strings"

// A Status is the set of things that happened in an operation. Zero means an exact result.
type Status uint8

// The first five are the exceptions of IEEE 754, which come with a valid result.
const (
	Inexact      Status = 1 << iota // the result was rounded
	Underflow                       // it was rounded, and was below the normal range before that
	Overflow                        // it was rounded to an infinity
	DivideByZero                    // finite operands gave an exact infinity
	Invalid                         // there is no such number, or an operand is a signaling NaN

	Poison    // the result is poison; the value is what the operation gives without its [Flags]
	Undefined // the operation is undefined behaviour; the value is zero
	Unknown   // the target decides the result; the value is only one that it might give
)

// String lists the members, as in "inexact|overflow", or returns "exact".
func (s Status) String() string {
	var names []string
	for i, name := range [...]string{
		"inexact", "underflow", "overflow", "divide-by-zero", "invalid", "poison", "undefined", "unknown",
	} {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if names == nil {
		return "exact"
	}
	return strings.Join(names, "|")
}

func (s Status) when(condition bool) Status {
	if condition {
		return s
	}
	return 0
}

// Flags are promises about an integer operation. Breaking one gives [Poison].
// An operation ignores the flags that LLVM does not allow on it.
type Flags uint8

// The flags, named as in LLVM.
const (
	NSW      Flags = 1 << iota // no signed overflow
	NUW                        // no unsigned overflow
	Exact                      // a division or right shift loses no set bit
	Disjoint                   // the operands of an or share no set bit
	NonNeg                     // the operand of a zero extension is not negative
	SameSign                   // the operands of a comparison have the same top bit
)

// A Signedness says how to read an integer's top bit.
type Signedness bool

// The two readings.
const (
	Unsigned Signedness = false
	Signed   Signedness = true
)

// An Order is the result of a comparison. The values are the bits of LLVM's fcmp predicates, so
// a predicate is a set of them: x.Compare(y)&(Less|Equal) != 0 is "ole".
type Order uint8

// The results of a comparison.
const (
	Equal Order = 1 << iota
	Greater
	Less
	Unordered // an operand is a NaN
)

func orderOf(sign int) Order {
	switch {
	case sign < 0:
		return Less
	case sign > 0:
		return Greater
	}
	return Equal
}
