package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

var (
	truncation    = &ir.Inst{Op: ir.OpTrunc}
	zeroExtension = &ir.Inst{Op: ir.OpZExt}
)

// scalar evaluates one lane of an operator, a comparison or a cast. With one operand, b is a.
func (m *calculator) scalar(in *ir.Inst, dst, a, b []Value) (err error) {
	from, to := m.numeric(in.Args[0].Type().Lane()), m.numeric(in.Typ.Lane())
	if in.Op >= ir.OpPtrToInt && in.Op <= ir.OpAddrSpaceCast {
		switch {
		case in.Op == ir.OpAddrSpaceCast && (a[0].Kind() != memory.Pointer && !m.Config.Process || from.Bits != to.Bits):
			return Refuse(NeedsAddress, "a cast between address spaces")
		case from.Bits == to.Bits:
			copy(dst, a)
			return nil
		case from.Bits > to.Bits:
			in = truncation
		default:
			in = zeroExtension
		}
	}
	isTagged := func(w Value) bool { return w.Tag != 0 }
	switch {
	case !slices.ContainsFunc(a, isTagged) && !slices.ContainsFunc(b, isTagged):
		return m.plainScalar(in, from, to, dst, a, b)
	case len(a) == 1 && len(dst) == 1 && from.Kind == ir.IntKind && to.Kind == ir.IntKind:
		dst[0], err = m.taggedScalar(in, from.Bits, to.Bits, a[0], b[0])
		return err
	}
	return m.taggedWide(in, from, to, dst, a, b)
}

func (m *calculator) numeric(t *ir.Type) *ir.Type {
	if t.Kind == ir.PointerKind {
		return m.intType(m.Layout.Bits(t))
	}
	return t
}

// plainScalar ignores the operands' tags.
func (m *calculator) plainScalar(in *ir.Inst, from, to *ir.Type, dst, a, b []Value) error {
	words := m.words[:0]
	for _, list := range [...][]Value{a, b, dst} {
		for _, w := range list {
			words = append(words, w.Bits)
		}
	}
	m.words = words
	result := words[len(a)+len(b):]
	if len(a) > 2 { // wide arithmetic is quadratic
		m.Fuel -= int64(len(a) + len(a)*len(a)/64)
	}
	m.Exert(arith.Effort(in.Op, from, words[:len(a)], words[len(a):len(a)+len(b)]))
	outcome := arith.Lane(m.Target, in, from, to, result, words[:len(a)], words[len(a):len(a)+len(b)])
	var tag memory.Tag
	switch {
	case outcome == arith.Poison:
		tag = m.poison(in).Tag
	case outcome == arith.Undefined:
		return Refuse(UndefinedBehavior, "division by zero, or of the least integer by -1")
	case outcome == arith.Unsupported && (!m.Config.Process || from.Equal(ir.PPCFP128) || to.Equal(ir.PPCFP128)):
		return Refuse(Unsupported, "only the target knows the bits of this %s", in.Op)
	case m.env.RoundingUnknown && outcome == arith.Inexact && to.Kind == ir.FloatKind:
		return Refuse(Rounding, "an inexact %s after code that may set the rounding mode", in.Op)
	case outcome == arith.Inexact:
		if err := m.CheckRelaxed(in); err != nil {
			return err
		}
	}
	for i := range dst {
		dst[i] = Value{Bits: result[i], Tag: tag}
	}
	return nil
}

func isDivision(op ir.Op) bool { return ir.OpUDiv <= op && op <= ir.OpSRem }

// absorbs reports whether v is an operator's result whatever the other operand is.
func absorbs(op ir.Op, width int, v Value) bool {
	return op == ir.OpOr && v == memory.Bits(lowBits(width)) || (op == ir.OpAnd || op == ir.OpMul) && v.IsNull()
}

// taggedScalar evaluates an integer instruction on one-word operands of any kind.
func (m *calculator) taggedScalar(in *ir.Inst, from, to int, a, b Value) (Value, error) {
	ka, kb := a.Kind(), b.Kind()
	switch {
	case in.Op == ir.OpAdd && ka <= memory.Pointer && kb == memory.Plain && (ka != memory.Plain || in.Flags == 0):
		return Value{Bits: (a.Bits + b.Bits) & lowBits(to), Tag: a.Tag}, nil
	case ka == memory.Plain && kb == memory.Plain:
		var result [1]Value
		err := m.plainScalar(in, m.intType(from), m.intType(to), result[:], []Value{a}, []Value{b})
		return result[0], err
	case isDivision(in.Op) && (kb == memory.Poison || kb == memory.Undefined):
		_, err := m.plain(b)
		return Value{}, err
	case ka == memory.Poison:
		return Value{Tag: a.Tag}, nil
	case kb == memory.Poison:
		return Value{Tag: b.Tag}, nil
	case absorbs(in.Op, to, a):
		return a, nil
	case absorbs(in.Op, to, b):
		return b, nil
	case ka == memory.Runtime:
		return Value{}, unknown(a)
	case kb == memory.Runtime:
		return Value{}, unknown(b)
	case ka == memory.Undefined || kb == memory.Undefined:
		return m.undefinedScalar(in, from, to, a, b)
	}
	if v, ok := m.symbolic(in, from, to, a, b); ok {
		return v, nil
	}
	x, err := m.plain(a)
	if err != nil {
		return Value{}, err
	}
	y, err := m.plain(b)
	if err != nil {
		return Value{}, err
	}
	return m.taggedScalar(in, from, to, memory.Bits(x&lowBits(from)), memory.Bits(y&lowBits(from)))
}

