package irtext

import (
	"sync"

	"github.com/globalopt/globalopt/internal/ir"
)

var opcodes = sync.OnceValue(func() map[string]ir.Op {
	byName := map[string]ir.Op{}
	for op := ir.OpRet; op <= ir.OpLandingPad; op++ {
		byName[op.String()] = op
	}
	return byName
})

// opcode returns [ir.OpUnknown] for a word that is no modelled mnemonic.
func opcode(name string) ir.Op { return opcodes()[name] }

func flagNamed(name string) (flags ir.Flags, ok bool) {
	switch name {
	case "nsw":
		return ir.NSW, true
	case "nuw":
		return ir.NUW, true
	case "exact":
		return ir.Exact, true
	case "disjoint":
		return ir.Disjoint, true
	case "nneg":
		return ir.NonNeg, true
	case "samesign":
		return ir.SameSign, true
	case "inbounds":
		return ir.InBounds, true
	case "nnan":
		return ir.NoNaNs, true
	case "ninf":
		return ir.NoInfs, true
	case "nsz":
		return 0, true // allows a choice, and ours is the IEEE one
	case "contract":
		return ir.Contract, true
	case "reassoc", "arcp", "afn":
		return ir.Relaxed, true
	case "fast":
		return ir.NoNaNs | ir.NoInfs | ir.Contract | ir.Relaxed, true
	case "volatile":
		return ir.Volatile, true
	case "atomic":
		return ir.Atomic, true
	case "weak":
		return ir.Weak, true
	}
	return 0, name == "nusw" || name == "inalloca" || name == "swifterror"
}

// modifiers reads the flags and the predicate that follow a mnemonic.
func (p *parser) modifiers(in *ir.Inst) {
	for p.kind == word {
		flags, ok := flagNamed(p.token())
		if !ok {
			break
		}
		in.Flags |= flags
		p.next()
	}
	switch in.Op {
	case ir.OpICmp:
		in.Pred = p.predicate(ir.EQ, ir.SLE)
	case ir.OpFCmp:
		in.Pred = p.predicate(ir.FFalse, ir.FTrue)
	}
}

func (p *parser) predicate(first, last ir.Pred) ir.Pred {
	for pred := first; pred <= last; pred++ {
		if p.acceptWord(pred.String()) {
			return pred
		}
	}
	p.unexpected("a predicate")
	return 0
}

func (p *bodyParser) begin() *ir.Inst {
	both := &struct {
		inst   ir.Inst
		source ir.Source
	}{}
	p.inst, p.textAt = &both.inst, p.start
	p.inst.Typ, p.inst.Source = ir.Void, &both.source
	return p.inst
}

func (p *bodyParser) instructionOrUnknown(named bool) (in *ir.Inst) {
	defer func() {
		if r := recover(); r == (unmodelled{}) {
			p.depth = 0
			p.seek(p.textAt)
			in = p.begin()
			p.unknown(named)
		} else if r != nil {
			panic(r)
		}
	}()
	in = p.begin()
	p.instruction(in)
	return in
}

func (p *bodyParser) instruction(in *ir.Inst) {
	switch {
	case p.acceptWord("tail"):
		in.Flags = ir.Tail
	case p.acceptWord("musttail"):
		in.Flags = ir.MustTail
	default:
		p.acceptWord("notail")
	}
	name := p.takeKind(word, "an instruction")
	in.Op = opcode(name)
	p.modifiers(in)
	switch {
	case in.Op == ir.OpUnknown:
		p.unmodelledInstruction(in, name)
	case in.Op.IsCall():
		p.call(in)
	case in.Op.IsTerminator():
		p.terminator(in)
	case in.Op.IsPure():
		p.pure(in)
	case in.Op == ir.OpPhi:
		p.phi(in)
	case in.Op == ir.OpLandingPad:
		p.landingPad(in)
	case in.Op == ir.OpVAArg:
		p.address()
		p.expect(',')
		in.Typ = p.sizedType()
	default:
		p.memoryAccess(in)
	}
}

// operand reads a value of type t as the instruction's next argument.
func (p *bodyParser) operand(t *ir.Type) ir.Value {
	start := p.start
	if p.kind == localName {
		return p.addArg(start, p.localValue(t))
	}
	return p.addArg(start, p.constant(t))
}

func (p *bodyParser) addArg(start int, v ir.Value) ir.Value {
	in := p.inst
	in.Args = append(in.Args, v)
	in.Source.Args = append(in.Source.Args, ir.Span{Start: start - p.textAt, End: p.last - p.textAt})
	return v
}

// typedOperand reads a type and a value, and returns the type.
func (p *bodyParser) typedOperand() *ir.Type {
	t := p.valueType()
	p.operand(t)
	return t
}

func (p *bodyParser) operandOfType(want *ir.Type) ir.Value {
	start := p.start
	p.checkType(start, p.typ(), want)
	return p.operand(want)
}

func (p *bodyParser) operandOfKind(kind ir.TypeKind, what string) *ir.Type {
	start := p.start
	t := p.typedOperand()
	if t.Kind != kind {
		p.failAt(start, "the value has type %s, but %s is needed", t, what)
	}
	return t
}

