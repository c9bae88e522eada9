package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A runtimeValue is one word of a result of kept code. A [memory.Runtime] tag indexes a list of them.
type runtimeValue struct {
	of    ir.Value // nil for the nameless value
	word  int
	cause *engine.Refusal
	provenance
}

// provenance says what a run-time value may point to, beyond escaped objects and other modules' own.
type provenance struct {
	base memory.Tag // this object, which has not escaped for it
	wild bool       // any variable that another module can name
}

// nameless is the run-time value that residual code has no name for.
const nameless = 0

func runtimeWord(id int) engine.Value {
	return engine.Value{Tag: memory.NewTag(memory.Runtime, uint64(id))}
}

func (e *evaluator) runtime(v engine.Value) *runtimeValue { return &e.values[v.Tag.Payload()] }

// define fills dst with the words of a value that kept code computes.
func (e *evaluator) define(dst []engine.Value, v ir.Value, p provenance) {
	for i := range dst {
		dst[i] = runtimeWord(len(e.values))
		e.values = append(e.values, runtimeValue{of: v, word: i, cause: e.cause, provenance: p})
	}
}

// operand spells words as an operand of type t, emitting what that takes.
// It only names the objects that they point to: what kept code does with them is the caller's affair.
func (e *evaluator) operand(t *ir.Type, words []engine.Value) ir.Value {
	if whole, start, ok := e.wholeOf(words); ok {
		if start == 0 && whole.Type().Equal(t) {
			return whole
		}
		if leaf, first := e.leafOf(whole, start); t.IsScalar() && first == start && e.m.WordCount(leaf.Type()) == len(words) {
			return e.convert(leaf, t)
		}
	}
	switch {
	case t.Kind == ir.OpaqueKind:
		giveUp(engine.Unsupported, "a value of type %s in kept code", t)
	case !slices.ContainsFunc(words, isSymbolic):
		c, _ := e.m.Export(t, words)
		return c
	case !t.IsScalar():
		return e.aggregate(t, words)
	case len(words) == 1 && words[0].Kind() == memory.Pointer && t.Kind == ir.PointerKind:
		return e.address(words[0], t)
	}
	return e.convert(e.integer(e.m.Layout.Bits(t), words), t)
}

func isSymbolic(w engine.Value) bool { return w.Kind() != memory.Plain && w.Kind() != memory.Undefined }

// wholeOf reports whether words are consecutive words of one kept result or linker constant.
func (e *evaluator) wholeOf(words []engine.Value) (whole ir.Value, start int, ok bool) {
	for i, w := range words {
		var of ir.Value
		var word int
		switch w.Kind() {
		case memory.Runtime:
			of, word = e.runtime(w).of, e.runtime(w).word
		case memory.Derived:
			of, word = e.m.Derivation(w).Constant, e.m.Derivation(w).Word
			ir.VisitGlobals(of, e.checkNameable)
		}
		if i == 0 {
			whole, start = of, word
		}
		if of == nil || of != whole || word != start+i {
			return nil, 0, false
		}
	}
	return whole, start, whole != nil
}

// leafOf extracts the scalar that holds a word of v, and returns the number of its first word.
func (e *evaluator) leafOf(v ir.Value, word int) (leaf ir.Value, first int) {
	for t := v.Type(); !t.IsScalar() && t.Kind != ir.OpaqueKind; t = v.Type() {
		i, count := 0, e.m.WordCount(t.Member(0))
		for ; word >= first+count; count = e.m.WordCount(t.Member(i)) {
			i, first = i+1, first+count
		}
		if t.Kind == ir.VectorKind {
			v = e.emitOp(ir.OpExtractElement, t.Elem, v, ir.ConstInt(ir.I32, int64(i)))
		} else {
			v = e.emit(&ir.Inst{Op: ir.OpExtractValue, Typ: t.Member(i), Args: []ir.Value{v}, Indices: []int{i}})
		}
	}
	return v, first
}

func (e *evaluator) aggregate(t *ir.Type, words []engine.Value) ir.Value {
	var v ir.Value = &ir.Undef{Typ: t}
	for i := range int(t.Members()) {
		count := e.m.WordCount(t.Member(i))
		member := e.operand(t.Member(i), words[:count])
		if words = words[count:]; t.Kind == ir.VectorKind {
			v = e.emitOp(ir.OpInsertElement, t, v, member, ir.ConstInt(ir.I32, int64(i)))
		} else {
			v = e.emit(&ir.Inst{Op: ir.OpInsertValue, Typ: t, Args: []ir.Value{v, member}, Indices: []int{i}})
		}
	}
	return v
}

