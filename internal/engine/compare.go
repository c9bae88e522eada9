package engine

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// nullPage bounds the small integers, and their negations, that no hosted object has as its address.
const nullPage = 4096

// compareSums compares two functions of addresses, if the linker and the allocator cannot change the answer.
func (m *addresses) compareSums(pred ir.Pred, width int, x, y sum) (Value, bool) {
	if pred == ir.EQ || pred == ir.NE {
		equal, known := m.equalSums(width, x, y)
		return memory.Bits(bit(equal == (pred == ir.EQ))), known
	}
	p, q := m.value(x, width), m.value(y, width)
	xOffset, yOffset := SignExtend(x.constant, width), SignExtend(y.constant, width)
	switch signed := pred >= ir.SGT; {
	case signed && (width < 64 || p.Kind() != memory.Pointer || q.Tag != p.Tag):
		return Value{}, false
	case p.Kind() == memory.Pointer && q.Tag == p.Tag:
		return memory.Bits(bit(holds(pred, xOffset-yOffset))), isNear(xOffset) && isNear(yOffset)
	case p.Kind() == memory.Pointer && q.Kind() == memory.Pointer:
		return m.order(pred, p, q)
	case q.Tag == 0:
		return memory.Bits(bit(holds(pred, 1))), m.exceeds(x, width, q.Bits)
	case p.Tag == 0:
		return memory.Bits(bit(holds(pred, -1))), m.exceeds(y, width, p.Bits)
	}
	return Value{}, false
}

func isNear(offset int64) bool { return -nullPage < offset && offset < 1<<46 }

// holds reports whether an ordering predicate is true of operands that differ by difference.
func holds(pred ir.Pred, difference int64) bool {
	switch pred {
	case ir.UGT, ir.SGT:
		return difference > 0
	case ir.UGE, ir.SGE:
		return difference >= 0
	case ir.ULT, ir.SLT:
		return difference < 0
	}
	return difference <= 0
}

// exceeds reports whether a sum is certainly greater than n, unsigned.
func (m *addresses) exceeds(s sum, width int, n uint64) bool {
	if p := m.value(s, width); p.Kind() == memory.Pointer {
		return n == 0 || n < nullPage && width == 64
	}
	a, b, ok := m.difference(s, width)
	if !ok || !m.areApart(a, b) {
		return false
	}
	// The sum is a - b + constant, and the objects do not overlap: so a - b is at least b's size, or
	// at most minus a's. A vectorized loop's overlap check is of this form.
	offset, bound := SignExtend(s.constant, width), int64(min(n, 1<<62))
	return int64(b.Size())+offset > bound && offset < int64(a.Size()) && n < lowBits(width)>>2
}

// difference recognizes the address of one live object less that of another.
func (m *addresses) difference(s sum, width int) (a, b *memory.Object, ok bool) {
	plus, minus := s.terms[0], s.terms[1]
	if plus.Scale != 1 {
		plus, minus = minus, plus
	}
	a, b = m.Memory.Object(plus.Object), m.Memory.Object(minus.Object)
	return a, b, a != nil && b != nil && plus.Scale == 1 && minus.Scale == lowBits(width) && s.terms[2].Object == 0 &&
		width == m.Layout.PointerBits(0)
}

func (m *addresses) equalSums(width int, x, y sum) (equal, known bool) {
	d, ok := x.plus(y, lowBits(width), width)
	switch {
	case !ok:
		return false, false
	case d.terms[0].Object == 0:
		return d.constant == 0, true
	case d.constant&m.knownBits(d) != 0:
		return false, true
	}
	p, q := m.value(x, width), m.value(y, width)
	if p.Tag == 0 {
		p, q = q, p
	}
	switch {
	case p.Kind() == memory.Pointer && q.Tag == 0:
		return false, q.Bits == 0 || q.Bits == lowBits(width) || width == 64 && q.Bits+nullPage < 2*nullPage
	case p.Kind() == memory.Pointer && q.Kind() == memory.Pointer:
		return false, m.differ(p, q)
	}
	return false, m.exceeds(d, width, 0)
}

// differ reports whether pointers into two objects are certainly unequal.
func (m *addresses) differ(p, q Value) bool {
	a, b := m.Memory.Object(p.Tag), m.Memory.Object(q.Tag)
	if p.Tag.Region() != q.Tag.Region() && (a == nil || p.Bits <= a.Size()) && (b == nil || q.Bits <= b.Size()) {
		return true
	}
	if a == nil || b == nil { // a freed address may be handed out again
		return false
	}
	if !m.areApart(a, b) {
		return m.contentsDiffer(p, q)
	}
	// The linker may place one object directly after the other, and then the end of one is the start
	// of the other.
	endA, endB := extent(a), extent(b)
	return p.Bits <= endA && q.Bits <= endB && (p.Bits < endA || q.Bits > 0) && (q.Bits < endB || p.Bits > 0)
}

