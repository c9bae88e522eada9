package gc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// HasDeadCode reports whether gc may drop a child of node as it first reads the function.
func HasDeadCode(info *types.Info, node ast.Node) bool {
	isConstant := func(e ast.Expr) bool { return info.Types[e].Value != nil }
	switch node := node.(type) {
	case *ast.IfStmt:
		return isConstant(node.Cond)
	case *ast.ForStmt:
		return isConstant(node.Cond)
	case *ast.SwitchStmt:
		return isConstant(node.Tag) || node.Tag == nil && slices.ContainsFunc(node.Body.List, func(clause ast.Stmt) bool {
			return slices.ContainsFunc(clause.(*ast.CaseClause).List, isConstant)
		})
	case *ast.BinaryExpr:
		return (node.Op == token.LAND || node.Op == token.LOR) && (isConstant(node.X) || isConstant(node.Y))
	case *ast.BlockStmt:
		return endsEarly(info, node.List)
	case *ast.CaseClause:
		return endsEarly(info, node.Body)
	case *ast.CommClause:
		return endsEarly(info, node.Body)
	}
	return false
}

// Unevaluated returns the operand of node that gc does not compile, since its type gives the answer, or nil.
// Package types takes it for an ordinary value.
func Unevaluated(info *types.Info, node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.CallExpr: // in generic code these are not constants
		if name := gosyntax.BuiltinName(info, node); name == "Sizeof" || name == "Alignof" || name == "Offsetof" {
			return node.Args[0]
		}
	case *ast.RangeStmt:
		t := info.TypeOf(node.X).Underlying()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem().Underlying()
		}
		if _, isArray := t.(*types.Array); isArray && node.Value == nil && !callsOrReceives(info, node.X) {
			return node.X
		}
	}
	return nil
}

func callsOrReceives(info *types.Info, e ast.Expr) (found bool) {
	ast.Inspect(e, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			found = found || !info.Types[node.Fun].IsType() && info.Types[node].Value == nil
		case *ast.UnaryExpr:
			found = found || node.Op == token.ARROW
		}
		return true
	})
	return found
}

// endsEarly reports whether control plainly cannot fall through to the last of some statements.
func endsEarly(info *types.Info, list []ast.Stmt) bool {
	return len(list) > 1 && slices.ContainsFunc(list[:len(list)-1], func(s ast.Stmt) bool { return leaves(info, s) })
}

func leaves(info *types.Info, s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		return ok && gosyntax.BuiltinName(info, call) == "panic"
	case *ast.IfStmt:
		return leaves(info, s.Body) && leaves(info, s.Else)
	case *ast.BlockStmt:
		return slices.ContainsFunc(s.List, func(s ast.Stmt) bool { return leaves(info, s) })
	}
	return false
}
