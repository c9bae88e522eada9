package source

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// expressionText copies an initializer. At package level gc sets the elements of a literal one by
// one, while in a function it makes every call before it reads a variable. So an element that comes
// before a call is made an argument, which keeps its place.
func expressionText(info *types.Info, file *ast.File, text []byte, e ast.Expr) (out []byte) {
	done := e.Pos()
	copyTo := func(end token.Pos) {
		out, done = append(out, text[done-file.FileStart:end-file.FileStart]...), end
	}
	parts := gc.DynamicParts(info, e)
	for len(parts) > 0 && !hasEffects(info, parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	for _, part := range parts[:max(len(parts)-1, 0)] {
		for _, argument := range asArguments(info, part) {
			copyTo(argument.Pos())
			out = append(out, "now_globalopt("...)
			copyTo(argument.End())
			out = append(out, ')')
		}
	}
	copyTo(e.End())
	return out
}

func hasEffects(info *types.Info, e ast.Expr) (found bool) {
	for node := range ast.Preorder(e) {
		call, isCall := node.(*ast.CallExpr)
		unary, isUnary := node.(*ast.UnaryExpr)
		found = found || isCall && !info.Types[call.Fun].IsType() || isUnary && unary.Op == token.ARROW
	}
	return found
}

// asArguments returns e, or else those of its operands that can be passed to a generic function.
func asArguments(info *types.Info, e ast.Expr) []ast.Expr {
	if !takesTypeFromContext(info, e) {
		return []ast.Expr{e}
	}
	if hasEffects(info, e) {
		return nil // its own calls would no longer come before its reads
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return asArguments(info, e.X)
	case *ast.BinaryExpr:
		return append(asArguments(info, e.X), asArguments(info, e.Y)...)
	}
	return nil
}

// takesTypeFromContext reports whether e might not compile, or not mean the same, as an argument.
func takesTypeFromContext(info *types.Info, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return e.Type == nil
	case *ast.UnaryExpr:
		return takesTypeFromContext(info, e.X)
	case *ast.IndexExpr:
		return takesTypeFromContext(info, e.X) && info.Types[e.Index].IsType()
	case *ast.IndexListExpr:
		return true
	case *ast.BinaryExpr:
		if e.Op == token.SHL || e.Op == token.SHR {
			return takesTypeFromContext(info, e.X)
		}
		isComparison := e.Op.Precedence() == token.EQL.Precedence()
		return isComparison && !types.Identical(info.TypeOf(e), types.Typ[types.Bool]) ||
			!isComparison && takesTypeFromContext(info, e.X) && takesTypeFromContext(info, e.Y)
	}
	_, isFunction := gosyntax.Named(info, e).(*types.Func) // a generic one is inferred
	return isFunction || info.Types[e].Value != nil || info.Types[e].IsNil()
}
