package source

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// SoleResult returns the expression of a function whose whole body returns that, or nil. Where a
// variable's initializer calls such a function, gc may put the expression in place of the call.
func SoleResult(fn *ssa.Function) ast.Expr {
	var body *ast.BlockStmt
	switch syntax := fn.Syntax().(type) {
	case *ast.FuncDecl:
		body = syntax.Body
	case *ast.FuncLit:
		body = syntax.Body
	}
	if body != nil && len(body.List) == 1 {
		if only, ok := body.List[0].(*ast.ReturnStmt); ok && len(only.Results) == 1 {
			return only.Results[0]
		}
	}
	return nil
}

// InlinesLiteral reports whether gc may replace a call by a composite literal, whose elements it then
// sets one by one. The functions that [Split] adds cannot have that order.
func InlinesLiteral(call *ssa.Call) bool {
	callee := call.Call.StaticCallee()
	if callee == nil || !IsSynthetic(call.Parent()) || SoleResult(callee) == nil {
		return false
	}
	for node := range ast.Preorder(SoleResult(callee)) {
		if _, isLiteral := node.(*ast.CompositeLit); isLiteral {
			return true
		}
	}
	return false
}

// InlinedReads reports whether the initializer has such a call of a function that makes calls
// itself, and returns the variables that the function is passed or reads.
func (in *Initializer) InlinedReads() (read []*types.Var, ok bool) {
	add := func(v ssa.Value) {
		if load, ok := v.(*ssa.UnOp); ok {
			base, _ := Enclosing(load.X)
			if global, ok := base.(*ssa.Global); ok {
				read = append(read, global.Object().(*types.Var))
			}
		}
	}
	for v := range values(in.Func) {
		if call, isCall := v.(*ssa.Call); isCall && InlinesLiteral(call) {
			if inner := slices.Collect(values(call.Call.StaticCallee())); slices.ContainsFunc(inner, callsFunction) {
				ok = true
				for _, v := range append(inner, call.Call.Args...) {
					add(v)
				}
			}
		}
	}
	return read, ok
}

func callsFunction(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	if ok {
		_, isBuiltin := call.Call.Value.(*ssa.Builtin)
		return !isBuiltin
	}
	return false
}

func values(fn *ssa.Function) iter.Seq[ssa.Value] {
	return func(yield func(ssa.Value) bool) {
		for _, block := range fn.Blocks {
			for _, in := range block.Instrs {
				if v, ok := in.(ssa.Value); ok && !yield(v) {
					return
				}
			}
		}
	}
}
