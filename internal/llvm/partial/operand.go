package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// operands turns the engine's values into operands of residual code, and its results into values.
type operands struct {
	*evaluation
	values []runtimeValue
}

// A runtimeValue is one word of a result of kept code. A [memory.Runtime] tag indexes a list of them.
type runtimeValue struct {
	of    ir.Value // nil for the nameless value
	word  int
	cause *engine.Refusal
	provenance
}

// provenance says what a run-time value may point to, beyond escaped objects and other modules' own.
type provenance struct {
	base      memory.Tag // this object, which has not escaped for it
	isForeign bool       // any variable that another module can name
}

// nameless is the run-time value that residual code has no name for.
const nameless = 0

func runtimeWord(id int) engine.Value {
	return engine.Value{Tag: memory.NewTag(memory.Runtime, uint64(id))}
}

func (op *operands) runtime(v engine.Value) *runtimeValue { return &op.values[v.Tag.Payload()] }

// define fills dst with the words of a value that kept code computes.
func (op *operands) define(dst []engine.Value, v ir.Value, p provenance) {
	for i := range dst {
		dst[i] = runtimeWord(len(op.values))
		op.values = append(op.values, runtimeValue{of: v, word: i, cause: op.cause, provenance: p})
	}
}

// operand spells words as an operand of type t, emitting what that takes.
// It only names the objects that they point to: what kept code does with them is the caller's affair.
func (op *operands) operand(t *ir.Type, words []engine.Value) ir.Value {
	if whole, start, ok := op.wholeOf(words); ok {
		if start == 0 && whole.Type().Equal(t) {
			return whole
		}
		if leaf, first := op.code.leafOf(whole, start); t.IsScalar() && first == start && op.m.WordCount(leaf.Type()) == len(words) {
			return op.code.convert(leaf, t)
		}
	}
	switch {
	case t.Kind == ir.OpaqueKind:
		giveUp(engine.Unsupported, "a value of type %s in kept code", t)
	case !slices.ContainsFunc(words, isSymbolic):
		c, _ := op.m.Export(t, words)
		return c
	case !t.IsScalar():
		return op.aggregate(t, words)
	case len(words) == 1 && words[0].Kind() == memory.Pointer && t.Kind == ir.PointerKind:
		return op.address(words[0], t)
	}
	return op.code.convert(op.integer(op.m.Layout.Bits(t), words), t)
}

func isSymbolic(w engine.Value) bool { return w.Kind() != memory.Plain && w.Kind() != memory.Undefined }

