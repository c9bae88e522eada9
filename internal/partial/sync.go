package partial

import (
	"errors"
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/plan"
	"github.com/globalopt/globalopt/memory"
)

// isOpen reports whether folded code can have changed an object.
func (e *evaluator) isOpen(tag memory.Tag) bool {
	live := e.mem.Object(tag)
	if live == nil || live.Access() != memory.Open {
		return false
	}
	if private, ok := live.Owner.(engine.Private); ok {
		check(withoutModel(private.Func))
	}
	return true
}

// publish brings an object's memory at run time up to date, for kept code to read.
func (e *evaluator) publish(tag memory.Tag) {
	if !e.isOpen(tag) {
		return
	}
	if tag == e.m.Errno().Pointer().Tag {
		e.flushErrno()
		return
	}
	o := e.object(tag)
	if o.synced != nil {
		e.sync(o)
		return
	}
	now := e.snapshot(tag)
	if o.block != nil {
		e.mem.Watch(e.mem.Object(tag))
	}
	switch {
	case tag.Region() == memory.Stack:
		e.send(o, now, nil)
	case o.original != nil || o.block != nil:
		set(e, &o.image, now)
		e.patch(o, now)
	}
	set(e, &o.synced, now)
}

func (e *evaluator) snapshot(tag memory.Tag) *memory.Snapshot {
	s, err := e.mem.Snapshot(e.mem.Object(tag))
	check(err)
	return s
}

// patch stores the values of an image that an initializer cannot hold.
func (e *evaluator) patch(o *object, image *memory.Snapshot) {
	for cell := range image.Tagged() {
		if _, ok := e.relocation(o, cell); !ok {
			e.sendCell(o, cell)
		}
	}
}

// sync sends run time the changes to a published object.
func (e *evaluator) sync(o *object) {
	if o.synced == nil || !e.isOpen(o.tag) {
		return
	}
	if now := e.snapshot(o.tag); !now.Equal(o.synced) {
		e.send(o, now, o.synced)
		set(e, &o.synced, now)
	}
}

func (e *evaluator) send(o *object, now, before *memory.Snapshot) {
	for offset, data := range now.PlainChanges(before) {
		e.sendBytes(o, offset, data, now)
	}
	for cell := range now.Tagged() {
		if before == nil || before.At(cell.Offset, cell.Size) != cell.Value {
			e.sendCell(o, cell)
		}
	}
}

func (e *evaluator) sendCell(o *object, cell memory.Cell) {
	t := ir.Int(8 * int(cell.Size))
	words := []engine.Value{cell.Value}
	if whole, start, ok := e.wholeOf(words); ok && start == 0 && whole.Type().IsScalar() && e.m.Layout.Bits(whole.Type()) == t.Bits {
		t = whole.Type()
	} else if cell.Value.Kind() == memory.Pointer && t.Bits == e.m.Layout.PointerBits(0) {
		t = e.module.PointerTo(ir.I8, 0)
	}
	e.emitStore(e.operand(t, words), e.addressFor(o, cell.Offset, t), e.alignAt(o, cell.Offset, cell.Size))
	set(e, &o.patched, true)
}

func (e *evaluator) addressFor(o *object, offset uint64, t *ir.Type) ir.Value {
	space := 0
	if o.global != nil {
		space = o.global.Typ.AddrSpace
	}
	return e.address(engine.Value{Bits: offset, Tag: o.tag}, e.module.PointerTo(t, space))
}

func (e *evaluator) alignAt(o *object, offset, size uint64) uint64 {
	all := e.alignOf(o) | offset | size
	return all & -all
}

