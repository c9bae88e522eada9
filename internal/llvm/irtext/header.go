package irtext

import "github.com/globalopt/globalopt/internal/ir"

// declare names g after the current token and adds it to the module.
func (p *fileScanner) declare(g *ir.Global, e *entity) {
	f := p.file
	e.name = p.start
	latest := len(f.uses) - 1
	token := p.takeKind(globalName, "a name such as @f")
	if f.lookup(token) != nil {
		p.failAt(e.name, "%s is defined twice", token)
	}
	g.Name, g.Unnamed = decodeName(token[1:])
	if allDigits(g.Name) {
		f.numeric[symbolKey(token[1:])] = g
	}
	f.Module.Add(g)
	if f.uses[latest].start == int32(e.name) {
		f.uses[latest].global = int32(g.Index)
	}
}

// qualifier reads one keyword before a global's type. It reports whether that makes g a declaration.
func (p *fileScanner) qualifier(g *ir.Global) (external bool) {
	switch linkage := ir.Linkage(p.token()); linkage {
	case "external":
		external = true
	case ir.ExternWeak:
		g.Linkage, external = linkage, true
	case ir.Private, ir.Internal, ir.AvailableExternally, ir.LinkOnce, ir.LinkOnceODR,
		ir.WeakAny, ir.WeakODR, ir.Common, ir.Appending:
		g.Linkage = linkage
	case "dso_local", "hidden", "protected":
		g.DSOLocal = true
	case "dllimport":
		g.DLLImport = true
	case "win64cc", "x86_64_sysvcc", "cc", "cc78", "cc79":
		g.ForeignABI = true
	case "thread_local":
		g.ThreadLocal = true
	case "unnamed_addr":
		g.UnnamedAddr = true
	case "externally_initialized":
		g.ExternallyInitialized = true
	}
	p.skipAttribute()
	return external
}

func (p *fileScanner) variableOrAlias() {
	g, e := &ir.Global{Defined: true}, &entity{Span: ir.Span{Start: p.start}}
	p.declare(g, e)
	p.expect('=')
	space := 0
	for !p.isWord("global") && !p.isWord("constant") && !p.isWord("alias") && !p.isWord("ifunc") {
		switch {
		case p.kind != word || p.atType():
			p.unexpected("global, constant, alias or ifunc")
		case p.isWord("addrspace"):
			space = p.addrSpace(0)
		case p.isWord("common"):
			e.common.Start = p.start
			p.qualifier(g)
			e.common.End = p.start
		case p.qualifier(g):
			g.Defined = false
		}
	}
	e.keyword = ir.Span{Start: p.start, End: p.end}
	switch keyword := p.take(); keyword {
	case "alias", "ifunc":
		g.Kind, g.Defined = ir.Alias, true
		if keyword == "ifunc" {
			g.Kind = ir.IFunc
		}
		space = p.aliasDefinition(g, e)
	default:
		g.Constant = keyword == "constant"
		p.variableDefinition(g, e)
	}
	g.Typ = p.file.types.pointer(nil, space)
	p.variableProperties(g, e)
	e.End = p.last
	p.file.entities = append(p.file.entities, e)
}

func (p *fileScanner) variableDefinition(g *ir.Global, e *entity) {
	e.typ.Start = p.start
	g.Content = p.valueType()
	e.typ.End = p.last
	if g.Defined {
		e.value.Start = p.start
		p.skipConstant()
		e.value.End = p.last
	}
}

// aliasDefinition returns the address space of the target.
func (p *fileScanner) aliasDefinition(g *ir.Global, e *entity) (space int) {
	g.Content = p.typ()
	p.expect(',')
	e.value.Start = p.start
	if p.atType() {
		space = p.typ().AddrSpace
	} else if g.Content.Kind == ir.FuncKind {
		space = p.file.Module.Layout.ProgramSpace
	}
	p.skipConstant()
	e.value.End = p.last
	return space
}

func (p *fileScanner) variableProperties(g *ir.Global, e *entity) {
	for p.accept(',') {
		switch {
		case p.property(g, e):
		case p.kind == word:
			p.skipAttribute()
			p.accept(quoted)
		default:
			p.unexpected("a property of the global")
		}
	}
	for p.kind == groupName || p.kind == quoted {
		p.headerAttribute(g, e)
	}
}