// taggedWide evaluates a float instruction, or a wide integer one, on operands that are not plain.
func (m *calculator) taggedWide(in *ir.Inst, from, to *ir.Type, dst, a, b []Value) error {
	switch {
	case in.Op == ir.OpTrunc && len(a) > 1:
		return m.truncateWide(dst, a, to.Bits)
	case in.Op == ir.OpZExt && from.Bits%64 == 0 && a[0].Kind() != memory.Poison && a[0].Kind() != memory.Runtime:
		clear(dst[copy(dst, a):])
		return nil
	}
	operands := slices.Concat(a, b)
	for i, w := range operands {
		meaningless := w.Kind() == memory.Poison || w.Kind() == memory.Undefined
		switch {
		case meaningless && isDivision(in.Op) && i >= len(a), !meaningless:
			bits, err := m.plain(w)
			if operands[i] = memory.Bits(bits); err != nil {
				return err
			}
		case w.Kind() == memory.Poison || from.Kind == ir.FloatKind || to.Kind == ir.FloatKind || in.Op == ir.OpICmp:
			fill(dst, Value{Tag: w.Tag})
			return nil
		}
	}
	// What is left is a wide integer with gaps, as when a padded struct is shifted: they count as zero.
	return m.plainScalar(in, from, to, dst, operands[:len(a)], operands[len(a):])
}

func (m *calculator) truncateWide(dst, a []Value, width int) (err error) {
	last := copy(dst, a) - 1
	if dst[last].Kind() == memory.Runtime {
		return unknown(dst[last])
	}
	if width%64 != 0 {
		dst[last], err = m.taggedScalar(truncation, 64, width%64, dst[last], dst[last])
	}
	return err
}

// undefinedScalar follows undefined bits through the operators that bit-fields and padding go through.
func (m *calculator) undefinedScalar(in *ir.Inst, from, to int, a, b Value) (Value, error) {
	mask := lowBits(from)
	ua, ub := a.UndefinedBits()&mask, b.UndefinedBits()&mask
	if a.Kind() != memory.Plain && a.Kind() != memory.Undefined || b.Kind() != memory.Plain && b.Kind() != memory.Undefined {
		if ua == mask || ub == mask {
			return memory.Undef(), nil
		}
		return Value{}, Refuse(NeedsAddress, "%s of an address and partly undefined bits", in.Op)
	}
	bare := &m.unflagged
	bare.Op, bare.Pred = in.Op, in.Pred
	apply := func(x, y uint64) uint64 {
		v, _ := m.taggedScalar(bare, from, to, memory.Bits(x), memory.Bits(y))
		return v.Bits
	}
	undefined := ^uint64(0)
	switch either := ua | ub; {
	case isDivision(in.Op):
		if _, err := m.taggedScalar(bare, from, to, Value{}, b); err != nil {
			return Value{}, err
		}
	case in.Op == ir.OpAnd:
		undefined = either & (a.Bits | ua) & (b.Bits | ub)
	case in.Op == ir.OpOr:
		undefined = either &^ (a.Bits | b.Bits)
	case in.Op == ir.OpXor:
		undefined = either
	case in.Op == ir.OpAdd || in.Op == ir.OpSub || in.Op == ir.OpMul:
		undefined = either | -either
	case in.Op.IsCast(), in.Op >= ir.OpShl && in.Op <= ir.OpAShr && ub == 0 && b.Bits < uint64(from):
		undefined = apply(ua, b.Bits)
	case in.Op == ir.OpICmp && apply(a.Bits, b.Bits|ub) == apply(a.Bits|ua, b.Bits) && in.Pred >= ir.UGT && in.Pred <= ir.ULE,
		in.Op == ir.OpICmp && in.Pred <= ir.NE && (a.Bits^b.Bits)&^either != 0:
		undefined = 0
	}
	if undefined&lowBits(to) == lowBits(to) {
		return memory.Undef(), nil
	}
	return memory.PartlyDefined(apply(a.Bits, b.Bits), undefined&lowBits(to)), nil
}

// CheckRelaxed refuses an instruction that has rounded, if the compiler is free to round it otherwise.
func (m *calculator) CheckRelaxed(in *ir.Inst) error {
	if m.Config.KeepRelaxed && len(m.Calls) > 0 && m.Target.MayRoundOtherwise(in, m.Top().Fn.Global.Attrs) {
		return Refuse(Unsupported, "fast-math flags leave the last bits of this %s to the compiler; --math=rounded folds it", in.Op)
	}
	return nil
}
