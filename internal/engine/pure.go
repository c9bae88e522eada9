package engine

import (
	"iter"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// pure evaluates an instruction that has no effects. dst overlaps no operand.
func (m *Machine) pure(in *ir.Inst, dst []Value, args [][]Value) error {
	if in.Typ.Kind == ir.OpaqueKind || in.Args[0].Type().Kind == ir.OpaqueKind {
		return Refuse(Unsupported, "%s of %s", in.Op, in.Args[0].Type())
	}
	if picks, ok := m.rearrangement(in); ok {
		for k, pick := range picks {
			if dst[k] = memory.Undef(); pick.operand >= 0 {
				dst[k] = args[pick.operand][pick.word]
			}
		}
		return nil
	}
	switch in.Op {
	case ir.OpExtractElement, ir.OpInsertElement:
		return m.element(in, dst, args)
	case ir.OpBitCast:
		return m.bitcast(dst, args[0], in.Args[0].Type(), in.Typ)
	case ir.OpFreeze:
		return freeze(dst, args[0])
	case ir.OpShuffleVector:
		return Refuse(Unsupported, "a shuffle whose mask is not a list of numbers")
	}
	lanes := in.Typ.Lanes()
	if in.Op == ir.OpSelect {
		lanes = in.Args[0].Type().Lanes()
	}
	for i := range lanes {
		if err := m.lane(in, laneOf(dst, i, lanes), args, i); err != nil {
			return err
		}
	}
	return nil
}

func laneOf(words []Value, i, lanes int) []Value {
	if lanes == 1 {
		return words
	}
	n := len(words) / lanes
	return words[i*n : (i+1)*n]
}

func (m *Machine) lane(in *ir.Inst, dst []Value, args [][]Value, i int) (err error) {
	operand := func(k int) []Value { return laneOf(args[k], i, in.Args[k].Type().Lanes()) }
	switch in.Op {
	case ir.OpSelect:
		lanes := in.Args[0].Type().Lanes()
		return m.choose(dst, args[0][i], laneOf(args[1], i, lanes), laneOf(args[2], i, lanes))
	case ir.OpGEP:
		dst[0], err = m.gep(in, operand)
		return err
	}
	return m.scalar(in, dst, operand(0), operand(len(args)-1))
}

// A pick names the word of an operand that a word of the result copies. Operand -1 is undefined.
type pick struct{ operand, word int }

// rearrangement lists the result's words if the instruction only moves words about.
// The list is valid until the next call.
func (m *Machine) rearrangement(in *ir.Inst) ([]pick, bool) {
	picks := m.picks[:0]
	take := func(operand, start, count int) {
		for k := range count {
			picks = append(picks, pick{operand, start + k})
		}
	}
	source := in.Args[0].Type()
	switch in.Op {
	case ir.OpBitCast, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr:
		if !slices.EqualFunc(m.Shape(source).Words, m.Shape(in.Typ).Words, func(a, b Word) bool {
			return a.Bits == b.Bits && a.Offset == b.Offset
		}) {
			return nil, false
		}
		take(0, 0, m.WordCount(source))
	case ir.OpExtractValue, ir.OpExtractElement:
		start, count, ok := m.member(in, source, 1)
		if take(0, start, count); !ok {
			return nil, false
		}
	case ir.OpInsertValue, ir.OpInsertElement:
		start, count, ok := m.member(in, source, 2)
		if !ok {
			return nil, false
		}
		take(0, 0, start)
		take(1, 0, count)
		take(0, start+count, m.WordCount(source)-start-count)
	case ir.OpShuffleVector:
		mask, err := m.Constant(nil, in.Args[2])
		n, lanes := m.WordCount(source.Lane()), uint64(source.Lanes())
		for _, index := range mask {
			if index.Tag != 0 || index.Bits >= 2*lanes {
				take(-1, 0, n)
			} else {
				take(int(index.Bits/lanes), int(index.Bits%lanes)*n, n)
			}
		}
		if err != nil || source.Kind != ir.VectorKind {
			return nil, false
		}
	default:
		return nil, false
	}
	m.picks = picks
	return picks, true
}

// member finds the words that an instruction's constant indices select.
func (m *Machine) member(in *ir.Inst, t *ir.Type, indexOperand int) (start, count int, ok bool) {
	if indexOperand < len(in.Args) {
		index, ok := in.Args[indexOperand].(*ir.Scalar)
		if !ok || len(index.Words) > 1 || index.Words[0] >= t.Len {
			return 0, 0, false
		}
		start, count = m.memberWords(t, int(index.Words[0]))
		return start, count, true
	}
	for _, i := range in.Indices {
		var within int
		within, count = m.memberWords(t, i)
		start, t = start+within, t.Member(i)
	}
	return start, count, true
}

func (m *Machine) element(in *ir.Inst, dst []Value, args [][]Value) error {
	index, t := args[len(args)-1], in.Args[0].Type()
	if index[0].Kind() == memory.Poison || index[0].Kind() == memory.Undefined {
		fill(dst, index[0])
		return nil
	}
	i, err := m.plain(index[0])
	switch {
	case err != nil:
		return err
	case i >= t.Len || slices.ContainsFunc(index[1:], func(w Value) bool { return !w.IsNull() }):
		fill(dst, m.poison(in))
	case in.Op == ir.OpExtractElement:
		copy(dst, laneOf(args[0], int(i), t.Lanes()))
	default:
		copy(dst, args[0])
		copy(laneOf(dst, int(i), t.Lanes()), args[1])
	}
	return nil
}

func fill(dst []Value, v Value) {
	if v.Kind() == memory.Undefined {
		v = memory.Undef()
	}
	for i := range dst {
		dst[i] = v
	}
}

func freeze(dst, src []Value) error {
	for i, w := range src {
		switch w.Kind() {
		case memory.Undefined, memory.Poison:
			w.Tag = 0
		case memory.Runtime:
			return unknown(w)
		}
		dst[i] = w
	}
	return nil
}

func (m *Machine) choose(dst []Value, condition Value, a, b []Value) error {
	switch {
	case condition.Kind() == memory.Poison:
		fill(dst, condition)
		return nil
	case slices.Equal(a, b):
		copy(dst, a)
		return nil
	case condition.Kind() == memory.Undefined:
		// Either operand is a right result, and undef, which an initializer holds as zero, is not.
		if copy(dst, b); m.Config.Process { // there, a later use is to be reported
			fill(dst, condition)
		}
		return nil
	case len(dst) == 1:
		if v, ok := m.chooseByOrder(condition, a[0], b[0]); ok {
			dst[0] = v
			return nil
		}
	}
	bits, err := m.plain(condition)
	if copy(dst, b); bits&1 != 0 {
		copy(dst, a)
	}
	return err
}

// A gepStep adds offset, and scale times an operand.
type gepStep struct {
	operand       int
	offset, scale uint64
}

func (m *Machine) gepSteps(in *ir.Inst) iter.Seq[gepStep] {
	return func(yield func(gepStep) bool) {
		t := in.Elem
		for i := 1; i < len(in.Args); i++ {
			step := gepStep{operand: i}
			if i > 1 && t.Kind == ir.StructKind {
				field := fieldIndex(in.Args[i])
				step.offset, t = m.Layout.Offset(t, field), t.Fields[field]
			} else {
				if i > 1 {
					t = t.Elem
				}
				step.scale = m.Layout.Size(t)
			}
			if !yield(step) {
				return
			}
		}
	}
}

func fieldIndex(index ir.Value) int {
	switch index := index.(type) {
	case *ir.Scalar:
		return int(index.Words[0])
	case *ir.Aggregate:
		return fieldIndex(index.Elems[0])
	}
	return 0
}

// gep ignores inbounds: the address that the hardware computes refines the poison.
func (m *Machine) gep(in *ir.Inst, operand func(int) []Value) (Value, error) {
	t := in.Typ.Lane()
	width := m.Layout.Bits(t)
	if width > 64 || width != m.Layout.IndexBits(t.AddrSpace) || !isSized(in.Elem) {
		return Value{}, Refuse(Unsupported, "getelementptr of %s on %s", in.Elem, t)
	}
	p := operand(0)[0]
	for step := range m.gepSteps(in) {
		index, indexWidth := operand(step.operand)[0], in.Args[step.operand].Type().Lane().Bits
		var err error
		if index.Tag != 0 && step.scale != 0 {
			if indexWidth != width {
				index, err = m.taggedScalar(signExtension, min(indexWidth, 64), width, index, index)
			}
			if err == nil {
				index, err = m.taggedScalar(multiplication, width, width, index, memory.Bits(step.scale))
			}
		} else {
			index = memory.Bits((uint64(SignExtend(index.Bits, indexWidth))*step.scale + step.offset) & lowBits(width))
		}
		if err == nil && !index.IsNull() {
			p, err = m.taggedScalar(addition, width, width, p, index)
		}
		if err != nil {
			return Value{}, err
		}
	}
	return p, nil
}

var (
	addition       = &ir.Inst{Op: ir.OpAdd}
	multiplication = &ir.Inst{Op: ir.OpMul}
	signExtension  = &ir.Inst{Op: ir.OpSExt}
)
