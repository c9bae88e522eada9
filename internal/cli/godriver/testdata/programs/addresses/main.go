// What a program can learn from addresses, and do with those that it keeps as numbers.
package main

import (
	"fmt"
	"os"
	"unsafe"
)

func blocks(sizes ...int) (list [][]byte) {
	for _, size := range sizes {
		list = append(list, make([]byte, size))
		list[len(list)-1][0] = 1
	}
	return list
}

// Each size comes twice, since one of a pair may be aligned by chance.
var (
	buffers    = blocks(24, 64, 64, 40, 500, 500, 1536, 1536, 4096, 4096, 4000, 40000, 40000)
	alignments = []uintptr{8, 64, 64, 16, 512, 512, 512, 512, 4096, 4096, 4096, 8192, 8192}
)

var (
	added, masked, wide [4]int

	base   = uintptr(unsafe.Pointer(&added))
	record = struct{ at uintptr }{uintptr(unsafe.Pointer(&masked))}
	number = uint64(uintptr(unsafe.Pointer(&wide)))
)

func init() { // kept: external-call
	n := min(os.Getpid(), 1)
	*(*int)(unsafe.Pointer(base + unsafe.Sizeof(n))) = n
	*(*int)(unsafe.Pointer(record.at &^ 1)) = 2 * n
	*(*int)(unsafe.Pointer(uintptr(number))) = 3 * n
}

var seen [3]int

func init() { seen[0] = added[1] }  // kept: shared-state
func init() { seen[1] = masked[0] } // kept: shared-state
func init() { seen[2] = wide[0] }   // kept: shared-state

func main() {
	for i, b := range buffers {
		fmt.Print(uintptr(unsafe.Pointer(&b[0]))%alignments[i], " ")
	}
	fmt.Println(seen)
}
