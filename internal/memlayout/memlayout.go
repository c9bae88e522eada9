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
	// GenerationShift is where the count of the slot's earlier objects starts.
	GenerationShift = RegionShift + 2

	// MaxPacked is the size of the largest object that can do without pages.
	MaxPacked = 128
	// MaxPackedCost is the most that such an object counts against the budget.
	MaxPackedCost = 64 + 2*MaxPacked
	// Classes has, in four bits each, the class of such an object for each multiple of 16 bytes.
	Classes = 0x665543211

	// MaxRun is the most bytes that are copied or filled on the fast path.
	MaxRun = 512
	// CopyOutShift is the logarithm of how many bytes a unit of effort copies into a new slice.
	CopyOutShift = 3
)

// Capacities lists how many bytes the packed objects of each class have room for. Class 0 has pages.
var Capacities = [...]uint8{0, 16, 32, 48, 64, 96, MaxPacked}

// ClassOf returns the class of a packed object.
func ClassOf(size uint64) uint8 { return uint8(uint64(Classes) >> ((size + 15) / 16 * 4) & 15) }

// The bits of a byte's state. A plain byte has none.
const (
	InWord   = 1 << iota // part of an aligned pointer, whose tag the page holds
	Fragment             // part of any other tagged value
	Pinned               // belongs to run time

	Unset = 0x80 // not initialized; an object without pages marks such a byte alike
)

// Offsets are the places of the fields that machine code works on.
type Offsets struct {
	MemoryObjects, MemoryEpoch, MemoryWrites, MemoryEffort, MemoryLimit, MemoryIdle uintptr
	MemoryInUse                                                                     [3]uintptr // their sum counts against the limit

	// MemoryIdle has a list of freed objects for each class. A packed one has the next one's slot in its data.
	IdleSize, IdleNewest, IdleLength uintptr

	ObjectOwner, ObjectTag, ObjectBorn, ObjectAccess, ObjectLive, ObjectChanged, ObjectPaging uintptr

	// These are in an object too.
	PackedCapacity, PackedSize, PackedUsable, PackedAlignShift, PackedData uintptr

	PagingSize, PagingReadable, PagingForgotten uintptr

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

// A Form says how an object keeps one of its bytes.
type Form struct {
	Packed bool // it can be read without its pages, or has none
	Paging uintptr
	Pages  uintptr // where its readable pages are listed, or 0
	// These are about the byte's page, if that can be read.
	States   bool // its summary has more than plain bytes
	ManyTags bool // it has a tag for each word
	Detached bool // its data is not at UsualData
}

// FormOf is set by package memory when it is initialized, and never changes.
var FormOf func(object unsafe.Pointer, offset uint64) Form
