// Package memlayout tells the engine's machine code how package memory keeps its bytes,
// without making that a part of memory's public API.
package memlayout

const (
	// PageShift is the logarithm of a page's size.
	PageShift = 12
	// SlotShift is where, in a pointer's tag, the object's index in the table of objects starts.
	SlotShift = 32
	// RegionShift is where the two bits of its region start. They are clear for a static object.
	RegionShift = 3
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

	ObjectTag, ObjectSize, ObjectLive, ObjectReadable uintptr

	PageData, PageState, PageEpoch, PageStates, PageTag, PageTags uintptr

	// How far a small object's page tends to lie from the object, and a page's data from the page.
	UsualPage, UsualData uintptr
}

// Fields is set by package memory when it is initialized, and never changes.
var Fields Offsets

// The low bits of a value's tag, which hold its kind.
const (
	PointerKind = 1 // what they are in a pointer
	NotAddress  = 6 // those that are clear only in pointers and plain values
)
