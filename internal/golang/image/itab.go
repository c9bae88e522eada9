package image

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
)

// itab returns the first word of an interface that has methods.
func (b *builder) itab(d lower.Descriptor) Target {
	target, ok := b.itabs[d]
	if ok {
		return target
	}
	dynamic, name := b.descriptor(d.Type), "go:itab."+b.typeName(d.Type)+","+b.typeName(d.Interface)
	if target, ok = b.symbols.Find(name); !ok {
		target = Target{Name: name}
		b.emitItab(name, d)
	}
	target.Dynamic = dynamic.Name
	b.itabs[d] = target
	return target
}

// emitItab adds one that the runtime would have made, as it does for an assertion or a conversion
// between interfaces. The runtime then finds ours, so equal values still have equal first words.
//
// Like the runtime's it has no hash, which only serves a switch that has the compiler's itab as a case.
func (b *builder) emitItab(name string, d lower.Descriptor) {
	itab := &Object{Name: name, Class: Itab, Size: gc.ItabMethods * b.Word, Relocs: []Reloc{
		{Offset: gc.ItabInterface * b.Word, Target: b.find("type:" + b.typeName(d.Interface))},
		{Offset: gc.ItabType * b.Word, Target: b.descriptor(d.Type)},
	}}
	receiver := d.Type
	if !b.IsDirect(receiver) {
		receiver = types.NewPointer(receiver)
	}
	for _, method := range gc.ItabOrder(d.Interface.Underlying().(*types.Interface)) {
		itab.Relocs = append(itab.Relocs, Reloc{Offset: itab.Size, Target: b.find(b.methodName(receiver, method)), Weak: true})
		itab.Size += b.Word
	}
	b.add(itab)
}
