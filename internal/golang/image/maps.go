package image

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/machine"
)

func (b *builder) emitMap(object *Object, table *machine.Map) {
	record, entries, stride := gc.MapRecord(), table.Entries(), b.Size(table.Entry)
	b.shape(object, record)
	array, references := &Object{Name: b.newName()}, b.references
	b.shape(array, types.NewArray(table.Entry, int64(len(entries))))
	for i, entry := range entries {
		if !b.skip[entry] {
			b.named[entry] = array.Name
			b.copy(array, int64(i)*stride, entry, 0, stride)
			b.cost.File += stride
		}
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
