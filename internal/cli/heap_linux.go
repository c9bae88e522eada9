package cli

import (
	"fmt"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// addressSpaceLeft returns how many more bytes the heap can take under `ulimit -v` and `ulimit -d`.
func addressSpaceLeft() uint64 {
	const reserve = 128 << 20 // the heap grows by 64 MiB at a time, and threads need stacks
	var mapped, data, other uint64
	if pages, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(pages), &mapped, &other, &other, &other, &other, &data)
	}
	left := uint64(math.MaxUint64)
	for resource, pages := range map[int]uint64{unix.RLIMIT_AS: mapped, unix.RLIMIT_DATA: data} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			left = min(left, limit.Cur-min(limit.Cur, pages*uint64(os.Getpagesize())+reserve))
		}
	}
	return left
}

// preferLargePages is for a new buffer that is about to be filled. A fault for each small page
// is an eighth of the time that a large module takes.
func preferLargePages(buffer []byte) {
	const largePage = 2 << 20
	if skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(buffer))) % largePage); skip+largePage <= len(buffer) {
		_ = unix.Madvise(buffer[skip:][:(len(buffer)-skip)&^(largePage-1)], unix.MADV_HUGEPAGE) // it is only advice
	}
}
