package lower

import (
	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// makeChannel lays out an empty channel as the runtime does. Every use of one is refused.
func (b *builder) makeChannel(v *ssa.MakeChan) ir.Value {
	record, elem, capacity := gc.ChannelRecord(), Elem(v.Type()), b.count(v.Size)
	if theirs := b.Program.RuntimeType("hchan"); theirs != nil && b.Size(theirs) != b.Size(record) {
		return b.refused(v.Type(), report.Concurrency, "makes a channel, which this runtime lays out in its own way")
	}
	b.refuseIf(b.compare(ir.SLT, capacity, b.int(0)), report.Panic, outOfRange)
	channel := b.allocate(record, b.int(1))
	field := func(i int) ir.Value { return b.field(channel, record, i) }
	needsBuffer := b.compare(ir.NE, b.bytes(capacity, elem), b.int(0))
	b.storeRaw(field(gc.ChannelBuffer), b.choose(needsBuffer, b.allocate(elem, capacity), field(gc.ChannelBuffer)))
	b.storeRaw(field(gc.ChannelCapacity), capacity)
	b.storeRaw(field(gc.ChannelElemSize), ir.ConstInt(ir.Int(16), b.Size(elem)))
	b.storeRaw(field(gc.ChannelElemType), b.Global(b.Describe(elem, nil)))
	return channel
}