// convert reinterprets a scalar's bits, cutting or zero-extending them.
func (e *evaluator) convert(v ir.Value, to *ir.Type) ir.Value {
	l, from := e.m.Layout, v.Type()
	switch {
	case from.Equal(to):
		return v
	case !from.IsScalar():
		giveUp(engine.Unsupported, "a value of type %s in kept code", from)
	case from.Kind == ir.PointerKind && to.Kind == ir.PointerKind && from.AddrSpace == to.AddrSpace:
		return e.emitOp(ir.OpBitCast, to, v)
	case from.Kind == ir.PointerKind:
		return e.convert(e.emitOp(ir.OpPtrToInt, ir.Int(l.Bits(from)), v), to)
	case from.Kind == ir.FloatKind:
		return e.convert(e.emitOp(ir.OpBitCast, ir.Int(from.Bits), v), to)
	case from.Bits > l.Bits(to):
		return e.convert(e.emitOp(ir.OpTrunc, ir.Int(l.Bits(to)), v), to)
	case from.Bits < l.Bits(to):
		return e.convert(e.emitOp(ir.OpZExt, ir.Int(l.Bits(to)), v), to)
	case to.Kind == ir.PointerKind:
		return e.emitOp(ir.OpIntToPtr, to, v)
	}
	return e.emitOp(ir.OpBitCast, to, v)
}

// integer builds an integer of a width from words of any kind.
func (e *evaluator) integer(width int, words []engine.Value) ir.Value {
	if len(words) == 1 {
		return e.word(width, words[0])
	}
	var parts []ir.Value
	for i, w := range words {
		parts = append(parts, e.word(min(width-64*i, 64), w))
	}
	return e.concatenate(ir.Int(width), parts, 64)
}

func (e *evaluator) concatenate(t *ir.Type, parts []ir.Value, stride int) ir.Value {
	v := e.convert(parts[0], t)
	for i, part := range parts[1:] {
		v = e.emitOp(ir.OpOr, t, v, e.emitOp(ir.OpShl, t, e.convert(part, t), ir.ConstInt(t, int64((i+1)*stride))))
	}
	return v
}

// bitsOf returns width bits of a scalar from bit low up.
func (e *evaluator) bitsOf(v ir.Value, low, width int) ir.Value {
	t := ir.Int(e.m.Layout.Bits(v.Type()))
	if v = e.convert(v, t); low > 0 {
		v = e.emitOp(ir.OpLShr, t, v, ir.ConstInt(t, int64(low)))
	}
	return e.convert(v, ir.Int(width))
}

func (e *evaluator) word(width int, w engine.Value) ir.Value {
	t := ir.Int(width)
	if whole, word, ok := e.wholeOf([]engine.Value{w}); ok {
		leaf, first := e.leafOf(whole, word)
		return e.bitsOf(leaf, 64*(word-first), width)
	}
	switch w.Kind() {
	case memory.Poison:
		check(e.m.RefusePoison(w))
	case memory.Runtime:
		giveUp(engine.RuntimeValue, "the code uses errno as other code left it")
	case memory.Pointer:
		return e.convert(e.address(w, nil), t)
	case memory.Derived:
		return e.derived(t, w)
	case memory.Mixed:
		var parts []ir.Value
		pieces := e.mem.Pieces(w, 8)
		for _, piece := range pieces[:(width+7)/8] {
			parts = append(parts, e.bitsOf(e.word(8*int(piece.Size), piece.Of), 8*int(piece.Index), 8))
		}
		return e.concatenate(t, parts, 8)
	}
	return ir.ConstInt(t, int64(w.Bits))
}

func (e *evaluator) derived(t *ir.Type, w engine.Value) ir.Value {
	d := e.m.Derivation(w)
	switch {
	case d.IsSelector:
		giveUp(engine.Exception, "kept code needs the selector of a folded exception")
	case d.Below != 0:
		width := e.m.Layout.PointerBits(0)
		args := []ir.Value{e.word(width, engine.Value{Tag: d.Below}), e.word(width, engine.Value{Tag: d.Above})}
		return e.convert(e.emit(&ir.Inst{Op: ir.OpICmp, Pred: ir.ULT, Typ: ir.I1, Args: args}), t)
	}
	sumType := ir.Int(d.Width)
	var total ir.Value = ir.ConstInt(sumType, int64(w.Bits))
	for _, term := range d.Terms {
		if term.Object == 0 {
			break
		}
		v := e.word(d.Width, engine.Value{Tag: term.Object})
		if term.Scale != 1 {
			v = e.emitOp(ir.OpMul, sumType, v, ir.ConstInt(sumType, int64(term.Scale)))
		}
		total = e.emitOp(ir.OpAdd, sumType, v, total)
	}
	return e.convert(total, t)
}

// address spells a pointer as type t, or as a pointer to bytes if t is nil.
func (e *evaluator) address(p engine.Value, t *ir.Type) ir.Value {
	base := e.baseOf(p.Tag)
	bytePointer := e.module.PointerTo(ir.I8, base.Type().AddrSpace)
	if t == nil {
		t = bytePointer
	}
	offset := ir.ConstInt(ir.Int(e.m.Layout.Bits(bytePointer)), int64(p.Bits))
	if g, ok := base.(*ir.Global); ok {
		return &ir.Address{Typ: t, Base: g, Offset: offset.Int64()}
	}
	if p.Bits != 0 {
		base = e.emit(&ir.Inst{Op: ir.OpGEP, Typ: bytePointer, Elem: ir.I8, Args: []ir.Value{e.convert(base, bytePointer), offset}})
	}
	if base.Type().AddrSpace != t.AddrSpace {
		return e.emitOp(ir.OpAddrSpaceCast, t, base)
	}
	return e.convert(base, t)
}
