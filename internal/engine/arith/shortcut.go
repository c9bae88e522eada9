package arith

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// A Shortcut computes the common cases of a scalar intrinsic on plain words, rounding to nearest.
// second is the flag of an overflow intrinsic. If it reports false, the intrinsic's model decides.
type Shortcut func(a, b, c uint64) (first, second uint64, ok bool)

// ShortcutFor returns the shortcut for a call in a function with the given attributes, or nil.
func (t Target) ShortcutFor(in *ir.Inst, caller ir.FuncAttrs) Shortcut {
	callee, ok := in.Callee().(*ir.Global)
	args := in.CallArgs()
	if !ok || in.Op != ir.OpCall || len(args) == 0 || len(args) > 3 || !strings.HasPrefix(callee.Name, "llvm.") {
		return nil
	}
	typ := args[0].Type()
	if slices.ContainsFunc(args, func(arg ir.Value) bool { return !arg.Type().Equal(typ) && !arg.Type().Equal(ir.I1) }) {
		return nil
	}
	name := strings.TrimPrefix(callee.Name[:strings.LastIndexByte(callee.Name, '.')], "llvm.")
	switch smallInt := typ.Kind == ir.IntKind && typ.Bits <= 64; {
	case smallInt && in.Typ.Equal(ir.StructOf(typ, ir.I1)):
		return overflowShortcut(name, uint(64-typ.Bits))
	case !in.Typ.Equal(typ):
	case smallInt:
		return intShortcut(name, uint64(typ.Bits))
	case !t.IsPlainIEEE() || t.MayRoundOtherwise(in, caller):
	case typ.Equal(ir.Double):
		return doubleShortcut(t.unlessTiny(floatFunction(name, t.FusionOf(caller, typ), false), 0x1p-1022))
	case typ.Equal(ir.Float):
		return singleShortcut(t.unlessTiny(floatFunction(name, t.FusionOf(caller, typ), true), 0x1p-126))
	}
	return nil
}

func intShortcut(name string, width uint64) Shortcut {
	spare, sign := 64-width, uint64(1)<<(width-1)
	mask := ^uint64(0) >> spare
	switch name {
	case "ctpop":
		return func(a, _, _ uint64) (uint64, uint64, bool) { return uint64(bits.OnesCount64(a)), 0, true }
	case "ctlz":
		return func(a, _, _ uint64) (uint64, uint64, bool) { return width - uint64(bits.Len64(a)), 0, a != 0 }
	case "cttz":
		return func(a, _, _ uint64) (uint64, uint64, bool) { return uint64(bits.TrailingZeros64(a)), 0, a != 0 }
	case "bswap":
		return func(a, _, _ uint64) (uint64, uint64, bool) { return bits.ReverseBytes64(a) >> spare, 0, true }
	case "bitreverse":
		return func(a, _, _ uint64) (uint64, uint64, bool) { return bits.Reverse64(a) >> spare, 0, true }
	case "fshl":
		return func(a, b, n uint64) (uint64, uint64, bool) {
			return (a<<(n%width) | b>>(width-n%width)) & mask, 0, true
		}
	case "fshr":
		return func(a, b, n uint64) (uint64, uint64, bool) {
			return (a<<(width-n%width) | b>>(n%width)) & mask, 0, true
		}
	case "abs":
		return func(a, _, _ uint64) (uint64, uint64, bool) { return min(a, -a&mask), 0, a != sign }
	case "umin":
		return func(a, b, _ uint64) (uint64, uint64, bool) { return min(a, b), 0, true }
	case "umax":
		return func(a, b, _ uint64) (uint64, uint64, bool) { return max(a, b), 0, true }
	case "smin":
		return func(a, b, _ uint64) (uint64, uint64, bool) { return min(a^sign, b^sign) ^ sign, 0, true }
	case "smax":
		return func(a, b, _ uint64) (uint64, uint64, bool) { return max(a^sign, b^sign) ^ sign, 0, true }
	case "usub.sat":
		return func(a, b, _ uint64) (uint64, uint64, bool) { return a - min(a, b), 0, true }
	}
	return nil
}

