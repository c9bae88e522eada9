package memory

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/memlayout"
)

// The engine's machine code does the usual cases of loads, stores, copies, Allocate and Free, on these fields.
// Its tests compare the two, so change them together.
func init() {
	memlayout.Fields = memlayout.Offsets{
		MemoryObjects: unsafe.Offsetof(Memory{}.objects),
		MemoryEpoch:   unsafe.Offsetof(Memory{}.epoch),
		MemoryWrites:  unsafe.Offsetof(Memory{}.writes),
		MemoryEffort:  unsafe.Offsetof(Memory{}.effort),
		MemoryLimit:   unsafe.Offsetof(Memory{}.limit),
		MemoryIdle:    unsafe.Offsetof(Memory{}.free),
		MemoryInUse:   [...]uintptr{unsafe.Offsetof(Memory{}.used), unsafe.Offsetof(Memory{}.held), unsafe.Offsetof(Memory{}.allocated)},

		IdleSize:   unsafe.Sizeof(idleList{}),
		IdleNewest: unsafe.Offsetof(idleList{}.newest),
		IdleLength: unsafe.Offsetof(idleList{}.length),

		ObjectOwner:   unsafe.Offsetof(Object{}.Owner),
		ObjectAccess:  unsafe.Offsetof(Object{}.access),
		ObjectChanged: unsafe.Offsetof(Object{}.changed),
		ObjectTag:     unsafe.Offsetof(Object{}.tag),
		ObjectBorn:    unsafe.Offsetof(Object{}.born),
		ObjectLive:    unsafe.Offsetof(Object{}.live),
		ObjectPaging:  unsafe.Offsetof(Object{}.paging),

		PackedCapacity:   unsafe.Offsetof(Object{}.capacity),
		PackedSize:       unsafe.Offsetof(Object{}.packedSize),
		PackedAlignShift: unsafe.Offsetof(Object{}.alignShift),
		PackedUsable:     unsafe.Offsetof(Object{}.usable),
		PackedData:       unsafe.Sizeof(Object{}),

		PagingSize:      unsafe.Offsetof(paging{}.size),
		PagingReadable:  unsafe.Offsetof(paging{}.readable),
		PagingForgotten: unsafe.Offsetof(paging{}.forgotten),

		UsualData: unsafe.Offsetof(inlinePage{}.buffer),

		PageData:   unsafe.Offsetof(page{}.data),
		PageState:  unsafe.Offsetof(page{}.state),
		PageEpoch:  unsafe.Offsetof(page{}.epoch),
		PageStates: unsafe.Offsetof(page{}.states),
		PageTag:    unsafe.Offsetof(page{}.tag),
		PageTags:   unsafe.Offsetof(page{}.tags),
	}
	memlayout.FormOf = func(o unsafe.Pointer, offset uint64) memlayout.Form { return (*Object)(o).formAt(offset) }
}

func (o *Object) formAt(offset uint64) memlayout.Form {
	form := memlayout.Form{
		Packed: o.usable != 0, Paging: uintptr(unsafe.Pointer(o.paging)), Pages: uintptr(unsafe.Pointer(unsafe.SliceData(o.readable))),
	}
	if p := o.pageFor(offset, 1); p != nil {
		distance := uintptr(unsafe.Pointer(unsafe.SliceData(p.data))) - uintptr(unsafe.Pointer(p))
		form.States, form.ManyTags, form.Detached = p.states != plain, len(p.tags) > 0, !p.blank && distance != memlayout.Fields.UsualData
	}
	return form
}
