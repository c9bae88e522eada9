package engine

import (
	"errors"
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// PointerSize returns the size of a pointer, and of size_t, in bytes.
func (c *Call) PointerSize() uint64 { return c.Machine.Layout.PointerSize() }

// Load returns the size bytes at p, from 1 to 8, whatever their kind.
func (c *Call) Load(p Value, size uint64) Value {
	p = c.Machine.pointer(p)
	v, err := c.Machine.Memory.Load(p, size)
	c.checkAt(err, p)
	c.Machine.Fuel--
	c.Exert(accessEffort)
	return v
}

// LoadUint returns the plain integer of size bytes at p.
func (c *Call) LoadUint(p Value, size uint64) uint64 { return c.Plain(c.Load(p, size)) }

// LoadPointer returns the pointer at p.
func (c *Call) LoadPointer(p Value) Value { return c.Load(p, c.PointerSize()) }

// LoadTyped returns the words of a value of any type.
func (c *Call) LoadTyped(p Value, t *ir.Type) []Value {
	words := make([]Value, c.Machine.WordCount(t))
	c.Check(c.Machine.Load(words, p, t))
	c.Exert(uint64(len(words)) * copyEffort)
	return words
}

// Store writes v as size bytes, from 1 to 8.
func (c *Call) Store(p Value, size uint64, v Value) {
	p = c.Machine.pointer(p)
	v.Bits &= lowBits(int(8 * size))
	c.checkAt(c.Machine.Memory.Store(p, size, v), p)
	c.Machine.Fuel--
	c.Exert(accessEffort)
}

// StoreUint writes a plain integer of size bytes.
func (c *Call) StoreUint(p Value, size, bits uint64) { c.Store(p, size, memory.Bits(bits)) }

// StorePointer writes a pointer.
func (c *Call) StorePointer(p, v Value) { c.Store(p, c.PointerSize(), v) }

// StoreTyped writes the words of a value of any type.
func (c *Call) StoreTyped(p Value, t *ir.Type, words []Value) {
	c.Check(c.Machine.Store(p, t, words))
	c.Exert(uint64(len(words)) * copyEffort)
}

// Read returns a copy of n plain bytes.
func (c *Call) Read(p Value, n uint64) []byte {
	p = c.Machine.pointer(p)
	data, err := c.Machine.Memory.Read(nil, p, n)
	if errors.Is(err, memory.ErrNotPlain) { // find the byte at fault, or give it an address
		for i := range n {
			data = append(data, byte(c.LoadUint(p.Add(i), 1)))
		}
		return data
	}
	c.checkAt(err, p)
	c.chargeBytes(n)
	return data
}

// ReadUntil returns the bytes before the first that equals stop, and at most limit of them.
func (c *Call) ReadUntil(p Value, stop byte, limit uint64) []byte {
	p = c.Machine.pointer(p)
	data, err := c.Machine.Memory.ReadUntil(nil, p, stop, limit)
	c.checkAt(err, p)
	c.chargeBytes(uint64(len(data)))
	return data
}

// CString returns the NUL-terminated string at p, without the NUL.
func (c *Call) CString(p Value) []byte { return c.ReadUntil(p, 0, math.MaxUint64) }

// Write stores plain bytes.
func (c *Call) Write(p Value, data []byte) {
	p = c.Machine.pointer(p)
	c.checkAt(c.Machine.Memory.Write(p, data), p)
	c.chargeBytes(uint64(len(data)))
}

// Fill stores n copies of a byte.
func (c *Call) Fill(p Value, b byte, n uint64) {
	p = c.Machine.pointer(p)
	c.checkAt(c.Machine.Memory.Fill(p, b, n), p)
	c.chargeBytes(n)
}

// Copy is memmove: it carries pointers, run-time values and gaps.
func (c *Call) Copy(dst, src Value, n uint64) {
	m := c.Machine
	dst, src = m.pointer(dst), m.pointer(src)
	if err := m.Memory.Copy(dst, src, n); err != nil {
		_, readErr := m.Memory.Read(nil, src, n)
		if errors.Is(readErr, err) {
			dst = src
		}
		c.checkAt(err, dst)
	}
	c.chargeBytes(n)
}

func (c *Call) chargeBytes(n uint64) {
	c.Machine.Exert(copyEffort)
	c.Charge(n / bytesPerStep)
}

// Object returns the live object that p points into.
func (c *Call) Object(p Value) *memory.Object {
	p = c.Machine.pointer(p)
	o := c.Machine.Memory.Object(p.Tag)
	switch {
	case p.Kind() != memory.Pointer:
		c.checkAt(memory.ErrNotPointer, p)
	case o == nil:
		c.checkAt(memory.ErrDead, p)
	}
	return o
}

// Allocate returns a new, uninitialized heap block. owner is an [*Allocator], which may be shared,
// for any block that the partial evaluator can meet.
func (c *Call) Allocate(size, align uint64, owner any) Value {
	if a, ok := owner.(*Allocator); ok && a.Family <= Rust && c.Machine.tracksBlocks {
		c.Refuse(ExternalCall, "@%s, whose blocks a sanitizer watches", c.Func.Name)
	}
	o, err := c.Machine.allocate(memory.Heap, size, align, owner)
	c.Check(err)
	return o.Pointer()
}

func tracksBlocks(m *ir.Module) bool {
	return slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return g.Attrs.Sanitizers&ir.TracksBlocks != 0 })
}

