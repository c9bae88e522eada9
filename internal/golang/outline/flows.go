package outline

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/ir/graph"
)

// A flow is one thing that a function does, apart from all else that it does.
type flow struct {
	calls string // a function, to and from which no pointer passes
	code  string // or the instructions that some pointers pass through
}

// carries reports whether a value of type t may lead to memory that can change, or to code.
func carries(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.UnsafePointer || t.Kind() == types.Uintptr
	case *types.Array:
		return carries(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return carries(f.Type()) })
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(t.Variables()), func(v *types.Var) bool { return carries(v.Type()) })
	}
	return true
}

// A tracer divides a function into flows.
type tracer struct {
	idle    map[types.Object]bool
	dropped map[ssa.Node]bool
	numbers map[ssa.Node]int // within its flow
}

func flowsOf(fn *ssa.Function, idle map[types.Object]bool) map[flow]bool {
	t := tracer{idle: idle, dropped: map[ssa.Node]bool{}, numbers: map[ssa.Node]int{}}
	flows := map[flow]bool{{code: fmt.Sprint(fn.Signature, fn.Blocks == nil, len(fn.FreeVars))}: true}
	var code []ssa.Instruction
	for _, block := range fn.Blocks {
		code = append(code, block.Instrs...)
	}
	for _, in := range code {
		if callee := t.dropPlain(in); callee != nil {
			flows[flow{calls: callee.String()}] = true
		}
	}
	for _, in := range code {
		if _, done := t.numbers[in.(ssa.Node)]; !done && t.counts(in) {
			flows[flow{code: t.trace(in)}] = true
		}
	}
	return flows
}

// dropPlain leaves out how the arguments of a call or a panic are made, where they are only numbers and strings.
// If that leaves no more than the name of a function, it drops the call too and returns that function.
func (t tracer) dropPlain(in ssa.Instruction) *ssa.Function {
	if stop, ok := in.(*ssa.Panic); ok {
		makers, _ := plainMakers(stop.X)
		t.drop(makers)
	}
	call, ok := in.(*ssa.Call)
	if !ok {
		return nil
	}
	callee, isPlain := call.Call.Value.(*ssa.Function)
	for _, arg := range call.Call.Args {
		makers, ok := plainMakers(arg)
		t.drop(makers)
		isPlain = isPlain && ok
	}
	if results, ok := onlyCompared(call); ok && isPlain {
		t.drop(results)
		return callee
	}
	return nil
}

func (t tracer) drop(list []ssa.Node) {
	for _, node := range list {
		t.dropped[node] = true
	}
}

// plainMakers returns the instructions that make an argument, if it leads only to numbers and strings
// that have no methods, and nothing else uses it.
func plainMakers(v ssa.Value) ([]ssa.Node, bool) {
	switch v := v.(type) {
	case *ssa.Const:
		return nil, true
	case *ssa.MakeInterface:
		if _, isBasic := v.X.Type().(*types.Basic); isBasic && !carries(v.X.Type()) && len(*v.Referrers()) == 1 {
			return []ssa.Node{v}, true
		}
	case *ssa.Slice:
		if array, ok := v.X.(*ssa.Alloc); ok && array.Comment == "varargs" {
			return plainElements(array)
		}
	}
	return nil, !carries(v.Type())
}

func plainElements(array *ssa.Alloc) ([]ssa.Node, bool) {
	makers := []ssa.Node{array}
	for _, use := range *array.Referrers() {
		makers = append(makers, use.(ssa.Node))
		if element, ok := use.(*ssa.IndexAddr); ok {
			store := (*element.Referrers())[0].(*ssa.Store)
			more, ok := plainMakers(store.Val)
			if !ok {
				return nil, false
			}
			makers = append(append(makers, store), more...)
		}
	}
	return makers, true
}

