package engine

import (
	"cmp"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// addresses computes with pointers and other tagged values. Objects have no addresses until the
// program is linked, so it gives only the answers that hold wherever they are placed.
type addresses struct {
	core
	derived   derivedTable
	space     addressSpace
	origins   []Location // where each poison value arose
	originIDs map[*ir.Inst]uint64
}

// An addressSpace places objects for [Config.Process], each when its address is first needed.
type addressSpace struct {
	bases  map[memory.Tag]uint64
	placed []placement // in rising order
	next   uint64
}

type placement struct {
	base   uint64
	object memory.Tag
}

func (m *addresses) baseOf(object memory.Tag) uint64 {
	s := &m.space
	if base, ok := s.bases[object]; ok {
		return base
	}
	if s.bases == nil {
		s.bases, s.next = map[memory.Tag]uint64{}, 1<<(m.Layout.PointerBits(0)/2)
	}
	size, align := uint64(0), uint64(16)
	if o := m.Memory.Object(object); o != nil {
		size, align = o.Size(), max(align, o.Align())
	}
	base := ir.AlignUp(s.next, align)
	s.next = base + size + 16 // a gap, so that a pointer just outside an object still finds it
	s.bases[object], s.placed = base, append(s.placed, placement{base, object})
	return base
}

// pointer turns an integer back into a pointer to the object at that address, if objects have addresses.
func (m *addresses) pointer(v Value) Value {
	if !m.Config.Process || v.Kind() == memory.Pointer {
		return v
	}
	return m.pointerAt(v)
}

func (m *addresses) pointerAt(v Value) Value {
	address, err := m.plain(v)
	placed := m.space.placed
	i, found := slices.BinarySearchFunc(placed, address, func(p placement, a uint64) int { return cmp.Compare(p.base, a) })
	if !found {
		i--
	}
	if err != nil || i < 0 || address >= m.space.next {
		return v
	}
	return Value{Bits: address - placed[i].base, Tag: placed[i].object}
}

// plain returns v's bits, or the refusal that says why it has none.
func (m *addresses) plain(v Value) (uint64, error) {
	if v.Tag == 0 {
		return v.Bits, nil
	}
	if m.Config.Process {
		if bits, ok := m.concrete(v); ok {
			return bits, nil
		}
	}
	switch v.Kind() {
	case memory.Undefined:
		return 0, Refuse(UndefinedBehavior, "use of an uninitialized value")
	case memory.Poison:
		return 0, m.RefusePoison(v)
	}
	return 0, unknown(v)
}

func (m *addresses) concrete(v Value) (bits uint64, ok bool) {
	switch v.Kind() {
	case memory.Plain:
		return v.Bits, true
	case memory.Pointer:
		return (m.baseOf(v.Tag) + v.Bits) & lowBits(m.pointerBits(v.Tag)), true
	case memory.Mixed:
		for i, piece := range m.Memory.Pieces(v, 8) {
			whole, _ := m.concrete(piece.Of)
			bits |= whole >> (8 * piece.Index) & 0xff << (8 * i)
		}
		return bits, true
	case memory.Derived:
		d := m.Derivation(v)
		for _, term := range d.Terms {
			if term.Object != 0 {
				bits += term.Scale * m.baseOf(term.Object)
			}
		}
		if d.IsSelector {
			return v.Tag.Payload() + 1, true
		}
		return (bits + v.Bits) & lowBits(max(d.Width, 1)), d.Width > 0
	}
	return 0, false
}

// poison returns a poison value that remembers the instruction that made it.
func (m *addresses) poison(in *ir.Inst) Value {
	id, ok := m.originIDs[in]
	if !ok {
		origin := Location{Inst: in}
		if len(m.Calls) > 0 && in != nil && in.Block != nil {
			origin.Func = m.Top().Func()
		} else if in != nil {
			return m.poison(nil)
		}
		id = uint64(len(m.origins))
		m.origins, m.originIDs[in] = append(m.origins, origin), id
	}
	return Value{Tag: memory.NewTag(memory.Poison, id)}
}

// RefusePoison reports the use of a poison value, and where it came from.
func (m *addresses) RefusePoison(v Value) *Refusal {
	origin := m.origins[v.Tag.Payload()]
	if origin.Func == nil {
		return Refuse(UndefinedBehavior, "use of a poison value")
	}
	cause := "an invalid"
	if origin.Inst.Flags&(ir.NSW|ir.NUW) != 0 {
		cause = "an overflowing"
	}
	return Refuse(UndefinedBehavior, "use of poison from %s %s on line %d", cause, origin.Inst.Op, origin.Pos().Line)
}
