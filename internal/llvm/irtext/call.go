package irtext

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

func isDebugIntrinsic(callee ir.Value) bool {
	g, ok := callee.(*ir.Global)
	return ok && strings.HasPrefix(g.Name, "llvm.dbg.")
}

// call reads a call, invoke or callbr after its mnemonic and flags.
func (p *bodyParser) call(in *ir.Inst) {
	space := p.file.Module.Layout.ProgramSpace
	for p.kind == quoted || p.kind == word && !p.atType() {
		if p.isWord("addrspace") {
			space = p.addrSpace(0)
		} else {
			p.skipAttribute()
		}
	}
	in.Call, in.Elem = &ir.CallSite{}, p.typ()
	spelledOut := in.Elem.Kind == ir.FuncKind
	if !spelledOut {
		in.Elem = ir.FuncOf(in.Elem)
	}
	in.Typ = in.Elem.Elem
	p.callee(p.pointerTo(in.Elem, space))
	if isDebugIntrinsic(in.Callee()) && in.Op == ir.OpCall && in.Typ.Kind == ir.VoidKind {
		p.requireGroup('(')
	} else {
		p.arguments(in, spelledOut)
	}
	p.callAttrs(in.Call)
	p.bundles(in)
	if g, ok := in.Callee().(*ir.Global); ok && g.Content == undeclaredType {
		g.Content, g.Params = in.Elem, make([]ir.ParamAttrs, len(in.Elem.Fields))
	}
	if in.Op == ir.OpInvoke {
		p.expectWord("to")
		p.labelTarget()
		p.expectWord("unwind")
		p.labelTarget()
	}
}

func (p *bodyParser) callee(t *ir.Type) {
	start := p.start
	switch {
	case p.kind == globalName:
		p.addArg(start, p.global())
	case p.acceptWord("asm"):
		for p.kind == word {
			p.next()
		}
		code := p.stringLiteral()
		p.expect(',')
		p.addArg(start, &ir.InlineAsm{Typ: t, Code: code, Constraints: p.stringLiteral()})
	default:
		p.operand(t)
	}
}

func (p *bodyParser) arguments(in *ir.Inst, spelledOut bool) {
	start := p.start
	var types []*ir.Type
	p.expect('(')
	p.list(')', func() {
		if p.acceptWord("...") {
			return // a musttail call forwards its caller's variadic arguments
		}
		t := p.valueType()
		types = append(types, t)
		if t == metadataType {
			in.Call.Params = append(in.Call.Params, ir.ParamAttrs{})
			p.metadataOperand()
			return
		}
		in.Call.Params = append(in.Call.Params, p.paramAttrs())
		p.operand(t)
	})
	if !spelledOut {
		in.Elem.Fields = types
	}
	if fixed := in.Elem.Fields; in.Elem.Variadic && len(types) > len(fixed) {
		types = types[:len(fixed)]
	}
	if !slices.EqualFunc(types, in.Elem.Fields, compatible) {
		p.failAt(start, "the arguments do not match the type %s", in.Elem)
	}
}

func (p *bodyParser) metadataOperand() {
	if p.atType() {
		panic(unmodelled{}) // it wraps a value, which a copy of the text could not rename
	}
	start := p.start
	p.skipMetadata()
	p.addArg(start, p.verbatim(metadataType, start))
}

func (p *bodyParser) callAttrs(site *ir.CallSite) {
	var groups []string
	for {
		switch {
		case p.kind == groupName:
			groups = append(groups, p.take())
		case p.kind == quoted, p.kind == word && p.atCallAttribute():
			p.funcAttribute(&site.Attrs)
		default:
			site.Attrs = p.file.withGroups(site.Attrs, groups)
			return
		}
	}
}

// atCallAttribute tells a call's attribute from the first word of what follows the call.
func (p *bodyParser) atCallAttribute() bool {
	switch name := p.token(); name {
	case "to", "tail", "musttail", "notail", "callbr", "catchret", "cleanupret":
		return false
	default:
		return setKeyword(&ir.FuncAttrs{}, name) || name == "memory" || !p.onNewLine() && opcode(name) == ir.OpUnknown
	}
}

func (p *bodyParser) bundles(in *ir.Inst) {
	if !p.accept('[') {
		return
	}
	p.list(']', func() {
		p.stringLiteral()
		p.expect('(')
		p.list(')', func() {
			in.Call.BundleArgs++
			p.anyOperand()
		})
	})
}

func (p *bodyParser) anyOperand() {
	if p.acceptWord("metadata") {
		p.metadataOperand()
	} else {
		p.typedOperand()
	}
}

// unmodelledInstruction reads the instructions that are known here but never evaluated.
func (p *bodyParser) unmodelledInstruction(in *ir.Inst, name string) {
	in.Detail = name
	switch name {
	case "callbr":
		p.call(in)
		p.expectWord("to")
		p.labelTarget()
		p.labelList()
	case "catchpad", "cleanuppad":
		p.parentPad(in)
		p.expect('[')
		p.list(']', p.anyOperand)
	case "catchswitch":
		p.parentPad(in)
		p.labelList()
		p.unwindTarget()
	case "catchret":
		p.expectWord("from")
		p.operand(tokenType)
		p.expectWord("to")
		p.labelTarget()
	case "cleanupret":
		p.expectWord("from")
		p.operand(tokenType)
		p.unwindTarget()
	default:
		panic(unmodelled{})
	}
}

func (p *bodyParser) parentPad(in *ir.Inst) {
	in.Typ = tokenType
	p.expectWord("within")
	p.operand(tokenType)
}

func (p *bodyParser) unwindTarget() {
	p.expectWord("unwind")
	if p.acceptWord("to") {
		p.expectWord("caller")
	} else {
		p.labelTarget()
	}
}

// unknown reads the rest of a line as one instruction, noting the values and labels that it names.
func (p *bodyParser) unknown(named bool) {
	in := p.inst
	if in.Detail = p.take(); named {
		in.Typ = unknownType
	}
	for depth := 0; depth > 0 || p.continuesInstruction(); {
		switch start := p.start; p.kind {
		case endOfFile:
			p.unexpected("the rest of the instruction")
		case globalName:
			p.addArg(start, p.global())
		case localName:
			p.unknownLocal()
		case '(', '[', '{':
			depth++
			p.next()
		case ')', ']', '}':
			depth--
			p.next()
		default:
			if p.take() == "label" && p.kind == localName {
				p.target()
			}
		}
	}
}

func (p *bodyParser) continuesInstruction() bool {
	if p.kind == '}' || p.kind == ',' && p.peek() == '!' {
		return false
	}
	return !p.onNewLine() || p.isWord("to") || p.isWord("unwind")
}

func (p *bodyParser) unknownLocal() {
	isType := p.file.types.named[symbolKey(p.token()[1:])] != nil
	isIncomingBlock := p.inst.Detail == "phi" && p.peek() == ']'
	if l := p.locals[symbolKey(p.token()[1:])]; isType && (l == nil || l.value == nil) || isIncomingBlock {
		p.next()
		return
	}
	start := p.start
	p.addArg(start, p.localValue(unknownType))
}
