package engine

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A Derivation is the meaning of a [memory.Derived] value: a function of addresses. Optimized code
// computes such values on the way to one that no address affects, such as a length or an overlap
// check. Exactly one of its forms is set.
type Derivation struct {
	// A sum of multiples of addresses, plus the value's Bits, modulo 2^Width.
	Terms terms
	Width int

	// An order: the i1 that is 1 if the object Below lies before the object Above.
	Below, Above memory.Tag

	// A word of a constant that only the linker can evaluate.
	Constant ir.Value
	Word     int

	// The selector that a landing pad receives for a catch clause's type descriptor.
	Selector   Value
	IsSelector bool
}

// A Term is a multiple of an object's address.
type Term struct {
	Object memory.Tag
	Scale  uint64
}

// terms are sorted by object, with the unused ones zero at the end.
type terms [3]Term

// derivationCost is the bytes that an entry takes in the list and the map, with their slack.
const derivationCost = 512

type derivedTable struct {
	list []Derivation
	ids  map[Derivation]uint64
}

func (m *addresses) derive(d Derivation, bits uint64) Value {
	table := &m.derived
	id, ok := table.ids[d]
	if !ok {
		if table.ids == nil {
			table.ids = map[Derivation]uint64{}
		}
		id = uint64(len(table.list))
		table.list, table.ids[d] = append(table.list, d), id
		m.Fuel -= 256 // so that the step budget bounds the table
		m.Memory.Charge(derivationCost)
	}
	return Value{Bits: bits, Tag: memory.NewTag(memory.Derived, id)}
}

// Derivation returns the meaning of a derived value.
func (m *addresses) Derivation(v Value) Derivation { return m.derived.list[v.Tag.Payload()] }

// A sum is a value as multiples of addresses plus a constant.
type sum struct {
	terms    terms
	constant uint64
}

func (m *addresses) asSum(v Value, width int) (sum, bool) {
	switch v.Kind() {
	case memory.Plain:
		return sum{constant: v.Bits}, true
	case memory.Pointer:
		return sum{terms: terms{{v.Tag, 1}}, constant: v.Bits}, true
	case memory.Derived:
		d := m.Derivation(v)
		return sum{terms: d.Terms, constant: v.Bits}, d.Width == width
	}
	return sum{}, false
}

// plus returns s + scale*other, modulo 2^width. It reports false if that has too many terms.
func (s sum) plus(other sum, scale uint64, width int) (sum, bool) {
	mask := lowBits(width)
	result, n := sum{constant: (s.constant + scale*other.constant) & mask}, 0
	x, y := s.terms[:], other.terms[:]
	for {
		var next Term
		switch hasX, hasY := len(x) > 0 && x[0].Object != 0, len(y) > 0 && y[0].Object != 0; {
		case !hasX && !hasY:
			return result, true
		case !hasY || hasX && x[0].Object < y[0].Object:
			next, x = x[0], x[1:]
		case !hasX || y[0].Object < x[0].Object:
			next, y = Term{y[0].Object, scale * y[0].Scale}, y[1:]
		default:
			next, x, y = Term{x[0].Object, x[0].Scale + scale*y[0].Scale}, x[1:], y[1:]
		}
		if next.Scale &= mask; next.Scale == 0 {
			continue
		}
		if n == len(result.terms) {
			return sum{}, false
		}
		result.terms[n] = next
		n++
	}
}

// value gives a sum its simplest form.
func (m *addresses) value(s sum, width int) Value {
	first := s.terms[0]
	switch {
	case first.Object == 0:
		return memory.Bits(s.constant)
	case first.Scale == 1 && s.terms[1].Object == 0 && width == m.pointerBits(first.Object):
		if g := m.GlobalAt(Value{Tag: first.Object}); g == nil || g.Linkage != ir.ExternWeak {
			return Value{Bits: s.constant, Tag: first.Object}
		}
	}
	return m.derive(Derivation{Terms: s.terms, Width: width}, s.constant)
}

func (m *addresses) pointerBits(object memory.Tag) int {
	if g := m.GlobalAt(Value{Tag: object}); g != nil {
		return m.Layout.Bits(g.Typ)
	}
	return m.Layout.PointerBits(0)
}

// knownBits returns the mask of the low bits of a sum that no address affects.
func (m *addresses) knownBits(s sum) uint64 {
	known := ^uint64(0)
	for _, term := range s.terms {
		if term.Object == 0 {
			break
		}
		align := uint64(1)
		if o := m.Memory.Object(term.Object); o != nil {
			align = o.Align()
		}
		known &= align*(term.Scale&-term.Scale) - 1
	}
	return known
}

