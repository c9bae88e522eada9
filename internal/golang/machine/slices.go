package machine

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

func (m *Machine) append(c *engine.Call, a *Allocation, in lower.Intrinsic) {
	slice, size := c.Words(0), uint64(m.Size(a.Elem))
	base, length, capacity := slice[0], c.Plain(slice[1]), c.Plain(slice[2])
	needed := length + c.Uint(2)
	if needed >= 1<<(8*m.Word-1) {
		c.Refuse(report.Panic, "a slice grows too long")
	}
	if needed > capacity {
		base, capacity = m.grow(c, a, in, needed)
		c.Copy(base, slice[0], length*size)
	}
	c.Copy(base.Add(length*size), c.Arg(1), c.Uint(2)*size)
	if base != slice[0] {
		m.outgrow(slice[0].Tag)
	}
	c.Return(base, memory.Bits(needed), memory.Bits(capacity))
}

// grow returns a new array for the slice that an append is given.
func (m *Machine) grow(c *engine.Call, a *Allocation, in lower.Intrinsic, needed uint64) (array memory.Value, capacity uint64) {
	slice, room := c.Words(0), gc.AppendBufferSize/max(uint64(m.Size(a.Elem)), 1)
	origins, how, stays := m.doubts.origins[slice[0].Tag], in.Buffering, false
	if in.Doubt.MayInline && needed <= room && m.onlyCollects(c) {
		how = lower.Unbuffered
	} else if needed <= room && (in.Doubt.MayInline || in.Doubt.MayRepeat && slice[1].Bits == 0 && m.reopens(c, in.Doubt.Site)) {
		at := slices.IndexFunc(origins, func(c choice) bool { return c.inlines && c.site == in.Doubt.Site })
		if at < 0 {
			at, origins = len(origins), append(slices.Clip(origins), m.choose(in.Doubt.Site, roomy, true))
		}
		if m.guess.policyOf(origins[at]) != roomy {
			how = lower.Unbuffered
		}
	}
	if in.Doubt.MayStay && slice[1].Bits == 0 && needed <= room {
		this := m.choose(in.Doubt.Site, roomy, false)
		origins, stays = append(slices.Clip(origins), this), m.guess.policyOf(this) == roomy
	}
	buffered, capacity := buffer(c, how, room, needed)
	switch {
	case stays:
		capacity = room
	case buffered:
		capacity = m.roundedCap(a.Elem, needed)
	default:
		capacity = m.grownCap(a.Elem, capacity, needed)
	}
	if array = m.allocate(c, a, capacity); buffered {
		c.StorePointer(c.Arg(3), array)
	}
	if origins != nil {
		m.doubts.origins[array.Tag] = origins
	}
	return array, capacity
}

// reopens reports whether an append has opened its buffer before, in a call from the same place.
func (m *Machine) reopens(c *engine.Call, site token.Pos) bool {
	calls := c.Machine.Calls
	if len(calls) < 2 || !c.LoadPointer(c.Arg(3)).IsNull() {
		return false
	}
	this := opening{site, calls[len(calls)-2].Inst()}
	again := m.doubts.opened[this]
	m.doubts.opened[this] = true
	return again
}

// onlyCollects reports whether an append is that of [gc.AppendSeq], for [gc.Collect].
func (m *Machine) onlyCollects(c *engine.Call) bool {
	calls := c.Machine.Calls
	if body, _ := m.Meaning(c.Caller()).(lower.Code); body.Function == nil || !isInstance(body.Parent(), gc.AppendSeq) {
		return false
	}
	var caller *ssa.Function
	for i := range calls { // the loop's body may belong to any of them
		code, _ := m.Meaning(calls[i].Func()).(lower.Code)
		if isInstance(code.Function, gc.AppendSeq) && !isInstance(caller, gc.Collect) {
			return false
		}
		caller = code.Function
	}
	return true
}

func isInstance(fn *ssa.Function, of string) bool {
	return fn != nil && fn.Parent() == nil && fn.Origin() != nil && fn.Origin().String() == of
}

// buffer reports whether a slice that has outgrown its capacity stays in a buffer of some room, and
// returns the capacity that it really had. Until then it has the one that it would leave with.
func buffer(c *engine.Call, how lower.Buffering, room, needed uint64) (stays bool, capacity uint64) {
	slice := c.Words(0)
	if how == lower.Unbuffered {
		return false, slice[2].Bits
	}
	switch taken := c.LoadPointer(c.Arg(3)); {
	case how == lower.StepsInBuffer:
		return needed <= room, slice[2].Bits
	case taken.IsNull():
		return how == lower.OpensBuffer && slice[1].Bits == 0 && needed <= room, slice[2].Bits
	case taken == slice[0]:
		return needed <= room, room
	}
	return false, slice[2].Bits
}

// copyText makes the slice for a conversion from a string. If that does not escape, gc gives it a
// buffer on the stack or, if it is never written either, the bytes of the string itself.
func (m *Machine) copyText(c *engine.Call, a *Allocation, doubt lower.Doubt) {
	count, size := c.Uint(1), uint64(m.Size(a.Elem))
	capacity, origins := m.roundedCap(a.Elem, count), []choice(nil)
	_, isConstant := m.MeaningOf(m.Memory.Object(c.Arg(0).Tag)).(lower.Text)
	if doubt.MayInline && isConstant && m.Program.MayExpand(m.running.Initializer, doubt.In) {
		origins = []choice{m.choose(doubt.Site, tight, true)}
		if m.guess.policyOf(origins[0]) == tight {
			capacity = count
		}
	}
	if doubt.MayStay {
		this := m.choose(doubt.Site, tight, false)
		switch origins = append(origins, this); {
		case m.guess.policyOf(this) == roomy && count <= gc.ConversionBufferLen:
			capacity = gc.ConversionBufferLen
		case m.guess.policyOf(this) == tight:
			capacity = count
		}
	}
	array := m.allocate(c, a, max(capacity, truth(origins != nil))) // to be traced, an empty one needs an object
	c.Copy(array, c.Arg(0), count*size)
	if origins != nil {
		m.doubts.origins[array.Tag] = origins
	}
	c.Return(array, memory.Bits(count), memory.Bits(capacity))
}

// grownCap returns the capacity that the runtime gives a slice that has outgrown its own.
func (m *Machine) grownCap(elem types.Type, capacity, needed uint64) uint64 {
	if m.Size(elem) == 0 || needed > maxObject {
		return needed
	}
	return m.roundedCap(elem, gc.GrownCap(capacity, needed))
}

// roundedCap returns how many elements fit in the block that is allocated for count of them.
func (m *Machine) roundedCap(elem types.Type, count uint64) uint64 {
	return m.RoundedCap(uint64(m.Size(elem)), m.HasPointers(elem), count)
}
