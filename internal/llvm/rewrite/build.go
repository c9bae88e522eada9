package rewrite

import (
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A stageCode is the code that builds one stage's heap blocks.
type stageCode struct {
	*rewriter
	stage  *plan.Stage
	order  int
	blocks []*block
	fixups []fixup
	code   ir.Body
	loaded map[*block]ir.Value // addresses read from their slots
}

func (s *stageCode) current() *ir.Block {
	if len(s.code.Blocks) == 0 {
		s.code.NewBlock()
	}
	return s.code.Blocks[len(s.code.Blocks)-1]
}

func (s *stageCode) emit(op ir.Op, t *ir.Type, args ...ir.Value) *ir.Inst {
	return s.current().Append(&ir.Inst{Op: op, Typ: t, Args: args})
}

func (s *stageCode) size(n uint64) ir.Value { return ir.ConstInt(s.sizeType, int64(n)) }

// advance returns a byte pointer moved by a count of bytes.
func (s *stageCode) advance(pointer, count ir.Value) ir.Value {
	in := s.emit(ir.OpGEP, pointer.Type(), pointer, count)
	in.Elem = ir.I8
	return in
}

// at returns an offset from a byte pointer, as a pointer or integer type.
func (s *stageCode) at(pointer ir.Value, offset int64, t *ir.Type) ir.Value {
	if a, ok := pointer.(*ir.Address); ok {
		return &ir.Address{Typ: t, Base: a.Base, Offset: a.Offset + offset}
	}
	if offset != 0 {
		pointer = s.advance(pointer, ir.ConstInt(s.sizeType, offset))
	}
	if pointer.Type().Equal(t) {
		return pointer
	}
	return s.emit(irtext.PointerCast(pointer.Type(), t), t, pointer)
}

// field returns the address of a value of type t at an offset from a byte pointer.
func (s *stageCode) field(pointer ir.Value, offset uint64, t *ir.Type) ir.Value {
	return s.at(pointer, int64(offset), s.module.PointerTo(t, pointer.Type().AddrSpace))
}

func (s *stageCode) store(value, address ir.Value, align uint64) {
	s.emit(ir.OpStore, ir.Void, value, address).Align = align
}

func (s *stageCode) call(name string, result *ir.Type, args ...ir.Value) ir.Value {
	t := ir.FuncOf(result)
	for _, arg := range args {
		t.Fields = append(t.Fields, arg.Type())
	}
	in := s.emit(ir.OpCall, result, slices.Concat([]ir.Value{s.external(name, t)}, args)...)
	in.Elem = t
	return in
}

// intrinsic calls memcpy or memset under the name that its overloaded types give it.
func (s *stageCode) intrinsic(name string, dst, source, size ir.Value) {
	for _, arg := range []ir.Value{dst, source} {
		if t := arg.Type(); t.Kind == ir.PointerKind {
			if name += ".p" + strconv.Itoa(t.AddrSpace); s.module.TypedPointers {
				name += "i8"
			}
		}
	}
	s.call(name+"."+s.sizeType.String(), ir.Void, dst, source, size, ir.ConstInt(ir.I1, 0))
}

// start returns a variable's address as a byte pointer.
func (r *rewriter) start(g *ir.Global) *ir.Address {
	return &ir.Address{Typ: r.module.PointerTo(ir.I8, g.Typ.AddrSpace), Base: g}
}

// addressOf returns, as a byte pointer, the address of a variable or of a block.
func (s *stageCode) addressOf(g *ir.Global) ir.Value {
	switch b := s.rewriter.blocks.Get(g); {
	case b == nil:
		return s.start(g)
	case b.Static:
		return &ir.Address{Typ: s.bytePointer, Base: b.base, Offset: int64(b.offset)}
	case b.address != nil && b.rebuiltBy.stage.Constructor == s.stage.Constructor:
		return b.address
	default:
		if s.loaded == nil {
			s.loaded = map[*block]ir.Value{}
		}
		if s.loaded[b] == nil {
			s.loaded[b] = s.emit(ir.OpLoad, s.bytePointer, s.slotAddress(s.slot(g)))
		}
		return s.loaded[b]
	}
}

// loop emits a loop that runs at least once. Its cursors start at starts; step returns their next
// values, and the loop ends when the first of them reaches end.
func (s *stageCode) loop(starts []ir.Value, end ir.Value, step func(cursors []ir.Value) []ir.Value) {
	before, entry := s.current(), s.emit(ir.OpBr, ir.Void)
	body := s.code.NewBlock()
	entry.Targets = []*ir.Block{body}
	cursors := make([]ir.Value, len(starts))
	for i, start := range starts {
		cursors[i] = s.emit(ir.OpPhi, start.Type())
	}
	next := step(cursors)
	for i, phi := range body.Insts[:len(starts)] {
		phi.Args, phi.Targets = []ir.Value{starts[i], next[i]}, []*ir.Block{before, body}
	}
	more := s.emit(ir.OpICmp, ir.I1, next[0], end)
	more.Pred = ir.NE
	latch := s.emit(ir.OpBr, ir.Void, more)
	latch.Targets = []*ir.Block{body, s.code.NewBlock()}
}
