package image

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/memory"
)

func (b *builder) emitMap(object *Object, table *machine.Map) {
	var entries []*memory.Object
	if b.skip == nil {
		entries = table.Entries()
	} else { // the older entries have been checked, and are again if they are written
		var deleted []*memory.Object
		entries, deleted = b.Changes(table)
		b.deleted = append(b.deleted, deleted...)
	}
	record, references := gc.MapRecord(), b.references
	array := b.emitEntries(table, entries)
	object.Relocs = []Reloc{{Offset: b.Offset(record, gc.MapEntries), Target: Target{Name: array}}}
	b.putWord(object, b.Offset(record, gc.MapCount), int64(len(entries)))
	if b.references > references {
		b.putWord(object, b.Offset(record, gc.MapHoldsBlocks), 1)
	}
	if table.IsSync {
		b.finishTrie(object)
		return
	}
	b.shape(object, record)
	if len(entries) > 0 {
		object.Relocs = append(object.Relocs, Reloc{Offset: b.Offset(record, gc.MapType), Target: b.mapDescriptor(table.Type)})
	}
	b.putWord(object, b.Offset(record, gc.MapStride), b.Size(table.Entry))
	b.putWord(object, b.Offset(record, gc.MapElemStart), b.Offset(table.Entry, 1))
}

// emitEntries returns the name of the array from which a map is filled.
func (b *builder) emitEntries(table *machine.Map, entries []*memory.Object) string {
	item, start := table.Entry, int64(0)
	if table.IsSync {
		item = b.Trie().Leaf
		start = b.Offset(item, gosyntax.FieldIndex(item, "key"))
	}
	array, stride := &Object{Name: b.newName()}, b.Size(item)
	b.shape(array, types.NewArray(item, int64(len(entries))))
	for i, entry := range entries {
		at := int64(i) * stride
		if b.named[entry] = array.Name; table.IsSync {
			array.Data = append(grow(array.Data, at), 1) // a node starts by saying whether it is a leaf
		}
		b.copy(array, at+start, entry, 0, b.Size(table.Entry))
		b.cost.File += stride
		b.cost.Entries++
	}
	b.add(array)
	return array.Name
}

func (b *builder) trieRecord() *types.Struct { return gc.TrieRecord(b.Trie().Root) }

// finishTrie adds to the record of a map what a sync.Map needs.
func (b *builder) finishTrie(object *Object) {
	record := b.trieRecord()
	b.shape(object, record)
	object.Relocs = append(object.Relocs, Reloc{Offset: b.Offset(record, gc.TrieFill), Target: b.funcValue(b.find(gc.TrieFiller))})
}

func (b *builder) mapDescriptor(t types.Type) Target {
	if target, ok := b.symbols.Find("type:" + b.typeName(t)); ok {
		return target
	}
	return b.find("type:" + b.typeName(t.Underlying()))
}
