package fold

import "math"

// Floats and doubles of ordinary size take a short cut through the host's float64, on which Go
// promises IEEE 754. Each operation is converted explicitly, which forbids fusing it with the
// next. A double has over twice the bits of a float, so rounding twice does no harm.

// ordinary reports whether v is so far inside the range of doubles that no product of two such
// numbers, nor its rounding error, can leave it.
func ordinary(v float64) bool {
	v = math.Abs(v)
	return 0x1p-400 < v && v < 0x1p400
}

// onHost returns x as a float64, if it can take the short cut.
func (x Float) onHost(f Format) (v float64, ok bool) {
	switch {
	case x.format != f:
	case f == Double:
		v = math.Float64frombits(x.bits.lo)
	case f == Single:
		v = float64(math.Float32frombits(uint32(x.bits.lo)))
	}
	return v, ordinary(v)
}

func bothOnHost(x, y Float) (a, b float64, ok bool) {
	a, okA := x.onHost(x.format)
	b, okB := y.onHost(x.format)
	return a, b, okA && okB
}

// fromHost finishes the short cut, given the rounded result and the error of that rounding.
func (f Format) fromHost(v, residue float64) (_ Float, _ Status, ok bool) {
	if f == Double {
		return Float{f, uint128{lo: math.Float64bits(v)}}, Inexact.when(residue != 0), true
	}
	narrow, size := float32(v), math.Abs(v)
	status := Inexact.when(residue != 0 || float64(narrow) != v)
	return Float{f, uint128{lo: uint64(math.Float32bits(narrow))}}, status, 0x1p-125 < size && size < 0x1p127
}

func hostAdd(x, y Float) (_ Float, _ Status, ok bool) {
	a, b, ok := bothOnHost(x, y)
	if !ok {
		return x, 0, false
	}
	if math.Abs(a) < math.Abs(b) {
		a, b = b, a
	}
	sum := float64(a + b)
	return x.format.fromHost(sum, b-float64(sum-a))
}

func hostMul(x, y Float) (_ Float, _ Status, ok bool) {
	a, b, ok := bothOnHost(x, y)
	if !ok {
		return x, 0, false
	}
	product := float64(a * b)
	return x.format.fromHost(product, math.FMA(a, b, -product))
}

func hostDiv(x, y Float) (_ Float, _ Status, ok bool) {
	a, b, ok := bothOnHost(x, y)
	if !ok {
		return x, 0, false
	}
	quotient := float64(a / b)
	return x.format.fromHost(quotient, math.FMA(quotient, b, -a))
}
