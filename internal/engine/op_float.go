package engine

import (
	"math"

	"github.com/globalopt/globalopt/internal/ir"
)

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
	return o.flags&finite == 0 || max(magnitude(x), magnitude(y)) < infinity
}

// The exponent of a float starts at these bits of its magnitude.
const doubleExponent, singleExponent = 53, 24

// isTiny64 and isTiny32 report whether a value is subnormal, or the least normal one, to which a
// subnormal result may have been rounded. The decrement makes zero huge.
func isTiny64(bits uint64) bool { return (bits<<1-1)>>doubleExponent == 0 }
func isTiny32(bits uint64) bool { return (uint32(bits)<<1-1)>>singleExponent == 0 }

// The mayFlush methods send an op on tiny values to the general path, if it must avoid them.
func (o *op) mayFlush64(a, b *Value, result float64) bool {
	return o.flags&normal != 0 && (isTiny64(a.Bits) || isTiny64(b.Bits) || isTiny64(math.Float64bits(result)))
}

func (o *op) mayFlush32(a, b *Value, result float32) bool {
	return o.flags&normal != 0 && (isTiny32(a.Bits) || isTiny32(b.Bits) || isTiny32(uint64(math.Float32bits(result))))
}

func (o *op) mayFlushNarrowed(a *Value, result float32) bool {
	return o.flags&normal != 0 && (isTiny64(a.Bits) || isTiny32(uint64(math.Float32bits(result))))
}

// CheckRelaxed refuses an instruction that has rounded, if the compiler is free to round it otherwise.
func (m *Machine) CheckRelaxed(in *ir.Inst) error {
	if m.Config.KeepRelaxed && len(m.frames) > 0 && m.Target.MayRoundOtherwise(in, m.Top().fn.global.Attrs) {
		return Refuse(Unsupported, "fast-math flags leave the last bits of this %s to the compiler; --math=rounded folds it", in.Op)
	}
	return nil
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
	default:
		return x / y
	}
}

func double(v *Value) float64 { return math.Float64frombits(v.Bits) }
func single(v *Value) float32 { return math.Float32frombits(uint32(v.Bits)) }

// compareFloats applies a predicate, whose bits stand for equal, greater, less and unordered.
func compareFloats(pred uint8, a, b float64) uint64 {
	outcome := bit(a == b) | bit(a > b)<<1 | bit(a < b)<<2
	return bit(uint64(pred)&outcome != 0 || outcome == 0 && pred&8 != 0)
}