// Block returns the heap block that starts at p, which the named family must have allocated
// and kept code must not have seen.
func (c *Call) Block(p Value, family Family) *memory.Object {
	p = c.Machine.pointer(p)
	o := c.Object(p)
	if allocator, ok := o.Owner.(*Allocator); !ok || p.Bits != 0 || allocator.Family != family {
		c.Refuse(UndefinedBehavior, "@%s is given a pointer that its allocator did not return", c.Func.Name)
	}
	if o.Access() != memory.Open {
		c.checkAt(memory.ErrShared, p)
	}
	return o
}

// Free frees the block that [Call.Block] finds. A null pointer is ignored.
func (c *Call) Free(p Value, family Family) {
	if !p.IsNull() {
		c.Machine.Memory.Free(c.Block(p, family))
	}
}

// Alloca returns a new, uninitialized object that lives until the calling function returns.
func (c *Call) Alloca(size, align uint64) Value {
	p, err := c.Machine.alloca(size, align)
	c.Check(err)
	return p
}

// A Private is the Owner of memory that stands for a library's own, such as a ctype table.
// It has no name at run time: if kept code or an initializer comes to need its address,
// evaluation starts over with Func's calls kept.
type Private struct{ Func *ir.Global }

// LocalePrefix starts the key of a private object that is valid only while the locale is "C".
const LocalePrefix = "locale."

// Private returns the library-owned object of a key. It starts as zeros, and fill, unless nil,
// stores its first contents once; fill may call Private but must not allocate. Later changes are
// rolled back like any other, so this is also the place for a model's own state.
func (c *Call) Private(key string, size, align uint64, fill func(c *Call, p Value)) Value {
	m, g := c.Machine, c.Func
	if _, ok := m.private[key]; !ok {
		m.private[key] = m.Memory.Declare(size, align, memory.Open, Private{Func: g}, func(o *memory.Object) error {
			if fill == nil {
				return nil
			}
			return m.withCall(m.takeCall(g, nil), func(c *Call) { fill(c, o.Pointer()) })
		})
	}
	return m.private[key].Pointer()
}

// A Locator is the Owner of a library's constant that has no symbol, but that code can find at run
// time, such as the classic locale. It lists the steps, in order; each may be left out.
type Locator struct {
	Base   Value  // a pointer to start from
	Call   string // a function without effects, given Base unless that is null, that returns a pointer
	With   Value  // a second argument for Call, unless it is null
	Load   bool   // go on from the pointer stored there
	Offset int64  // of the object from the result
}

// Located is [Call.Private] for an object that folded code only reads and kept code can be given.
func (c *Call) Located(key string, size uint64, locator Locator, fill func(c *Call, p Value)) Value {
	m, g := c.Machine, c.Func
	if _, ok := m.private[key]; !ok {
		m.private[key] = m.Memory.Declare(size, c.PointerSize(), memory.Fixed, locator, func(o *memory.Object) error {
			return m.withCall(m.takeCall(g, nil), func(c *Call) { fill(c, o.Pointer()) })
		})
	}
	return m.private[key].Pointer()
}

// Errno returns errno's address. A store there is passed on to run time, in order.
func (c *Call) Errno() Value {
	if !c.Machine.Config.Process && ErrnoFunction(c.Machine.Module) == "" {
		c.Refuse(Errno, "@%s uses errno, and the target's is not known", c.Func.Name)
	}
	return c.Machine.Errno().Pointer()
}

// SetErrno stores to errno.
func (c *Call) SetErrno(code int) { c.StoreUint(c.Errno(), 4, uint64(code)) }
