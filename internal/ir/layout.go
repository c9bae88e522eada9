package ir

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// MaxSize is where sizes saturate, so that arithmetic on an absurd type cannot wrap.
const MaxSize = 1 << 60

// A Layout gives the sizes and alignments of a `target datalayout`, in bytes unless named bits.
type Layout struct {
	BigEndian    bool
	ProgramSpace int // address space of functions
	AllocaSpace  int
	GlobalSpace  int

	plainPointer   pointerSpec // pointers[0], which most questions are about
	pointers       map[int]pointerSpec
	ints           map[int]uint64
	floats         map[int]uint64
	vectors        map[int]uint64
	aggregateAlign uint64
	structVarAlign uint64 // what a struct variable is given; 0 if the target is not stated
	structs        map[*Type]*structLayout
}

type pointerSpec struct {
	bits, indexBits int
	align           uint64
}

type structLayout struct {
	offsets     []uint64
	size, align uint64
}

// ParseLayout reads a data layout string. What it leaves out takes LLVM's defaults.
func ParseLayout(spec string) (*Layout, error) {
	l := &Layout{
		pointers:       map[int]pointerSpec{0: {bits: 64, indexBits: 64, align: 8}},
		ints:           map[int]uint64{1: 1, 8: 1, 16: 2, 32: 4, 64: 4},
		floats:         map[int]uint64{16: 2, 32: 4, 64: 8, 128: 16},
		vectors:        map[int]uint64{64: 8, 128: 16},
		aggregateAlign: 1,
		structs:        map[*Type]*structLayout{},
	}
	if spec != "" {
		l.structVarAlign = 8
	}
	for item := range strings.SplitSeq(spec, "-") {
		if item != "" && !l.apply(item) {
			return nil, fmt.Errorf("invalid item %q in the data layout", item)
		}
	}
	l.plainPointer = l.pointers[0]
	return l, nil
}

func (l *Layout) apply(item string) bool {
	if !strings.Contains("eEpifvaPAG", item[:1]) {
		return true // mangling, native widths and the like do not affect memory
	}
	var n [5]int
	fields := strings.Split(strings.TrimLeft(item[1:], "ue"), ":")
	for i, field := range fields[:min(len(fields), len(n))] {
		field, _, _ = strings.Cut(field, "(") // an address space may carry a name
		v, err := strconv.ParseUint(field, 10, 24)
		if err != nil && field != "" {
			return false
		}
		n[i] = int(v)
	}
	align := max(uint64(n[1])/8, 1)
	switch item[0] {
	case 'e', 'E':
		l.BigEndian = item[0] == 'E'
	case 'p':
		align = max(uint64(n[2])/8, 1)
		if n[4] == 0 {
			n[4] = n[1]
		}
		l.pointers[n[0]] = pointerSpec{bits: n[1], indexBits: n[4], align: align}
		return n[1] > 0 && bits.OnesCount64(align) == 1
	case 'i':
		l.ints[n[0]] = align
	case 'f':
		l.floats[n[0]] = align
	case 'v':
		l.vectors[n[0]] = align
	case 'a':
		l.aggregateAlign, l.structVarAlign = align, max(align, uint64(n[2])/8)
	case 'P':
		l.ProgramSpace = n[0]
	case 'A':
		l.AllocaSpace = n[0]
	case 'G':
		l.GlobalSpace = n[0]
	}
	return bits.OnesCount64(align) == 1
}

func (l *Layout) pointer(addrSpace int) pointerSpec {
	if addrSpace != 0 {
		if spec, ok := l.pointers[addrSpace]; ok {
			return spec
		}
	}
	return l.plainPointer
}

// PointerBits returns the width of a pointer in an address space.
func (l *Layout) PointerBits(addrSpace int) int { return l.pointer(addrSpace).bits }

// IndexBits returns the width of GEP arithmetic in an address space.
func (l *Layout) IndexBits(addrSpace int) int { return l.pointer(addrSpace).indexBits }

