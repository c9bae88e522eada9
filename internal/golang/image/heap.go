package image

import (
	"math/bits"
	"reflect"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/memory"
)

// A blockShape is all that the allocator needs to know of a type.
type blockShape struct {
	size     int64
	pointers string
}

// block returns the record from which an object is put on the heap. Until then pointers to the
// object point to the record, so that the linker keeps it for as long as it keeps one of them.
func (b *builder) block(o *memory.Object) *Object {
	if b.blocks[o] == nil {
		b.blocks[o] = &Object{Name: b.named[o], Size: gc.BlockWords * b.Word, Pointers: []byte{1 << gc.BlockAddress}}
	}
	return b.blocks[o]
}

// addReference has start-up store, in a word of holder, the address of an offset in a block.
func (b *builder) addReference(block, holder *Object, at, offset int64) {
	block.Relocs = append(block.Relocs, Reloc{Offset: block.Size, Add: at, Target: Target{Name: holder.Name}})
	b.putWord(block, block.Size+b.Word, offset)
	block.Size += 2 * b.Word
	b.putWord(block, gc.BlockReferences*b.Word, (block.Size/b.Word-gc.BlockWords)/2)
	b.references++
}

// emitRecord adds the record of an object whose contents are in a template.
func (b *builder) emitRecord(o *memory.Object, template *Object) {
	block, pkg := b.block(o), b.onHeap[o]
	block.Relocs = append(block.Relocs,
		Reloc{Offset: gc.BlockTemplate * b.Word, Target: Target{Name: template.Name}},
		Reloc{Offset: gc.BlockType * b.Word, Target: b.allocatorType(template)})
	if _, isMap := o.Owner.(*machine.Map); isMap {
		b.putWord(block, gc.BlockIsMap*b.Word, 1)
	}
	b.add(block)
	if pkg == nil {
		b.firstBlocks = append(b.firstBlocks, block.Name)
	} else {
		b.image.Blocks[pkg] = append(b.image.Blocks[pkg], block.Name)
	}
}

// allocatorType returns a descriptor with the size and the pointers of an object. The compiler may
// have emitted none: an array's length, for one, is not part of the slice's type.
func (b *builder) allocatorType(object *Object) Target {
	shape := blockShape{object.Size, string(object.Pointers)}
	if name, ok := b.shapes[shape]; ok {
		return Target{Name: name}
	}
	fields := gc.TypeRecord()
	// The mask follows the descriptor, and is read a word at a time.
	descriptor := &Object{Name: b.newName(), Size: b.Size(fields) + int64(len(object.Pointers)) + b.Word}
	descriptor.Data = append(make([]byte, b.Size(fields)), object.Pointers...)
	descriptor.Data[b.Offset(fields, gc.TypeKind)] = byte(reflect.Struct)
	descriptor.Relocs = []Reloc{{Offset: b.Offset(fields, gc.TypeMask), Add: b.Size(fields), Target: Target{Name: descriptor.Name}}}
	b.putWord(descriptor, b.Offset(fields, gc.TypeSize), object.Size)
	b.putWord(descriptor, b.Offset(fields, gc.TypePointerBytes), PointerWords(object.Pointers)*b.Word)
	b.add(descriptor)
	b.shapes[shape] = descriptor.Name
	return Target{Name: descriptor.Name}
}

// PointerWords returns how many words of an object come before the end of its last pointer.
func PointerWords(mask []byte) int64 {
	if len(mask) == 0 {
		return 0
	}
	return int64(8*(len(mask)-1) + bits.Len8(mask[len(mask)-1]))
}
