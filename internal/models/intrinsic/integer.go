package intrinsic

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
	"github.com/globalopt/globalopt/memory"
)

func integerKernel(name string) lanewise.Kernel {
	switch name {
	case "ctpop":
		return func(l *lanewise.Lane) { l.PutInt(l.Bits(0).OnesCount()) }
	case "ctlz":
		return countZeros(fold.Int.LeadingZeros)
	case "cttz":
		return countZeros(fold.Int.TrailingZeros)
	case "bswap":
		return func(l *lanewise.Lane) { l.Put(l.Bits(0).ReverseBytes(), 0) }
	case "bitreverse":
		return func(l *lanewise.Lane) { l.Put(l.Bits(0).Reverse(), 0) }
	case "fshl":
		return func(l *lanewise.Lane) { l.Put(l.Bits(0).FunnelShl(like(l, 1), like(l, 2)), 0) }
	case "fshr":
		return func(l *lanewise.Lane) { l.Put(l.Bits(0).FunnelShr(like(l, 1), like(l, 2)), 0) }
	case "abs":
		return abs
	case "ptrmask":
		return ptrmask
	}
	if name == "" || name[0] != 's' && name[0] != 'u' {
		return nil
	}
	return signedKernel(name[1:], name[0] == 's')
}

// signedKernel finds an intrinsic that comes in an s and a u form.
func signedKernel(name string, s fold.Signedness) lanewise.Kernel {
	switch name {
	case "min":
		return pick(s, fold.Less)
	case "max":
		return pick(s, fold.Greater)
	case "cmp":
		return func(l *lanewise.Lane) {
			l.PutInt([...]int{fold.Less: -1, fold.Greater: 1}[compare(l, s)])
		}
	case "add.with.overflow":
		return withOverflow(ir.OpAdd, s)
	case "sub.with.overflow":
		return withOverflow(ir.OpSub, s)
	case "mul.with.overflow":
		return withOverflow(ir.OpMul, s)
	case "add.sat":
		return func(l *lanewise.Lane) { l.Put(l.Bits(0).AddSat(like(l, 1), s), 0) }
	case "sub.sat":
		return subSat(s)
	case "shl.sat":
		return func(l *lanewise.Lane) { l.Put(l.Bits(0).ShlSat(like(l, 1), s)) }
	}
	return nil
}

// like returns operand i, which has the type of the first.
func like(l *lanewise.Lane, i int) fold.Int {
	if !l.ArgType(i).Equal(l.ArgType(0)) {
		l.Mistyped()
	}
	return l.Bits(i)
}

func poisonIf(condition bool) fold.Status {
	if condition {
		return fold.Poison
	}
	return 0
}

func countZeros(count func(fold.Int) int) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		x := l.Bits(0)
		l.Put(fold.NewInt(x.Width(), int64(count(x))), poisonIf(x.IsZero() && l.Uint(1) != 0))
	}
}

func abs(l *lanewise.Lane) {
	z := l.Bits(0).Abs()
	l.Put(z, poisonIf(z.Negative() && l.Uint(1) != 0))
}

// onAddresses reports whether one of two operands is made from an address. The optimizer
// computes the trip counts of pointer loops with min, max and saturating subtraction.
func onAddresses(l *lanewise.Lane) bool {
	x, y := l.Raw(0), l.Raw(1)
	isAddress := func(v engine.Value) bool { return v.Kind() == memory.Pointer || v.Kind() == memory.Derived }
	return len(x) == 1 && len(y) == 1 && (isAddress(x[0]) || isAddress(y[0]))
}

// symbolic computes in on two one-word operands of any kind.
func symbolic(l *lanewise.Lane, in *ir.Inst) engine.Value {
	width := l.Machine.Layout.Bits(l.ArgType(0).Lane())
	to := width
	if in.Op == ir.OpICmp {
		to = 1
	}
	return l.Operate(in, width, to, l.Raw(0)[0], l.Raw(1)[0])
}

func compare(l *lanewise.Lane, s fold.Signedness) fold.Order {
	if !onAddresses(l) {
		order, _ := l.Bits(0).Compare(like(l, 1), s, 0)
		return order
	}
	less := ir.ULT
	if s == fold.Signed {
		less = ir.SLT
	}
	holds := func(pred ir.Pred) bool {
		return l.Plain(symbolic(l, &ir.Inst{Op: ir.OpICmp, Pred: pred, Typ: ir.I1})) != 0
	}
	switch {
	case holds(less):
		return fold.Less
	case holds(ir.EQ):
		return fold.Equal
	}
	return fold.Greater
}

func pick(s fold.Signedness, wanted fold.Order) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		i := 1
		if compare(l, s) == wanted {
			i = 0
		}
		if onAddresses(l) {
			l.PutRaw(l.Raw(i)...)
		} else {
			l.Put(l.Bits(i), 0)
		}
	}
}

func subSat(s fold.Signedness) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		switch {
		case s == fold.Signed || !onAddresses(l):
			l.Put(l.Bits(0).SubSat(like(l, 1), s), 0)
		case compare(l, s) == fold.Greater:
			l.PutRaw(symbolic(l, &ir.Inst{Op: ir.OpSub, Typ: l.NextType()}))
		default:
			l.PutInt(0)
		}
	}
}

func withOverflow(op ir.Op, s fold.Signedness) lanewise.Kernel {
	flags := fold.NUW
	if s == fold.Signed {
		flags = fold.NSW
	}
	return func(l *lanewise.Lane) {
		z, status := arith.IntBinary(op, flags, l.Bits(0), like(l, 1))
		l.Put(z, 0)
		l.PutBool(status != 0)
	}
}

func ptrmask(l *lanewise.Lane) {
	width := l.Machine.Layout.Bits(l.ArgType(0).Lane())
	if len(l.Raw(0)) != 1 || l.ArgType(1).Lane().Bits != width {
		l.Refuse(engine.Unsupported, "@%s with a mask of another width than the pointer", l.Func.Name)
	}
	l.PutRaw(symbolic(l, &ir.Inst{Op: ir.OpAnd, Typ: l.ArgType(1).Lane()}))
}
