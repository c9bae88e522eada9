package partial

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// A change is a run of plain bytes, or else one pointer, that run time has yet to be given.
type change struct {
	memory.Cell
	data []byte
}

func (c change) end() uint64 { return c.Offset + c.Size }

// isFill reports whether the change is a long run of one byte, which needs no constant to copy from.
func (c change) isFill() bool {
	const shortestFill = 1 << 10
	return len(c.data) >= shortestFill && isUniform(c.data)
}

func isUniform(data []byte) bool { return bytes.Count(data, data[:1]) == len(data) }

// send emits the code that takes an object from one state to another. If before is nil it is uninitialized.
func (pb *publisher) send(o *object, now, before *memory.Snapshot) {
	const manySpans, maxSpans = 64, 4096
	spans, others := pb.differences(o, now, before)
	if len(spans) > manySpans && pb.outside.assumeInitial(o, false) { // what is known can be copied over
		now, before = pb.objects.snapshot(o.tag), o.synced
		spans, others = pb.differences(o, now, before)
	}
	if len(spans) > maxSpans && o.early != nil {
		giveUp(engine.Growth, "copying the result in would take %d stores", len(spans))
	}
	for _, span := range spans {
		pb.sendSpan(o, span, now)
	}
	for _, cell := range others {
		pb.sendCell(o, cell)
	}
}

// differences returns the changes that a constant can hold, grouped into spans that one copy can
// cover, and the other cells that have changed.
func (pb *publisher) differences(o *object, now, before *memory.Snapshot) (spans [][]change, others []memory.Cell) {
	var changes []change
	for offset, data := range now.PlainChanges(before) {
		changes = append(changes, change{Cell: memory.Cell{Offset: offset, Size: uint64(len(data))}, data: data})
	}
	for cell := range now.Tagged() {
		if before != nil && before.At(cell.Offset, cell.Size) == cell.Value {
			continue
		}
		if _, ok := pb.objects.relocation(o, cell); ok {
			changes = append(changes, change{Cell: cell})
		} else {
			others = append(others, cell)
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.Offset, b.Offset) })
	start := 0
	for i := range changes {
		if i+1 == len(changes) || !pb.canJoin(o, now, changes[i], changes[i+1]) {
			spans, start = append(spans, changes[start:i+1]), i+1
		}
	}
	return spans, others
}

// canJoin reports whether one copy or fill may cover two changes and the bytes between them.
func (pb *publisher) canJoin(o *object, now *memory.Snapshot, a, b change) bool {
	const widestGap = 64
	if a.isFill() || b.isFill() {
		return a.isFill() && b.isFill() && a.data[0] == b.data[0] && a.end() == b.Offset
	}
	if b.Offset-a.end() > widestGap {
		return false
	}
	for at := a.end(); at < b.Offset; at++ {
		if now.At(at, 1).Kind() != memory.Plain && (o.global == nil || !isPadding(pb.m.Layout, o.global.Content, at)) {
			return false
		}
	}
	return true
}

func (pb *publisher) sendSpan(o *object, span []change, now *memory.Snapshot) {
	const longRun, longMixture = 32, 128 // bytes; up to these, stores cost less than a call
	first, size := span[0], span[len(span)-1].end()-span[0].Offset
	switch {
	case o.global != nil && o.global.Typ.AddrSpace != 0, size <= longRun:
		for _, c := range span {
			pb.sendByStores(o, c, now)
		}
	case first.isFill() || len(span) == 1 && isUniform(first.data):
		pb.emitBulk("llvm.memset", o, first.Offset, ir.ConstInt(ir.I8, int64(first.data[0])), size)
	case len(span) > 1 && size <= longMixture:
		for i := range span {
			pb.sendSpan(o, span[i:i+1], now)
		}
	default:
		pb.emitBulk("llvm.memcpy", o, first.Offset, pb.template(o, span, now), size)
	}
}

