package irtext

import (
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/ir"
)

// minDataLength is the shortest list of numbers that becomes an [ir.Data].
const minDataLength = 16

func isLiteralWord(name string) bool {
	switch name {
	case "true", "false", "null", "zeroinitializer", "undef", "poison", "none":
		return true
	}
	return isHexWord(name)
}

// isConstantWord reports whether a word starts an operand, and so is not an attribute.
func isConstantWord(name string) bool {
	switch name {
	case "splat", "blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth", "asm":
		return true
	}
	return isLiteralWord(name) || opcode(name).IsPure()
}

func (p *parser) typedConstant() ir.Value { return p.constant(p.valueType()) }

func (p *parser) aliasTarget() ir.Value {
	if p.atType() {
		return p.typedConstant()
	}
	return p.expression()
}

// constant reads a constant that must have type t.
func (p *parser) constant(t *ir.Type) ir.Value {
	start := p.start
	p.enter()
	v := p.anyConstant(t)
	p.leave()
	p.checkType(start, v.Type(), t)
	return v
}

func (p *parser) checkType(offset int, got, want *ir.Type) {
	if !compatible(got, want) {
		p.failAt(offset, "the value has type %s, but %s is needed", got, want)
	}
}

func (p *parser) anyConstant(t *ir.Type) ir.Value {
	isNumber := p.kind == number || p.kind == word && isHexWord(p.token())
	switch {
	case isNumber && t.Kind == ir.IntKind:
		return p.integer(t)
	case isNumber && t.Kind == ir.FloatKind:
		return p.float(t)
	case p.kind == globalName:
		return p.global()
	case p.kind == word && !isNumber:
		return p.keywordConstant(t)
	case p.kind == byteString:
		bytes := appendUnescaped(make([]byte, 0, p.end-p.start), p.text[p.start+2:p.end-1])
		p.checkType(p.start, ir.ArrayOf(uint64(len(bytes)), ir.I8), t)
		p.next()
		return &ir.Data{Typ: t, Bytes: bytes}
	case t.Kind == ir.ArrayKind && p.accept('['):
		if data := p.numberArray(t); data != nil {
			return data
		}
		return p.aggregate(t, ']')
	case t.Kind == ir.VectorKind && p.accept('<'):
		return p.aggregate(t, '>')
	case t.Kind == ir.StructKind && !t.Packed && p.accept('{'):
		return p.aggregate(t, '}')
	case t.Packed && p.accept('<'):
		p.expect('{')
		v := p.aggregate(t, '}')
		p.expect('>')
		return v
	}
	p.unexpected("a constant of type " + t.String())
	return nil
}

func (p *parser) global() *ir.Global {
	if i, ok := p.file.findUse(p.start); ok && p.file.uses[i].global != unresolved { // which spares the cache a miss
		p.next()
		return p.file.Module.Globals[p.file.uses[i].global]
	}
	g := p.file.lookup(p.token())
	if g == nil {
		p.fail("%s is not defined", p.token())
	}
	p.next()
	return g
}

func (p *parser) keywordConstant(t *ir.Type) ir.Value {
	start := p.start
	switch {
	case p.acceptWord("zeroinitializer"), t.Kind == ir.PointerKind && p.acceptWord("null"):
		return &ir.Zero{Typ: t}
	case p.isWord("undef"), p.isWord("poison"):
		return &ir.Undef{Typ: t, Poison: p.take() == "poison"}
	case p.acceptWord("true"):
		return ir.ConstInt(ir.I1, 1)
	case p.acceptWord("false"):
		return ir.ConstInt(ir.I1, 0)
	case t.Kind == ir.VectorKind && p.acceptWord("splat"):
		p.expect('(')
		lane := p.member(t.Elem)
		p.expect(')')
		return &ir.Aggregate{Typ: t, Elems: slices.Repeat([]ir.Value{lane}, int(t.Len))}
	case t.Kind == ir.PointerKind && p.acceptWord("blockaddress"):
		return p.blockAddress(t)
	case p.isWord("none"), p.isWord("dso_local_equivalent"), p.isWord("no_cfi"), p.isWord("ptrauth"):
		p.skipKeywordConstant()
		return p.verbatim(t, start)
	}
	return p.expression()
}

