package gc

// RuntimeFile is compiled into package runtime, to make what cannot be data. The first function of
// a package's init task calls it, and after the task's functions come two lists: the blocks to put
// on the heap, and the maps to fill. Each is a count and then addresses.
//
// A map's table depends on the process's hash seed, so only its header is data, which lets other
// data point to it.
const RuntimeFile = `package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/runtime/maps"
	"unsafe"
)

type globaloptMap struct {
	header                   maps.Map
	typ                      *abi.MapType
	entries                  unsafe.Pointer
	count, stride, elemStart uintptr
	holdsBlocks              uintptr
}

// A globaloptTrie is a map that has entries but no type. The root of a sync.Map follows it.
type globaloptTrie struct {
	globaloptMap
	filler func(root unsafe.Pointer, leaves slice, hash func(unsafe.Pointer, uintptr) uintptr, copies bool)
}

// A globaloptBlock is followed by its references.
type globaloptBlock struct {
	address, template unsafe.Pointer
	typ               *abi.Type
	isMap, references uintptr
}

type globaloptReference struct {
	slot   *unsafe.Pointer
	offset uintptr
}

//go:linkname globaloptBuildHeap
func globaloptBuildHeap() {
	for _, task := range firstmoduledata.inittasks {
		if task.state != 1 {
			continue
		}
		globaloptBuild(add(unsafe.Pointer(task), unsafe.Sizeof(*task)+uintptr(task.nfns)*goarch.PtrSize))
	}
}

// globaloptBuild takes a list of blocks, after which comes one of maps.
func globaloptBuild(blocks unsafe.Pointer) {
	globaloptEach(blocks, func(p unsafe.Pointer) { (*globaloptBlock)(p).allocate() })
	globaloptEach(blocks, func(p unsafe.Pointer) { (*globaloptBlock)(p).copy() })
	tables := globaloptEach(blocks, func(p unsafe.Pointer) { (*globaloptBlock)(p).finish() })
	globaloptEach(tables, func(p unsafe.Pointer) { (*globaloptMap)(p).fill() })
}

// globaloptEach visits a list and returns its end.
func globaloptEach(list unsafe.Pointer, visit func(unsafe.Pointer)) unsafe.Pointer {
	count := *(*uintptr)(list)
	for i := range count {
		// The linker drops what no code can reach, and leaves another address here.
		slot := add(list, (i+1)*goarch.PtrSize)
		if at := *(*uintptr)(slot); firstmoduledata.data <= at && at < firstmoduledata.edata {
			visit(*(*unsafe.Pointer)(slot))
		}
	}
	return add(list, (count+1)*goarch.PtrSize)
}

func (b *globaloptBlock) allocate() {
	b.address = newobject(b.typ)
	for i := range b.references {
		r := (*globaloptReference)(add(unsafe.Pointer(b), unsafe.Sizeof(*b)+i*unsafe.Sizeof(globaloptReference{})))
		*r.slot = add(b.address, r.offset)
	}
}

// copy clears the template, which would keep other blocks alive.
func (b *globaloptBlock) copy() {
	typedmemmove(b.typ, b.address, b.template)
	if b.typ.Pointers() {
		memclrHasPointers(b.template, b.typ.PtrBytes)
	}
}

func (b *globaloptBlock) finish() {
	if b.isMap != 0 {
		(*globaloptMap)(b.address).fill()
	}
	b.address = nil
}

func (m *globaloptMap) fill() {
	if m.typ == nil && m.count > 0 {
		t := (*globaloptTrie)(unsafe.Pointer(m))
		t.filler(add(unsafe.Pointer(t), unsafe.Sizeof(*t)), slice{m.entries, int(m.count), int(m.count)}, nilinterhash, m.holdsBlocks != 0)
		return
	}
	makemap(m.typ, int(m.count), &m.header)
	for i := range m.count {
		entry := add(m.entries, i*m.stride)
		typedmemmove(m.typ.Elem, mapassign(m.typ, &m.header, entry), add(entry, m.elemStart))
	}
	if m.holdsBlocks != 0 {
		memclrHasPointers(m.entries, m.count*m.stride)
	}
}
`
