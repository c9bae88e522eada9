package irtext

import (
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// A metadataIndex finds numbered metadata nodes in the text.
type metadataIndex struct {
	nodes       []metadataNode
	sparse      map[int]int // node number to index, for files that do not number nodes 0, 1, 2…
	limit       int         // above every defined number
	highestUse  int         // above every number that is mentioned
	highestUser int         // where that mention is
}

type metadataNode struct{ number, offset int32 }

// noteMetadata records the mention of a numbered node at offset, and returns where its digits end.
func (l *lexer) noteMetadata(offset int) int {
	text, n, i := l.text, 0, offset+1
	for ; i < len(text) && isDigit(text[i]); i++ {
		n = min(n, 1<<27)*10 + int(text[i]-'0')
	}
	if index := &l.file.metadata; n >= index.highestUse && i > offset+1 && l.scanning {
		index.highestUse, index.highestUser = n+1, offset
	}
	return i
}

// checkMetadata catches a file that was cut off between two nodes.
func (p *fileScanner) checkMetadata() {
	if index := &p.file.metadata; index.highestUse > index.limit {
		p.seek(index.highestUser)
		p.fail("the metadata %s is not defined", p.token())
	}
}

func (p *fileScanner) metadataDefinition() {
	start := p.start
	name := p.take()[1:]
	p.expect('=')
	if isDigit(name[0]) {
		n, err := strconv.ParseUint(name, 10, 30)
		if err != nil {
			p.failAt(start, "invalid metadata number !%s", name)
		}
		index := &p.file.metadata
		index.nodes = append(doubled(index.nodes), metadataNode{int32(n), int32(p.start)})
		index.limit = max(index.limit, int(n)+1)
	}
	start = p.start
	p.skipMetadata()
	if node := p.text[start:p.last]; node[len(node)-1] == '}' && strings.Contains(node, `"SemanticInterposition"`) {
		p.file.Module.Interposition = enablesInterposition(p.file.parserAt(start), p.last)
	}
}

// doubled makes room for one more element. On a long list, append's smaller steps leave five times as much garbage.
func doubled[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return append(make([]T, 0, 2*len(list)+16), list...)
}

// enablesInterposition reads a module flag such as !{i32 1, !"SemanticInterposition", i32 1}, which ends at end.
func enablesInterposition(p *parser, end int) (isOn bool) {
	for ; p.kind != endOfFile && p.start < end; p.next() {
		if p.kind == number {
			isOn = p.token() != "0"
		}
	}
	return isOn
}

// skipMetadata moves past a node, a string or a reference.
func (p *parser) skipMetadata() {
	p.acceptWord("distinct")
	switch {
	case p.accept('!'):
		if !p.accept(quoted) {
			p.requireGroup('{')
		}
	case !isDigit(p.takeKind(metadataName, "metadata")[1]):
		p.requireGroup('(')
	}
}

// attachment reads a pair such as !dbg !12.
func (p *parser) attachment() (kind string, operand ir.Span) {
	kind = p.takeKind(metadataName, "a metadata attachment")
	operand.Start = p.start
	p.skipMetadata()
	operand.End = p.last
	return kind, operand
}

// offset returns where the node that ref names is defined.
func (index *metadataIndex) offset(ref string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(ref, "!"))
	if err != nil || n < 0 {
		return 0, false
	}
	if n < len(index.nodes) && int(index.nodes[n].number) == n {
		return int(index.nodes[n].offset), true
	}
	if index.sparse == nil {
		index.sparse = make(map[int]int, len(index.nodes))
		for _, node := range index.nodes {
			index.sparse[int(node.number)] = int(node.offset)
		}
	}
	offset, ok := index.sparse[n]
	return offset, ok
}

// A debugNode is a specialised node such as !DILocation(line: 1, scope: !2), with its fields as text.
type debugNode struct {
	kind   string
	fields map[string]string
}

// debugNode reads the node that ref names or spells out. A malformed node reads as an empty one.
func (f *File) debugNode(ref string) (node debugNode) {
	if ref == "" {
		return node
	}
	var ignored error
	defer catch(&ignored)
	source, offset := f, 0
	if at, ok := f.metadata.offset(ref); ok {
		offset = at
	} else {
		source = &File{text: ref}
	}
	p := source.parserAt(offset)
	p.acceptWord("distinct")
	kind, fields := p.takeKind(metadataName, "metadata"), map[string]string{}
	p.expect('(')
	p.list(')', func() {
		name := strings.TrimSuffix(p.takeKind(label, "a field"), ":")
		start := p.start
		for p.kind != ',' && p.kind != ')' && p.kind != endOfFile {
			if p.kind == '(' || p.kind == '{' {
				p.skipGroup()
			} else {
				p.next()
			}
		}
		fields[name] = p.text[start:max(start, p.last)]
	})
	return debugNode{kind[1:], fields}
}

func (n debugNode) number(field string) int {
	value, _ := strconv.Atoi(n.fields[field]) // an absent field is 0
	return value
}

func (n debugNode) text(field string) string { return unescape(strings.Trim(n.fields[field], `"`)) }

// SourceLocation returns the place in the source program that an instruction was compiled from.
func (f *File) SourceLocation(in *ir.Inst) (ir.Pos, bool) {
	if in == nil || in.Source == nil {
		return ir.Pos{}, false
	}
	return f.sourcePos(f.debugNode(in.Source.Debug))
}

// Declared returns the place in the source program that defines a variable or function.
func (f *File) Declared(g *ir.Global) (ir.Pos, bool) {
	if !f.has(g) {
		return ir.Pos{}, false
	}
	node := f.debugNode(f.slice(f.entities[g.Index].debug))
	if node.kind == "DIGlobalVariableExpression" {
		node = f.debugNode(node.fields["var"])
	}
	return f.sourcePos(node)
}

func (f *File) sourcePos(node debugNode) (ir.Pos, bool) {
	pos := ir.Pos{Line: node.number("line"), Column: max(node.number("column"), 1)}
	for i := 0; i < MaxNesting && node.kind != "" && node.fields["file"] == ""; i++ {
		node = f.debugNode(node.fields["scope"])
	}
	pos.File = f.debugNode(node.fields["file"]).text("filename")
	if pos.File == "" || pos.Line == 0 {
		return ir.Pos{}, false
	}
	return pos, true
}