// symbolic evaluates an integer instruction on addresses without knowing them, if it can.
func (m *addresses) symbolic(in *ir.Inst, from, to int, a, b Value) (Value, bool) {
	if a.Kind() == memory.Mixed && (b.Tag == 0 || in.Op.IsCast()) {
		return m.moveBytes(in.Op, from, to, a, b.Bits)
	}
	x, okX := m.asSum(a, from)
	y, okY := m.asSum(b, from)
	switch {
	case in.Op == ir.OpICmp && okX && okY:
		return m.compareSums(in.Pred, from, x, y)
	case in.Op == ir.OpICmp:
		return m.compareSelectors(in.Pred, a, b)
	case from == 1 && in.Op.IsIntBinary():
		return m.combineOrders(in.Op, a, b)
	case !okX || !okY:
		return Value{}, false
	}
	if a.Tag == 0 && in.Op != ir.OpSub && (in.Op == ir.OpMul || in.Op >= ir.OpAnd) {
		x, y = y, x
	}
	result, ok := m.operateOnSums(in.Op, to, x, y)
	if !ok || m.Config.Process && result.terms != x.terms && result.terms[0].Object != 0 {
		return Value{}, false // a process has addresses, which are cheaper than a growing table
	}
	return m.value(result, to), true
}

func (m *addresses) operateOnSums(op ir.Op, width int, x, y sum) (sum, bool) {
	mask, known, n := lowBits(width), m.knownBits(x), y.constant
	switch {
	case op == ir.OpAdd:
		return x.plus(y, 1, width)
	case op == ir.OpSub:
		return x.plus(y, mask, width)
	case op == ir.OpTrunc && mask&^known == 0:
		return sum{constant: x.constant & mask}, true
	case op == ir.OpTrunc:
		return sum{}.plus(x, 1, width)
	case op == ir.OpXor && x.terms == y.terms && (x.constant^n)&^known == 0:
		return sum{constant: x.constant ^ n}, true
	case y.terms[0].Object != 0:
	case op == ir.OpMul:
		return sum{}.plus(x, n, width)
	case op == ir.OpShl && n < uint64(width):
		return sum{}.plus(x, 1<<n, width)
	case op == ir.OpXor && n == mask:
		return sum{constant: mask}.plus(x, mask, width)
	case op == ir.OpAnd && n&^known == 0:
		return sum{constant: x.constant & n}, true
	case op == ir.OpURem && n != 0 && n&(n-1) == 0 && (n-1)&^known == 0:
		return sum{constant: x.constant & (n - 1)}, true
	case op == ir.OpAnd && (n|known)&mask == mask:
		return sum{x.terms, x.constant & n}, true
	case op == ir.OpOr && n&^known == 0:
		return sum{x.terms, x.constant | n}, true
	case op == ir.OpXor && n&^known == 0:
		return sum{x.terms, x.constant ^ n}, true
	}
	return sum{}, false
}

// moveBytes takes apart a word that holds several values, as when a small struct travels in a register.
func (m *addresses) moveBytes(op ir.Op, from, to int, a Value, count uint64) (Value, bool) {
	shifts := (op == ir.OpLShr || op == ir.OpShl) && count%8 == 0 && count < uint64(from)
	if from%8 != 0 || to%8 != 0 || !shifts && op != ir.OpTrunc && op != ir.OpZExt {
		return Value{}, false
	}
	source, result := m.Memory.Pieces(a, uint64(from/8)), m.Memory.Pieces(Value{}, 8)
	switch op {
	case ir.OpLShr:
		copy(result[:], source[count/8:from/8])
	case ir.OpShl:
		copy(result[count/8:], source[:from/8])
	default:
		copy(result[:], source[:from/8])
	}
	return m.Memory.Join(result[:to/8]), true
}

// selector is symbolic, because the code generator picks the real number.
func (m *addresses) selector(descriptor Value) Value {
	return m.derive(Derivation{Selector: descriptor, IsSelector: true}, 0)
}

// compareSelectors knows that the selectors of catch clauses are positive and distinct.
func (m *addresses) compareSelectors(pred ir.Pred, a, b Value) (Value, bool) {
	isSelector := func(v Value) bool { return v.Kind() == memory.Derived && m.Derivation(v).IsSelector }
	switch {
	case pred <= ir.NE && (isSelector(a) || a.IsNull()) && (isSelector(b) || b.IsNull()):
		return memory.Bits(bit((a == b) == (pred == ir.EQ))), true
	case pred >= ir.SGT && isSelector(a) && b.Tag == 0 && SignExtend(b.Bits, 32) <= 0:
		return memory.Bits(bit(holds(pred, 1))), true
	}
	return Value{}, false
}
