// Package encode turns memory images into constants.
//
// The constant that [Constant] returns has exactly the image's size and bytes, padding included.
package encode

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

const (
	// minZeroRun is the shortest run of zeros that gets a field of its own in an untyped constant.
	minZeroRun = 64
	// sparseLength is the length from which a mostly zero array is not worth spelling out.
	sparseLength = 1 << 16
)

type encoder struct {
	Reader
	module *ir.Module
	layout *ir.Layout
	zeros  map[*ir.Type]*ir.Zero

	bits       slab[uint64]
	elems      slab[ir.Value]
	scalars    slab[ir.Scalar]
	aggregates slab[ir.Aggregate]
}

// Constant returns an image as a constant of type t or, where the bytes do not fit t, as [Untyped] does.
func Constant(m *ir.Module, t *ir.Type, image *plan.Image) ir.Value {
	rest := *image // the walk consumes it
	e := encoder{Reader: Reader{&rest}, module: m, layout: m.Layout, zeros: map[*ir.Type]*ir.Zero{}}
	if m.Layout.Size(t) == image.Size {
		if v := e.padded(t, 0, image.Size); v != nil {
			return v
		}
	}
	return Untyped(m, image)
}

// Untyped returns an image as a byte array, or a packed struct of byte arrays and pointers.
func Untyped(m *ir.Module, image *plan.Image) ir.Value {
	rest := *image
	e := encoder{Reader: Reader{&rest}, module: m, layout: m.Layout}
	fields := 2*len(image.Relocs) + 1
	c := &ir.Aggregate{Typ: ir.StructOf(make([]*ir.Type, 0, fields)...), Elems: make([]ir.Value, 0, fields)}
	c.Typ.Packed = true
	add := func(v ir.Value) { c.Elems, c.Typ.Fields = append(c.Elems, v), append(c.Typ.Fields, v.Type()) }
	var bytes *ir.Type // shared while the lengths repeat, as in a list of like nodes
	addBytes := func(from, to uint64) {
		e.dropBefore(from)
		for run := range e.Runs(from, to, minZeroRun) {
			if bytes == nil || bytes.Len != run.End-run.Start {
				bytes = ir.ArrayOf(run.End-run.Start, ir.I8)
			}
			add(e.run(bytes, run))
		}
	}
	at := uint64(0)
	for _, r := range image.Relocs {
		addBytes(at, r.Offset)
		add(Pointer(RelocType(m, r), r))
		at = r.Offset + r.Size
	}
	addBytes(at, image.Size)
	if len(c.Elems) == 1 {
		return c.Elems[0]
	}
	return c
}

func (e *encoder) run(t *ir.Type, run Run) ir.Value {
	if run.Zero {
		return &ir.Zero{Typ: t}
	}
	return &ir.Data{Typ: t, Bytes: e.Bytes(run.Start, run.End)}
}

// RelocType returns the plainest type that holds a relocation.
func RelocType(m *ir.Module, r plan.Reloc) *ir.Type {
	if t := m.PointerTo(ir.I8, r.Target.Typ.AddrSpace); m.Layout.Size(t) == r.Size {
		return t
	}
	return ir.Int(int(r.Size) * 8)
}

// Pointer returns a relocation as a constant of a pointer or integer type.
func Pointer(t *ir.Type, r plan.Reloc) ir.Value {
	if r.Label != "" {
		return &ir.BlockAddress{Typ: t, Func: r.Target, Label: r.Label}
	}
	return &ir.Address{Typ: t, Base: r.Target, Offset: r.Addend}
}

// padded returns the value at an offset, if it and zero padding make up the bytes until end.
func (e *encoder) padded(t *ir.Type, at, end uint64) ir.Value {
	padding := at + e.layout.StoreSize(t)
	if padding < end && !e.IsZero(padding, end) {
		return nil
	}
	return e.value(t, at, padding)
}

