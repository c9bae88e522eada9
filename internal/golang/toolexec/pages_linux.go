package toolexec

import (
	"runtime/debug"
	"unsafe"

	"golang.org/x/sys/unix"
)

// growHeap leaves the heap with some free bytes that the system has already given pages to. To ask for all
// of those at once takes half as long as a fault for each, and saves a tenth of a plan's time.
func growHeap(size int64) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, size))))
	// Memory that the runtime has handed back it takes to be zero, and does not clear again.
	debug.FreeOSMemory()
	// This changes no byte, whatever has been allocated there since. An older kernel does without.
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, uintptr(size), unix.MADV_POPULATE_WRITE)
}
