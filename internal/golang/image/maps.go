package image

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/memory"
)

func (b *builder) emitMap(object *Object, table *machine.Map) {
	record, stride := gc.MapRecord(), b.Size(table.Entry)
	var entries []*memory.Object
	if b.skip == nil {
		entries = table.Entries()
	} else { // the older entries have been checked, and are again if they are written
		var deleted []int
		entries, deleted = b.Changes(table)
		b.deleted = append(b.deleted, deleted)
	}
	b.shape(object, record)
	array, references := &Object{Name: b.newName()}, b.references
	b.shape(array, types.NewArray(table.Entry, int64(len(entries))))
	for i, entry := range entries {
		b.named[entry] = array.Name
		b.copy(array, int64(i)*stride, entry, 0, stride)
		b.cost.File += stride
	}
	b.add(array)
	object.Relocs = []Reloc{{Offset: b.Offset(record, gc.MapEntries), Target: Target{Name: array.Name}}}
	if len(entries) > 0 {
		object.Relocs = append(object.Relocs, Reloc{Offset: b.Offset(record, gc.MapType), Target: b.mapDescriptor(table.Type)})
	}
	b.putWord(object, b.Offset(record, gc.MapCount), int64(len(entries)))
	b.putWord(object, b.Offset(record, gc.MapStride), stride)
	b.putWord(object, b.Offset(record, gc.MapElemStart), b.Offset(table.Entry, 1))
	if b.references > references {
		b.putWord(object, b.Offset(record, gc.MapHoldsBlocks), 1)
	}
}

func (b *builder) mapDescriptor(t types.Type) Target {
	if target, ok := b.symbols.Find("type:" + b.typeName(t)); ok {
		return target
	}
	return b.find("type:" + b.typeName(t.Underlying()))
}
