package lower

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// operators translates Go's operators and numeric conversions.
type operators struct{ *builder }

func isSigned(t types.Type) bool { return !is(t, types.IsUnsigned) }

func (b operators) unOp(v *ssa.UnOp) ir.Value {
	switch v.Op {
	case token.MUL:
		return b.load(v.Type(), b.address(v.X))
	case token.ARROW:
		return b.refused(v.Type(), report.Concurrency, "uses a channel")
	}
	x := b.value(v.X)
	switch {
	case v.Op == token.NOT:
		return b.binary(ir.OpXor, x, like(x, 1))
	case v.Op == token.XOR:
		return b.binary(ir.OpXor, x, like(x, -1))
	case is(v.Type(), types.IsComplex):
		return b.join(b.negate(b.part(x, 0)), b.negate(b.part(x, 1)))
	case is(v.Type(), types.IsFloat):
		return b.negate(x)
	}
	return b.binary(ir.OpSub, like(x, 0), x)
}

func (b operators) negate(x ir.Value) ir.Value { return b.number(b.emit(ir.OpFNeg, x.Type(), x)) }

func (b operators) binOp(v *ssa.BinOp) ir.Value {
	t, x, y := v.X.Type(), b.value(v.X), b.value(v.Y)
	switch {
	case v.Op == token.EQL:
		return b.boolean(b.equal(v.X, v.Y))
	case v.Op == token.NEQ:
		return b.boolean(b.binary(ir.OpXor, b.equal(v.X, v.Y), ir.ConstInt(ir.I1, 1)))
	case v.Op == token.LSS || v.Op == token.LEQ:
		return b.boolean(b.less(t, x, y, v.Op == token.LEQ))
	case v.Op == token.GTR || v.Op == token.GEQ:
		return b.boolean(b.less(t, y, x, v.Op == token.GEQ))
	case is(t, types.IsString):
		return b.intrinsic(Intrinsic{Op: Concat}, b.text, x, y)
	case v.Op == token.MUL && is(t, types.IsFloat|types.IsComplex) && b.mayFuse(v):
		return b.refused(t, report.FloatingPoint, "the compiler may fuse this product with a sum")
	case v.Op == token.QUO && is(t, types.IsFloat) && b.mayFuse(v):
		return b.unfusedQuotient(v, x, y)
	case is(t, types.IsFloat):
		return b.floatOp(v.Op, x, y)
	case is(t, types.IsComplex):
		return b.complexOp(v, x, y)
	case v.Op == token.SHL || v.Op == token.SHR:
		return b.shift(v, x, y)
	case v.Op == token.QUO || v.Op == token.REM:
		return b.divide(v, x, y)
	case v.Op == token.AND_NOT:
		return b.binary(ir.OpAnd, x, b.binary(ir.OpXor, y, like(y, -1)))
	}
	return b.binary(integerOp(v.Op), x, y)
}

func integerOp(op token.Token) ir.Op {
	switch op {
	case token.ADD:
		return ir.OpAdd
	case token.SUB:
		return ir.OpSub
	case token.MUL:
		return ir.OpMul
	case token.AND:
		return ir.OpAnd
	case token.OR:
		return ir.OpOr
	}
	return ir.OpXor
}

func pick[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}

func (b operators) less(t types.Type, x, y ir.Value, orEqual bool) ir.Value {
	switch {
	case is(t, types.IsString):
		x, y = b.intrinsic(Intrinsic{Op: Compare}, b.word, x, y), b.int(0)
	case is(t, types.IsFloat):
		return b.compare(pick(orEqual, ir.FOLE, ir.FOLT), x, y)
	case !isSigned(t):
		return b.compare(pick(orEqual, ir.ULE, ir.ULT), x, y)
	}
	return b.compare(pick(orEqual, ir.SLE, ir.SLT), x, y)
}

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.IsNil()
}

func (b operators) equal(left, right ssa.Value) ir.Value {
	if isNil(left) {
		left, right = right, left
	}
	t, x, y := left.Type(), b.value(left), b.value(right)
	_, isPointer := t.Underlying().(*types.Pointer)
	switch {
	case isNil(right) && x.Type() != ir.Ptr:
		return b.compare(ir.EQ, b.part(x, 0), null)
	case is(t, types.IsFloat):
		return b.compare(ir.FOEQ, x, y)
	case isNil(right), x.Type().IsScalar() && !b.isBoxed(t) && (!isPointer || b.Size(Elem(t)) > 0):
		return b.compare(ir.EQ, x, y)
	}
	return b.intrinsic(Intrinsic{Op: Equal, Type: types.Default(t)}, ir.I1, b.spill(t, x), b.spill(t, y))
}

