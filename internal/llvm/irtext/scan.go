package irtext

import (
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// A fileScanner reads what stands at the top level of a file. It skips bodies and initializers,
// which are parsed only when something asks for them.
type fileScanner struct{ parser }

// scanFile makes the one pass over the whole text.
func scanFile(name, text string, forceOpaque bool) (_ *File, err error) {
	defer catch(&err)
	f := &File{
		name:         name,
		text:         text,
		numeric:      map[string]*ir.Global{},
		comdats:      map[string]ir.Span{},
		groups:       map[string]ir.FuncAttrs{},
		groupOffsets: map[string]int{},
		types: typeTable{
			named:       map[string]*namedType{},
			ints:        map[int]*ir.Type{},
			pointers:    map[pointerKey]*ir.Type{},
			forceOpaque: forceOpaque,
		},
	}
	f.Module = &ir.Module{Loader: f}
	p := &fileScanner{parser{lexer: lexer{file: f, text: text, scanning: true}}}
	p.setLayout("")
	for p.seek(f.start()); p.kind != endOfFile; {
		p.topLevel()
	}
	p.scanning = false
	p.checkTypes()
	p.checkMetadata()
	p.resolveUses()
	f.divideUses()
	f.Module.TypedPointers = p.hasTypedPointers()
	p.finishGlobals()
	return f, nil
}

func (p *fileScanner) topLevel() {
	switch start := p.start; {
	case p.kind == metadataName:
		p.metadataDefinition()
	case p.kind == globalName:
		p.variableOrAlias()
	case p.kind == localName:
		p.typeDefinition()
	case p.kind == comdatName:
		name, _ := decodeName(p.take()[1:])
		p.expect('=')
		p.expectWord("comdat")
		p.takeKind(word, "a selection kind")
		p.file.comdats[name] = ir.Span{Start: start, End: p.last}
	case p.isWord("define"), p.isWord("declare"):
		p.function()
	case p.acceptWord("attributes"):
		p.attributeGroup()
	case p.acceptWord("target"):
		p.target()
	case p.acceptWord("source_filename"):
		p.expect('=')
		p.stringLiteral()
	case p.acceptWord("module"):
		p.moduleAsm()
	case p.isWord("uselistorder"), p.isWord("uselistorder_bb"):
		p.skipUseListOrder()
		p.file.derived = append(p.file.derived, ir.Span{Start: start, End: p.last})
	case p.accept('^'):
		p.skipSummaryEntry()
		p.file.derived = append(p.file.derived, ir.Span{Start: start, End: p.last})
	default:
		p.unexpected("a definition or declaration")
	}
}

func isTopLevelWord(name string) bool {
	switch name {
	case "define", "declare", "attributes", "target", "source_filename", "module", "uselistorder", "uselistorder_bb":
		return true
	}
	return false
}

func (p *fileScanner) target() {
	isTriple := p.acceptWord("triple")
	if !isTriple {
		p.expectWord("datalayout")
	}
	p.expect('=')
	if isTriple {
		p.file.Module.Triple = p.stringLiteral()
	} else {
		p.setLayout(p.stringLiteral())
	}
}

func (p *fileScanner) setLayout(spec string) {
	layout, err := ir.ParseLayout(spec)
	if err != nil {
		p.failAt(p.last-1, "%v", err)
	}
	p.file.Module.Layout = layout
}

// moduleAsm reads a run of module asm lines.
func (p *fileScanner) moduleAsm() {
	var code strings.Builder
	for more := true; more; more = p.acceptWord("module") {
		p.expectWord("asm")
		code.WriteString(p.stringLiteral() + "\n")
	}
	p.file.Module.Asm += code.String()
}

func (p *parser) skipUseListOrder() {
	for previous := word; p.kind != '{' || previous != ','; p.next() {
		if previous = p.kind; previous == endOfFile {
			p.unexpected("a list of indexes")
		}
	}
	p.skipGroup()
}

func (p *fileScanner) skipSummaryEntry() {
	p.unsigned(32)
	p.expect('=')
	p.takeKind(label, "a kind of summary entry")
	if !p.accept(number) {
		p.requireGroup('(')
	}
}

func (p *parser) requireGroup(opener tokenKind) {
	if p.kind != opener {
		p.expect(opener)
	}
	p.skipGroup()
}

// resolveUses binds every @name to its global.
func (p *fileScanner) resolveUses() {
	f := p.file
	for i := range f.uses {
		u := &f.uses[i]
		if u.global != unresolved {
			continue
		}
		token := f.text[u.start:u.end]
		g := f.lookup(token)
		if g == nil {
			if !strings.HasPrefix(token, "@llvm.") {
				p.failAt(int(u.start), "%s is not defined", token)
			}
			// Since LLVM 19 an intrinsic needs no declaration. Its first call gives it a type.
			g = f.Module.Add(&ir.Global{Name: token[1:], Kind: ir.Function, Typ: ir.Ptr, Content: undeclaredType})
			f.entities = append(f.entities, &entity{})
		}
		u.global = int32(g.Index)
	}
}

// divideUses gives each definition its uses in one walk, so that following references needs no search.
func (f *File) divideUses() {
	rest := f.uses
	takeBefore := func(offset int) (taken []use) {
		n := 0
		for n < len(rest) && int(rest[n].start) < offset {
			n++
		}
		taken, rest = rest[:n], rest[n:]
		return taken
	}
	for _, e := range f.entities {
		f.loose = append(f.loose, takeBefore(e.Start)...)
		e.uses = takeBefore(e.End)
	}
	f.loose = append(f.loose, rest...)
}

var undeclaredType = &ir.Type{Kind: ir.FuncKind, Elem: ir.Void, Variadic: true}

// hasTypedPointers decides the dialect by the headers, or else by the first pointer in the text.
func (p *fileScanner) hasTypedPointers() bool {
	types := &p.file.types
	if types.sawOpaque || types.sawTyped || !strings.Contains(p.text, "*") {
		types.forceOpaque = types.sawOpaque || !types.sawTyped
		return !types.forceOpaque
	}
	for p.seek(p.file.start()); p.kind != endOfFile && p.kind != '*' && !p.isWord("ptr"); {
		p.next()
	}
	types.forceOpaque = p.kind != '*'
	return !types.forceOpaque
}

// finishGlobals fills in what may be defined later in the file than the global itself.
func (p *fileScanner) finishGlobals() {
	f := p.file
	for i, g := range f.Module.Globals {
		e := f.entities[i]
		g.Attrs = f.withGroups(g.Attrs, e.groups)
		g.Unusual = g.Unusual || IsInstrumented(g.Attrs)
		if f.Module.TypedPointers {
			g.Typ = f.types.pointer(g.Content, g.Typ.AddrSpace)
		}
		if _, ok := f.comdats[g.Comdat]; g.Comdat != "" && !ok {
			p.failAt(e.Start, "the comdat $%s is not defined", spell(g.Comdat))
		}
	}
	for i, g := range f.Module.Globals {
		if at := f.entities[i].personality; at != 0 {
			p.seek(at)
			g.Personality = p.typedConstant()
		}
	}
}
