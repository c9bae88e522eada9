package irtext

import (
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// checkPure verifies the operands of a pure operation and sets its result type.
func (p *parser) checkPure(offset int, in *ir.Inst) {
	var t *ir.Type
	if n := arity(in.Op); len(in.Args) == n || in.Op == ir.OpGEP && len(in.Args) > 0 {
		t = p.resultType(in)
	}
	if t == nil {
		types := make([]string, len(in.Args))
		for i, arg := range in.Args {
			types[i] = arg.Type().String()
		}
		if in.Op.IsCast() && in.Typ != nil {
			p.failAt(offset, "%s cannot convert %s to %s", in.Op, strings.Join(types, ", "), in.Typ)
		}
		p.failAt(offset, "invalid operands or indices for %s (%s)", in.Op, strings.Join(types, ", "))
	}
	in.Typ = t
}

func arity(op ir.Op) int {
	switch {
	case op.IsCast(), op == ir.OpFNeg, op == ir.OpFreeze, op == ir.OpExtractValue:
		return 1
	case op == ir.OpSelect, op == ir.OpInsertElement, op == ir.OpShuffleVector:
		return 3
	}
	return 2
}

// resultType returns nil if the operands do not suit the operation.
func (p *parser) resultType(in *ir.Inst) *ir.Type {
	first, last := in.Args[0].Type(), in.Args[len(in.Args)-1].Type()
	lane := first.Lane().Kind
	switch op := in.Op; {
	case op.IsIntBinary():
		return when(lane == ir.IntKind && compatible(first, last), first)
	case op.IsFloatBinary(), op == ir.OpFNeg:
		return when(lane == ir.FloatKind && compatible(first, last), first)
	case op.IsCast():
		return when(validCast(op, first, in.Typ), in.Typ)
	case op == ir.OpICmp:
		return when((lane == ir.IntKind || lane == ir.PointerKind) && compatible(first, last), shaped(ir.I1, first))
	case op == ir.OpFCmp:
		return when(lane == ir.FloatKind && compatible(first, last), shaped(ir.I1, first))
	case op == ir.OpSelect:
		isCondition := compatible(first, ir.I1) || compatible(first, shaped(ir.I1, last))
		return when(isCondition && compatible(in.Args[1].Type(), last), last)
	case op == ir.OpGEP:
		return p.gepType(in)
	case op == ir.OpExtractValue:
		return memberAt(first, in.Indices)
	case op == ir.OpInsertValue:
		member := memberAt(first, in.Indices)
		return when(member != nil && compatible(member, last), first)
	case op == ir.OpFreeze:
		return first
	}
	return vectorResultType(in, first, last)
}

func vectorResultType(in *ir.Inst, vector, last *ir.Type) *ir.Type {
	switch {
	case vector.Kind != ir.VectorKind:
		return nil
	case in.Op == ir.OpExtractElement:
		return when(last.Kind == ir.IntKind, vector.Elem)
	case in.Op == ir.OpInsertElement:
		return when(last.Kind == ir.IntKind && compatible(in.Args[1].Type(), vector.Elem), vector)
	}
	return when(compatible(in.Args[1].Type(), vector) && validMask(in.Args[2], 2*vector.Len), shaped(vector.Elem, last))
}

func validMask(mask ir.Value, limit uint64) bool {
	if t := mask.Type(); t.Kind != ir.VectorKind || !compatible(t.Elem, ir.I32) {
		return false
	}
	lanes := []ir.Value{mask}
	if list, ok := mask.(*ir.Aggregate); ok {
		lanes = list.Elems
	}
	for _, lane := range lanes {
		if n, ok := constantIndex(lane); !ir.IsUndef(lane) && (!ok || n >= limit) {
			return false
		}
	}
	return true
}

func when(ok bool, t *ir.Type) *ir.Type {
	if !ok {
		return nil
	}
	return t
}

// shaped returns lane, or a vector of it as long as like.
func shaped(lane, like *ir.Type) *ir.Type {
	if like.Kind != ir.VectorKind {
		return lane
	}
	return &ir.Type{Kind: ir.VectorKind, Len: like.Len, Elem: lane}
}

func validCast(op ir.Op, from, to *ir.Type) bool {
	a, b := from.Lane(), to.Lane()
	if op == ir.OpBitCast && a.Kind != ir.PointerKind {
		return a.Bits > 0 && a.Bits*from.Lanes() == b.Bits*to.Lanes()
	}
	if from.Lanes() != to.Lanes() || op != ir.OpBitCast && (from == a) != (to == b) {
		return false
	}
	is := func(x, y ir.TypeKind) bool { return a.Kind == x && b.Kind == y }
	switch op {
	case ir.OpTrunc:
		return is(ir.IntKind, ir.IntKind) && a.Bits > b.Bits
	case ir.OpZExt, ir.OpSExt:
		return is(ir.IntKind, ir.IntKind) && a.Bits < b.Bits
	case ir.OpFPTrunc:
		return is(ir.FloatKind, ir.FloatKind) && a.Bits > b.Bits
	case ir.OpFPExt:
		return is(ir.FloatKind, ir.FloatKind) && a.Bits < b.Bits
	case ir.OpFPToUI, ir.OpFPToSI:
		return is(ir.FloatKind, ir.IntKind)
	case ir.OpUIToFP, ir.OpSIToFP:
		return is(ir.IntKind, ir.FloatKind)
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		return is(ir.PointerKind, ir.IntKind)
	case ir.OpIntToPtr:
		return is(ir.IntKind, ir.PointerKind)
	}
	return is(ir.PointerKind, ir.PointerKind) && (a.AddrSpace == b.AddrSpace) == (op == ir.OpBitCast)
}

func memberAt(t *ir.Type, indices []int) *ir.Type {
	for _, i := range indices {
		if t.Kind != ir.StructKind && t.Kind != ir.ArrayKind || uint64(i) >= t.Members() {
			return nil
		}
		t = t.Member(i)
	}
	return when(len(indices) > 0, t)
}

// constantIndex returns the value of a small integer constant, or of a vector that repeats one.
func constantIndex(v ir.Value) (uint64, bool) {
	switch v := v.(type) {
	case *ir.Zero:
		return 0, true
	case *ir.Scalar:
		return v.Words[0], len(v.Words) == 1
	case *ir.Aggregate:
		first, _ := constantIndex(v.Elems[0])
		for _, lane := range v.Elems {
			if n, ok := constantIndex(lane); !ok || n != first {
				return 0, false
			}
		}
		return first, true
	}
	return 0, false
}

func (p *parser) gepType(in *ir.Inst) *ir.Type {
	shape, elem := in.Args[0].Type(), in.Elem
	base := shape.Lane()
	if base.Kind != ir.PointerKind || len(in.Args) > 1 && isUnsized(elem) {
		return nil
	}
	for i, index := range in.Args[1:] {
		t := index.Type()
		if t.Kind == ir.VectorKind && shape.Kind != ir.VectorKind {
			shape = t
		}
		if t.Lane().Kind != ir.IntKind || t.Kind == ir.VectorKind && t.Len != shape.Len {
			return nil
		}
		if i > 0 {
			if elem = indexed(elem, index); elem == nil {
				return nil
			}
		}
	}
	return shaped(p.pointerTo(elem, base.AddrSpace), shape)
}

func indexed(t *ir.Type, index ir.Value) *ir.Type {
	if t.Kind != ir.StructKind {
		return when(t.Kind == ir.ArrayKind || t.Kind == ir.VectorKind, t.Elem)
	}
	if n, ok := constantIndex(index); ok && n < t.Members() {
		return t.Fields[n]
	}
	return nil
}

// pointerTo is [ir.Module.PointerTo] with the results shared.
func (p *parser) pointerTo(elem *ir.Type, space int) *ir.Type {
	if !p.file.Module.TypedPointers {
		elem = nil
	}
	return p.file.types.pointer(elem, space)
}

func (p *parser) sizedType() *ir.Type {
	start := p.start
	t := p.typ()
	if !p.scanning && isUnsized(t) {
		p.failAt(start, "%s has no size", t)
	}
	return t
}
