package engine

import "github.com/globalopt/globalopt/internal/engine/shape"

func lowBits(n int) uint64 { return shape.Mask(n) }

// SignExtend reads the low width bits as a two's complement number.
func SignExtend(bits uint64, width int) int64 {
	shift := 64 - min(width, 64)
	return int64(bits<<shift) >> shift
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