func (b operators) shift(v *ssa.BinOp, x, count ir.Value) ir.Value {
	op, width := ir.OpShl, int64(x.Type().Bits)
	if v.Op == token.SHR {
		op = pick(isSigned(v.Type()), ir.OpAShr, ir.OpLShr)
	}
	if c, ok := count.(*ir.Scalar); ok && c.Words[0] < uint64(width) {
		return b.binary(op, x, like(x, int64(c.Words[0])))
	}
	if isSigned(v.Y.Type()) {
		b.refuseIf(b.compare(ir.SLT, count, like(count, 0)), report.Panic, "shifts by a negative count")
	}
	fits := b.compare(ir.ULT, count, like(count, width))
	shifted := b.binary(op, x, b.choose(fits, b.resize(count, x.Type(), false), like(x, width-1)))
	if op == ir.OpAShr {
		return shifted
	}
	return b.choose(fits, shifted, like(x, 0))
}

func (b operators) divide(v *ssa.BinOp, x, y ir.Value) ir.Value {
	quotient := v.Op == token.QUO
	b.refuseIf(b.compare(ir.EQ, y, like(y, 0)), report.Panic, "divides by zero")
	if !isSigned(v.Type()) {
		return b.binary(pick(quotient, ir.OpUDiv, ir.OpURem), x, y)
	}
	// Dividing the least integer by -1 wraps in Go, and is undefined in the IR.
	negates := b.compare(ir.EQ, y, like(y, -1))
	x, y = b.choose(negates, b.binary(ir.OpSub, like(x, 0), x), x), b.choose(negates, like(y, 1), y)
	return b.binary(pick(quotient, ir.OpSDiv, ir.OpSRem), x, y)
}

func (b operators) floatOp(op token.Token, x, y ir.Value) ir.Value {
	switch op {
	case token.ADD:
		return b.number(b.binary(ir.OpFAdd, x, y))
	case token.SUB:
		return b.number(b.binary(ir.OpFSub, x, y))
	case token.MUL:
		return b.number(b.binary(ir.OpFMul, x, y))
	}
	return b.number(b.binary(ir.OpFDiv, x, y))
}

// mayFuse reports whether the result of v might reach an addition unrounded. After inlining,
// that can be by way of a variable, an argument or a result.
func (b operators) mayFuse(v *ssa.BinOp) bool {
	if !b.Program.Target.Fuses {
		return false
	}
	for _, use := range *v.Referrers() {
		switch use := use.(type) {
		case *ssa.Convert:
		case *ssa.BinOp:
			if use.Op == token.ADD || use.Op == token.SUB {
				return true
			}
		default:
			return true
		}
	}
	return is(v.Type(), types.IsComplex)
}

// unfusedQuotient refuses a division whose result would differ if it were fused with a sum. gc turns
// a division by a power of two, which inlining may bring, into a product, and drops one by 1 or -1.
func (b operators) unfusedQuotient(v *ssa.BinOp, x, y ir.Value) ir.Value {
	const detail = "the compiler may turn this division into a product, and fuse it with a sum"
	quotient, width := b.floatOp(token.QUO, x, y), y.Type().Bits
	bits := b.emit(ir.OpBitCast, ir.Int(width), y)
	fraction := b.binary(ir.OpAnd, bits, like(bits, pick[int64](width == 32, 1<<23-1, 1<<52-1)))
	one := float(y.Type(), constant.MakeInt64(1))
	b.onlyIf(b.compare(ir.EQ, fraction, like(bits, 0)), func() {
		// Scaling by a power of two is exact, short of an overflow or an underflow.
		b.refuseIf(b.compare(ir.FUNE, b.binary(ir.OpFMul, quotient, y), x), report.FloatingPoint, detail)
		if inner, ok := v.X.(*ssa.BinOp); ok && (inner.Op == token.MUL || inner.Op == token.QUO) {
			b.refuseIf(b.compare(ir.FOEQ, b.binary(ir.OpFMul, y, y), one), report.FloatingPoint, detail)
		}
	})
	return quotient
}