// value returns nil if the bytes of a range are no value of type t.
func (e *encoder) value(t *ir.Type, at, end uint64) ir.Value {
	e.dropBefore(at)
	switch {
	case t.IsScalar():
		return e.scalar(t, at, end)
	case e.IsZero(at, end):
		return e.zero(t)
	case t.Kind == ir.StructKind:
		return e.members(t, at, end, func(i int) uint64 { return e.layout.Offset(t, i) })
	case t.Kind == ir.ArrayKind:
		return e.array(t, at, end)
	case t.Kind == ir.VectorKind && e.layout.Bits(t.Elem)%8 == 0:
		return e.members(t, at, end, func(i int) uint64 { return uint64(i) * e.layout.StoreSize(t.Elem) })
	}
	return nil
}

func (e *encoder) zero(t *ir.Type) ir.Value {
	zero := e.zeros[t]
	if zero == nil {
		zero = &ir.Zero{Typ: t}
		e.zeros[t] = zero
	}
	return zero
}

func (e *encoder) array(t *ir.Type, at, end uint64) ir.Value {
	stride := e.layout.Size(t.Elem)
	switch {
	case t.Len >= sparseLength && e.isSparse(at, end):
		return nil
	case irtext.IsDataElement(e.layout, t.Elem) && len(e.Relocs(at, end)) == 0:
		return &ir.Data{Typ: t, Bytes: e.Bytes(at, end)}
	}
	return e.members(t, at, end, func(i int) uint64 { return uint64(i) * stride })
}

func (e *encoder) isSparse(from, to uint64) bool {
	var zeros uint64
	for run := range e.Runs(from, to, 16*minZeroRun) {
		if run.Zero {
			zeros += run.End - run.Start
		}
	}
	return zeros > (to-from)/4*3
}

func (e *encoder) members(t *ir.Type, at, end uint64, offset func(int) uint64) ir.Value {
	elems := e.elems.take(int(t.Members()))
	for i, start := 0, at; i < len(elems); i++ {
		next := end
		if i+1 < len(elems) {
			next = at + offset(i+1)
		}
		if elems[i] = e.padded(t.Member(i), start, next); elems[i] == nil {
			return nil
		}
		start = next
	}
	return e.aggregates.put(ir.Aggregate{Typ: t, Elems: elems})
}

func (e *encoder) scalar(t *ir.Type, at, end uint64) ir.Value {
	if relocs := e.Relocs(at, end); len(relocs) > 0 {
		r := relocs[0]
		holds := t.Kind == ir.IntKind && uint64(t.Bits) == 8*r.Size ||
			t.Kind == ir.PointerKind && t.AddrSpace == r.Target.Typ.AddrSpace
		if !holds || r.Offset != at || r.Size != end-at {
			return nil
		}
		return Pointer(t, r)
	}
	bits, bytes := e.layout.Bits(t), e.Bytes(at, end)
	if !slices.ContainsFunc(bytes, func(b byte) bool { return b != 0 }) {
		return e.zero(t)
	}
	words := e.words(t, bytes)
	switch {
	case bits%64 != 0 && words[len(words)-1]>>(bits%64) != 0:
		return nil
	case t.Name == ir.FP80.Name && (words[1]&0x7FFF != 0) != (words[0]>>63 != 0):
		return nil // LLVM would make the integer bit and the exponent agree
	case t.Kind == ir.PointerKind:
		address := &ir.Scalar{Typ: ir.Int(bits), Words: words}
		return &ir.Expr{Inst: &ir.Inst{Op: ir.OpIntToPtr, Typ: t, Args: []ir.Value{address}}}
	}
	return e.scalars.put(ir.Scalar{Typ: t, Words: words})
}

func (e *encoder) words(t *ir.Type, bytes []byte) []uint64 {
	if e.layout.BigEndian {
		bytes = slices.Clone(bytes)
		slices.Reverse(bytes)
	}
	words := e.bits.take((len(bytes) + 7) / 8)
	for i, b := range bytes {
		words[i/8] |= uint64(b) << (i % 8 * 8)
	}
	if e.layout.BigEndian && t.Name == ir.PPCFP128.Name {
		slices.Reverse(words) // its two doubles keep their order on either kind of target
	}
	return words
}
