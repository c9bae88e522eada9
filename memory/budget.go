package memory

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/memlayout"
)

// What the budget is charged, in bytes. A byte of an object counts once, although the host stores
// a state beside it. All else counts as what the host spends on it, with the slack of its slices
// and maps. So the host needs at most twice the limit.
const (
	objectCost   = 384 // an Object with pages, its slot and a small page
	packedCost   = 64  // a packed Object and its slot, without its bytes and their marks
	pageHeader   = 128
	pointerCost  = 8 // an entry of a list of pages or of tags
	journalCost  = 64
	fragmentCost = 80
	mixedCost    = 768
)

// The prices hold on a 64-bit host, and are the same on any other so that results are too.
var (
	_ [objectCost - unsafe.Sizeof(Object{}) - unsafe.Sizeof(paging{}) - unsafe.Sizeof(inlinePage{})]struct{}
	_ [packedCost - unsafe.Sizeof(Object{}) - 2*pointerCost]struct{}
	_ [memlayout.MaxPackedCost - packedCost - 2*maxPacked]struct{}
)

// slotCost returns what an object takes, live or idle. The capacity is 0 unless it starts packed.
func slotCost(capacity uint8) uint64 {
	if capacity == 0 {
		return objectCost
	}
	return packedCost + 2*uint64(capacity)
}

// emptyCost returns what a new object with pages takes besides [objectCost].
func emptyCost(size uint64) uint64 {
	switch {
	case size <= smallPage:
		return 0
	case size <= pageSize:
		return pageCost(size)
	}
	return pageHeader + pageCount(size)*pointerCost
}

// unpackedCost returns what [Memory.unpack] adds.
func unpackedCost(size uint64) uint64 { return objectCost - packedCost + emptyCost(size) }

// pageCost includes the eighth by which the host's allocator may round a size up.
func pageCost(size uint64) uint64 { return pageHeader + size + size/8 }

// A budget says how many bytes are in use, and how much work has been done.
type budget struct {
	effort    uint64
	limit     uint64
	allocated uint64 // for the stack and heap objects that the host holds, freed ones included
	usage
}

// usage is the part of the budget that a rollback restores.
type usage struct {
	used uint64
	held uint64 // only to make a rollback possible
}

// Used returns how many bytes count against the limit.
func (b *budget) Used() uint64 { return b.used + b.held + b.allocated }

// Spent reports whether the limit has been passed. That can happen, since some operations cannot fail.
func (b *budget) Spent() bool { return b.Used() > b.limit }

// Charge counts bytes that the caller keeps outside memory. A rollback takes the charge back.
func (b *budget) Charge(bytes uint64) { b.used += bytes }

// Hold is [Memory.Charge] for bytes that are dropped when the last checkpoint closes.
func (h *history) Hold(bytes uint64) {
	if len(h.checkpoints) > 0 {
		h.held += bytes
	}
}

func (b *budget) room() uint64 { return b.limit - min(b.limit, b.Used()) }

func (b *budget) need(bytes uint64) error {
	if bytes > b.room() {
		return ErrLimit
	}
	return nil
}

func (b *budget) refund(bytes uint64) { b.used -= min(b.used, bytes) }

// maxRead bounds the bytes that one read may copy out. A small read is always possible.
func (b *budget) maxRead() uint64 { return max(b.room(), b.limit/8) }

// What takes longer than a plain load or store, in units of about that long.
const (
	pieceEffort    = 3  // to move one byte by itself
	fragmentEffort = 12 // to store or find a byte that is torn from its value
	mixedEffort    = 60
	objectEffort   = 40 // to get one from the host
)

// copyOutBytes is how many bytes a unit of effort copies into a new slice.
const copyOutBytes = 1 << memlayout.CopyOutShift

// pageEffort is the price of getting a page from the host and filling it.
func pageEffort(size uint64) uint64 { return 16 + size/8 }

// TakeEffort returns the work done since the last call on bookkeeping, such as copying a page
// before its first write or moving pointers a byte at a time. A unit is about a plain load's worth.
// It depends on the calls made and not on the host, so a caller can bound time by it and still
// give the same results everywhere.
func (b *budget) TakeEffort() uint64 {
	effort := b.effort
	b.effort = 0
	return effort
}
