// Package memlayout tells the engine's machine code how package memory keeps its bytes,
// without making that a part of memory's public API.
package memlayout

import "unsafe"

const (
	// PageShift is the logarithm of a page's size.
	PageShift = 12
	// SlotShift is where, in a pointer's tag, the object's index in the table of objects starts.
	SlotShift = 32
	// RegionShift is where the two bits of its region start. They are clear for a static object.
	RegionShift = 3

	// MaxPacked is the size of the largest object that can do without pages.
	MaxPacked = 128
	// UnsetMark is what such an object keeps for a byte that is not initialized.
	UnsetMark = 0x80
)

// The bits of a byte's state. A plain byte has none.
const (
	Unset    = 1 << iota
	InWord   // part of an aligned pointer, whose tag the page holds
	Fragment // part of any other tagged value
	Pinned   // belongs to run time
)

// Offsets are the places of the fields that the fast paths of loads and stores read.
type Offsets struct {
	MemoryObjects, MemoryEpoch uintptr

	ObjectTag, ObjectBorn, ObjectLive, ObjectPaging uintptr

	// These are in an object too.
	PackedCapacity, PackedUsable, PackedData uintptr

	PagingSize, PagingReadable uintptr

	PageData, PageState, PageEpoch, PageStates, PageTag, PageTags uintptr

	// How far a page's data tends to lie from the page.
	UsualData uintptr
}

// Fields is set by package memory when it is initialized, and never changes.
var Fields Offsets

// The low bits of a value's tag, which hold its kind.
const (
	KindBits      = 3
	PointerKind   = 1 // what they are in a pointer
	UndefinedKind = 2 // and in a value with undefined bits, whose mask is the rest of the tag
	NotAddress    = 6 // those that are clear only in pointers and plain values
)

// NoObject returns the object in the first slot of a memory. It has no bytes, and no value has its tag.
func NoObject(memory unsafe.Pointer) unsafe.Pointer {
	return (*(*[]unsafe.Pointer)(unsafe.Add(memory, Fields.MemoryObjects)))[0]
}