// property reads one of the properties that variables and functions share, if there is one.
func (p *fileScanner) property(g *ir.Global, e *entity) bool {
	switch {
	case p.kind == metadataName && p.peek() != '=':
		if kind, operand := p.attachment(); kind == "!dbg" && e.debug.End == 0 {
			e.debug = operand
		} else if kind == shieldAttachment {
			g.Shielded = true
		}
	case p.acceptWord("align"):
		e.align = ir.Span{Start: p.start, End: p.end}
		g.Align = p.alignment()
	case p.acceptWord("section"):
		g.Section = p.stringLiteral()
	case p.acceptWord("partition"):
		p.stringLiteral()
	case p.acceptWord("comdat"):
		g.Comdat = g.Name
		if p.accept('(') {
			g.Comdat, _ = decodeName(p.takeKind(comdatName, "a comdat such as $f")[1:])
			p.expect(')')
		}
	default:
		return false
	}
	return true
}

func (p *fileScanner) headerAttribute(g *ir.Global, e *entity) {
	if p.kind == groupName {
		e.groups = append(e.groups, p.take())
	} else {
		p.funcAttribute(&g.Attrs)
	}
}

func (p *fileScanner) function() {
	g, e := &ir.Global{Kind: ir.Function}, &entity{Span: ir.Span{Start: p.start}}
	g.Defined = p.take() == "define"
	for p.kind == metadataName && p.property(g, e) {
		// A declaration's attachments come first.
	}
	for p.kind == quoted || p.kind == word && !p.atType() {
		p.qualifier(g)
	}
	g.Content = ir.FuncOf(p.typ())
	p.declare(g, e)
	e.params = p.start
	p.parameters(g.Content, func(attrs ir.ParamAttrs) {
		g.Params = append(g.Params, attrs)
		p.accept(localName)
	})
	p.functionProperties(g, e)
	if g.Defined {
		e.value.Start = p.start
		p.requireGroup('{')
		e.value.End = p.last
	}
	e.End = p.last
	p.file.entities = append(p.file.entities, e)
}

// parameters reads a parameter list into t, and leaves each parameter's name to named.
func (p *parser) parameters(t *ir.Type, named func(ir.ParamAttrs)) {
	p.expect('(')
	p.list(')', func() {
		if !p.variadic(t) {
			t.Fields = append(t.Fields, p.valueType())
			named(p.paramAttrs())
		}
	})
}

func (p *fileScanner) functionProperties(g *ir.Global, e *entity) {
	space := p.file.Module.Layout.ProgramSpace
	for attached := false; ; {
		if !attached {
			e.headerEnd, attached = p.last, p.kind == metadataName
		}
		switch {
		case p.property(g, e):
		case p.isWord("addrspace"):
			space = p.addrSpace(0)
		case p.acceptWord("unnamed_addr"):
			g.UnnamedAddr = true
		case p.acceptWord("gc"):
			g.Unusual = true
			p.stringLiteral()
		case p.acceptWord("prefix"), p.acceptWord("prologue"):
			g.Unusual = true
			p.typ()
			p.skipConstant()
		case p.acceptWord("personality"):
			e.personality = p.start
			p.typ()
			p.skipConstant()
		case p.kind == groupName, p.kind == quoted, p.kind == word && !isTopLevelWord(p.token()):
			p.headerAttribute(g, e)
		default:
			g.Typ = p.file.types.pointer(nil, space)
			return
		}
	}
}

// skipConstant moves past a constant without reading it.
func (p *parser) skipConstant() {
	switch p.kind {
	case number, globalName, byteString:
		p.next()
	case '[', '{':
		p.skipGroup()
	case '<':
		p.skipAngled()
	case word:
		p.skipKeywordConstant()
	default:
		p.unexpected("a constant")
	}
}

func (p *parser) skipAngled() {
	for depth := 0; ; {
		switch p.kind {
		case '(', '[', '{':
			p.skipGroup()
			continue
		case '<':
			depth++
		case '>':
			depth--
		case endOfFile:
			p.expect('>')
		}
		if p.next(); depth == 0 {
			return
		}
	}
}

func (p *parser) skipKeywordConstant() {
	if !isConstantWord(p.token()) {
		p.unexpected("a constant")
	}
	switch name := p.take(); {
	case name == "dso_local_equivalent" || name == "no_cfi":
		p.takeKind(globalName, "a function")
	case !isLiteralWord(name):
		for p.kind == word {
			if p.take() == "inrange" {
				p.skipParens()
			}
		}
		p.requireGroup('(')
	}
}