func (p *bodyParser) address() { p.operandOfKind(ir.PointerKind, "a pointer") }

// moreOperands accepts a comma unless the attachments follow it.
func (p *bodyParser) moreOperands() bool { return p.kind == ',' && p.peek() != '!' && p.accept(',') }

func (p *bodyParser) pure(in *ir.Inst) {
	if in.Op == ir.OpGEP {
		in.Elem = p.typ()
		p.expect(',')
	}
	t := p.typedOperand()
	switch op := in.Op; {
	case op.IsCast():
		p.expectWord("to")
		in.Typ = p.valueType()
	case op.IsIntBinary(), op.IsFloatBinary(), op == ir.OpICmp, op == ir.OpFCmp:
		p.expect(',')
		p.operand(t)
	default:
		for p.moreOperands() {
			if p.kind == number && (op == ir.OpExtractValue || op == ir.OpInsertValue) {
				in.Indices = append(in.Indices, int(p.unsigned(31)))
			} else {
				p.typedOperand()
			}
		}
	}
	p.checkPure(p.textAt, in)
}

func (p *bodyParser) terminator(in *ir.Inst) {
	switch in.Op {
	case ir.OpRet:
		if result := p.function.Content.Elem; result.Kind != ir.VoidKind {
			p.operandOfType(result)
		} else if start := p.start; p.typ().Kind != ir.VoidKind {
			p.failAt(start, "%s returns void", GlobalName(p.function))
		}
	case ir.OpBr:
		if !p.isWord("label") {
			p.operandOfType(ir.I1)
			p.expect(',')
			p.labelTarget()
			p.expect(',')
		}
		p.labelTarget()
	case ir.OpSwitch:
		p.switchCases()
	case ir.OpIndirectBr:
		p.address()
		p.expect(',')
		p.labelList()
	case ir.OpResume:
		p.typedOperand()
	}
}

func (p *bodyParser) labelList() {
	p.expect('[')
	p.list(']', p.labelTarget)
}

func (p *bodyParser) switchCases() {
	t := p.operandOfKind(ir.IntKind, "an integer")
	p.expect(',')
	p.labelTarget()
	for p.expect('['); !p.accept(']'); {
		start := p.start
		switch p.operandOfType(t).(type) {
		case *ir.Scalar:
		case *ir.Zero:
			p.inst.Args[len(p.inst.Args)-1] = ir.ConstInt(t, 0)
		default:
			p.failAt(start, "a case must be an integer constant")
		}
		p.expect(',')
		p.labelTarget()
	}
}

func (p *bodyParser) phi(in *ir.Inst) {
	in.Typ = p.valueType()
	for more := p.kind == '['; more; more = p.moreOperands() {
		p.expect('[')
		p.operand(in.Typ)
		p.expect(',')
		p.target()
		p.expect(']')
	}
}

func (p *bodyParser) landingPad(in *ir.Inst) {
	in.Typ = p.valueType()
	if p.acceptWord("cleanup") {
		in.Flags |= ir.Cleanup
	}
	for {
		switch {
		case p.acceptWord("catch"):
			p.address()
		case p.acceptWord("filter"):
			p.operandOfKind(ir.ArrayKind, "an array")
		default:
			return
		}
	}
}

func (p *bodyParser) memoryAccess(in *ir.Inst) {
	switch in.Op {
	case ir.OpAlloca:
		p.alloca(in)
		return
	case ir.OpLoad:
		in.Typ = p.sizedType()
		p.expect(',')
		p.address()
	case ir.OpStore:
		p.operand(p.sizedType())
		p.expect(',')
		p.address()
	case ir.OpCmpXchg:
		p.address()
		p.expect(',')
		t := p.sizedType()
		p.operand(t)
		p.expect(',')
		p.operandOfType(t)
		in.Typ = ir.StructOf(t, ir.I1)
	case ir.OpAtomicRMW:
		in.Detail = p.takeKind(word, "an operation")
		p.address()
		p.expect(',')
		in.Typ = p.sizedType()
		p.operand(in.Typ)
	}
	p.ordering(in)
	if p.moreOperands() {
		p.expectWord("align")
		in.Align = p.alignment()
	}
}

func (p *bodyParser) ordering(in *ir.Inst) {
	if p.acceptWord("syncscope") {
		p.skipParens()
	}
	for {
		switch p.token() {
		case "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst":
			in.Flags |= ir.Atomic
			p.next()
		default:
			return
		}
	}
}

func (p *bodyParser) alloca(in *ir.Inst) {
	in.Elem = p.sizedType()
	space := 0
	for p.moreOperands() {
		switch {
		case p.acceptWord("align"):
			in.Align = p.alignment()
		case p.isWord("addrspace"):
			space = p.addrSpace(0)
		case len(in.Args) == 0:
			p.operandOfKind(ir.IntKind, "an integer")
		default:
			p.unexpected("align or addrspace")
		}
	}
	in.Typ = p.pointerTo(in.Elem, space)
}
