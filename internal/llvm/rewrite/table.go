package rewrite

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// groupByAllocator gathers the blocks that one call site can allocate.
func groupByAllocator(blocks []*block) (groups [][]*block) {
	type site struct {
		engine.Allocator
		align, size uint64
	}
	index := map[site]int{}
	for _, b := range blocks {
		key := site{Allocator: b.Allocator, align: b.Align}
		if key.Family == engine.Malloc && key.Aligned {
			key.size = ir.AlignUp(b.Image.Size, b.Align)
		}
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], b)
	}
	return groups
}

// cellType is the type of a table's numbers.
func (s *stageCode) cellType() *ir.Type { return ir.Int(min(s.sizeType.Bits, 32)) }

// table adds a constant array of numbers and returns its two ends.
func (s *stageCode) table(stem string, cells []int64) (start, end ir.Value) {
	t, layout := s.cellType(), s.module.Layout
	data := &ir.Data{Typ: ir.ArrayOf(uint64(len(cells)), t)}
	for _, cell := range cells {
		data.Bytes = irtext.AppendWord(data.Bytes, uint64(cell), t.Bits/8, layout.BigEndian)
	}
	first := s.start(s.addConstant(stem, layout.Align(t), data))
	return first, s.at(first, int64(len(data.Bytes)), first.Typ)
}

// cell loads number i of the row that a cursor points to.
func (s *stageCode) cell(row ir.Value, i uint64) ir.Value {
	t := s.cellType()
	value := s.emit(ir.OpLoad, t, s.field(row, i*uint64(t.Bits/8), t))
	if t.Bits < s.sizeType.Bits {
		return s.emit(ir.OpSExt, s.sizeType, value)
	}
	return value
}

func (s *stageCode) nextRow(row ir.Value, cells uint64) ir.Value {
	return s.advance(row, s.size(cells*uint64(s.cellType().Bits/8)))
}

func (s *stageCode) alignUp(size ir.Value, align uint64) ir.Value {
	if align == 1 {
		return size
	}
	return s.emit(ir.OpAnd, s.sizeType, s.emit(ir.OpAdd, s.sizeType, size, s.size(align-1)), s.size(-align))
}

// buildFromTable allocates and fills blocks in a loop, and leaves their addresses in slots.
func (s *stageCode) buildFromTable(blocks []*block) {
	contents, sizes, align := make([]*plan.Image, len(blocks)), make([]int64, len(blocks)), uint64(1)
	for i, b := range blocks {
		contents[i], _ = s.contents(b)
		if sizes[i] = int64(b.Image.Size); len(contents[i].Relocs) > 0 {
			align = s.module.Layout.PointerSize() // see template
		}
		s.newSlot(b.Symbol)
	}
	var images plan.Image
	for _, image := range contents {
		appendImage(&images, ir.AlignUp(images.Size, align), image, 0, image.Size)
	}
	start, end := s.table("sizes", sizes)
	firstSlot := s.field(s.slotAddress(s.slot(blocks[0].Symbol)), 0, ir.I8)
	s.loop([]ir.Value{start, s.template(&images), firstSlot}, end, func(cursors []ir.Value) []ir.Value {
		row, source, slot := cursors[0], cursors[1], cursors[2]
		size := s.cell(row, 0)
		address := s.allocate(blocks[0], size)
		s.store(address, s.field(slot, 0, s.bytePointer), 0)
		s.intrinsic("llvm.memcpy", address, source, size)
		return []ir.Value{s.nextRow(row, 1), s.advance(source, s.alignUp(size, align)), s.advance(slot, s.size(s.module.Layout.PointerSize()))}
	})
}

// fixFromTable stores pointers in a loop, and returns those that a table row cannot describe.
func (s *stageCode) fixFromTable(fixups []fixup) (rest []fixup) {
	limit, pointerSize := int64(1)<<(s.cellType().Bits-1), s.module.Layout.PointerSize()
	var cells []int64
	for _, f := range fixups {
		if f.Size != pointerSize || f.holder.Typ.AddrSpace != 0 || max(int64(f.Offset), f.Addend, -f.Addend) >= limit {
			rest = append(rest, f)
			continue
		}
		cells = append(cells, int64(s.slot(f.holder)), int64(f.Offset), int64(s.slot(f.Target)), f.Addend)
	}
	if len(cells) == 0 {
		return rest
	}
	start, end := s.table("fixups", cells)
	s.loop([]ir.Value{start}, end, func(cursors []ir.Value) []ir.Value {
		pointer := func(first uint64) ir.Value {
			slots := s.slotAddress(0)
			slot := s.emit(ir.OpGEP, slots.Type(), slots, s.cell(cursors[0], first))
			slot.Elem = s.bytePointer
			return s.advance(s.emit(ir.OpLoad, s.bytePointer, slot), s.cell(cursors[0], first+1))
		}
		s.store(pointer(2), s.field(pointer(0), 0, s.bytePointer), 1)
		return []ir.Value{s.nextRow(cursors[0], 4)}
	})
	return rest
}
