package regcode

import "math"

// Magnitude orders doubles by their absolute values, with NaNs last.
func Magnitude(x float64) uint64 { return math.Float64bits(x) << 1 }

// Infinity is the magnitude of an infinity of either sign.
const Infinity = 0x7ff << 53

// The exponent of a float starts at these bits of its magnitude.
const DoubleExponent, SingleExponent = 53, 24

// IsTiny64 reports whether a double is subnormal, or the least normal one, to which a subnormal
// result may have been rounded. The decrement makes zero huge.
func IsTiny64(bits uint64) bool { return (bits<<1-1)>>DoubleExponent == 0 }

// IsTiny32 is [IsTiny64] for a single.
func IsTiny32(bits uint64) bool { return (uint32(bits)<<1-1)>>SingleExponent == 0 }

// IntegerLimit returns the magnitude from which a conversion to an integer takes the general path.
func (o *Op) IntegerLimit() float64 { return float64(int64(o.X >> (1 - o.Size&1) &^ (1 << 63))) }

// CompareFloats applies a predicate, whose bits stand for equal, greater, less and unordered.
func CompareFloats(pred uint8, a, b float64) uint64 {
	outcome := bit(a == b) | bit(a > b)<<1 | bit(a < b)<<2
	return bit(uint64(pred)&outcome != 0 || outcome == 0 && pred&8 != 0)
}
