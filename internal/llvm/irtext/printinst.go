package irtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// body prints numbered code in braces. locations holds the !dbg operands by instruction ID, if any.
func (p *printer) body(body *ir.Body, locations []string) {
	p.print("{\n")
	for _, b := range body.Blocks {
		p.print(p.prefix, "b", strconv.Itoa(b.Index), ":\n")
		for _, in := range b.Insts {
			p.print("  ")
			p.instruction(in)
			if locations != nil && in.Op != ir.OpFreeze { // llir cannot read one on a freeze
				p.print(", !dbg ", locations[in.ID])
			}
			p.print("\n")
		}
	}
	p.print("}")
}

func (p *printer) instruction(in *ir.Inst) {
	if in.Typ != nil && in.Typ.Kind != ir.VoidKind {
		p.value(in)
		p.print(" = ")
	}
	switch s := in.Source; {
	case s == nil || in.Op == ir.OpPhi || len(s.Args) != len(in.Args):
		p.fromFields(in)
	case in.Op.IsCall():
		p.copyCall(in)
	case len(s.Targets) != len(in.Targets):
		p.fromFields(in)
	default:
		p.copyText(in, 0, len(s.Text))
	}
}

// copyText prints part of an instruction's text with its present operands.
func (p *printer) copyText(in *ir.Inst, from, to int) {
	s := in.Source
	arg, target := 0, 0
	for arg < len(s.Args) || target < len(s.Targets) && s.Targets[target].End <= to {
		if arg == len(s.Args) || target < len(s.Targets) && s.Targets[target].Start < s.Args[arg].Start {
			p.resume(s.Text[from:s.Targets[target].Start])
			p.blockName(in.Targets[target])
			from = s.Targets[target].End
			target++
			continue
		}
		// Inline assembly has flags that only its text holds.
		if _, isAsm := in.Args[arg].(*ir.InlineAsm); !isAsm {
			p.resume(s.Text[from:s.Args[arg].Start])
			p.separate()
			p.argument(in, arg)
			from = s.Args[arg].End
		}
		arg++
	}
	p.resume(s.Text[from:to])
}

// copyCall copies a call or an invoke as either of them. It drops the tail markers, whose promise
// not to touch the caller's stack was about another caller.
func (p *printer) copyCall(in *ir.Inst) {
	words := (&File{text: in.Source.Text}).parserAt(0)
	for words.kind != endOfFile && !opcode(words.take()).IsCall() {
		// Skip to the mnemonic.
	}
	if in.Op == ir.OpInvoke {
		words.modifiers(&ir.Inst{}) // invoke takes no fast-math flags
	}
	from, to := words.start, len(in.Source.Text)
	if len(in.Source.Targets) > 0 {
		for ; words.start < in.Source.Targets[0].Start; words.next() {
			if words.isWord("to") {
				to = words.last
			}
		}
	}
	p.print(in.Op.String(), " ")
	p.copyText(in, from, to)
	p.invokeTargets(in)
}

func (p *printer) invokeTargets(in *ir.Inst) {
	if in.Op == ir.OpInvoke {
		p.print(" to ")
		p.labels(in.Targets[:1])
		p.print(" unwind ")
		p.labels(in.Targets[1:])
	}
}

func (p *printer) argument(in *ir.Inst, i int) {
	if g, ok := in.Args[i].(*ir.Global); ok && i == 0 && in.Op.IsCall() && p.callees[g] != "" {
		p.print(p.callees[g])
		return
	}
	p.value(in.Args[i])
}

func (p *printer) blockName(b *ir.Block) { p.print("%", p.prefix, "b", strconv.Itoa(b.Index)) }

func (p *printer) labels(blocks []*ir.Block) {
	for i, b := range blocks {
		if i > 0 {
			p.print(", ")
		}
		p.print("label ")
		p.blockName(b)
	}
}

// mnemonic prints the opcode with the flags that must not be lost.
func (p *printer) mnemonic(in *ir.Inst) {
	p.print(in.Op.String(), " ")
	if in.Flags&ir.InBounds != 0 {
		p.print("inbounds ")
	}
	if in.Flags&ir.NUW != 0 {
		p.print("nuw ")
	}
	if in.Flags&ir.NSW != 0 {
		p.print("nsw ")
	}
	if in.Flags&ir.Volatile != 0 {
		p.print("volatile ")
	}
	if in.Op == ir.OpICmp || in.Op == ir.OpFCmp {
		p.print(in.Pred.String(), " ")
	}
}