// PointerSize returns the size of a pointer in address space 0.
func (l *Layout) PointerSize() uint64 { return uint64(l.PointerBits(0)+7) / 8 }

// Bits returns the width of a scalar or vector.
func (l *Layout) Bits(t *Type) int {
	switch t.Kind {
	case PointerKind:
		return l.PointerBits(t.AddrSpace)
	case VectorKind:
		return l.Bits(t.Elem) * int(t.Len)
	}
	return t.Bits
}

// StoreSize returns how many bytes a store of t writes.
func (l *Layout) StoreSize(t *Type) uint64 {
	switch t.Kind {
	case ArrayKind:
		hi, size := bits.Mul64(t.Len, l.Size(t.Elem))
		if hi != 0 {
			return MaxSize
		}
		return min(size, MaxSize)
	case StructKind:
		return l.structLayout(t).size
	}
	return uint64(l.Bits(t)+7) / 8
}

// Size returns the distance between two elements of type t in an array.
func (l *Layout) Size(t *Type) uint64 { return AlignUp(l.StoreSize(t), l.Align(t)) }

// Align returns t's ABI alignment.
func (l *Layout) Align(t *Type) uint64 {
	switch t.Kind {
	case IntKind:
		return l.intAlign(t.Bits)
	case FloatKind:
		return l.listedOrNatural(l.floats, t)
	case VectorKind:
		return l.listedOrNatural(l.vectors, t)
	case PointerKind:
		return l.pointer(t.AddrSpace).align
	case ArrayKind:
		return l.Align(t.Elem)
	case StructKind:
		if !t.Packed {
			return max(l.structLayout(t).align, l.aggregateAlign)
		}
	}
	return 1
}

// intAlign takes the next listed width up, or else the widest.
func (l *Layout) intAlign(width int) uint64 {
	if align, ok := l.ints[width]; ok {
		return align
	}
	widths := slices.Sorted(maps.Keys(l.ints))
	i, _ := slices.BinarySearch(widths, width)
	return l.ints[widths[min(i, len(widths)-1)]]
}

func (l *Layout) listedOrNatural(listed map[int]uint64, t *Type) uint64 {
	if align, ok := listed[l.Bits(t)]; ok {
		return align
	}
	return 1 << bits.Len64(max(l.StoreSize(t), 1)-1)
}

// Offset returns where member i of a struct or array starts.
func (l *Layout) Offset(t *Type, i int) uint64 {
	if t.Kind == StructKind {
		return l.structLayout(t).offsets[i]
	}
	return uint64(i) * l.Size(t.Elem)
}

func (l *Layout) structLayout(t *Type) *structLayout {
	if s, ok := l.structs[t]; ok {
		return s
	}
	s := &structLayout{offsets: make([]uint64, len(t.Fields)), align: 1}
	l.structs[t] = s
	for i, field := range t.Fields {
		if !t.Packed {
			align := l.Align(field)
			s.size, s.align = AlignUp(s.size, align), max(s.align, align)
		}
		s.offsets[i] = s.size
		s.size = min(s.size+l.Size(field), MaxSize)
	}
	s.size = AlignUp(s.size, s.align)
	return s
}

// GlobalAlign returns the alignment that a variable is sure to have.
func (l *Layout) GlobalAlign(g *Global) uint64 {
	if g.Align != 0 {
		return g.Align
	}
	// The code generator gives a struct its preferred alignment, if the definition is ours.
	ours := g.Defined && (g.Linkage == External || g.Linkage.IsLocal()) && g.Section == "" && g.Comdat == ""
	if ours && g.Content.Kind == StructKind && !g.Content.Packed {
		return max(l.Align(g.Content), l.structVarAlign)
	}
	return l.Align(g.Content)
}

// AlignUp rounds n up to a multiple of align, which is a power of two.
func AlignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }
