package rewrite

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/encode"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

const (
	maxStoredWords   = 12      // up to here, stores take fewer instructions than a call of memcpy
	minClearedBytes  = 256     // a run of zeros this long is cleared, not copied
	maxTabledSize    = 4 << 10 // a larger block always gets code of its own
	maxSeparateFixes = 5 * MaxSeparateBlocks
)

// A fixup is a pointer to a rebuilt block, which start-up code stores into a variable or a block.
type fixup struct {
	plan.Reloc
	holder *ir.Global
}

// rebuild emits the code that allocates and fills the blocks, and stores the pointers to them.
func (s *stageCode) rebuild() {
	own, tabled := s.blocks, []*block(nil)
	if len(s.blocks) > MaxSeparateBlocks {
		own = nil
		for _, b := range s.blocks {
			if b.Image.Size > maxTabledSize {
				own = append(own, b)
			} else {
				tabled = append(tabled, b)
			}
		}
	}
	for _, b := range own {
		s.build(b)
	}
	for _, group := range groupByAllocator(tabled) {
		s.buildFromTable(group)
	}
	rest := s.fixups
	if len(tabled) > 0 || len(rest) > maxSeparateFixes {
		rest = s.fixFromTable(rest)
	}
	for _, f := range rest {
		t := encode.RelocType(s.module, f.Reloc)
		s.storeAt(s.at(s.addressOf(f.Target), f.Addend, t), f.holder, f.Offset)
	}
}

// contents returns what can be copied into a block, and queues the pointers that cannot.
func (s *stageCode) contents(b *block) (image *plan.Image, late []plan.Reloc) {
	image, late = s.link(b.Image)
	for _, reloc := range late {
		last := s.rewriter.blocks.Get(reloc.Target).rebuiltBy
		if last.order < s.order {
			last = s
		}
		last.fixups = append(last.fixups, fixup{holder: b.Symbol, Reloc: reloc})
	}
	return image, late
}

func (s *stageCode) allocate(b *block, size ir.Value) ir.Value {
	switch a := b.Allocator; {
	case a.Family == engine.Malloc && a.Aligned:
		rounded := s.size(ir.AlignUp(b.Image.Size, b.Align)) // C11 wants a multiple
		return s.call("aligned_alloc", s.bytePointer, s.size(b.Align), rounded)
	case a.Family == engine.Malloc:
		return s.call("malloc", s.bytePointer, size)
	case a.Aligned || a.Family == engine.Rust:
		return s.call(a.Symbol, s.bytePointer, size, s.size(b.Align))
	default:
		return s.call(a.Symbol, s.bytePointer, size)
	}
}

func (s *stageCode) build(b *block) {
	image, late := s.contents(b)
	if image.Size <= maxStoredWords*s.module.Layout.PointerSize() {
		b.address = s.allocate(b, s.size(image.Size))
		s.storeWords(b, image, late)
		return
	}
	var data, zeros []encode.Run
	var zeroBytes uint64
	for run := range (encode.Reader{Image: image}).Runs(0, image.Size, minClearedBytes) {
		if run.Zero {
			zeros, zeroBytes = append(zeros, run), zeroBytes+run.End-run.Start
		} else {
			data = append(data, run)
		}
	}
	if b.Allocator.Family == engine.Malloc && !b.Allocator.Aligned && zeroBytes > image.Size/2 {
		b.address, zeros = s.call("calloc", s.bytePointer, s.size(1), s.size(image.Size)), nil
	} else {
		b.address = s.allocate(b, s.size(image.Size))
	}
	if len(data) > MaxSeparateBlocks {
		data, zeros = []encode.Run{{End: image.Size}}, nil
	}
	for _, run := range zeros {
		s.intrinsic("llvm.memset", s.field(b.address, run.Start, ir.I8), ir.ConstInt(ir.I8, 0), s.size(run.End-run.Start))
	}
	for _, run := range data {
		run.Start -= run.Start % s.module.Layout.PointerSize() // see template
		var piece plan.Image
		appendImage(&piece, 0, image, run.Start, run.End)
		s.intrinsic("llvm.memcpy", s.field(b.address, run.Start, ir.I8), s.template(&piece), s.size(piece.Size))
	}
}

// template adds a constant to copy from. Its pointers must be as aligned as in their blocks, since
// Apple's linker rejects one that is not.
func (s *stageCode) template(image *plan.Image) ir.Value {
	return s.start(s.addConstant("image", s.module.Layout.Align(s.bytePointer), encode.Untyped(s.module, image)))
}

// storeWords fills a small block, but for the late pointers.
func (s *stageCode) storeWords(b *block, image *plan.Image, late []plan.Reloc) {
	layout, reader := s.module.Layout, encode.Reader{Image: image}
	at := uint64(0)
	storeUntil := func(end uint64) {
		for width := layout.PointerSize(); at < end; at += width {
			for at+width > end {
				width /= 2
			}
			word := irtext.ReadWord(reader.Bytes(at, at+width), layout.BigEndian)
			s.storeAt(ir.ConstInt(ir.Int(int(8*width)), int64(word)), b.Symbol, at)
		}
	}
	linked := image.Relocs
	for _, reloc := range b.Image.Relocs {
		storeUntil(reloc.Offset)
		if len(late) > 0 && late[0].Offset == reloc.Offset {
			late = late[1:]
		} else {
			s.storeAt(encode.Pointer(encode.RelocType(s.module, linked[0]), linked[0]), b.Symbol, at)
			linked = linked[1:]
		}
		at += reloc.Size
	}
	storeUntil(image.Size)
}

// storeAt stores a value at an offset in a variable or a block.
func (s *stageCode) storeAt(value ir.Value, holder *ir.Global, offset uint64) {
	layout := s.module.Layout
	align := layout.Align(value.Type())
	if b := s.rewriter.blocks.Get(holder); b != nil {
		align = min(align, max(b.Align, 1))
	} else {
		align = min(align, layout.GlobalAlign(holder))
	}
	align |= offset
	s.store(value, s.field(s.addressOf(holder), offset, value.Type()), align&-align)
}
