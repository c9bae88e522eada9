package engine

import "math"

// magnitude orders doubles by their absolute values, with NaNs last.
func magnitude(x float64) uint64 { return math.Float64bits(x) << 1 }

// infinity is the magnitude of either.
const infinity = 0x7ff << 53

// isRoutine leaves NaN bits, infinities under fast-math flags and unknown rounding to the general path.
func (m *Machine) isRoutine(o *op, a, b *Value, result float64) bool {
	return a.Tag|b.Tag|m.floatGate == 0 && magnitude(result) < o.x
}

// admits checks the operands of a quotient or a comparison, whose result can hide an infinity.
func (o *op) admits(x, y float64) bool {
	return o.flags == 0 || max(magnitude(x), magnitude(y)) < infinity
}

// holds reports whether x is well within the range of the integer that o converts it to.
func (o *op) holds(x float64) bool {
	return magnitude(x) < magnitude(o.integerLimit()) && math.Float64bits(x)>>63&uint64(o.size) == 0
}

func (o *op) integerLimit() float64 { return float64(int64(o.x >> (1 - o.size&1) &^ (1 << 63))) }

func (o *op) singleResult(a, b *Value) float32 {
	switch x, y := single(a), single(b); o.code {
	case opAdd32:
		return x + y
	case opSub32:
		return x - y
	case opMul32:
		return x * y
	case opDiv32:
		return x / y
	}
	return float32(double(a))
}

func double(v *Value) float64 { return math.Float64frombits(v.Bits) }
func single(v *Value) float32 { return math.Float32frombits(uint32(v.Bits)) }

// compareFloats applies a predicate, whose bits stand for equal, greater, less and unordered.
func compareFloats(pred uint8, a, b float64) uint64 {
	outcome := bit(a == b) | bit(a > b)<<1 | bit(a < b)<<2
	return bit(uint64(pred)&outcome != 0 || outcome == 0 && pred&8 != 0)
}
