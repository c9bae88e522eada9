package jit

import (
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
		if link := &fn.Links[o.T]; link.Direct || link.Quick != nil {
			n.Seen |= runstate.Linked
		}
	case regcode.Load, regcode.LoadIndex, regcode.Store, regcode.StoreIndex:
		noteAccess(n, m, o, regs)
	case regcode.Equal, regcode.BranchEqual:
		if n.Seen |= kindOf(a) | kindOf(b); a.Tag != b.Tag && kindOf(a)&kindOf(b) == runstate.Pointers {
			n.Seen |= runstate.Apart
		}
	case regcode.Less, regcode.BranchLess, regcode.Sub, regcode.And, regcode.Or, regcode.Shl, regcode.LShr, regcode.Trunc, regcode.ZExt:
		n.Seen |= kindOf(a) | kindOf(b)
	}
	return n.Seen != before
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
	n.Seen |= kindOf(value)
	form := memlayout.FormOf(unsafe.Pointer(object), offset)
	if form.Packed {
		if n.Size == 0 {
			n.Size = uint8(object.Size())
		}
		n.Seen |= when(uint64(n.Size) != object.Size(), runstate.ManySizes)
		n.Seen |= runstate.Packed | when(isIndexed(o) || base.Bits != 0 || offset%size != 0 || offset >= memlayout.MaxPacked, runstate.Interior)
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