// sendBytes stores a short run piece by piece, and copies a long one from a constant.
func (e *evaluator) sendBytes(o *object, offset uint64, data []byte, now *memory.Snapshot) {
	const longRun = 32
	size := uint64(len(data))
	if size <= longRun || o.global != nil && o.global.Typ.AddrSpace != 0 {
		for end := offset + size; offset < end; offset += size {
			for size = 8; size > end-offset; {
				size /= 2
			}
			e.sendCell(o, memory.Cell{Offset: offset, Size: size, Value: now.At(offset, size)})
		}
		return
	}
	pointer, length := e.module.PointerTo(ir.I8, 0), ir.ConstInt(ir.Int(e.m.Layout.PointerBits(0)), int64(size))
	name, mangled := "llvm.memset", ".p0"
	if e.module.TypedPointers {
		mangled = ".p0i8"
	}
	var source ir.Value = ir.ConstInt(ir.I8, int64(data[0]))
	if slices.ContainsFunc(data, func(b byte) bool { return b != data[0] }) {
		g := e.madeUp("bytes", size, 1)
		image := &plan.Image{Size: size, Chunks: []plan.Chunk{{Bytes: data}}}
		push(e, &e.plan.Added, &plan.Datum{Global: g, Image: image, Constant: true})
		name, mangled, source = "llvm.memcpy", mangled+mangled, &ir.Address{Typ: pointer, Base: g}
	}
	t := ir.FuncOf(ir.Void, pointer, source.Type(), length.Typ, ir.I1)
	name += mangled + ".i" + strconv.Itoa(length.Typ.Bits)
	e.emit(e.callOf(name, t, e.addressFor(o, offset, ir.I8), source, length, ir.ConstInt(ir.I1, 0)))
	set(e, &o.patched, true)
}

// pin gives bytes that kept code has stored to run time.
func (e *evaluator) pin(p engine.Value, size uint64) {
	o := e.object(p.Tag)
	if err := e.mem.Pin(p, size); errors.Is(err, memory.ErrOutOfBounds) {
		giveUp(engine.UndefinedBehavior, "%v", err)
	} else {
		check(err)
	}
	set(e, &o.patched, true)
	if o.cause == nil {
		set(e, &o.cause, e.cause)
	}
	e.tellKept(o.global)
}

func (e *evaluator) isPinned(p engine.Value, size uint64) bool {
	for i := range size {
		if _, err := e.mem.Load(p.Add(i), 1); !errors.Is(err, memory.ErrShared) {
			return false
		}
	}
	return true
}

// flushRuntimeValues stores the run-time values that memory still holds, since their names end with
// the constructor.
func (e *evaluator) flushRuntimeValues() {
	seen := map[memory.Tag]bool{e.m.Errno().Pointer().Tag: true}
	for _, tag := range slices.Clone(e.mem.Tainted()) {
		if seen[tag] || e.mem.Object(tag) == nil {
			continue
		}
		seen[tag] = true
		if _, private := e.mem.Object(tag).Owner.(engine.Private); private {
			continue
		}
		for cell := range e.snapshot(tag).Tagged() {
			if e.isOpen(tag) {
				e.flushCell(tag, cell)
			}
		}
	}
}

func (e *evaluator) flushCell(tag memory.Tag, cell memory.Cell) {
	var cause *engine.Refusal
	isRuntime := false
	e.eachPart(cell.Value, func(part engine.Value) {
		if part.Kind() == memory.Poison {
			check(e.m.RefusePoison(part))
		}
		if part.Kind() == memory.Runtime {
			isRuntime, cause = true, e.runtime(part).cause
		}
	})
	if !isRuntime {
		return
	}
	e.cause = cause
	e.storeEscapes([]engine.Value{cell.Value})
	if o := e.object(tag); e.isOpen(tag) {
		if o.synced == nil || o.synced.At(cell.Offset, cell.Size) != cell.Value {
			e.sendCell(o, cell)
		}
		e.pin(engine.Value{Bits: cell.Offset, Tag: tag}, cell.Size)
	}
}

// eachPart visits v or, if it mixes several values, each of them.
func (e *evaluator) eachPart(v engine.Value, visit func(engine.Value)) {
	if v.Kind() != memory.Mixed {
		visit(v)
		return
	}
	for _, piece := range e.mem.Pieces(v, 8) {
		visit(piece.Of)
	}
}