// operands prints the operands of an operation that gives a type for each.
func (p *printer) operands(in *ir.Inst) {
	switch in.Op {
	case ir.OpGEP:
		p.print(in.Elem.String(), ", ")
	case ir.OpLoad:
		p.print(in.Typ.String(), ", ")
	}
	p.typedList(in.Args)
	if in.Op.IsCast() {
		p.print(" to ", in.Typ.String())
	}
	for _, index := range in.Indices {
		p.print(", ", strconv.Itoa(index))
	}
	p.alignment(in.Align)
}

func (p *printer) alignment(align uint64) {
	if align != 0 {
		p.print(", align ", strconv.FormatUint(align, 10))
	}
}

func (p *printer) fromFields(in *ir.Inst) {
	if in.Op == ir.OpUnreachable {
		p.print("unreachable")
		return
	}
	p.mnemonic(in)
	switch op := in.Op; {
	case op.IsIntBinary(), op.IsFloatBinary(), op == ir.OpICmp, op == ir.OpFCmp:
		p.typed(in.Args[0])
		p.print(", ")
		p.value(in.Args[1])
	case op.IsCall():
		p.call(in)
	case op == ir.OpRet && len(in.Args) == 0:
		p.print("void")
	case op == ir.OpBr, op == ir.OpIndirectBr, op == ir.OpSwitch:
		p.branch(in)
	case op == ir.OpPhi:
		p.phi(in)
	case op == ir.OpAlloca:
		p.alloca(in)
	case op == ir.OpLandingPad:
		p.landingPad(in)
	default:
		p.operands(in)
	}
}

func (p *printer) branch(in *ir.Inst) {
	if len(in.Args) > 0 {
		p.typed(in.Args[0])
		p.print(", ")
	}
	switch in.Op {
	case ir.OpBr:
		p.labels(in.Targets)
	case ir.OpIndirectBr:
		p.print("[")
		p.labels(in.Targets)
		p.print("]")
	default:
		p.labels(in.Targets[:1])
		p.print(" [")
		for i := 1; i < len(in.Args); i++ {
			p.print(" ")
			p.typed(in.Args[i])
			p.print(", ")
			p.labels(in.Targets[i : i+1])
		}
		p.print(" ]")
	}
}

func (p *printer) phi(in *ir.Inst) {
	p.print(in.Typ.String())
	for i, arg := range in.Args {
		if i > 0 {
			p.print(",")
		}
		p.print(" [ ")
		p.value(arg)
		p.print(", ")
		p.blockName(in.Targets[i])
		p.print(" ]")
	}
}

func (p *printer) alloca(in *ir.Inst) {
	p.print(in.Elem.String())
	for _, count := range in.Args {
		p.print(", ")
		p.typed(count)
	}
	p.alignment(in.Align)
	if in.Typ.AddrSpace != 0 {
		p.print(",", addrSpaceText(in.Typ.AddrSpace))
	}
}

func addrSpaceText(space int) string {
	if space == 0 {
		return ""
	}
	return " addrspace(" + strconv.Itoa(space) + ")"
}

func (p *printer) landingPad(in *ir.Inst) {
	p.print(in.Typ.String())
	if in.Flags&ir.Cleanup != 0 {
		p.print(" cleanup")
	}
	for _, clause := range in.Args {
		if clause.Type().Kind == ir.ArrayKind {
			p.print(" filter ")
		} else {
			p.print(" catch ")
		}
		p.typed(clause)
	}
}

func (p *printer) call(in *ir.Inst) {
	t := in.Elem
	if !t.Variadic {
		t = t.Elem
	}
	if space := in.Callee().Type().AddrSpace; space != 0 {
		p.print(addrSpaceText(space)[1:], " ")
	}
	p.print(t.String(), " ")
	p.argument(in, 0)
	p.print("(")
	for i, arg := range in.CallArgs() {
		if i > 0 {
			p.print(", ")
		}
		p.print(arg.Type().String(), paramAttrsText(in.ArgAttrs(i)), " ")
		p.value(arg)
	}
	p.print(")")
	p.invokeTargets(in)
}

func paramAttrsText(attrs ir.ParamAttrs) (text string) {
	if attrs.SignExt {
		text += " signext"
	}
	if attrs.ZeroExt {
		text += " zeroext"
	}
	if attrs.ByVal != nil {
		text += " byval(" + attrs.ByVal.String() + ")"
	}
	if attrs.Align != 0 {
		text += " align " + strconv.FormatUint(attrs.Align, 10)
	}
	return text
}

// freshPrefix returns a prefix that none of the names has.
func freshPrefix(names []string) (prefix string) {
	taken := func(name string) bool {
		return strings.HasPrefix(name, prefix+"v") || strings.HasPrefix(name, prefix+"b")
	}
	for slices.ContainsFunc(names, taken) {
		prefix += "."
	}
	return prefix
}
