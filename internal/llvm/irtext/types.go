package irtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// A typeTable holds a file's named types and shares its common unnamed ones.
type typeTable struct {
	named       map[string]*namedType // by symbol key
	order       []*namedType
	ints        map[int]*ir.Type
	pointers    map[pointerKey]*ir.Type
	sawTyped    bool
	sawOpaque   bool
	forceOpaque bool
}

type namedType struct {
	typ     *ir.Type
	offset  int // of the definition, or else of the first use
	defined bool
}

type pointerKey struct {
	elem      *ir.Type
	addrSpace int
}

var (
	labelType    = opaqueType("label")
	metadataType = opaqueType("metadata")
	tokenType    = opaqueType("token")
)

func opaqueType(name string) *ir.Type { return &ir.Type{Kind: ir.OpaqueKind, Name: name} }

// unmodelled is the panic that turns the instruction being read into an [ir.OpUnknown].
type unmodelled struct{}

func keywordType(name string) *ir.Type {
	switch name {
	case "i1":
		return ir.I1
	case "i8":
		return ir.I8
	case "i16":
		return ir.I16
	case "i32":
		return ir.I32
	case "i64":
		return ir.I64
	case "void":
		return ir.Void
	case "half":
		return ir.Half
	case "bfloat":
		return ir.BFloat
	case "float":
		return ir.Float
	case "double":
		return ir.Double
	case "x86_fp80":
		return ir.FP80
	case "fp128":
		return ir.FP128
	case "ppc_fp128":
		return ir.PPCFP128
	case "label":
		return labelType
	case "metadata":
		return metadataType
	case "token":
		return tokenType
	}
	return nil
}

// atType reports whether the current token can start a type.
func (p *parser) atType() bool {
	if p.kind != word {
		return p.kind == localName || p.kind == '{' || p.kind == '[' || p.kind == '<'
	}
	switch name := p.token(); name {
	case "ptr", "target", "x86_mmx", "x86_amx":
		return true
	default:
		return name[0] == 'i' && allDigits(name[1:]) || keywordType(name) != nil
	}
}

func (p *parser) typ() *ir.Type {
	depth := p.depth
	p.enter()
	t := p.baseType()
	for {
		switch {
		case p.kind == '*' || p.isWord("addrspace"):
			space := p.addrSpace(0)
			p.expect('*')
			t = p.typedPointer(t, space)
		case p.kind == '(':
			t = p.functionType(t)
		default:
			p.depth = depth
			return t
		}
		p.enter()
	}
}

func (p *parser) baseType() *ir.Type {
	if !p.atType() {
		p.unexpected("a type")
	}
	start := p.start
	switch {
	case p.kind == localName:
		return p.namedType().typ
	case p.kind == '{':
		return p.structType()
	case p.accept('['):
		n, elem := p.dimension()
		p.expect(']')
		return ir.ArrayOf(n, elem)
	case p.accept('<'):
		return p.angledType(start)
	}
	name := p.take()
	if t := keywordType(name); t != nil {
		return t
	}
	switch name {
	case "ptr":
		p.file.types.sawOpaque = true
		return p.file.types.pointer(nil, p.addrSpace(0))
	case "target":
		p.skipParens()
		fallthrough
	case "x86_mmx", "x86_amx":
		return p.targetType(start)
	}
	return p.intType(start, name)
}

func (p *parser) intType(start int, name string) *ir.Type {
	bits, err := strconv.Atoi(name[1:])
	if err != nil || bits < 1 || bits > MaxIntBits {
		p.failAt(start, "an integer's width must be from 1 to %d bits", MaxIntBits)
	}
	ints := p.file.types.ints
	if ints[bits] == nil {
		ints[bits] = ir.Int(bits)
	}
	return ints[bits]
}

// targetType stands for a type whose size only the target knows.
func (p *parser) targetType(start int) *ir.Type {
	if p.inBody {
		panic(unmodelled{})
	}
	return opaqueType(p.text[start:p.last])
}

// angledType reads a packed struct or a vector, after the <.
func (p *parser) angledType(start int) *ir.Type {
	if p.kind == '{' {
		t := p.structType()
		t.Packed = true
		p.expect('>')
		return t
	}
	scalable := p.acceptWord("vscale")
	if scalable {
		p.expectWord("x")
	}
	n, elem := p.dimension()
	p.expect('>')
	switch {
	case !elem.IsScalar():
		p.failAt(start, "a vector cannot hold %s", elem)
	case n == 0 || n > MaxVectorLength || n*uint64(elem.Bits) >= 1<<31:
		p.failAt(start, "a vector must have from 1 to %d elements, and under 2^31 bits", MaxVectorLength)
	case scalable:
		return p.targetType(start)
	}
	return &ir.Type{Kind: ir.VectorKind, Len: n, Elem: elem}
}

func (p *parser) dimension() (uint64, *ir.Type) {
	n := p.unsigned(64)
	p.expectWord("x")
	return n, p.valueType()
}

// valueType reads a type that a value can have.
func (p *parser) valueType() *ir.Type {
	start := p.start
	t := p.typ()
	if t.Kind == ir.VoidKind || t.Kind == ir.FuncKind {
		p.failAt(start, "a value cannot have type %s", t)
	}
	return t
}

