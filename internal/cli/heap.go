package cli

import (
	"math"
	"runtime/debug"
)

// leastHeap is what the command needs to work at all.
const leastHeap = 32 << 20

// affordableMemory lowers a memory budget to what the process's resource limits leave room for.
// Go cannot recover from running out, and code that is kept is better than a crash.
func affordableMemory(maxMemory uint64) uint64 {
	return min(maxMemory, max(addressSpaceLeft(), leastHeap)/3)
}

// limitHeap has garbage collected before the process outgrows three times the memory budget, and
// returns the function that lifts the limit. Live data takes at most twice the budget, but left
// alone the collector lets garbage grow to a multiple of that.
func limitHeap(maxMemory uint64, inputSize int) (lift func()) {
	const (
		headroom     = 2.375
		perInputByte = 24 // for the text, its index and the functions that are read from it
		// Little of a very large module is read, and what is allowed for would mostly be garbage.
		largeInput, perFurtherByte = 48 << 20, 8
	)
	forInput := perInputByte*float64(min(inputSize, largeInput)) + perFurtherByte*float64(max(inputSize-largeInput, 0))
	limit := max(headroom*float64(maxMemory), leastHeap) + forInput
	old := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(old, int64(min(limit, math.MaxInt64/2))))
	return func() { debug.SetMemoryLimit(old) }
}
