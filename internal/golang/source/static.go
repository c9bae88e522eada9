package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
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
		fn, ok := Named(info, e).(*types.Func)
		return ok && fn.Signature().TypeParams() == nil
	case *ast.UnaryExpr:
		_, isVariable := Named(info, e.X).(*types.Var)
		_, isLiteral := ast.Unparen(e.X).(*ast.CompositeLit)
		return e.Op == token.AND && (isVariable || isLiteral && isStatic(info, e.X))
	case *ast.CompositeLit:
		return isStaticLiteral(info, e)
	case *ast.CallExpr:
		return info.Types[e.Fun].IsType() && isStaticConversion(info, info.TypeOf(e), e.Args[0])
	}
	return false
}

// isStaticAs is isStatic for a value that is assigned to a variable of type t.
func isStaticAs(info *types.Info, t types.Type, e ast.Expr) bool {
	return isStatic(info, e) && (!types.IsInterface(info.TypeOf(e)) || types.Identical(t, info.TypeOf(e)))
}

// IsMapLiteral reports whether a literal makes a map.
func IsMapLiteral(info *types.Info, lit *ast.CompositeLit) bool {
	_, isMap := LiteralType(info, lit).Underlying().(*types.Map)
	return isMap
}

func isStaticLiteral(info *types.Info, lit *ast.CompositeLit) bool {
	return !IsMapLiteral(info, lit) && !slices.ContainsFunc(Elements(info, lit), func(e Element) bool { return !isStaticAs(info, e.Type, e.Value) })
}

func isStaticConversion(info *types.Info, to types.Type, e ast.Expr) bool {
	if slice, ok := to.Underlying().(*types.Slice); ok && info.Types[e].Value != nil {
		return types.Identical(slice.Elem(), types.Typ[types.Byte])
	}
	return keepsValue(info, to, e) && isStaticAs(info, to, e)
}

// keepsValue reports whether converting e only gives it another type, or puts it in an interface.
func keepsValue(info *types.Info, to types.Type, e ast.Expr) bool {
	from := info.Types[e]
	_, fromPointer := from.Type.Underlying().(*types.Pointer)
	return from.IsNil() || types.IsInterface(to) || types.IdenticalIgnoreTags(to.Underlying(), from.Type.Underlying()) ||
		fromPointer && types.Identical(to, types.Typ[types.UnsafePointer])
}
