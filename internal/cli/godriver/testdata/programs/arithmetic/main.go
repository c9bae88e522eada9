// Every operator and conversion on the edge values of every numeric type.
package main

import (
	"fmt"
	"math"
)

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr
}

var edges = []int64{0, 1, 2, 3, 7, 8, 31, 32, 63, 64, 127, 128, 255, 32767, 1 << 31, 1<<53 + 1, math.MaxInt64, -1, -2, -128, -32768, -1 << 31, math.MinInt64}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func integers[T integer]() (out []uint64) {
	for _, a := range edges {
		x := T(a)
		out = append(out, uint64(-x), uint64(^x), uint64(int8(x)), uint64(uint16(x)), uint64(x<<3), uint64(x>>5),
			math.Float64bits(float64(x)), uint64(math.Float32bits(float32(x))), uint64(len(string(rune(x)))))
		for _, b := range edges {
			y := T(b)
			out = append(out, uint64(x+y), uint64(x-y), uint64(x*y), uint64(x&y), uint64(x|y), uint64(x^y), uint64(x&^y),
				uint64(x<<uint64(b)), uint64(x>>uint8(b)), uint64(min(x, y)), uint64(max(x, y, 5)),
				bit(x < y), bit(x <= y), bit(x > y), bit(x >= y), bit(x == y), bit(x != y))
			if y != 0 {
				out = append(out, uint64(x/y), uint64(x%y))
			}
		}
	}
	return out
}

func floats[T float32 | float64]() (out []uint64) {
	values := []T{0, T(math.Copysign(0, -1)), 1, -1.5, 0.1, 2.5, 1e-40, 255.9, -3e9, 3e38}
	for _, x := range values {
		results := []T{-x, T(math.Floor(float64(x))), T(math.Ceil(float64(x))), T(math.Trunc(float64(x))), T(math.Sqrt(math.Abs(float64(x))))}
		if x < 1e18 {
			out = append(out, uint64(int64(x)))
		}
		if x >= 0 && x < 256 {
			out = append(out, uint64(uint8(x)))
		}
		for _, y := range values {
			results = append(results, x+y, x-y, T(float32(float64(x*y))), min(x, y), max(x, y))
			if x != 0 || y != 0 {
				results = append(results, x/y)
			}
			out = append(out, bit(x < y), bit(x >= y), bit(x == y))
		}
		for _, r := range results {
			out = append(out, math.Float64bits(float64(r)))
		}
	}
	return out
}

func complexes() []complex128 {
	a, b := complex(1.5, -2), complex64(complex(0.1, 3))
	c := complex128(b)
	return []complex128{a + c, a - c, -a, complex(imag(a), real(c)), complex(float64(bit(a == c)), float64(bit(a != c)))}
}

func logarithms() (out []float64) {
	for x := 1e-300; x < 1e300; x *= 1.7320509 {
		out = append(out, math.Log(x), math.Log2(x))
	}
	return out
}

var (
	logs     = logarithms()
	signed   = [][]uint64{integers[int8](), integers[int16](), integers[int32](), integers[int64](), integers[int]()}
	unsigned = [][]uint64{integers[uint8](), integers[uint16](), integers[uint32](), integers[uint64](), integers[uintptr]()}
	single   = floats[float32]()
	double   = floats[float64]()
	pairs    = complexes()
	special  = []float64{math.NaN(), math.Inf(-1)}
)

func main() {
	fmt.Println(logs, signed, unsigned, single, double, pairs, math.Float64bits(special[0]), special[1])
}