// verbatim wraps the text from start to the last token read.
func (p *parser) verbatim(t *ir.Type, start int) *ir.Verbatim {
	span := ir.Span{Start: start, End: p.last}
	return &ir.Verbatim{Typ: t, Text: p.file.slice(span), Refs: p.file.globalsOf(p.file.usesIn(span), -1)}
}

func (p *parser) blockAddress(t *ir.Type) ir.Value {
	p.expect('(')
	if p.kind != globalName {
		p.unexpected("a function")
	}
	start := p.start
	function := p.global()
	if function.Kind != ir.Function || !function.Defined {
		p.failAt(start, "%s has no blocks", GlobalName(function))
	}
	p.expect(',')
	name, _ := decodeName(p.takeKind(localName, "a label")[1:])
	p.expect(')')
	return &ir.BlockAddress{Typ: t, Func: function, Label: name}
}

func (p *parser) member(t *ir.Type) ir.Value {
	start := p.start
	p.checkType(start, p.typ(), t)
	return p.constant(t)
}

func (p *parser) aggregate(t *ir.Type, closer tokenKind) ir.Value {
	start, c := p.last-1, &ir.Aggregate{Typ: t}
	p.list(closer, func() {
		if uint64(len(c.Elems)) == t.Members() {
			p.fail("too many elements for %s", t)
		}
		c.Elems = append(c.Elems, p.member(t.Member(len(c.Elems))))
	})
	if uint64(len(c.Elems)) != t.Members() {
		p.failAt(start, "too few elements for %s", t)
	}
	return c
}

// IsDataElement reports whether an array of t can be an [ir.Data].
func IsDataElement(layout *ir.Layout, t *ir.Type) bool {
	switch t.Bits {
	case 8, 16:
		return t.Kind == ir.IntKind && layout.Size(t)*8 == uint64(t.Bits)
	case 32, 64:
		return layout.Size(t)*8 == uint64(t.Bits)
	}
	return false
}

// numberArray reads the elements of an array of plain numbers. On any other it reads nothing.
func (p *parser) numberArray(t *ir.Type) *ir.Data {
	layout := p.file.Module.Layout
	if t.Len < minDataLength || t.Len > uint64(len(p.text)-p.start)/4 || !IsDataElement(layout, t.Elem) {
		return nil
	}
	restart, typeName, size := p.last, t.Elem.String(), t.Elem.Bits/8
	bytes := make([]byte, 0, min(int(t.Len), 1<<16)*size)
	for p.acceptWord(typeName) && p.kind == number {
		value, ok := plainNumber(t.Elem, p.take())
		if !ok {
			break
		}
		bytes = AppendWord(bytes, value, size, layout.BigEndian)
		if uint64(len(bytes)/size) == t.Len && p.accept(']') {
			return &ir.Data{Typ: t, Bytes: bytes}
		}
		if !p.accept(',') {
			break
		}
	}
	p.seek(restart)
	return nil
}

func plainNumber(t *ir.Type, text string) (uint64, bool) {
	if t.Kind == ir.FloatKind {
		return narrowFloatBits(t, text)
	}
	value, err := strconv.ParseInt(text, 10, 64)
	return uint64(value), err == nil
}

// AppendWord appends the low size bytes of value.
func AppendWord(out []byte, value uint64, size int, bigEndian bool) []byte {
	for i := range size {
		if bigEndian {
			i = size - 1 - i
		}
		out = append(out, byte(value>>(8*i)))
	}
	return out
}

func (p *parser) expression() ir.Value {
	start, in := p.start, &ir.Inst{Op: opcode(p.token())}
	if p.kind != word || !in.Op.IsPure() {
		p.unexpected("a constant")
	}
	p.next()
	p.modifiers(in)
	if p.acceptWord("inrange") {
		p.skipParens()
	}
	p.expect('(')
	if in.Op == ir.OpGEP {
		in.Elem = p.typ()
		p.expect(',')
	}
	p.list(')', func() {
		if p.kind == number {
			in.Indices = append(in.Indices, int(p.unsigned(31)))
			return
		}
		p.acceptWord("inrange")
		in.Args = append(in.Args, p.typedConstant())
		if in.Op.IsCast() {
			p.expectWord("to")
			in.Typ = p.valueType()
		}
	})
	p.checkPure(start, in)
	return &ir.Expr{Inst: in}
}
