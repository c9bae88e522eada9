package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A calculator evaluates the instructions that have no effects, on values of any type and kind.
type calculator struct {
	addresses
	intTypes  map[int]*ir.Type
	words     []uint64 // scratch
	unflagged ir.Inst  // scratch
}

// pure evaluates an instruction that has no effects. dst overlaps no operand.
func (m *calculator) pure(in *ir.Inst, dst []Value, args [][]Value) error {
	if in.Typ.Kind == ir.OpaqueKind || in.Args[0].Type().Kind == ir.OpaqueKind {
		return Refuse(Unsupported, "%s of %s", in.Op, in.Args[0].Type())
	}
	if picks, ok := m.Rearrangement(in); ok {
		for k, pick := range picks {
			if dst[k] = memory.Undef(); pick.Operand >= 0 {
				dst[k] = args[pick.Operand][pick.Word]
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

func (m *calculator) lane(in *ir.Inst, dst []Value, args [][]Value, i int) (err error) {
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

func (m *calculator) element(in *ir.Inst, dst []Value, args [][]Value) error {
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

func (m *calculator) choose(dst []Value, condition Value, a, b []Value) error {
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

// gep ignores inbounds. Breaking that promise gives poison, for which any value may stand in, and
// the address that the hardware would compute is what the program sees.
func (m *calculator) gep(in *ir.Inst, operand func(int) []Value) (Value, error) {
	t := in.Typ.Lane()
	width := m.Layout.Bits(t)
	if width > 64 || width != m.Layout.IndexBits(t.AddrSpace) || !shape.IsSized(in.Elem) {
		return Value{}, Refuse(Unsupported, "getelementptr of %s on %s", in.Elem, t)
	}
	p := operand(0)[0]
	for step := range m.GEPSteps(in) {
		index, indexWidth := operand(step.Operand)[0], in.Args[step.Operand].Type().Lane().Bits
		var err error
		if index.Tag != 0 && step.Scale != 0 {
			if indexWidth != width {
				index, err = m.taggedScalar(signExtension, min(indexWidth, 64), width, index, index)
			}
			if err == nil {
				index, err = m.taggedScalar(multiplication, width, width, index, memory.Bits(step.Scale))
			}
		} else {
			index = memory.Bits((uint64(SignExtend(index.Bits, indexWidth))*step.Scale + step.Offset) & lowBits(width))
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
