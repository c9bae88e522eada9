package arith

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/ir"
)

// These are prices in the engine's units of effort, for arithmetic that the host has no
// instruction for. They come on top of the price of any instruction on the general path.
const (
	SoftFloatEffort = 30  // one operation on a float that is wider than a double
	SoftRootEffort  = 500 // the square root of one
	bigIntEffort    = 40  // one operation on an integer of more than two words
)

// Effort returns the price of [Lane] on these operands.
func Effort(op ir.Op, from *ir.Type, a, b []uint64) uint64 {
	if op == ir.OpFRem {
		if format, ok := FormatOf(from); ok {
			return SpanEffort(format.FromWords(a...), format.FromWords(b...))
		}
	}
	switch isFloat := from.Kind == ir.FloatKind; {
	case isFloat && op == ir.OpFDiv && len(a) > 1:
		return 3 * SoftFloatEffort
	case isFloat && len(a) > 1:
		return SoftFloatEffort
	case len(a) > 2:
		return bigIntEffort
	}
	return 0
}

// SpanEffort returns the price of a remainder or a fused multiply-add, which may work through
// every bit between the exponents of its operands.
func SpanEffort(operands ...fold.Float) uint64 {
	effort := uint64(SoftFloatEffort)
	for _, x := range operands {
		_, exp := x.Frexp()
		effort += uint64(max(exp, -exp)) / 4
	}
	return effort
}
