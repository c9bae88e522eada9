package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// leafOf extracts the scalar that holds a word of v, and returns the number of its first word.
func (rc *residual) leafOf(v ir.Value, word int) (leaf ir.Value, first int) {
	for t := v.Type(); !t.IsScalar() && t.Kind != ir.OpaqueKind; t = v.Type() {
		i, count := 0, rc.m.WordCount(t.Member(0))
		for ; word >= first+count; count = rc.m.WordCount(t.Member(i)) {
			i, first = i+1, first+count
		}
		if t.Kind == ir.VectorKind {
			v = rc.emitOp(ir.OpExtractElement, t.Elem, v, ir.ConstInt(ir.I32, int64(i)))
		} else {
			v = rc.emit(&ir.Inst{Op: ir.OpExtractValue, Typ: t.Member(i), Args: []ir.Value{v}, Indices: []int{i}})
		}
	}
	return v, first
}

// convert reinterprets a scalar's bits, cutting or zero-extending them.
func (rc *residual) convert(v ir.Value, to *ir.Type) ir.Value {
	l, from := rc.m.Layout, v.Type()
	switch {
	case from.Equal(to):
		return v
	case !from.IsScalar():
		giveUp(engine.Unsupported, "a value of type %s in kept code", from)
	case from.Kind == ir.PointerKind && to.Kind == ir.PointerKind && from.AddrSpace == to.AddrSpace:
		return rc.emitOp(ir.OpBitCast, to, v)
	case from.Kind == ir.PointerKind:
		return rc.convert(rc.emitOp(ir.OpPtrToInt, ir.Int(l.Bits(from)), v), to)
	case from.Kind == ir.FloatKind:
		return rc.convert(rc.emitOp(ir.OpBitCast, ir.Int(from.Bits), v), to)
	case from.Bits > l.Bits(to):
		return rc.convert(rc.emitOp(ir.OpTrunc, ir.Int(l.Bits(to)), v), to)
	case from.Bits < l.Bits(to):
		return rc.convert(rc.emitOp(ir.OpZExt, ir.Int(l.Bits(to)), v), to)
	case to.Kind == ir.PointerKind:
		return rc.emitOp(ir.OpIntToPtr, to, v)
	}
	return rc.emitOp(ir.OpBitCast, to, v)
}

func (rc *residual) concatenate(t *ir.Type, parts []ir.Value, stride int) ir.Value {
	v := rc.convert(parts[0], t)
	for i, part := range parts[1:] {
		v = rc.emitOp(ir.OpOr, t, v, rc.emitOp(ir.OpShl, t, rc.convert(part, t), ir.ConstInt(t, int64((i+1)*stride))))
	}
	return v
}

// bitsOf returns width bits of a scalar from bit low up.
func (rc *residual) bitsOf(v ir.Value, low, width int) ir.Value {
	t := ir.Int(rc.m.Layout.Bits(v.Type()))
	if v = rc.convert(v, t); low > 0 {
		v = rc.emitOp(ir.OpLShr, t, v, ir.ConstInt(t, int64(low)))
	}
	return rc.convert(v, ir.Int(width))
}
