package toolexec

import (
	"runtime"
	"runtime/debug"
)

// Nearly all that planning allocates, it keeps, so to collect often is wasted work.
const (
	planningGCPercent = 100
	// A plan that replays most of its initializers takes about this many times the size of its packages.
	heapPerInputByte = 5
	mostHeapExpected = 1 << 30
)

// putOffCollection has the first one wait until the heap is as large as such a plan makes it.
func putOffCollection(inputSize int64) {
	debug.SetGCPercent(-1)
	limit := debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), heapPerInputByte*inputSize, mostHeapExpected))
	runtime.AddCleanup(new([2]*byte), func(limit int64) { // which follows that collection
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(planningGCPercent)
	}, limit)
}