// onlyCompared returns a result and its parts, if no pointer in it is put to any other use.
func onlyCompared(v ssa.Value) ([]ssa.Node, bool) {
	parts := []ssa.Node{v.(ssa.Node)}
	if !carries(v.Type()) {
		return parts, true
	}
	for _, use := range *v.Referrers() {
		if part, ok := use.(*ssa.Extract); ok {
			more, ok := onlyCompared(part)
			if parts = append(parts, more...); !ok {
				return nil, false
			}
		} else if !isComparison(use) {
			return nil, false
		}
	}
	return parts, true
}

// isComparison leaves out those of an address that is taken for the purpose, which counts as escaping.
func isComparison(in ssa.Instruction) bool {
	op, ok := in.(*ssa.BinOp)
	return ok && !carries(op.Type()) && !slices.ContainsFunc([]ssa.Value{op.X, op.Y}, func(v ssa.Value) bool {
		switch v.(type) {
		case *ssa.FieldAddr, *ssa.Global, *ssa.Function:
			return true
		}
		return false
	})
}

// counts reports whether an instruction is part of a flow.
func (t tracer) counts(in ssa.Instruction) bool {
	var address ssa.Value
	switch in := in.(type) {
	case *ssa.UnOp:
		address = in.X
	case *ssa.Store:
		address = in.Addr
	}
	if global, ok := address.(*ssa.Global); ok && t.idle[global.Object()] || t.dropped[in.(ssa.Node)] || isComparison(in) {
		return false
	}
	if v, ok := in.(ssa.Value); ok && carries(v.Type()) {
		return true
	}
	return slices.ContainsFunc(in.Operands(nil), func(operand *ssa.Value) bool {
		switch (*operand).(type) {
		case *ssa.Global, *ssa.Function:
			return true
		}
		return t.links(*operand)
	})
}

// links reports whether a value joins the instructions that make and use it in one flow.
func (t tracer) links(v ssa.Value) bool {
	_, isFunction := v.(*ssa.Function)
	return v != nil && !isFunction && v.Referrers() != nil && carries(v.Type()) && !t.dropped[v.(ssa.Node)]
}

// trace spells out the flow that an instruction is in.
func (t tracer) trace(first ssa.Instruction) string {
	var nodes []ssa.Node
	graph.Walk([]ssa.Node{first.(ssa.Node)}, func(node ssa.Node, visit func(ssa.Node)) {
		t.numbers[node], nodes = len(nodes), append(nodes, node)
		for _, operand := range node.Operands(nil) {
			if t.links(*operand) {
				visit((*operand).(ssa.Node))
			}
		}
		if v, ok := node.(ssa.Value); ok && t.links(v) {
			for _, use := range *v.Referrers() {
				if t.counts(use) {
					visit(use.(ssa.Node))
				}
			}
		}
	})
	var text strings.Builder
	for _, node := range nodes {
		fmt.Fprintf(&text, "%T %v", node, detail(node))
		if v, ok := node.(ssa.Value); ok {
			fmt.Fprintf(&text, " %s", v.Type())
		}
		for _, operand := range node.Operands(nil) {
			fmt.Fprintf(&text, ", %v", t.operand(*operand))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func (t tracer) operand(v ssa.Value) any {
	switch v.(type) {
	case nil:
		return "none"
	case *ssa.Global, *ssa.Function, *ssa.Builtin:
		return v.String() + " " + v.Type().String()
	}
	if t.links(v) {
		return t.numbers[v.(ssa.Node)]
	}
	return v.Type()
}

// detail returns what a node has beside its type and its operands.
func detail(node ssa.Node) any {
	switch node := node.(type) {
	case *ssa.Parameter:
		return slices.Index(node.Parent().Params, node)
	case *ssa.FreeVar:
		return slices.Index(node.Parent().FreeVars, node)
	case *ssa.Alloc:
		return node.Heap
	case *ssa.BinOp:
		return node.Op
	case *ssa.UnOp:
		return node.Op
	case *ssa.Extract:
		return node.Index
	case *ssa.Field:
		return node.Field
	case *ssa.FieldAddr:
		return node.Field
	case *ssa.Slice:
		return node.High == node.Max
	case *ssa.TypeAssert:
		return node.AssertedType
	case ssa.CallInstruction:
		return node.Common().Method
	}
	return nil
}
