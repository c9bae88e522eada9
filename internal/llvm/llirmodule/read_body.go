package llirmodule

import (
	"strconv"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// A bodyReader reads one function's code. Each instruction's Origin is llir's instruction.
type bodyReader struct {
	*Converter
	body   *ir.Body
	values map[any]ir.Value
	blocks map[*llir.Block]*ir.Block
}

func (c *Converter) readBody(g *ir.Global, function *llir.Func) *ir.Body {
	r := bodyReader{Converter: c, body: &ir.Body{}, values: map[any]ir.Value{}, blocks: map[*llir.Block]*ir.Block{}}
	if len(function.Params) != len(g.Content.Fields) {
		fail("it has %d parameters, and its type has %d", len(function.Params), len(g.Content.Fields))
	}
	for i, theirs := range function.Params {
		param := &ir.Param{Typ: c.typeOf(theirs.Typ), Attrs: c.paramAttrs(theirs.Attrs)}
		checkType(param.Typ, g.Content.Fields[i])
		r.body.Params, r.values[theirs] = append(r.body.Params, param), param
	}
	// An operand may be defined further on, so everything is made before anything is filled in.
	names := blockNames(function)
	for _, theirs := range function.Blocks {
		r.makeBlock(theirs, names[theirs])
	}
	for _, b := range r.body.Blocks {
		for _, in := range b.Insts {
			r.fill(in)
		}
	}
	r.body.Number()
	check(irtext.CheckBody(g, r.body))
	return r.body
}

// blockNames gives each block that has no name the number that printing would give it.
func blockNames(function *llir.Func) map[*llir.Block]string {
	names, next := map[*llir.Block]string{}, 0
	eachLocal(function, func(local numbered) bool {
		v := local.(interface {
			value.Value
			IsUnnamed() bool
		})
		if b, ok := v.(*llir.Block); ok {
			if names[b] = b.LocalName; b.IsUnnamed() {
				names[b] = strconv.Itoa(next)
			}
		}
		if v.IsUnnamed() && !types.IsVoid(v.Type()) {
			next++
		}
		return true
	})
	return names
}

func (r *bodyReader) makeBlock(theirs *llir.Block, name string) {
	if theirs.Term == nil {
		fail("the block %%%s has no terminator", name)
	}
	b := r.body.NewBlock()
	b.Name, r.blocks[theirs] = name, b
	add := func(origin any) {
		in := b.Append(&ir.Inst{Typ: ir.Void, Origin: origin})
		if v, ok := origin.(value.Value); ok {
			in.Typ, r.values[origin] = r.typeOf(v.Type()), in
		}
	}
	for _, in := range theirs.Insts {
		if !isDebugCall(in) {
			add(in)
		}
	}
	add(theirs.Term)
}

func isDebugCall(in llir.Instruction) bool {
	if call, ok := in.(*llir.InstCall); ok {
		callee, ok := call.Callee.(*llir.Func)
		return ok && strings.HasPrefix(callee.GlobalName, "llvm.dbg.")
	}
	return false
}

func (r *bodyReader) fill(in *ir.Inst) {
	r.readOperation(in, in.Origin, func(operand value.Value) {
		if b, ok := operand.(*llir.Block); !ok {
			in.Args = append(in.Args, r.operand(operand))
		} else if in.Targets = append(in.Targets, r.blocks[b]); r.blocks[b] == nil {
			fail("%s names a block of another function", in.Op)
		}
	})
	switch call := in.Origin.(type) {
	case *llir.InstCall:
		r.fillCall(in, call.Sig(), call.Args, call.FuncAttrs)
	case *llir.TermInvoke:
		r.fillCall(in, call.Sig(), call.Args, call.FuncAttrs)
	}
}

func (r *bodyReader) fillCall(in *ir.Inst, signature *types.FuncType, args []value.Value, attrs []llir.FuncAttribute) {
	in.Elem, in.Call = r.typeOf(signature), &ir.CallSite{Params: make([]ir.ParamAttrs, len(args))}
	readFuncAttrs(&in.Call.Attrs, attrs)
	for i, arg := range args {
		if arg, ok := arg.(*llir.Arg); ok {
			in.Call.Params[i] = r.paramAttrs(arg.Attrs)
		}
	}
}

func (r *bodyReader) operand(v value.Value) ir.Value {
	switch v := v.(type) {
	case *llir.Arg:
		return r.operand(v.Value)
	case constant.Constant:
		return r.constant(v, 0)
	case *llir.InlineAsm:
		return &ir.InlineAsm{Typ: r.typeOf(v.Typ), Code: v.Asm, Constraints: v.Constraint}
	case *metadata.Value:
		operand := &ir.Verbatim{Typ: r.typeOf(v.Type())}
		if text, ok := v.Value.(*metadata.String); ok { // such as a rounding mode
			operand.Text = text.String()
		}
		return operand
	}
	if r.values[v] == nil {
		fail("an operand is missing, or belongs to another function")
	}
	return r.values[v]
}