// wholeOf reports whether words are consecutive words of one kept result or linker constant.
func (op *operands) wholeOf(words []engine.Value) (whole ir.Value, start int, ok bool) {
	for i, w := range words {
		var of ir.Value
		var word int
		switch w.Kind() {
		case memory.Runtime:
			of, word = op.runtime(w).of, op.runtime(w).word
		case memory.Derived:
			of, word = op.m.Derivation(w).Constant, op.m.Derivation(w).Word
			ir.VisitGlobals(of, op.objects.checkNameable)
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

func (op *operands) aggregate(t *ir.Type, words []engine.Value) ir.Value {
	var v ir.Value = &ir.Undef{Typ: t}
	for i := range int(t.Members()) {
		count := op.m.WordCount(t.Member(i))
		member := op.operand(t.Member(i), words[:count])
		if words = words[count:]; t.Kind == ir.VectorKind {
			v = op.code.emitOp(ir.OpInsertElement, t, v, member, ir.ConstInt(ir.I32, int64(i)))
		} else {
			v = op.code.emit(&ir.Inst{Op: ir.OpInsertValue, Typ: t, Args: []ir.Value{v, member}, Indices: []int{i}})
		}
	}
	return v
}

// integer builds an integer of a width from words of any kind.
func (op *operands) integer(width int, words []engine.Value) ir.Value {
	if len(words) == 1 {
		return op.word(width, words[0])
	}
	var parts []ir.Value
	for i, w := range words {
		parts = append(parts, op.word(min(width-64*i, 64), w))
	}
	return op.code.concatenate(ir.Int(width), parts, 64)
}

func (op *operands) word(width int, w engine.Value) ir.Value {
	t := ir.Int(width)
	if whole, word, ok := op.wholeOf([]engine.Value{w}); ok {
		leaf, first := op.code.leafOf(whole, word)
		return op.code.bitsOf(leaf, 64*(word-first), width)
	}
	switch w.Kind() {
	case memory.Poison:
		check(op.m.RefusePoison(w))
	case memory.Runtime:
		giveUp(engine.RuntimeValue, "the code uses errno as other code left it")
	case memory.Pointer:
		return op.code.convert(op.address(w, nil), t)
	case memory.Derived:
		return op.derived(t, w)
	case memory.Mixed:
		var parts []ir.Value
		pieces := op.mem.Pieces(w, 8)
		for _, piece := range pieces[:(width+7)/8] {
			parts = append(parts, op.code.bitsOf(op.word(8*int(piece.Size), piece.Of), 8*int(piece.Index), 8))
		}
		return op.code.concatenate(t, parts, 8)
	}
	return ir.ConstInt(t, int64(w.Bits))
}

func (op *operands) derived(t *ir.Type, w engine.Value) ir.Value {
	d := op.m.Derivation(w)
	switch {
	case d.IsSelector:
		giveUp(engine.Exception, "kept code needs the selector of a folded exception")
	case d.Below != 0:
		width := op.m.Layout.PointerBits(0)
		args := []ir.Value{op.word(width, engine.Value{Tag: d.Below}), op.word(width, engine.Value{Tag: d.Above})}
		return op.code.convert(op.code.emit(&ir.Inst{Op: ir.OpICmp, Pred: ir.ULT, Typ: ir.I1, Args: args}), t)
	}
	sumType := ir.Int(d.Width)
	var total ir.Value = ir.ConstInt(sumType, int64(w.Bits))
	for _, term := range d.Terms {
		if term.Object == 0 {
			break
		}
		v := op.word(d.Width, engine.Value{Tag: term.Object})
		if term.Scale != 1 {
			v = op.code.emitOp(ir.OpMul, sumType, v, ir.ConstInt(sumType, int64(term.Scale)))
		}
		total = op.code.emitOp(ir.OpAdd, sumType, v, total)
	}
	return op.code.convert(total, t)
}

// address spells a pointer as type t, or as a pointer to bytes if t is nil.
func (op *operands) address(p engine.Value, t *ir.Type) ir.Value {
	base := op.objects.baseOf(p.Tag)
	bytePointer := op.module.PointerTo(ir.I8, base.Type().AddrSpace)
	if t == nil {
		t = bytePointer
	}
	offset := ir.ConstInt(ir.Int(op.m.Layout.Bits(bytePointer)), int64(p.Bits))
	if g, ok := base.(*ir.Global); ok {
		return &ir.Address{Typ: t, Base: g, Offset: offset.Int64()}
	}
	if p.Bits != 0 {
		base = op.code.emit(&ir.Inst{Op: ir.OpGEP, Typ: bytePointer, Elem: ir.I8, Args: []ir.Value{op.code.convert(base, bytePointer), offset}})
	}
	if base.Type().AddrSpace != t.AddrSpace {
		return op.code.emitOp(ir.OpAddrSpaceCast, t, base)
	}
	return op.code.convert(base, t)
}

// eachObject visits the objects that words may point into, beyond those that have escaped.
func (op *operands) eachObject(words []engine.Value, visit func(memory.Tag)) {
	for _, w := range words {
		op.eachPart(w, func(part engine.Value) {
			if part.Kind() != memory.Runtime {
				op.m.Objects(part, visit)
			} else if base := op.runtime(part).base; base != 0 {
				visit(base)
			}
		})
	}
}

func (op *operands) mayBeForeign(words []engine.Value) (isForeign bool) {
	for _, w := range words {
		op.eachPart(w, func(part engine.Value) {
			isForeign = isForeign || part.Kind() == memory.Runtime && op.runtime(part).isForeign
		})
	}
	return isForeign
}

// eachPart visits v or, if it mixes several values, each of them.
func (op *operands) eachPart(v engine.Value, visit func(engine.Value)) {
	if v.Kind() != memory.Mixed {
		visit(v)
		return
	}
	for _, piece := range op.mem.Pieces(v, 8) {
		visit(piece.Of)
	}
}
