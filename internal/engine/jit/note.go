package jit

import (
	"math"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// note records what the frame's op is about to meet, and reports whether that is new.
func note(f *runstate.Frame, m *memory.Memory) bool {
	fn := f.Fn
	if fn.Notes == nil {
		fn.Notes = make([]runstate.Note, len(fn.Code))
	}
	o, n, regs := &fn.Code[f.PC], &fn.Notes[f.PC], unsafe.Pointer(f.First)
	a, b, before := *o.A.In(regs), *o.B.In(regs), n.Seen
	switch o.Code {
	case regcode.Alloca:
		n.Seen |= runstate.Ran
	case regcode.Call:
		n.Seen |= when(fn.Sites[o.T].Builtin == regcode.LifetimeStart, runstate.Ran)
		if link := &fn.Links[o.T]; link.Signature != 0 || o.A.Slot() >= fn.FirstConstant && (link.Direct || link.Quick != nil) {
			n.Seen |= runstate.Linked | when(!n.Seen.Has(runstate.Pointers) && copiesPointers(f, m, link.Quick), runstate.Pointers)
		}
	case regcode.Load, regcode.LoadIndex, regcode.Store, regcode.StoreIndex:
		noteAccess(n, m, o, regs)
	case regcode.Equal, regcode.BranchEqual:
		if n.Seen |= kindOf(a) | kindOf(b); a.Tag != b.Tag && kindOf(a)&kindOf(b) == runstate.Pointers {
			n.Seen |= runstate.Apart
		}
	default:
		n.Seen |= kindOf(a) | kindOf(b)
	}
	return n.Seen != before
}

// noteStop counts a stop of machine code at the frame's op, and reports whether that shows it to stop there often.
func noteStop(f *runstate.Frame) bool {
	n := &f.Fn.Notes[f.PC]
	if n.Seen.Has(runstate.Stops) {
		return false
	}
	n.Stops++
	n.Seen |= when(n.Stops == math.MaxUint8, runstate.Stops)
	return n.Seen.Has(runstate.Stops)
}

// copiesPointers reports whether the frame's call copies a few words, with a pointer among them or among those that they replace.
func copiesPointers(f *runstate.Frame, m *memory.Memory, q *runstate.Quick) bool {
	args, regs := f.Fn.Sites[f.Fn.Code[f.PC].T].Args, f.Regs()
	if q == nil || q.Routine != runstate.Memmove || len(args) < 3 || int(args[2]) < f.Fn.FirstConstant || regs[args[2]].Bits > maxWords {
		return false
	}
	for _, slot := range args[:2] {
		for at := uint64(0); at < regs[args[2]].Bits; at += 8 {
			if v, _ := m.TryLoad(regs[slot].Tag, regs[slot].Bits+at, 8); v.Kind() == memory.Pointer {
				return true
			}
		}
	}
	return false
}

func kindOf(v memory.Value) runstate.Seen {
	switch v.Kind() {
	case memory.Pointer:
		return runstate.Pointers
	case memory.Undefined:
		return runstate.Undefined
	}
	return 0
}

func noteAccess(n *runstate.Note, m *memory.Memory, o *regcode.Op, regs unsafe.Pointer) {
	base := *o.A.In(regs)
	object, offset, size := m.Object(base.Tag), base.Bits+uint64(o.T), uint64(o.Size)
	if object == nil {
		return
	}
	if isIndexed(o) {
		offset += uint64(int64(o.B.In(regs).Bits<<o.Shift) >> o.Shift * int64(o.F))
	}
	value := *o.Dst.In(regs)
	if isLoad(o) {
		value, _ = m.TryLoad(base.Tag, offset, size)
	}
	n.Seen |= kindOf(value) | when(value.Tag == 0, runstate.Plain)
	form := memlayout.FormOf(unsafe.Pointer(object), offset)
	if form.Packed {
		if n.Size == 0 {
			n.Size = uint8(object.Size())
		}
		n.Seen |= when(uint64(n.Size) != object.Size(), runstate.ManySizes)
		n.Seen |= runstate.Packed | when(isIndexed(o) || base.Bits != 0 || offset%size != 0 || offset >= memlayout.MaxPacked, runstate.Interior) |
			when(offset%size != 0, runstate.Unaligned)
		return
	}
	if n.Object == nil {
		n.Object = object
	}
	n.Seen |= runstate.Paged | when(n.Object != object, runstate.ManyObjects) |
		when(form.States, runstate.States) | when(form.ManyTags, runstate.ManyTags) | when(form.Detached, runstate.Detached)
}

func when(condition bool, cases runstate.Seen) runstate.Seen {
	if condition {
		return cases
	}
	return 0
}

// sees reports whether the present op has met any of the cases.
func (t *emitter) sees(cases runstate.Seen) bool { return t.fn.Notes[t.pc].Seen.Has(cases) }
