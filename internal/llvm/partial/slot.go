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
func (ot *objectTable) slotOf(tag memory.Tag, live *memory.Object) *ir.Inst {
	o := ot.of(tag)
	if o.owner == ot.attempt {
		return o.slot
	}
	size, align := uint64(1), uint64(16)
	if live != nil {
		size, align = max(live.Size(), 1), live.Align()
	}
	s := ot.code.vacantSlot(size)
	set(ot.mem, &s.tenant, tag)
	set(ot.mem, &s.size, max(s.size, size))
	set(ot.mem, &s.alloca.Align, max(s.alloca.Align, align))
	set(ot.mem, &s.alloca.Args, []ir.Value{ir.ConstInt(ir.Int(ot.m.Layout.PointerBits(ot.m.Layout.AllocaSpace)), int64(s.size))})
	set(ot.mem, &o.slot, s.alloca)
	set(ot.mem, &o.owner, ot.attempt)
	return o.slot
}

// vacantSlot returns the slot that is nearest in size among those whose tenant has ended, or a new one.
func (rc *residual) vacantSlot(size uint64) (best *slot) {
	const searched, unsharedBytes = 256, 32 << 10
	distance := func(s *slot) uint64 { return max(s.size, size) - min(s.size, size) }
	candidates := rc.stack[max(len(rc.stack)-searched, 0):]
	// To the link's fold a slot is one object, so a tenant that escapes would take the later ones along.
	if rc.options.WillBeLinked && rc.guesser.probes.Hosted && rc.stackBytes+size <= unsharedBytes {
		candidates = nil
	}
	for _, s := range candidates {
		if rc.mem.Object(s.tenant) == nil && (best == nil || distance(s) < distance(best)) {
			best = s
		}
	}
	if best == nil {
		best = &slot{alloca: rc.newAlloca(ir.I8, 1)}
		push(rc.mem, &rc.stack, best)
		set(rc.mem, &rc.stackBytes, rc.stackBytes+size)
	}
	return best
}

// checkFrame refuses a frame that may be much larger than the original's, in which locals whose
// lifetimes do not overlap shared their space.
func (rc *residual) checkFrame() {
	const slack = 256 << 10
	var total, largest uint64
	for _, s := range rc.stack {
		total, largest = total+s.size, max(largest, s.size)
	}
	if total > largest+slack {
		giveUp(engine.Growth, "the residual code would need %d bytes of stack", total)
	}
}
