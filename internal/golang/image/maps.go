package image

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/machine"
)

// The fields of the runtime's globaloptMap, with those of its header spelled out.
const (
	mapType = 6 + iota
	mapEntries
	mapCount
	mapStride
	mapElemStart
	mapHoldsBlocks
)

func mapRecord() *types.Struct {
	wide, word, pointer := types.Typ[types.Uint64], types.Typ[types.Uintptr], types.Typ[types.UnsafePointer]
	return lower.Record(wide, word, pointer, word, types.Typ[types.Uint32], wide, pointer, pointer, word, word, word, word)
}

func (b *builder) emitMap(object *Object, table *machine.Map) {
	record, entries, stride := mapRecord(), table.Entries(), b.Size(table.Entry)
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
	object.Relocs = []Reloc{{Offset: b.Offset(record, mapEntries), Target: Target{Name: array.Name}}}
	if len(entries) > 0 {
		object.Relocs = append(object.Relocs, Reloc{Offset: b.Offset(record, mapType), Target: b.mapDescriptor(table.Type)})
	}
	b.putWord(object, b.Offset(record, mapCount), int64(len(entries)))
	b.putWord(object, b.Offset(record, mapStride), stride)
	b.putWord(object, b.Offset(record, mapElemStart), b.Offset(table.Entry, 1))
	if b.references > references {
		b.putWord(object, b.Offset(record, mapHoldsBlocks), 1)
	}
}

func (b *builder) mapDescriptor(t types.Type) Target {
	if target, ok := b.symbols.Find("type:" + b.typeName(t)); ok {
		return target
	}
	return b.find("type:" + b.typeName(t.Underlying()))
}
