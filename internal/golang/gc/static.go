package gc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// isStatic reports whether gc is sure to lay out the value of e as data. Such an initializer has
// taken effect before any code runs, and has no function of its own: a wrong yes would lose it.
func isStatic(info *types.Info, e ast.Expr) bool {
	if tv := info.Types[e]; tv.Value != nil || tv.IsNil() {
		return true
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return isStatic(info, e.X)
	case *ast.FuncLit:
		return true
	case *ast.Ident, *ast.SelectorExpr:
		fn, ok := gosyntax.Named(info, e).(*types.Func)
		return ok && fn.Signature().TypeParams() == nil
	case *ast.UnaryExpr:
		_, isVariable := gosyntax.Named(info, e.X).(*types.Var)
		_, isLiteral := ast.Unparen(e.X).(*ast.CompositeLit)
		return e.Op == token.AND && (isVariable || isLiteral && isStatic(info, e.X))
	case *ast.CompositeLit:
		return isStaticLiteral(info, e)
	case *ast.CallExpr:
		return info.Types[e.Fun].IsType() && isStaticConversion(info, info.TypeOf(e), e.Args[0])
	}
	return false
}

// IsStaticAs reports whether gc is sure to lay out e as data, in a variable of type t.
func IsStaticAs(info *types.Info, t types.Type, e ast.Expr) bool {
	return isStatic(info, e) && (!types.IsInterface(info.TypeOf(e)) || types.Identical(t, info.TypeOf(e)))
}

func isStaticLiteral(info *types.Info, lit *ast.CompositeLit) bool {
	return !gosyntax.IsMapLiteral(info, lit) && !slices.ContainsFunc(gosyntax.Elements(info, lit), func(e gosyntax.Element) bool { return !IsStaticAs(info, e.Type, e.Value) })
}

func isStaticConversion(info *types.Info, to types.Type, e ast.Expr) bool {
	if slice, ok := to.Underlying().(*types.Slice); ok && info.Types[e].Value != nil {
		return types.Identical(slice.Elem(), types.Typ[types.Byte])
	}
	return keepsValue(info, to, e) && IsStaticAs(info, to, e)
}

// keepsValue reports whether converting e only gives it another type, or puts it in an interface.
func keepsValue(info *types.Info, to types.Type, e ast.Expr) bool {
	from := info.Types[e]
	_, fromPointer := from.Type.Underlying().(*types.Pointer)
	return from.IsNil() || types.IsInterface(to) || types.IdenticalIgnoreTags(to.Underlying(), from.Type.Underlying()) ||
		fromPointer && types.Identical(to, types.Typ[types.UnsafePointer])
}

// DynamicParts returns the pieces of a value for each of which gc makes an assignment.
func DynamicParts(info *types.Info, e ast.Expr) (parts []ast.Expr) {
	switch inner := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if lit, ok := ast.Unparen(inner.X).(*ast.CompositeLit); ok && inner.Op == token.AND && !gosyntax.IsMapLiteral(info, lit) {
			return DynamicParts(info, lit)
		}
	case *ast.CallExpr:
		if info.Types[inner.Fun].IsType() && keepsValue(info, info.TypeOf(inner), inner.Args[0]) {
			return DynamicParts(info, inner.Args[0])
		}
	case *ast.CompositeLit:
		if gosyntax.IsMapLiteral(info, inner) {
			break
		}
		for _, element := range gosyntax.Elements(info, inner) {
			parts = append(parts, DynamicParts(info, element.Value)...)
		}
		return parts
	}
	if isStatic(info, e) {
		return nil
	}
	return []ast.Expr{e}
}