// overflowShortcut moves the operands to the top of the word, where they overflow as words do.
func overflowShortcut(name string, spare uint) Shortcut {
	switch name {
	case "uadd.with.overflow":
		return func(a, b, _ uint64) (uint64, uint64, bool) {
			sum, carry := bits.Add64(a<<spare, b<<spare, 0)
			return sum >> spare, carry, true
		}
	case "usub.with.overflow":
		return func(a, b, _ uint64) (uint64, uint64, bool) {
			difference, borrow := bits.Sub64(a<<spare, b<<spare, 0)
			return difference >> spare, borrow, true
		}
	case "sadd.with.overflow":
		return func(a, b, _ uint64) (uint64, uint64, bool) {
			a, b = a<<spare, b<<spare
			return (a + b) >> spare, (a ^ (a + b)) & (b ^ (a + b)) >> 63, true
		}
	case "ssub.with.overflow":
		return func(a, b, _ uint64) (uint64, uint64, bool) {
			a, b = a<<spare, b<<spare
			return (a - b) >> spare, (a ^ b) & (a ^ (a - b)) >> 63, true
		}
	case "umul.with.overflow", "smul.with.overflow":
		// Only a product that fits under either reading of its operands.
		return func(a, b, _ uint64) (uint64, uint64, bool) {
			hi, lo := bits.Mul64(a<<spare, b)
			return lo >> spare, 0, hi == 0 && lo>>63 == 0
		}
	}
	return nil
}

// floatFunction returns an intrinsic in float64. For a float, rounding its result once more gives
// the right one. The explicit conversions keep the Go compiler from fusing.
func floatFunction(name string, fusion Fusion, single bool) func(x, y, z float64) float64 {
	var unary func(float64) float64
	switch name {
	case "fmuladd":
		switch {
		case fusion == Separate && single:
			return func(x, y, z float64) float64 { return float64(float32(x*y)) + z }
		case fusion == Separate:
			return func(x, y, z float64) float64 { return float64(x*y) + z }
		case fusion == Fused && single:
			return singleFMA
		case fusion == Fused:
			return math.FMA
		}
		return nil
	case "fabs":
		unary = math.Abs
	case "sqrt":
		unary = math.Sqrt
	case "floor":
		unary = math.Floor
	case "ceil":
		unary = math.Ceil
	case "trunc":
		unary = math.Trunc
	case "round":
		unary = math.Round
	default:
		return nil
	}
	return func(x, _, _ float64) float64 { return unary(x) }
}

// singleFMA declines, with a NaN, where rounding twice could do harm: at what looks like a tie
// between two floats, and among the subnormals.
func singleFMA(x, y, z float64) float64 {
	v := math.FMA(x, y, z)
	if math.Float64bits(v)<<35 == 1<<63 || v != 0 && math.Abs(v) < 0x1p-126 {
		return math.NaN()
	}
	return v
}

// unlessTiny makes f decline, with a NaN, where a value on its way may be flushed to zero.
func (t Target) unlessTiny(f func(x, y, z float64) float64, leastNormal float64) func(x, y, z float64) float64 {
	if f == nil || !t.LinkMayFlush {
		return f
	}
	// With a margin, since a float's product and result are not yet rounded.
	tiny := func(v float64) bool { return v != 0 && math.Abs(v) < 2*leastNormal }
	return func(x, y, z float64) float64 {
		if v := f(x, y, z); !tiny(x) && !tiny(y) && !tiny(z) && !tiny(x*y) && !tiny(v) {
			return v
		}
		return math.NaN()
	}
}

func doubleShortcut(f func(x, y, z float64) float64) Shortcut {
	if f == nil {
		return nil
	}
	return func(a, b, c uint64) (uint64, uint64, bool) {
		v := f(math.Float64frombits(a), math.Float64frombits(b), math.Float64frombits(c))
		return math.Float64bits(v), 0, math.Abs(v) <= math.MaxFloat64
	}
}

func singleShortcut(f func(x, y, z float64) float64) Shortcut {
	if f == nil {
		return nil
	}
	widen := func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }
	return func(a, b, c uint64) (uint64, uint64, bool) {
		v := f(widen(a), widen(b), widen(c))
		return uint64(math.Float32bits(float32(v))), 0, math.Abs(v) <= math.MaxFloat32
	}
}