func (pb *publisher) sendByStores(o *object, c change, now *memory.Snapshot) {
	if c.data == nil {
		pb.sendCell(o, c.Cell)
		return
	}
	for offset, size := c.Offset, uint64(8); offset < c.end(); offset += size {
		for size > c.end()-offset {
			size /= 2
		}
		pb.sendCell(o, memory.Cell{Offset: offset, Size: size, Value: now.At(offset, size)})
	}
}

// template adds a constant that holds a span, with its pointers as aligned as they are in the object.
func (pb *publisher) template(o *object, span []change, now *memory.Snapshot) ir.Value {
	align := pb.m.Layout.PointerSize()
	start := span[0].Offset - span[0].Offset%align
	data := make([]byte, span[len(span)-1].end()-start)
	image := &plan.Image{Size: uint64(len(data)), Chunks: []plan.Chunk{{Bytes: data}}}
	at := span[0].Offset
	for _, c := range span {
		for ; at < c.Offset; at++ {
			data[at-start] = byte(now.At(at, 1).Bits)
		}
		if at = c.end(); c.data != nil {
			copy(data[c.Offset-start:], c.data)
			continue
		}
		reloc, _ := pb.objects.relocation(o, c.Cell)
		reloc.Offset -= start
		image.Relocs = append(image.Relocs, reloc)
	}
	g := pb.objects.madeUp("bytes", image.Size, align)
	push(pb.mem, &pb.plan.Added, &plan.Datum{Global: g, Image: image, Constant: true})
	pb.reporter.recordCopyNames(o, g)
	return &ir.Address{Typ: pb.module.PointerTo(ir.I8, 0), Base: g, Offset: int64(span[0].Offset - start)}
}

// emitBulk calls memset or memcpy under the name that its overloaded types give it.
func (pb *publisher) emitBulk(name string, o *object, offset uint64, source ir.Value, size uint64) {
	pointer, length := pb.module.PointerTo(ir.I8, 0), ir.ConstInt(ir.Int(pb.m.Layout.PointerBits(0)), int64(size))
	mangled := ".p0"
	if pb.module.TypedPointers {
		mangled = ".p0i8"
	}
	if name += mangled; source.Type().Kind == ir.PointerKind {
		name += mangled
	}
	t := ir.FuncOf(ir.Void, pointer, source.Type(), length.Typ, ir.I1)
	pb.code.emit(pb.code.callOf(name+".i"+strconv.Itoa(length.Typ.Bits), t, pb.addressFor(o, offset, ir.I8), source, length, ir.ConstInt(ir.I1, 0)))
	set(pb.mem, &o.patched, true)
	set(pb.mem, &pb.code.bytesMoved, pb.code.bytesMoved+size)
}

func (pb *publisher) sendCell(o *object, cell memory.Cell) {
	t := ir.Int(8 * int(cell.Size))
	words := []engine.Value{cell.Value}
	if whole, start, ok := pb.operands.wholeOf(words); ok && start == 0 && whole.Type().IsScalar() && pb.m.Layout.Bits(whole.Type()) == t.Bits {
		t = whole.Type()
	} else if cell.Value.Kind() == memory.Pointer && t.Bits == pb.m.Layout.PointerBits(0) {
		t = pb.module.PointerTo(ir.I8, 0)
	}
	value := pb.operands.input(t, words)
	pb.code.emitStore(value, pb.addressFor(o, cell.Offset, t), pb.alignAt(o, cell.Offset, cell.Size))
	set(pb.mem, &o.patched, true)
	if target := pb.objects.byTag.get(cell.Value.Tag); target != nil && target.block != nil {
		pb.reporter.recordCopyNames(o, target.block.Symbol)
	}
}

func (pb *publisher) addressFor(o *object, offset uint64, t *ir.Type) ir.Value {
	space := 0
	if o.global != nil {
		space = o.global.Typ.AddrSpace
	}
	return pb.operands.address(engine.Value{Bits: offset, Tag: o.tag}, pb.module.PointerTo(t, space))
}

func (pb *publisher) alignAt(o *object, offset, size uint64) uint64 {
	all := pb.objects.alignOf(o) | offset | size
	return all & -all
}