// areInside is the common case of [addresses.differ]: the pointers are well within two objects
// that cannot overlap.
func (m *addresses) areInside(p, q Value) bool {
	a, b := m.Memory.Object(p.Tag), m.Memory.Object(q.Tag)
	if a == nil || b == nil || a == b || p.Bits >= extent(a) || q.Bits >= extent(b) || !m.areApart(a, b) {
		return false
	}
	if a.Region() == memory.Static && b.Region() == memory.Static {
		*m.ApartEntry(p.Tag, q.Tag) = [2]memory.Tag{p.Tag, q.Tag}
	}
	return true
}

// extent is an object's size, taking code, and data of unknown size, to have a byte at least.
func extent(o *memory.Object) uint64 {
	g, isGlobal := o.Owner.(*ir.Global)
	if o.Size() == 0 && o.Region() != memory.Stack && (!isGlobal || g.Kind != ir.Variable) {
		return 1
	}
	return o.Size()
}

// areApart reports whether two objects are sure not to overlap.
func (m *addresses) areApart(a, b *memory.Object) bool {
	f, _ := a.Owner.(*ir.Global)
	g, _ := b.Owner.(*ir.Global)
	if f == nil || g == nil || m.Config.Process {
		return true
	}
	isElsewhere := func(g *ir.Global) bool { return !g.Defined || g.IsInterposable() }
	mayMerge := (f.UnnamedAddr || g.UnnamedAddr) && f.Kind == g.Kind && f.Constant && g.Constant
	// Two symbols of other modules may be aliases, and the linker merges equal constants.
	return f.Kind < ir.Alias && g.Kind < ir.Alias && !mayMerge && (f.Kind != g.Kind || !isElsewhere(f) || !isElsewhere(g)) &&
		f.Linkage != ir.ExternWeak && g.Linkage != ir.ExternWeak
}

// contentsDiffer tells apart pointers to constants that might be merged, by the bytes from there on.
func (m *addresses) contentsDiffer(p, q Value) bool {
	for i := range uint64(nullPage) {
		x, errX := m.Memory.Load(p.Add(i), 1)
		y, errY := m.Memory.Load(q.Add(i), 1)
		if errX != nil || errY != nil {
			break
		}
		if x.Tag|y.Tag == 0 && x != y {
			return true
		}
	}
	return false
}

// order compares pointers into two objects under both of the ways that they can be placed.
func (m *addresses) order(pred ir.Pred, p, q Value) (Value, bool) {
	a, b := m.Memory.Object(p.Tag), m.Memory.Object(q.Tag)
	if m.Config.Process || a == nil || b == nil || !m.areApart(a, b) || p.Bits > a.Size() || q.Bits > b.Size() {
		return Value{}, false
	}
	ifBelow, ifAbove := holds(pred, -1), holds(pred, 1)
	mayTouchBelow, mayTouchAbove := p.Bits == a.Size() && q.Bits == 0, q.Bits == b.Size() && p.Bits == 0
	if mayTouchBelow && holds(pred, 0) != ifBelow || mayTouchAbove && holds(pred, 0) != ifAbove {
		return Value{}, false
	}
	return m.ordered(p.Tag, q.Tag, ifBelow, ifAbove), true
}

func (m *addresses) ordered(a, b memory.Tag, ifBelow, ifAbove bool) Value {
	switch {
	case ifBelow == ifAbove:
		return memory.Bits(bit(ifBelow))
	case ifBelow:
		return m.derive(Derivation{Below: a, Above: b}, 0)
	}
	return m.derive(Derivation{Below: b, Above: a}, 0)
}

// underOrder returns an i1's value if d's order holds, and if it does not.
func (m *addresses) underOrder(d Derivation, v Value) (ifSo, ifNot, ok bool) {
	if v.Kind() != memory.Derived {
		return v.Bits != 0, v.Bits != 0, v.Tag == 0 && v.Bits <= 1
	}
	same := m.Derivation(v) == d
	return same, !same, same || m.Derivation(v) == Derivation{Below: d.Above, Above: d.Below}
}

func (m *addresses) chooseByOrder(condition, a, b Value) (Value, bool) {
	if condition.Kind() != memory.Derived || m.Derivation(condition).Below == 0 || a.Tag|b.Tag == 0 {
		return Value{}, false
	}
	d := m.Derivation(condition)
	ifSo, _, okA := m.underOrder(d, a)
	_, ifNot, okB := m.underOrder(d, b)
	return m.ordered(d.Below, d.Above, ifSo, ifNot), okA && okB
}

func (m *addresses) combineOrders(op ir.Op, a, b Value) (Value, bool) {
	if a.Kind() != memory.Derived {
		a, b = b, a
	}
	if a.Kind() != memory.Derived || m.Derivation(a).Below == 0 {
		return Value{}, false
	}
	d := m.Derivation(a)
	ifSo, ifNot, ok := m.underOrder(d, b)
	switch op {
	case ir.OpAnd:
		return m.ordered(d.Below, d.Above, ifSo, false), ok
	case ir.OpOr:
		return m.ordered(d.Below, d.Above, true, ifNot), ok
	}
	return m.ordered(d.Below, d.Above, !ifSo, ifNot), ok && op == ir.OpXor
}
