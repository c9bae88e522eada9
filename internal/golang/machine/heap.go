package machine

import (
	"go/types"
	"iter"
	"math/bits"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
)

// maxObject is the size of the largest allocation that is evaluated.
const maxObject = 1 << 28

func (m *Machine) memoryModel(in lower.Intrinsic) func(*engine.Call) {
	allocation := &Allocation{Elem: in.Type}
	switch in.Op {
	case lower.Allocate:
		return func(c *engine.Call) { c.Return(m.allocate(c, allocation, c.Uint(0))) }
	case lower.NewClosure:
		allocation = &Allocation{Elem: lower.ClosureType(in.Closure), Closure: in.Closure}
		return func(c *engine.Call) { c.Return(m.allocate(c, allocation, 1)) }
	case lower.Append:
		return func(c *engine.Call) { m.append(c, allocation, in.Buffering) }
	case lower.RoundedCap:
		return func(c *engine.Call) { c.ReturnUint(m.roundedCap(in.Type, c.Uint(0))) }
	case lower.Move:
		return func(c *engine.Call) { c.Copy(c.Arg(0), c.Arg(1), c.Uint(2)) }
	case lower.Clear:
		return func(c *engine.Call) {
			if n := c.Uint(1); n > 0 {
				c.Fill(c.Arg(0), 0, n)
			}
		}
	case lower.Swap:
		return m.swap
	case lower.Unchanged:
		return m.unchanged
	case lower.Overlap:
		return overlap
	case lower.LoadUnchanging:
		return m.loadUnchanging
	}
	return nil
}

func (m *Machine) allocate(c *engine.Call, a *Allocation, count uint64) memory.Value {
	high, size := bits.Mul64(count, uint64(m.Size(a.Elem)))
	switch {
	case high != 0 || size > maxObject:
		c.Refuse(engine.MemoryLimit, "allocates more than %d MiB at once", maxObject>>20)
	case size == 0:
		return m.address(lower.ZeroBase{})
	}
	p := c.Allocate(size, 1, a)
	c.Check(m.Memory.Fill(p, 0, size))
	return p
}

func (m *Machine) append(c *engine.Call, a *Allocation, how lower.Buffering) {
	slice, size := c.Words(0), uint64(m.Size(a.Elem))
	base, length, capacity := slice[0], c.Plain(slice[1]), c.Plain(slice[2])
	needed := length + c.Uint(2)
	if needed >= 1<<(8*m.Word-1) {
		c.Refuse(lower.Panics, "a slice grows too long")
	}
	if needed > capacity {
		buffered := false
		if how != lower.Unbuffered {
			buffered, capacity = m.buffer(c, how, lower.BufferSize/size, needed)
		}
		if capacity = m.grownCap(a.Elem, capacity, needed); buffered {
			capacity = m.roundedCap(a.Elem, needed)
		}
		grown := m.allocate(c, a, capacity)
		if buffered {
			c.StorePointer(c.Arg(3), grown)
		}
		c.Copy(grown, base, length*size)
		base = grown
	}
	c.Copy(base.Add(length*size), c.Arg(1), c.Uint(2)*size)
	c.Return(base, memory.Bits(needed), memory.Bits(capacity))
}

// buffer reports whether a slice that has outgrown its capacity stays in a buffer of some room, and
// returns the capacity that it really had. Until then it has the one that it would leave with.
func (m *Machine) buffer(c *engine.Call, how lower.Buffering, room, needed uint64) (stays bool, capacity uint64) {
	slice, buffer := c.Words(0), c.LoadPointer(c.Arg(3))
	switch {
	case how == lower.StepsInBuffer:
		return needed <= room, slice[2].Bits
	case buffer.IsNull():
		return how == lower.OpensBuffer && slice[1].Bits == 0 && needed <= room, slice[2].Bits
	case buffer == slice[0]:
		return needed <= room, room
	}
	return false, slice[2].Bits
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

// pieces yields a range as words, and then as bytes.
func (m *Machine) pieces(size uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(at, width uint64) bool) {
		for at, width := uint64(0), uint64(m.Word); at < size; at += width {
			if size-at < width {
				width = 1
			}
			if !yield(at, width) {
				return
			}
		}
	}
}

func (m *Machine) swap(c *engine.Call) {
	for at, width := range m.pieces(c.Uint(2)) {
		p, q := c.Arg(0).Add(at), c.Arg(1).Add(at)
		x, y := c.Load(p, width), c.Load(q, width)
		c.Store(p, width, y)
		c.Store(q, width, x)
	}
}

func (m *Machine) unchanged(c *engine.Call) {
	for at, width := range m.pieces(c.Uint(2)) {
		if c.Load(c.Arg(0).Add(at), width) != c.Load(c.Arg(1).Add(at), width) {
			c.Refuse(lower.EvaluationOrder, "a call changes a variable that the same statement reads")
		}
	}
}

func overlap(c *engine.Call) {
	p, n, q, k := c.Arg(0), c.Uint(1), c.Arg(2), c.Uint(3)
	c.ReturnUint(truth(n > 0 && k > 0 && p.Tag == q.Tag && p.Bits < q.Bits+k && q.Bits < p.Bits+n))
}

func (m *Machine) loadUnchanging(c *engine.Call) {
	p := c.Arg(0)
	o := c.Object(p)
	if o.Access() != memory.Shared {
		c.Return(c.LoadPointer(p))
		return
	}
	snapshot, err := m.Memory.Snapshot(o)
	c.Check(err)
	c.Return(snapshot.At(p.Bits, uint64(m.Word)))
}
