package source

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// MayInline reports whether gc may inline fn, in a build without a profile.
func MayInline(info *types.Info, fn *ssa.Function) bool {
	const budget = 80 // nodes, of which those counted here are only some
	decl, ok := fn.Syntax().(*ast.FuncDecl)
	if !ok {
		return true
	}
	if decl.Doc != nil && slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool { return c.Text == "//go:noinline" }) {
		return false
	}
	cost := 0
	ast.Inspect(decl.Body, func(node ast.Node) bool {
		if e, ok := node.(ast.Expr); ok && info.Types[e].Value != nil || HasDeadCode(info, node) {
			return false
		}
		switch node := node.(type) {
		case *ast.Ident:
			if v, ok := info.Uses[node].(*types.Var); ok && !v.IsField() {
				cost++
			}
		case *ast.CallExpr:
			if !info.Types[node.Fun].IsType() {
				cost++
			}
		case *ast.BinaryExpr, *ast.AssignStmt, *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt:
			cost++
		case *ast.FuncLit:
			return false
		}
		return true
	})
	return cost <= budget
}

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
