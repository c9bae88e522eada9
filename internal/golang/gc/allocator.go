package gc

import "slices"

const heapPage = 8192

// MaxDataAlignment is the most that the linker and the loader can be relied on to give data.
const MaxDataAlignment = 4096

// sizeClasses are the block sizes of the runtime's allocator. Larger blocks are whole pages.
var sizeClasses = [...]uint64{
	0, 8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352, 384,
	416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048, 2304, 2688,
	3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728, 10240, 10880, 12288,
	13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672, 32768,
}

// An Allocator predicts the runtime's allocator on a target with pointers of some size.
type Allocator struct{ PointerSize uint64 }

// block returns the size of the block that the runtime allocates for some bytes, and that of the
// header in it which comes before them.
func (a Allocator) block(bytes uint64, hasPointers bool) (size, header uint64) {
	const headerSize = 8
	if bytes > sizeClasses[len(sizeClasses)-1]-headerSize {
		return (bytes + heapPage - 1) / heapPage * heapPage, 0
	}
	if hasPointers && bytes > 8*a.PointerSize*a.PointerSize {
		header = headerSize // it holds the type, once one word of pointer bits is too few
	}
	class, _ := slices.BinarySearch(sizeClasses[:], bytes+header)
	return sizeClasses[class], header
}

// RoundedCap returns how many elements fit in the block that is allocated for count of them.
func (a Allocator) RoundedCap(elemSize uint64, hasPointers bool, count uint64) uint64 {
	size, header := a.block(count*elemSize, hasPointers)
	return (size - header) / elemSize
}

// GrownCap returns the capacity that append asks for when a slice has outgrown its own. The
// allocator then rounds it up.
func GrownCap(capacity, needed uint64) uint64 {
	const doubleBelow = 256
	switch {
	case needed > 2*capacity:
		return needed
	case capacity < doubleBelow:
		return 2 * capacity
	}
	for capacity < needed {
		capacity += (capacity + 3*doubleBelow) / 4
	}
	return capacity
}

// Alignment returns the power of two that divides the address of every allocation of a size.
// Blocks of one size lie side by side from the start of a page.
func (a Allocator) Alignment(bytes int64, hasPointers bool) int64 {
	size, header := a.block(uint64(bytes), hasPointers)
	all := size | header | heapPage
	return int64(all & -all)
}
