package cformat

import "github.com/globalopt/globalopt/fold"

// A conversion between a float and decimal digits works on big numbers, so its time grows with the
// square of the exponent. These functions price it in the engine's units of effort.

// Effort returns the price of [Directive.AppendFloat].
func (d *Directive) Effort(x fold.Float) uint64 {
	_, exp := x.Frexp()
	places := uint64(max(exp, -exp) + x.Format().Precision())
	effort := places*places/128 + uint64(max(d.Precision, 0))
	if ToLower(d.Verb) == 'g' { // it may convert twice
		return 2 * effort
	}
	return effort
}

// parseEffort returns the price of rounding a number that has so many digits and trailing zeros.
func parseEffort(places int) uint64 {
	n := uint64(places)
	return 100 + 4*n + n*n/512
}
