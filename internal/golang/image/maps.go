package image

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/machine"
)

// RuntimeFile is compiled into package runtime. A map's table depends on the process's hash seed,
// so only its header is data, which lets other data point to it. The first function of a package's
// init task fills the maps that are listed after the task's functions: a count, then addresses.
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
}

//go:linkname globaloptFillMaps
func globaloptFillMaps() {
	for _, task := range firstmoduledata.inittasks {
		if task.state != 1 {
			continue
		}
		list := add(unsafe.Pointer(task), unsafe.Sizeof(*task)+uintptr(task.nfns)*goarch.PtrSize)
		for i := range *(*uintptr)(list) {
			// The linker drops a map that no code can reach, and leaves another address here.
			slot := add(list, (i+1)*goarch.PtrSize)
			if at := *(*uintptr)(slot); firstmoduledata.data <= at && at < firstmoduledata.edata {
				(*(**globaloptMap)(slot)).fill()
			}
		}
	}
}

func (m *globaloptMap) fill() {
	makemap(m.typ, int(m.count), &m.header)
	for i := range m.count {
		entry := add(m.entries, i*m.stride)
		typedmemmove(m.typ.Elem, mapassign(m.typ, &m.header, entry), add(entry, m.elemStart))
	}
}
`

// The fields of the runtime's globaloptMap, with those of its header spelled out.
const (
	mapType = 6 + iota
	mapEntries
	mapCount
	mapStride
	mapElemStart
)

func mapRecord() *types.Struct {
	wide, word, pointer := types.Typ[types.Uint64], types.Typ[types.Uintptr], types.Typ[types.UnsafePointer]
	return lower.Record(wide, word, pointer, word, types.Typ[types.Uint32], wide, pointer, pointer, word, word, word)
}

func (b *builder) emitMap(object *Object, table *machine.Map) {
	record, entries, stride := mapRecord(), table.Entries(), b.Size(table.Entry)
	b.shape(object, record)
	b.image.Maps[table.Package] = append(b.image.Maps[table.Package], object.Name)
	array := &Object{Name: b.newName()}
	b.shape(array, types.NewArray(table.Entry, int64(len(entries))))
	for i, entry := range entries {
		if !b.skip[entry] {
			b.named[entry] = array.Name
			b.copy(array, int64(i)*stride, entry, 0, stride)
			b.cost.File += stride
		}
	}
	b.add(array)
	object.Relocs = []Reloc{{Offset: b.Offset(record, mapEntries), Target: Target{Name: array.Name}}}
	if len(entries) > 0 {
		object.Relocs = append(object.Relocs, Reloc{Offset: b.Offset(record, mapType), Target: b.mapDescriptor(table.Type)})
	}
	b.putWord(object, b.Offset(record, mapCount), int64(len(entries)))
	b.putWord(object, b.Offset(record, mapStride), stride)
	b.putWord(object, b.Offset(record, mapElemStart), b.Offset(table.Entry, 1))
}

func (b *builder) mapDescriptor(t types.Type) Target {
	if target, ok := b.symbols.Find("type:" + b.typeName(t)); ok {
		return target
	}
	return b.find("type:" + b.typeName(t.Underlying()))
}
