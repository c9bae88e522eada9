package llirmodule

import (
	"reflect"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// readOperation gives in the opcode and the modifiers of an instruction or a constant expression,
// and calls operand for each value and block, in LLVM's order.
//
// llir has some hundred structs for these, all on one pattern: the struct's name ends in the mnemonic,
// and its fields are in the order of the text. Reflection reads them all by that pattern.
func (c *Converter) readOperation(in *ir.Inst, node any, operand func(value.Value)) {
	fields := reflect.ValueOf(node).Elem()
	mnemonic := mnemonicOf(fields.Type().Name())
	if in.Op = irtext.Opcode(mnemonic); in.Op == ir.OpUnknown {
		in.Detail = mnemonic
	}
	for i := range fields.NumField() {
		switch field := fields.Type().Field(i); v := fields.Field(i).Interface().(type) {
		case types.Type:
			if field.Name == "ElemType" && in.Op != ir.OpLoad {
				in.Elem = c.typeOf(v)
			}
		case bool:
			if v && field.Name == "Cleanup" {
				in.Flags |= ir.Cleanup
			} else if v {
				in.Flags |= irtext.Flags(strings.ToLower(field.Name))
			}
		default:
			readOperands(v, operand)
			readModifier(in, v)
		}
	}
}

// mnemonicOf turns a name such as InstAdd, ExprAdd or TermRet into LLVM's.
func mnemonicOf(structName string) string {
	switch name := strings.ToLower(structName[len("Inst"):]); name {
	case "condbr":
		return "br"
	case "vaarg":
		return "va_arg"
	default:
		return name
	}
}

func readOperands(field any, operand func(value.Value)) {
	switch field := field.(type) {
	case value.Value:
		operand(field)
	case []value.Value:
		for _, v := range field {
			operand(v)
		}
	case []constant.Constant:
		for _, v := range field {
			operand(v)
		}
	case []*llir.Incoming:
		for _, incoming := range field {
			operand(incoming.X)
			operand(incoming.Pred)
		}
	case []*llir.Case:
		for _, choice := range field {
			operand(choice.X)
			operand(choice.Target)
		}
	case []*llir.Clause:
		for _, clause := range field {
			operand(clause.X)
		}
	}
}

func readModifier(in *ir.Inst, field any) {
	switch field := field.(type) {
	case []uint64:
		for _, index := range field {
			in.Indices = append(in.Indices, int(min(index, 1<<31-1)))
		}
	case []enum.OverflowFlag:
		for _, flag := range field {
			in.Flags |= irtext.Flags(flag.String())
		}
	case []enum.FastMathFlag:
		for _, flag := range field {
			in.Flags |= irtext.Flags(flag.String())
		}
	case enum.IPred:
		in.Pred = predicate(field.String(), ir.EQ, ir.SLE)
	case enum.FPred:
		in.Pred = predicate(field.String(), ir.FFalse, ir.FTrue)
	case enum.AtomicOp:
		in.Detail = field.String()
	case enum.AtomicOrdering:
		if field != enum.AtomicOrderingNone {
			in.Flags |= ir.Atomic
		}
	case enum.Tail:
		if field == enum.TailMustTail {
			in.Flags |= ir.MustTail
		}
	case llir.Align:
		in.Align = alignment(field)
	}
}

func predicate(name string, first, last ir.Pred) ir.Pred {
	for pred := first; pred <= last; pred++ {
		if pred.String() == name {
			return pred
		}
	}
	fail("%s is not a predicate", name)
	return 0
}

func alignment(align llir.Align) uint64 {
	if align&(align-1) != 0 || align > 1<<32 {
		fail("the alignment %d is not a power of two up to 2^32", uint64(align))
	}
	return uint64(align)
}