func (b operators) complexOp(v *ssa.BinOp, x, y ir.Value) ir.Value {
	re, im := [2]ir.Value{b.part(x, 0), b.part(y, 0)}, [2]ir.Value{b.part(x, 1), b.part(y, 1)}
	switch v.Op {
	case token.ADD, token.SUB:
		return b.join(b.floatOp(v.Op, re[0], re[1]), b.floatOp(v.Op, im[0], im[1]))
	case token.QUO:
		return b.refused(v.Type(), report.Unsupported, "division of complex numbers")
	}
	// gc multiplies in double precision whatever the type.
	product := func(p, q ir.Value) ir.Value {
		return b.floatOp(token.MUL, b.refloat(p, ir.Double), b.refloat(q, ir.Double))
	}
	half := re[0].Type()
	return b.join(
		b.refloat(b.floatOp(token.SUB, product(re[0], re[1]), product(im[0], im[1])), half),
		b.refloat(b.floatOp(token.ADD, product(re[0], im[1]), product(im[0], re[1])), half))
}

func (b operators) refloat(x ir.Value, to *ir.Type) ir.Value {
	if x.Type().Bits == to.Bits {
		return x
	}
	return b.number(b.emit(pick(to.Bits == 64, ir.OpFPExt, ir.OpFPTrunc), to, x))
}

func (b operators) convert(v *ssa.Convert) ir.Value {
	from, to := v.X.Type(), v.Type()
	x, t := b.value(v.X), b.irType(to)
	switch {
	case is(from, types.IsString) || is(to, types.IsString):
		return b.convertString(v)
	case is(from, types.IsComplex):
		return b.join(b.refloat(b.part(x, 0), t.Fields[0]), b.refloat(b.part(x, 1), t.Fields[0]))
	case is(from, types.IsFloat) && is(to, types.IsFloat):
		return b.refloat(x, t)
	case is(from, types.IsFloat):
		return b.truncate(x, t, isSigned(to))
	case is(to, types.IsFloat):
		return b.emit(pick(isSigned(from), ir.OpSIToFP, ir.OpUIToFP), t, x)
	case is(from, types.IsInteger) && is(to, types.IsInteger):
		return b.resize(x, t, isSigned(from))
	case is(from, types.IsInteger):
		return b.emit(ir.OpIntToPtr, t, x)
	case is(to, types.IsInteger):
		return b.emit(ir.OpPtrToInt, t, x)
	}
	return x
}

func (b operators) truncate(x ir.Value, to *ir.Type, signed bool) ir.Value {
	const detail = "converts a number that the integer type cannot hold"
	limit := constant.Shift(constant.MakeInt64(1), token.SHL, uint(to.Bits-pick(signed, 1, 0)))
	b.refuseIf(b.compare(ir.FUGE, x, float(x.Type(), limit)), report.FloatingPoint, detail)
	if signed {
		b.refuseIf(b.compare(ir.FOLT, x, float(x.Type(), constant.UnaryOp(token.SUB, limit, 0))), report.FloatingPoint, detail)
		return b.emit(ir.OpFPToSI, to, x)
	}
	b.refuseIf(b.compare(ir.FOLE, x, float(x.Type(), constant.MakeInt64(-1))), report.FloatingPoint, detail)
	return b.emit(ir.OpFPToUI, to, x)
}

// extreme returns the lesser or the greater of two values.
func (b operators) extreme(t types.Type, x, y ir.Value, least bool) ir.Value {
	if !is(t, types.IsFloat) {
		return b.when(b.less(t, pick(least, y, x), pick(least, x, y), false), func() ir.Value { return y }, x)
	}
	// Of two zeros, the lesser has the sign bit that either has.
	bits := ir.Int(x.Type().Bits)
	merged := b.binary(pick(least, ir.OpOr, ir.OpAnd), b.emit(ir.OpBitCast, bits, b.number(x)), b.emit(ir.OpBitCast, bits, b.number(y)))
	chosen := b.choose(b.compare(pick(least, ir.FOLT, ir.FOGT), y, x), y, x)
	return b.choose(b.compare(ir.FOEQ, x, y), b.emit(ir.OpBitCast, x.Type(), merged), chosen)
}