func (p *parser) structType() *ir.Type {
	t := ir.StructOf()
	p.expect('{')
	p.list('}', func() { t.Fields = append(t.Fields, p.valueType()) })
	return t
}

func (p *parser) functionType(result *ir.Type) *ir.Type {
	if result.Kind == ir.FuncKind {
		p.fail("a function cannot return a function")
	}
	t := ir.FuncOf(result)
	p.expect('(')
	p.list(')', func() {
		if !p.variadic(t) {
			t.Fields = append(t.Fields, p.valueType())
		}
	})
	return t
}

func (p *parser) variadic(t *ir.Type) bool {
	if t.Variadic {
		p.fail("nothing may follow ... in a parameter list")
	}
	t.Variadic = p.acceptWord("...")
	return t.Variadic
}

// addrSpace reads an optional addrspace(N).
func (p *parser) addrSpace(otherwise int) int {
	if !p.acceptWord("addrspace") {
		return otherwise
	}
	p.expect('(')
	var space int
	switch layout := p.file.Module.Layout; p.token() {
	case `"A"`:
		space = layout.AllocaSpace
	case `"G"`:
		space = layout.GlobalSpace
	case `"P"`:
		space = layout.ProgramSpace
	default:
		space = int(p.unsigned(24))
		p.expect(')')
		return space
	}
	p.next()
	p.expect(')')
	return space
}

func (p *parser) typedPointer(elem *ir.Type, space int) *ir.Type {
	types := &p.file.types
	types.sawTyped = true
	if types.forceOpaque {
		elem = nil
	}
	return types.pointer(elem, space)
}

func (types *typeTable) pointer(elem *ir.Type, space int) *ir.Type {
	if elem == nil && space == 0 {
		return ir.Ptr
	}
	key := pointerKey{elem, space}
	t := types.pointers[key]
	if t == nil {
		t = &ir.Type{Kind: ir.PointerKind, Elem: elem, AddrSpace: space}
		types.pointers[key] = t
	}
	return t
}

func (p *parser) namedType() *namedType {
	types, key := &p.file.types, symbolKey(p.token()[1:])
	named := types.named[key]
	if named == nil {
		if !p.scanning {
			p.fail("the type %s is not defined", p.token())
		}
		named = &namedType{typ: opaqueType("%" + key), offset: p.start}
		types.named[key] = named
		types.order = append(types.order, named)
	}
	p.next()
	return named
}

func (p *fileScanner) typeDefinition() {
	start, known := p.start, len(p.file.types.order)
	named := p.namedType()
	usedBefore := len(p.file.types.order) == known
	if named.defined {
		p.failAt(start, "the type %s is defined twice", named.typ)
	}
	named.defined, named.offset = true, start
	p.expect('=')
	p.expectWord("type")
	if p.acceptWord("opaque") {
		return
	}
	switch body := p.typ(); {
	case body.Kind == ir.StructKind && body.Name == "":
		body.Name = named.typ.Name
		*named.typ = *body
	case usedBefore:
		p.failAt(start, "%s is not a struct, so it must be defined before it is used", named.typ)
	default:
		named.typ = body
	}
}

// checkTypes refuses named types that are undefined, contain themselves or nest too deeply.
func (p *fileScanner) checkTypes() {
	depths := map[*ir.Type]int{}
	for _, named := range p.file.types.order {
		if !named.defined {
			p.failAt(named.offset, "the type %s is not defined", named.typ)
		}
		p.typeDepth(named.typ, depths, named.offset)
	}
}

func (p *fileScanner) typeDepth(t *ir.Type, depths map[*ir.Type]int, offset int) int {
	const inProgress = -1
	if t.Kind != ir.StructKind && t.Kind != ir.ArrayKind {
		return 0
	}
	depth, known := depths[t]
	if depth == inProgress {
		p.failAt(offset, "the type %s contains itself", t)
	}
	if p.depth++; !known && p.depth <= MaxNesting {
		depths[t] = inProgress
		if t.Kind == ir.ArrayKind {
			depth = p.typeDepth(t.Elem, depths, offset) + 1
		}
		for _, field := range t.Fields {
			depth = max(depth, p.typeDepth(field, depths, offset)+1)
		}
		depths[t] = depth
	}
	if max(depth, p.depth) > MaxNesting {
		p.failAt(offset, "types nest deeper than the limit of %d levels", MaxNesting)
	}
	p.depth--
	return depth
}

// compatible reports whether t and u are the same type but for what pointers point to.
func compatible(t, u *ir.Type) bool {
	switch {
	case t == u:
		return true
	case t.Kind != u.Kind || t.Name != u.Name:
		return false
	case t.Name != "":
		return true
	case t.Kind == ir.PointerKind:
		return t.AddrSpace == u.AddrSpace
	}
	return t.Bits == u.Bits && t.Len == u.Len && t.Packed == u.Packed && t.Variadic == u.Variadic &&
		(t.Elem == nil || compatible(t.Elem, u.Elem)) && slices.EqualFunc(t.Fields, u.Fields, compatible)
}

// isUnsized reports whether t is a type that memory cannot hold.
func isUnsized(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return t.Kind == ir.VoidKind || t.Kind == ir.FuncKind || t == labelType || t == metadataType || t == tokenType ||
		t.Kind == ir.OpaqueKind && strings.HasPrefix(t.Name, "%")
}
