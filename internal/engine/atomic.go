package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// atomic runs cmpxchg and atomicrmw. Memory that another thread could see is never open, so they
// are ordinary reads and writes.
func (m *storage) atomic(f *Frame, in *ir.Inst, p Value) error {
	t := in.Args[1].Type()
	old := make([]Value, m.WordCount(t))
	if err := m.Load(old, p, t); err != nil {
		return err
	}
	x := expression{m: &m.calculator, t: t}
	var result, updated []Value
	if in.Op == ir.OpCmpXchg {
		same := x.compare(ir.EQ, old, f.Operand(in, 1))
		result, updated = slices.Concat(old, same), x.choose(same, f.Operand(in, 2), old)
	} else {
		result, updated = old, x.update(in.Detail, old, f.Operand(in, 1))
	}
	if x.err != nil {
		return x.err
	}
	if err := m.Store(p, t, updated); err != nil {
		return err
	}
	copy(f.Result(in), result)
	return nil
}

// An expression computes on values of one type and remembers its first error.
type expression struct {
	m   *calculator
	t   *ir.Type
	err error
}

func (x *expression) run(in *ir.Inst, args ...[]Value) []Value {
	result := make([]Value, x.m.WordCount(in.Typ))
	for range args {
		in.Args = append(in.Args, &ir.Undef{Typ: x.t})
	}
	if x.err == nil {
		x.err = x.m.pure(in, result, args)
	}
	return result
}

func (x *expression) binary(op ir.Op, a, b []Value) []Value {
	return x.run(&ir.Inst{Op: op, Typ: x.t}, a, b)
}

func (x *expression) compare(pred ir.Pred, a, b []Value) []Value {
	op := ir.OpICmp
	if pred < ir.EQ {
		op = ir.OpFCmp
	}
	return x.run(&ir.Inst{Op: op, Pred: pred, Typ: ir.I1}, a, b)
}

func (x *expression) holds(condition []Value) bool {
	bits, err := x.m.plain(condition[0])
	if x.err == nil {
		x.err = err
	}
	return bits != 0
}

func (x *expression) choose(condition, a, b []Value) []Value {
	if x.holds(condition) {
		return a
	}
	return b
}

func (x *expression) number(n int64) []Value {
	var words []Value
	for _, w := range ir.ConstInt(x.t, n).Words {
		words = append(words, memory.Bits(w))
	}
	return words
}

func (x *expression) update(operation string, old, v []Value) []Value {
	for op := ir.OpAdd; op <= ir.OpFSub; op++ {
		if op.String() == operation {
			return x.binary(op, old, v)
		}
	}
	if operation == "xchg" {
		return v
	}
	if x.t.Kind == ir.IntKind {
		return x.updateInt(operation, old, v)
	}
	// Among ordered, unequal floats the minimum and maximum operations all agree.
	if x.t.Kind == ir.FloatKind && x.holds(x.compare(ir.FONE, old, v)) {
		switch operation {
		case "fmax", "fmaximum":
			return x.choose(x.compare(ir.FOGT, old, v), old, v)
		case "fmin", "fminimum":
			return x.choose(x.compare(ir.FOLT, old, v), old, v)
		}
	}
	if !slices.Equal(old, v) {
		x.err = Refuse(Unsupported, "atomicrmw %s on these operands", operation)
	}
	return old
}

func (x *expression) updateInt(operation string, old, v []Value) []Value {
	switch operation {
	case "nand":
		return x.binary(ir.OpXor, x.binary(ir.OpAnd, old, v), x.number(-1))
	case "max":
		return x.choose(x.compare(ir.SGT, old, v), old, v)
	case "min":
		return x.choose(x.compare(ir.SLT, old, v), old, v)
	case "umax":
		return x.choose(x.compare(ir.UGT, old, v), old, v)
	case "umin":
		return x.choose(x.compare(ir.ULT, old, v), old, v)
	case "uinc_wrap":
		return x.choose(x.compare(ir.UGE, old, v), x.number(0), x.binary(ir.OpAdd, old, x.number(1)))
	case "udec_wrap":
		lower := x.binary(ir.OpSub, old, x.number(1))
		return x.choose(x.compare(ir.UGE, lower, v), v, lower)
	case "usub_cond":
		return x.choose(x.compare(ir.UGE, old, v), x.binary(ir.OpSub, old, v), old)
	case "usub_sat":
		return x.choose(x.compare(ir.UGE, old, v), x.binary(ir.OpSub, old, v), x.number(0))
	}
	x.err = Refuse(Unsupported, "atomicrmw %s", operation)
	return old
}
