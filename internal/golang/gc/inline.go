package gc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// MayInline reports whether the compiler may inline a function. With a profile it inlines larger ones.
func MayInline(info *types.Info, fn *ssa.Function, profiled bool) bool {
	budget := 80 // nodes, of which those counted here are only some
	if profiled {
		budget = 2000
	}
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

// MayBeBig reports whether a function of some code may be one that inlines only the smallest others.
func MayBeBig(code ...ast.Node) bool {
	const big, mostPerNode = 5000, 4 // of the compiler's nodes; a conversion to an interface adds three
	count := 0
	for _, root := range code {
		ast.Inspect(root, func(node ast.Node) bool {
			if node != nil {
				count += mostPerNode
			}
			_, isLiteral := node.(*ast.FuncLit)
			return !isLiteral && count < big
		})
	}
	return count >= big
}

// OnlyReturns reports whether all that the compiler keeps of a statement may be a return.
func OnlyReturns(info *types.Info, s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt, *ast.EmptyStmt:
		return true
	case *ast.DeclStmt:
		return s.Decl.(*ast.GenDecl).Tok != token.VAR
	case *ast.BlockStmt:
		for _, inner := range s.List {
			if !OnlyReturns(info, inner) {
				return false
			}
			if mayAlwaysReturn(inner) {
				break // and the rest is dropped
			}
		}
		return true
	}
	return HasDeadCode(info, s)
}

func mayAlwaysReturn(s ast.Stmt) bool {
	for node := range ast.Preorder(s) {
		if _, ok := node.(*ast.ReturnStmt); ok {
			return true
		}
	}
	return false
}
