package irtext

import (
	"fmt"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// This file lends LLVM's vocabulary and its rules to a front end that builds IR without text.

// Opcode returns the operation of a mnemonic, or [ir.OpUnknown].
func Opcode(mnemonic string) ir.Op { return opcode(mnemonic) }

// Flags returns what a keyword such as nsw says of an instruction.
func Flags(keyword string) ir.Flags {
	flags, _ := flagNamed(keyword)
	return flags
}

// SetAttribute records a function's keyword attribute, such as nounwind.
func SetAttribute(attrs *ir.FuncAttrs, keyword string) { setKeyword(attrs, keyword) }

// IsInstrumented reports whether LLVM is yet to add code to a function that evaluation would miss.
func IsInstrumented(attrs ir.FuncAttrs) bool {
	return callsHooks(attrs) || attrs.Sanitizers&ir.TracksBytes != 0
}

// Compatible reports whether t and u are the same type but for what pointers point to.
func Compatible(t, u *ir.Type) bool { return compatible(t, u) }

// IsSized reports whether memory can hold a value of type t.
func IsSized(t *ir.Type) bool { return !isUnsized(t) }

// ParseNumber reads an integer or a float of type t.
func ParseNumber(m *ir.Module, t *ir.Type, text string) (ir.Value, error) {
	return ParseConstant(textless(m), t, text)
}

func textless(m *ir.Module) *File {
	return &File{Module: m, types: typeTable{pointers: map[pointerKey]*ir.Type{}}}
}

// CheckExpression verifies the operands and the type of a pure operation.
func CheckExpression(m *ir.Module, in *ir.Inst) (err error) {
	defer catch(&err)
	textless(m).parserAt(0).checkBuiltPure(in)
	return nil
}

// CheckBody makes the checks on a numbered body that parsing would have made.
func CheckBody(function *ir.Global, body *ir.Body) (err error) {
	defer catch(&err)
	p := &bodyParser{parser: textless(function.Module).parserAt(0), function: function, body: body}
	// The checks of control flow quote an operand's text, so each is given the same words.
	const operand = "a value"
	source := &ir.Source{Text: operand}
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			p.checkBuilt(in)
			for in.Source = source; len(source.Args) < len(in.Args); {
				source.Args = append(source.Args, ir.Span{End: len(operand)})
			}
		}
	}
	p.checkFlow()
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			in.Source = nil
		}
	}
	return nil
}

func (p *parser) checkBuiltPure(in *ir.Inst) {
	stated := in.Typ
	p.checkPure(0, in)
	p.checkType(0, stated, in.Typ)
	in.Typ = stated
}

func (p *bodyParser) checkBuilt(in *ir.Inst) {
	operands := make([]*ir.Type, len(in.Args))
	for i, arg := range in.Args {
		operands[i] = arg.Type()
	}
	switch {
	case slices.ContainsFunc(operands, func(t *ir.Type) bool { return t.Kind == ir.VoidKind }):
		p.failAt(0, "an operand of %s has no value", in.Op)
	case in.Op.IsPure():
		p.checkBuiltPure(in)
	case !p.suits(in, operands):
		p.failAt(0, "invalid operands for %s: %s", in.Op, fmt.Sprint(operands))
	}
}

// suits reports whether an instruction that is not pure can have operands of these types.
func (p *bodyParser) suits(in *ir.Inst, operands []*ir.Type) bool {
	are := func(types ...*ir.Type) bool { return slices.EqualFunc(operands, types, compatible) }
	allAre := func(t *ir.Type) bool {
		return !slices.ContainsFunc(operands, func(u *ir.Type) bool { return !compatible(t, u) })
	}
	isPointer := func(i int) bool { return i < len(operands) && operands[i].Kind == ir.PointerKind }
	switch result := p.function.Content.Elem; in.Op {
	case ir.OpRet:
		return result.Kind == ir.VoidKind && are() || are(result)
	case ir.OpBr:
		return are() && len(in.Targets) == 1 || are(ir.I1) && len(in.Targets) == 2
	case ir.OpSwitch:
		return len(operands) > 0 && len(operands) == len(in.Targets) && operands[0].Kind == ir.IntKind && allAre(operands[0]) &&
			!slices.ContainsFunc(in.Args[1:], func(v ir.Value) bool { _, ok := v.(*ir.Scalar); return !ok })
	case ir.OpPhi:
		return len(operands) == len(in.Targets) && allAre(in.Typ)
	case ir.OpAlloca:
		return IsSized(in.Elem) && (are() || operands[0].Kind == ir.IntKind)
	case ir.OpLoad, ir.OpVAArg:
		return isPointer(0) && IsSized(in.Typ)
	case ir.OpIndirectBr:
		return isPointer(0)
	case ir.OpStore:
		return isPointer(1) && IsSized(operands[0])
	case ir.OpCmpXchg:
		return isPointer(0) && are(operands[0], in.Typ.Fields[0], in.Typ.Fields[0])
	case ir.OpAtomicRMW:
		return isPointer(0) && are(operands[0], in.Typ)
	case ir.OpResume:
		return len(operands) == 1
	case ir.OpCall, ir.OpInvoke:
		given, wanted := operands[1:][:len(in.CallArgs())], in.Elem.Fields
		if in.Elem.Variadic && len(given) > len(wanted) {
			given = given[:len(wanted)]
		}
		return slices.EqualFunc(given, wanted, compatible) && compatible(in.Typ, in.Elem.Elem) && (in.Op == ir.OpCall || len(in.Targets) == 2)
	}
	return true
}
