package engine

import (
	"math"
	"math/bits"
	"slices"

	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// A Quick gives a machine a fast way to do the usual cases of a library function, for the few that
// start-up code calls most. It has the results, effects and steps of the model's Eval. Where it is
// not sure of those, it reports false having changed nothing, and Eval decides.
type Quick func(*Machine) *runstate.Quick

type quickFunc = func(a, b, c, d Value) (Value, bool)

const (
	maxQuickArgs  = 4
	maxQuickBytes = runstate.MaxQuickBytes
)

func quickOf(m *Machine, s *symbol) *runstate.Quick {
	if s.quick == nil && s.model.Quick != nil {
		s.quick = s.model.Quick(m)
	}
	return s.quick
}

// suitsQuick reports whether a call's arguments and result are few enough, and a word each.
func (m *core) suitsQuick(params []*ir.Type, result *ir.Type) bool {
	isOther := func(t *ir.Type) bool { return !t.IsScalar() || m.WordCount(t) != 1 }
	return len(params) <= maxQuickArgs && !slices.ContainsFunc(params, isOther) && (result.Kind == ir.VoidKind || !isOther(result))
}

// isQuickSize reports whether n is a number of bytes from 1 to maxQuickBytes.
func isQuickSize(n Value) bool { return n.Tag == 0 && n.Bits-1 < maxQuickBytes }

// QuickAllocate is for a function that only does [Call.Allocate] with its one argument.
func QuickAllocate(align uint64, allocator *Allocator) Quick {
	return func(m *Machine) *runstate.Quick {
		return m.allocating(runstate.Malloc, align, allocator, func(size, _, _, _ Value) (Value, bool) {
			return m.tryAllocate(size, align, allocator)
		})
	}
}

// QuickAllocateZeroed is for calloc.
func QuickAllocateZeroed(align uint64, allocator *Allocator) Quick {
	return func(m *Machine) *runstate.Quick {
		return m.allocating(runstate.Calloc, align, allocator, func(count, each, _, _ Value) (Value, bool) {
			size := count.Bits * each.Bits
			if !isQuickSize(count) || !isQuickSize(each) || size > memlayout.MaxRun {
				return Value{}, false
			}
			p, ok := m.tryAllocate(memory.Bits(size), align, allocator)
			if ok {
				_ = m.Memory.Fill(p, 0, size) // a new block of one page has all that it needs
				m.Fuel -= int64(size / bytesPerStep)
			}
			return p, ok
		})
	}
}

func (m *Machine) allocating(routine runstate.Routine, align uint64, allocator *Allocator, do quickFunc) *runstate.Quick {
	if m.tracksBlocks {
		return nil
	}
	var owner any = allocator
	m.owners[allocator.Family] = owner
	return &runstate.Quick{Do: do, Routine: routine, Align: align, Owner: &owner}
}

func (m *storage) tryAllocate(size Value, align uint64, allocator *Allocator) (Value, bool) {
	if !isQuickSize(size) || size.Bits > m.maxObject {
		return Value{}, false
	}
	o, err := m.Memory.Allocate(memory.Heap, size.Bits, align, allocator)
	if err != nil {
		return Value{}, false
	}
	m.chargeAllocation(size.Bits)
	return o.Pointer(), true
}

// QuickFree is for a function that only does [Call.Free] with its first argument.
func QuickFree(family Family) Quick {
	return func(m *Machine) *runstate.Quick {
		if m.owners[family] == nil { // which would match a stack object's
			m.owners[family] = &Allocator{Family: family}
		}
		return &runstate.Quick{Routine: runstate.Free, Owner: &m.owners[family], Do: func(p, _, _, _ Value) (Value, bool) {
			o := m.Memory.Object(p.Tag)
			if o == nil {
				return Value{}, p.IsNull()
			}
			allocator, ok := o.Owner.(*Allocator)
			if ok = ok && allocator.Family == family && p.Bits == 0 && o.Access() == memory.Open; ok {
				m.Memory.Free(o)
			}
			return Value{}, ok
		}}
	}
}

// QuickCopy is for memcpy and memmove. Their intrinsics have a fourth argument, which is 0 unless they are volatile.
func QuickCopy(m *Machine) *runstate.Quick {
	return &runstate.Quick{Routine: runstate.Memmove, Do: func(dst, src, n, volatile Value) (Value, bool) {
		overlaps := dst.Tag == src.Tag && dst != src && min(dst.Bits-src.Bits, src.Bits-dst.Bits) < n.Bits
		if !isQuickSize(n) || !volatile.IsNull() || overlaps || m.Memory.Copy(dst, src, n.Bits) != nil {
			return Value{}, false
		}
		m.Fuel -= int64(n.Bits / bytesPerStep)
		return dst, true
	}}
}

// QuickFill is for memset, and its intrinsic.
func QuickFill(m *Machine) *runstate.Quick {
	return &runstate.Quick{Routine: runstate.Memset, Do: func(dst, b, n, volatile Value) (Value, bool) {
		if !isQuickSize(n) || !volatile.IsNull() || b.Tag != 0 || m.Memory.Fill(dst, byte(b.Bits), n.Bits) != nil {
			return Value{}, false
		}
		m.Fuel -= int64(n.Bits / bytesPerStep)
		return dst, true
	}}
}

// QuickLength is for strlen.
func QuickLength(m *Machine) *runstate.Quick {
	buffer := make([]byte, 0, maxQuickBytes)
	return &runstate.Quick{Routine: runstate.Strlen, Do: func(p, _, _, _ Value) (Value, bool) {
		text, err := m.Memory.ReadUntil(buffer, p, 0, maxQuickBytes)
		if err != nil || len(text) == maxQuickBytes {
			return Value{}, false
		}
		m.Fuel -= int64(len(text) / bytesPerStep)
		return memory.Bits(uint64(len(text))), true
	}}
}

// QuickCopyString is for strcpy.
func QuickCopyString(m *Machine) *runstate.Quick {
	buffer := make([]byte, 0, maxQuickBytes)
	return &runstate.Quick{Do: func(dst, src, _, _ Value) (Value, bool) {
		text, err := m.Memory.ReadUntil(buffer, src, 0, maxQuickBytes)
		if err != nil || len(text) == maxQuickBytes || dst.Tag == src.Tag || m.Memory.Write(dst, append(text, 0)) != nil {
			return Value{}, false
		}
		m.Fuel -= int64(2*(len(text)/bytesPerStep) + 1) // to measure it, to copy it and to end it
		return dst, true
	}}
}

// QuickCompareStrings is for a strcmp that returns the difference of two bytes.
func QuickCompareStrings(m *Machine) *runstate.Quick {
	return &runstate.Quick{Routine: runstate.Strcmp, Do: func(p, q, _, _ Value) (Value, bool) {
		return m.tryCompareStrings(p, q, math.MaxUint64)
	}}
}

// QuickComparePrefixes is for such a strncmp.
func QuickComparePrefixes(m *Machine) *runstate.Quick {
	return &runstate.Quick{Do: func(p, q, n, _ Value) (Value, bool) {
		if n.Tag != 0 {
			return Value{}, false
		}
		return m.tryCompareStrings(p, q, n.Bits)
	}}
}

// tryCompareStrings charges a step for each byte that it loads.
func (m *core) tryCompareStrings(p, q Value, limit uint64) (Value, bool) {
	for i := range min(limit, maxQuickBytes) {
		a, b, ok := m.loadPlainPair(p, q, i, 1)
		if !ok {
			break
		}
		if a != b || a == 0 || i+1 == limit {
			m.chargeLoads(2 * (i + 1))
			return memory.Bits(a - b), true
		}
	}
	return Value{}, false
}

// QuickCompareBytes is for a memcmp that returns the difference of two bytes. Its steps are its loads: words while they are equal, and then bytes.
func QuickCompareBytes(m *Machine) *runstate.Quick {
	word := m.Layout.PointerSize()
	return &runstate.Quick{Routine: runstate.Memcmp, Do: func(p, q, n, _ Value) (Value, bool) {
		var a, b, i, loads uint64
		ok := isQuickSize(n)
		for ; ok && n.Bits-i >= word; i += word {
			a, b, ok = m.loadPlainPair(p, q, i, word)
			if loads += 2; ok && a != b {
				equalBits := uint64(bits.TrailingZeros64(a^b)) &^ 7
				a, b, loads = a>>equalBits&0xff, b>>equalBits&0xff, loads+2*(equalBits/8+1)
				break
			}
		}
		for ; ok && a == b && i < n.Bits; i, loads = i+1, loads+2 {
			a, b, ok = m.loadPlainPair(p, q, i, 1)
		}
		if !ok {
			return Value{}, false
		}
		m.chargeLoads(loads)
		return memory.Bits(a - b), true
	}}
}

// loadPlainPair loads plain bytes at one offset from both p and q, on a little-endian target.
func (m *core) loadPlainPair(p, q Value, offset, size uint64) (a, b uint64, ok bool) {
	x, okX := m.Memory.TryLoad(p.Tag, p.Bits+offset, size)
	y, okY := m.Memory.TryLoad(q.Tag, q.Bits+offset, size)
	return x.Bits, y.Bits, okX && okY && x.Tag|y.Tag == 0 && !m.Layout.BigEndian
}

func (m *core) chargeLoads(n uint64) {
	m.Fuel -= int64(n)
	m.Exert(n)
}
