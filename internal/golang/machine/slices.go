package machine

import (
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
)

func (m *Machine) append(c *engine.Call, a *Allocation, in lower.Intrinsic) {
	slice, size := c.Words(0), uint64(m.Size(a.Elem))
	base, length, capacity := slice[0], c.Plain(slice[1]), c.Plain(slice[2])
	needed := length + c.Uint(2)
	if needed >= 1<<(8*m.Word-1) {
		c.Refuse(lower.Panics, "a slice grows too long")
	}
	if needed > capacity {
		base, capacity = m.grow(c, a, in, needed)
		c.Copy(base, slice[0], length*size)
	}
	c.Copy(base.Add(length*size), c.Arg(1), c.Uint(2)*size)
	c.Return(base, memory.Bits(needed), memory.Bits(capacity))
}

// grow returns a new array for the slice that an append is given.
func (m *Machine) grow(c *engine.Call, a *Allocation, in lower.Intrinsic, needed uint64) (array memory.Value, capacity uint64) {
	slice, room := c.Words(0), lower.BufferSize/max(uint64(m.Size(a.Elem)), 1)
	origins, how, stays := m.doubts.origins[slice[0].Tag], in.Buffering, false
	if in.Doubt.MayInline && m.guess.policy != roomy {
		how = lower.Unbuffered
	}
	if in.Doubt.MayInline && needed <= room {
		m.doubts.try[roomy] = true
	}
	if in.Doubt.MayStay && slice[1].Bits == 0 && needed <= room {
		this := m.doubts.choose(in.Doubt.Site, roomy)
		origins, stays = append(slices.Clip(origins), this), m.guess.policy == roomy && !m.guess.escapes[this]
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
	const room = 32 // elements
	count, size := c.Uint(1), uint64(m.Size(a.Elem))
	capacity, origins := m.roundedCap(a.Elem, count), []choice(nil)
	_, isConstant := m.MeaningOf(m.Memory.Object(c.Arg(0).Tag)).(lower.Text)
	if doubt.MayInline && isConstant && m.running.Vars != nil {
		if m.doubts.try[tight] = true; m.guess.policy == tight {
			capacity = count
		}
	}
	if doubt.MayStay {
		origins = []choice{m.doubts.choose(doubt.Site, tight)}
		switch {
		case m.guess.escapes[origins[0]]:
		case m.guess.policy == roomy && count <= room:
			capacity = room
		case m.guess.policy == tight:
			capacity = count
		}
	}
	array := m.allocate(c, a, max(capacity, uint64(len(origins)))) // to be traced, an empty one needs an object
	c.Copy(array, c.Arg(0), count*size)
	if origins != nil {
		m.doubts.origins[array.Tag] = origins
	}
	c.Return(array, memory.Bits(count), memory.Bits(capacity))
}

// grownCap returns the capacity that the runtime gives a slice that has outgrown its own.
func (m *Machine) grownCap(elem types.Type, capacity, needed uint64) uint64 {
	const doubleBelow = 256
	switch {
	case m.Size(elem) == 0 || needed > maxObject:
		return needed
	case needed > 2*capacity:
		capacity = needed
	case capacity < doubleBelow:
		capacity *= 2
	}
	for capacity < needed {
		capacity += (capacity + 3*doubleBelow) / 4
	}
	return m.roundedCap(elem, capacity)
}

// sizeClasses are the block sizes of the runtime's allocator. Larger blocks are whole pages.
var sizeClasses = [...]uint64{
	0, 8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352, 384,
	416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048, 2304, 2688,
	3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728, 10240, 10880, 12288,
	13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672, 32768,
}

// roundedCap returns how many elements fit in the block that is allocated for count of them.
func (m *Machine) roundedCap(elem types.Type, count uint64) uint64 {
	const page, headerSize = 8192, 8
	size := uint64(m.Size(elem))
	bytes, header := count*size, uint64(0)
	if bytes > sizeClasses[len(sizeClasses)-1]-headerSize {
		return (bytes + page - 1) / page * page / size
	}
	if m.HasPointers(elem) && bytes > uint64(8*m.Word*m.Word) {
		header = headerSize // it holds the type, once one word of pointer bits is too few
	}
	class, _ := slices.BinarySearch(sizeClasses[:], bytes+header)
	return (sizeClasses[class] - header) / size
}
