package neverfreed

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A place is every offset that differs from one by a multiple of a stride. A stride of 0 leaves just the one.
type place struct{ offset, stride int64 }

var anyPlace = place{stride: 1}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

func newPlace(offset, stride int64) place {
	if stride > 0 {
		offset = (offset%stride + stride) % stride
	}
	return place{offset, stride}
}

func (p place) plus(q place) place { return newPlace(p.offset+q.offset, gcd(p.stride, q.stride)) }

func (p place) union(q place) place {
	return newPlace(p.offset, gcd(gcd(p.stride, q.stride), p.offset-q.offset))
}

// A span is some bytes at a place.
type span struct {
	place
	size int64
}

func (s span) overlaps(t span) bool {
	gap := t.plus(place{-s.offset, s.stride})
	if gap.stride == 0 {
		return gap.offset < s.size && -gap.offset < t.size
	}
	return gap.offset < s.size || gap.stride-gap.offset < t.size
}

// covers reports whether, wherever the two overlap, t lies within s.
func (s span) covers(t span) bool {
	gap := t.plus(place{-s.offset, s.stride})
	return gap.offset >= 0 && gap.offset+t.size <= s.size && (gap.stride == 0 || gap.stride >= s.size)
}

// An object stands for a variable of a group, for all of its blocks of one size, or for a local variable.
type object struct {
	cells []*cell

	inGroup       bool
	size, members int64 // of one in the group

	isLeaked bool // of a local: code that is not followed may have its address
}

// A cell is what some of an object's bytes may hold.
type cell struct {
	span
	holds
	members int64 // how many of a group's objects have a pointer there
}

// holds is what a value may be, or may have been computed from.
type holds struct {
	pointers []pointer // one for each object
	other    bool      // anything else: a number, or a pointer to what is not followed
}

type pointer struct {
	*object
	place
}

func (p pointer) isInGroup() bool { return p.inGroup }

var anythingElse = holds{other: true}

// add widens h to include more, and reports whether that changed it.
func (h *holds) add(more holds) (changed bool) {
	changed, h.other = more.other && !h.other, h.other || more.other
	for _, p := range more.pointers {
		i := slices.IndexFunc(h.pointers, func(q pointer) bool { return q.object == p.object })
		if i < 0 {
			h.pointers, changed = append(h.pointers, p), true
		} else if wider := h.pointers[i].union(p.place); wider != h.pointers[i].place {
			h.pointers[i].place, changed = wider, true
		}
	}
	return changed
}

func (h holds) plus(distance place) holds {
	moved := holds{pointers: slices.Clone(h.pointers), other: h.other}
	for i, p := range h.pointers {
		moved.pointers[i].place = p.plus(distance)
	}
	return moved
}

// leadsToGroup reports whether a pointer into the group is among those held, or can be loaded through them.
func (h holds) leadsToGroup() bool {
	work := slices.Clone(h.pointers)
	for seen := map[*object]bool{}; len(work) > 0; work = work[1:] {
		if o := work[0].object; o.inGroup {
			return true
		} else if !seen[o] {
			seen[o] = true
			for _, c := range o.cells {
				work = append(work, c.pointers...)
			}
		}
	}
	return false
}

// cellAt returns the cell of a span, which it adds if need be.
func (o *object) cellAt(s span) *cell {
	i := slices.IndexFunc(o.cells, func(c *cell) bool { return c.span == s })
	if i < 0 {
		i, o.cells = len(o.cells), append(o.cells, &cell{span: s})
	}
	return o.cells[i]
}

// load returns what a span may hold.
func (o *object) load(s span) holds {
	h := holds{other: o.isLeaked}
	var wholePointers int64
	for _, c := range o.cells {
		switch {
		case !s.overlaps(c.span):
		case !s.covers(c.span):
			h.add(c.plus(anyPlace))
		default:
			if h.add(c.holds); c.size == s.size {
				wholePointers += c.members
			}
		}
	}
	positions := int64(1)
	if s.stride > 0 {
		positions = (o.size-s.size-s.offset)/s.stride + 1
	}
	h.other = h.other || o.inGroup && wholePointers < max(positions, 1)*o.members
	return h
}

// objectsOf describes a group's variables and blocks, by their symbols.
func objectsOf(g *group) map[*ir.Global]*object {
	objects, bySize := map[*ir.Global]*object{}, map[uint64]*object{}
	for _, n := range g.nodes {
		o := bySize[n.image.Size]
		if o == nil || n.block == nil {
			o = &object{inGroup: true, size: int64(n.image.Size)}
		}
		if n.block != nil {
			bySize[n.image.Size] = o
		}
		objects[n.global] = o
		o.members++
	}
	type key struct {
		*object
		offset, size uint64
	}
	cells := map[key]*cell{}
	note := func(o *object, r plan.Reloc) {
		c := cells[key{o, r.Offset, r.Size}]
		if c == nil {
			c = &cell{span: span{place{offset: int64(r.Offset)}, int64(r.Size)}}
			cells[key{o, r.Offset, r.Size}], o.cells = c, append(o.cells, c)
		}
		c.members++
		c.add(holds{pointers: []pointer{{objects[r.Target], place{offset: r.Addend}}}})
	}
	for _, n := range g.nodes {
		for _, r := range n.image.Relocs {
			if objects[r.Target] != nil {
				note(objects[n.global], r)
			}
		}
	}
	return objects
}
