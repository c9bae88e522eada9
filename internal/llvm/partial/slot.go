package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A slot is an alloca of the residual code. It serves one stack object after another, so that the
// calls that were unrolled do not each add their locals to the frame.
type slot struct {
	alloca *ir.Inst
	size   uint64
	tenant memory.Tag
}

// slotOf returns the address of a stack object at run time. live is nil if its function has returned.
func (e *evaluator) slotOf(tag memory.Tag, live *memory.Object) *ir.Inst {
	o := e.object(tag)
	if o.owner == e.attempt {
		return o.slot
	}
	size, align := uint64(1), uint64(16)
	if live != nil {
		size, align = max(live.Size(), 1), live.Align()
	}
	s := e.vacantSlot(size)
	set(e, &s.tenant, tag)
	set(e, &s.size, max(s.size, size))
	set(e, &s.alloca.Align, max(s.alloca.Align, align))
	set(e, &s.alloca.Args, []ir.Value{ir.ConstInt(ir.Int(e.m.Layout.PointerBits(e.m.Layout.AllocaSpace)), int64(s.size))})
	set(e, &o.slot, s.alloca)
	set(e, &o.owner, e.attempt)
	return o.slot
}

// vacantSlot returns the slot that is nearest in size among those whose tenant has ended, or a new one.
func (e *evaluator) vacantSlot(size uint64) (best *slot) {
	const searched = 256
	distance := func(s *slot) uint64 { return max(s.size, size) - min(s.size, size) }
	for _, s := range e.stack[max(len(e.stack)-searched, 0):] {
		if e.mem.Object(s.tenant) == nil && (best == nil || distance(s) < distance(best)) {
			best = s
		}
	}
	if best == nil {
		best = &slot{alloca: e.newAlloca(ir.I8, 1)}
		push(e, &e.stack, best)
	}
	return best
}

// checkFrame refuses a frame that may be much larger than the original's, in which locals whose
// lifetimes do not overlap shared their space.
func (e *evaluator) checkFrame() {
	const slack = 256 << 10
	var total, largest uint64
	for _, s := range e.stack {
		total, largest = total+s.size, max(largest, s.size)
	}
	if total > largest+slack {
		giveUp(engine.Growth, "the residual code would need %d bytes of stack", total)
	}
}
