package toolexec

import (
	"runtime"
	"runtime/debug"
)

// Nearly all that planning allocates, it keeps, so to collect often is wasted work.
const (
	planningGCPercent = 100
	// A plan that replays most of its initializers takes between these many times the size of its packages.
	leastPerInputByte, mostPerInputByte = 3.5, 5.5
	mostHeapExpected                    = 1 << 30
)

// expectHeap prepares for what such a plan allocates, and has the first collection wait until it has taken more.
func expectHeap(inputSize int64) {
	debug.SetGCPercent(-1)
	expected := min(debug.SetMemoryLimit(-1), int64(mostPerInputByte*float64(inputSize)), mostHeapExpected)
	limit := debug.SetMemoryLimit(expected)
	growHeap(int64(float64(expected) * leastPerInputByte / mostPerInputByte))
	runtime.AddCleanup(new([2]*byte), func(limit int64) { // which follows that collection
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(planningGCPercent)
	}, limit)
}
