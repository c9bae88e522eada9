package rust

import (
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A vec is a capacity and a pointer, which a Vec or String follows with a length.
type vec struct {
	c           *engine.Call
	at          engine.Value
	align, size uint64 // of an element
}

func byteVec(c *engine.Call, at engine.Value) vec { return vec{c, at, 1, 1} }

// vecArg returns the first argument, given which two describe its elements.
func vecArg(c *engine.Call, layout int) vec {
	return vec{c, c.Arg(0), c.Uint(layout), c.Uint(layout + 1)}
}

// vecFunction returns the instantiations that unoptimized code shares with the library.
func vecFunction(path string) func(*engine.Call) {
	switch path {
	case "<alloc::raw_vec::RawVec<u8>>::grow_one":
		return func(c *engine.Call) { byteVec(c, c.Arg(0)).growOne() }
	case "<alloc::raw_vec::RawVec<alloc::string::String>>::grow_one", "<alloc::raw_vec::RawVec<alloc::vec::Vec<u8>>>::grow_one":
		return func(c *engine.Call) { vec{c, c.Arg(0), word, 3 * word}.growOne() }
	case "<alloc::raw_vec::RawVecInner<_>>::reserve::do_reserve_and_handle::<alloc::alloc::Global>":
		return func(c *engine.Call) { vecArg(c, 3).grow(c.Uint(1), c.Uint(2)) }
	case "<alloc::raw_vec::RawVecInner>::grow_amortized":
		return func(c *engine.Call) {
			const ok = 1<<63 + 1
			vecArg(c, 3).grow(c.Uint(1), c.Uint(2))
			c.Return(memory.Bits(ok), memory.Undef())
		}
	case "<alloc::raw_vec::RawVecInner>::try_allocate_in":
		return func(c *engine.Call) {
			c.StoreUint(c.Arg(0), word, 0)
			vec{c, c.Arg(0).Add(word), c.Uint(3), c.Uint(4)}.create(c.Uint(1), c.Uint(2) != 0)
		}
	case "<alloc::raw_vec::RawVecInner>::deallocate":
		return func(c *engine.Call) { vecArg(c, 1).free() }
	case "<alloc::raw_vec::RawVec<u8> as core::ops::drop::Drop>::drop":
		return func(c *engine.Call) { byteVec(c, c.Arg(0)).free() }
	case "<alloc::vec::Vec<u8> as core::ops::drop::Drop>::drop": // drops the elements only
		return func(*engine.Call) {}
	case "<alloc::vec::Vec<u8>>::reserve":
		return func(c *engine.Call) { byteVec(c, c.Arg(0)).reserve(c.Uint(1)) }
	case "alloc::sync::arcinner_layout_for_value_layout", "alloc::rc::rc_inner_layout_for_value_layout":
		return func(c *engine.Call) {
			align, size := max(c.Uint(0), word), vec{c: c, size: 1}.bytes(c.Uint(1))
			c.Return(memory.Bits(align), memory.Bits(ir.AlignUp(ir.AlignUp(2*word, align)+size, align)))
		}
	case "core::slice::sort::stable::drift::sqrt_approx":
		return func(c *engine.Call) {
			half := bits.Len64(c.Uint(0)|1) / 2
			c.ReturnUint((1<<half + c.Uint(0)>>half) / 2)
		}
	}
	return nil
}

func (v vec) capacity() uint64   { return v.c.LoadUint(v.at, word) }
func (v vec) data() engine.Value { return v.c.LoadPointer(v.at.Add(word)) }
func (v vec) length() uint64     { return v.c.LoadUint(v.at.Add(2*word), word) }
func (v vec) setLength(n uint64) { v.c.StoreUint(v.at.Add(2*word), word, n) }

func (v vec) set(capacity uint64, data engine.Value) {
	v.c.StoreUint(v.at, word, capacity)
	v.c.StorePointer(v.at.Add(word), data)
}

// bytes returns the size of n elements, and refuses well before the library would report overflow.
func (v vec) bytes(n uint64) uint64 {
	high, size := bits.Mul64(n, v.size)
	if high != 0 || size > 1<<40 {
		v.c.Refuse(engine.MemoryLimit, "a vector of %d elements", n)
	}
	return size
}

func (v vec) create(capacity uint64, zeroed bool) {
	function := "alloc"
	if zeroed {
		function = "alloc_zeroed"
	}
	if size := v.bytes(capacity); size == 0 {
		v.set(0, memory.Bits(v.align))
	} else {
		v.set(capacity, callAllocator(v.c, function, engine.Value{}, size, v.align))
	}
}

func (v vec) free() {
	if size := v.bytes(v.capacity()); size != 0 {
		callAllocator(v.c, "dealloc", v.data(), size, v.align)
	}
}

func (v vec) growOne() { v.grow(v.capacity(), 1) }

// grow makes room for more elements than length, at least doubling the capacity.
func (v vec) grow(length, more uint64) {
	const largeElement = 1024
	old, least := v.capacity(), uint64(1)
	switch {
	case v.bytes(more) == 0:
		v.c.Refuse(engine.ExternalCall, "@%s for elements without a size", v.c.Func.Name)
	case v.size == 1:
		least = 8
	case v.size <= largeElement:
		least = 4
	}
	capacity := max(length+more, 2*old, least)
	if old == 0 {
		v.create(capacity, false)
		return
	}
	v.set(capacity, callAllocator(v.c, "realloc", v.data(), v.bytes(old), v.align, v.bytes(capacity)))
}

func (v vec) reserve(more uint64) {
	if length := v.length(); more > v.capacity()-length {
		v.grow(length, more)
	}
}

// push appends to a vector of bytes.
func (v vec) push(text []byte) {
	v.reserve(uint64(len(text)))
	v.c.Write(v.data().Add(v.length()), text)
	v.setLength(v.length() + uint64(len(text)))
}

// newString constructs a String with a capacity.
func newString(c *engine.Call, at engine.Value, capacity uint64) vec {
	s := byteVec(c, at)
	s.create(capacity, false)
	s.setLength(0)
	return s
}
