package memory

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/memlayout"
)

// The engine's machine code does what TryLoad and TryStore do, on these fields.
// Its tests compare the two, so change them together.
func init() {
	memlayout.Fields = memlayout.Offsets{
		MemoryObjects: unsafe.Offsetof(Memory{}.objects),
		MemoryEpoch:   unsafe.Offsetof(Memory{}.epoch),

		ObjectTag:    unsafe.Offsetof(Object{}.tag),
		ObjectBorn:   unsafe.Offsetof(Object{}.born),
		ObjectLive:   unsafe.Offsetof(Object{}.live),
		ObjectPaging: unsafe.Offsetof(Object{}.paging),

		PackedCapacity: unsafe.Offsetof(Object{}.capacity),
		PackedUsable:   unsafe.Offsetof(Object{}.usable),
		PackedData:     unsafe.Sizeof(Object{}),

		PagingSize:     unsafe.Offsetof(paging{}.size),
		PagingReadable: unsafe.Offsetof(paging{}.readable),

		UsualData: unsafe.Offsetof(inlinePage{}.buffer),

		PageData:   unsafe.Offsetof(page{}.data),
		PageState:  unsafe.Offsetof(page{}.state),
		PageEpoch:  unsafe.Offsetof(page{}.epoch),
		PageStates: unsafe.Offsetof(page{}.states),
		PageTag:    unsafe.Offsetof(page{}.tag),
		PageTags:   unsafe.Offsetof(page{}.tags),
	}
}
