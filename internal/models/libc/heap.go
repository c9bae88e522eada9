package libc

import (
	"math"
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine"
)

func heapFunctions() table {
	return table{
		"malloc":  {takes(ignores), func(c call) { c.Return(c.allocate(c.Uint(0))) }},
		"calloc":  {takes(ignores, ignores), calloc},
		"realloc": {takes(escapes, ignores), func(c call) { c.Return(c.reallocate(c.Arg(0), c.Uint(1))) }},
		"reallocarray": {takes(escapes, ignores, ignores), func(c call) {
			c.Return(c.reallocate(c.Arg(0), product(c.Uint(1), c.Uint(2))))
		}},
		"free":           {takes(escapes), func(c call) { c.release(c.Arg(0)) }},
		"aligned_alloc":  {takes(ignores, ignores), alignedAlloc},
		"memalign":       {takes(ignores, ignores), func(c call) { c.Return(c.allocateAligned(c.Uint(1), c.Uint(0))) }},
		"posix_memalign": {takes(escapes, ignores, ignores), posixMemalign},
		"strdup":         {takes(reads), strdup},
		"__strdup":       {takes(reads), strdup},
		"wcsdup":         {takes(reads), wide(strdup)},
		"strndup":        {takes(reads, ignores), func(c call) { c.duplicate(c.Uint(1)) }},
	}
}

var (
	plainBlock   = &engine.Allocator{Family: engine.Malloc}
	alignedBlock = &engine.Allocator{Family: engine.Malloc, Aligned: true}
	scratchBlock = &engine.Allocator{Family: engine.Transient}
)

// product multiplies two sizes, and saturates.
func product(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return math.MaxUint64
}

func (c call) needLibraryAllocator() {
	if c.ownAllocator {
		c.Refuse(engine.ExternalCall, "@%s in a program that has its own allocator", c.Func.Name)
	}
}

// allocate is malloc. It returns null only in a process, and only for an impossible size.
func (c call) allocate(size uint64) value {
	if own := c.Machine.Module.Lookup("malloc"); c.process != nil && own != nil && own.Defined {
		return c.callback(c.Symbol(own.Name, own.Content), value{Bits: size})
	}
	return c.newBlock(size, c.mallocAlign, plainBlock)
}

func (c call) newBlock(size, align uint64, allocator *engine.Allocator) value {
	c.needLibraryAllocator()
	if size == 0 {
		c.need(glibc|musl, "what a size of zero gives")
	}
	if size>>(8*c.pointerSize-1) == 0 {
		return c.Allocate(size, align, allocator)
	}
	if c.process == nil {
		c.Refuse(engine.MemoryLimit, "@%s asks for half the address space or more", c.Func.Name)
	}
	c.SetErrno(noMemory)
	return value{}
}

func (c call) allocateAligned(size, align uint64) value {
	if bits.OnesCount64(align) != 1 {
		c.Refuse(engine.Unsupported, "@%s with the alignment %d", c.Func.Name, align)
	}
	return c.newBlock(size, max(align, c.mallocAlign), alignedBlock)
}

func (c call) release(p value) {
	c.needLibraryAllocator()
	c.Free(p, engine.Malloc)
}

func (c call) reallocate(old value, size uint64) value {
	if c.IsNull(old) {
		return c.allocate(size)
	}
	c.needLibraryAllocator()
	kept := min(c.Block(old, engine.Malloc).Size(), size)
	if size == 0 {
		c.need(glibc, "what a size of zero gives")
		c.release(old)
		return value{}
	}
	p := c.allocate(size)
	if !p.IsNull() {
		c.Copy(p, old, kept)
		c.release(old)
	}
	return p
}

func calloc(c call) {
	size := product(c.Uint(0), c.Uint(1))
	p := c.allocate(size)
	if !p.IsNull() {
		c.Fill(p, 0, size)
	}
	c.Return(p)
}

func alignedAlloc(c call) {
	align, size := c.Uint(0), c.Uint(1)
	if align < c.pointerSize || size%align != 0 {
		c.need(glibc|musl, "whether this size and alignment are allowed")
	}
	c.Return(c.allocateAligned(size, align))
}

func posixMemalign(c call) {
	align := c.Uint(1)
	if align < c.pointerSize || bits.OnesCount64(align) != 1 {
		c.need(glibc, "whether this alignment is allowed")
		c.ReturnUint(invalid)
	} else if p := c.allocateAligned(c.Uint(2), align); p.IsNull() {
		c.ReturnUint(noMemory)
	} else {
		c.StorePointer(c.Arg(0), p)
		c.ReturnUint(0)
	}
}

func strdup(c call) { c.duplicate(unlimited) }

func (c call) duplicate(limit uint64) {
	n := c.length(c.Arg(0), limit)
	p := c.allocate((n + 1) * c.unit)
	if !p.IsNull() {
		c.put(p, 0, c.Arg(0), n)
		c.terminate(p, n)
	}
	c.Return(p)
}

// callback calls one of the program's functions, which returns one word.
func (c call) callback(fn value, args ...value) value {
	results := c.Invoke(fn, args...)
	if len(results) != 1 {
		c.Refuse(engine.Unsupported, "@%s calls a function of an unexpected type", c.Func.Name)
	}
	return results[0]
}
