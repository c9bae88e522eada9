package engine

import (
	"math"

	"github.com/globalopt/globalopt/internal/engine/regcode"
)

// isRoutine reports whether the host's result is sure to be the target's. It is not for a NaN, whose
// bits differ between processors, for an infinity under fast-math flags, or while the rounding mode is unknown.
func (m *core) isRoutine(o *op, a, b *Value, result float64) bool {
	return a.Tag|b.Tag|m.FloatGate == 0 && regcode.Magnitude(result) < o.X
}

// admits reports whether the operands are finite, if fast-math flags require that. A quotient or a
// comparison needs this check, because an infinite operand does not show in its result.
func (o *op) admits(x, y float64) bool {
	return o.Flags&regcode.Finite == 0 || max(regcode.Magnitude(x), regcode.Magnitude(y)) < regcode.Infinity
}

// The mayFlush methods send an op on tiny values to the general path, if it must avoid them.
func (o *op) mayFlush64(a, b *Value, result float64) bool {
	return o.Flags&regcode.Normal != 0 && (regcode.IsTiny64(a.Bits) || regcode.IsTiny64(b.Bits) || regcode.IsTiny64(math.Float64bits(result)))
}

func (o *op) mayFlush32(a, b *Value, result float32) bool {
	return o.Flags&regcode.Normal != 0 && (regcode.IsTiny32(a.Bits) || regcode.IsTiny32(b.Bits) || regcode.IsTiny32(uint64(math.Float32bits(result))))
}

func (o *op) mayFlushNarrowed(a *Value, result float32) bool {
	return o.Flags&regcode.Normal != 0 && (regcode.IsTiny64(a.Bits) || regcode.IsTiny32(uint64(math.Float32bits(result))))
}

// holds reports whether x is well within the range of the integer that o converts it to.
func (o *op) holds(x float64) bool {
	return regcode.Magnitude(x) < regcode.Magnitude((*regcode.Op)(o).IntegerLimit()) && math.Float64bits(x)>>63&uint64(o.Size) == 0
}

func (o *op) singleResult(a, b *Value) float32 {
	switch x, y := single(a), single(b); o.Code {
	case regcode.Add32:
		return x + y
	case regcode.Sub32:
		return x - y
	case regcode.Mul32:
		return x * y
	default:
		return x / y
	}
}

func double(v *Value) float64 { return math.Float64frombits(v.Bits) }
func single(v *Value) float32 { return math.Float32frombits(uint32(v.Bits)) }
