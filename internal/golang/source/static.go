package source

import (
	"go/ast"
	"go/constant"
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

func isMapLiteral(info *types.Info, lit *ast.CompositeLit) bool {
	_, isMap := LiteralType(info, lit).Underlying().(*types.Map)
	return isMap
}

func isStaticLiteral(info *types.Info, lit *ast.CompositeLit) bool {
	return !isMapLiteral(info, lit) && !slices.ContainsFunc(Elements(info, lit), func(e Element) bool { return !isStaticAs(info, e.Type, e.Value) })
}

func isStaticConversion(info *types.Info, to types.Type, e ast.Expr) bool {
	from := info.Types[e]
	if slice, ok := to.Underlying().(*types.Slice); ok && from.Value != nil {
		return types.Identical(slice.Elem(), types.Typ[types.Byte])
	}
	_, fromPointer := from.Type.Underlying().(*types.Pointer)
	keepsBits := from.IsNil() || types.Identical(to.Underlying(), from.Type.Underlying()) ||
		fromPointer && types.Identical(to, types.Typ[types.UnsafePointer])
	return (keepsBits || types.IsInterface(to)) && isStaticAs(info, to, e)
}

// Named returns the object that an identifier or a qualified identifier denotes, or nil.
func Named(info *types.Info, e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return info.Uses[e]
	case *ast.SelectorExpr:
		if _, qualified := Named(info, e.X).(*types.PkgName); qualified {
			return info.Uses[e.Sel]
		}
	}
	return nil
}

// LiteralType returns the type that a literal builds, which is T where &T is left implicit.
func LiteralType(info *types.Info, lit *ast.CompositeLit) types.Type {
	t := info.TypeOf(lit)
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// An Element is one value in a literal.
type Element struct {
	Index int64 // of the field, or in the array
	Type  types.Type
	Value ast.Expr
}

// Elements returns the values of a struct, array or slice literal.
func Elements(info *types.Info, lit *ast.CompositeLit) []Element {
	t := LiteralType(info, lit).Underlying()
	fields, isStruct := t.(*types.Struct)
	elements := make([]Element, len(lit.Elts))
	var index int64
	for i, value := range lit.Elts {
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			index, value = keyIndex(info, fields, pair.Key), pair.Value
		}
		elements[i] = Element{Index: index, Value: value}
		if isStruct {
			elements[i].Type = fields.Field(int(index)).Type()
		} else {
			elements[i].Type = t.(interface{ Elem() types.Type }).Elem()
		}
		index++
	}
	return elements
}

func keyIndex(info *types.Info, fields *types.Struct, key ast.Expr) int64 {
	if fields == nil {
		index, _ := constant.Int64Val(constant.ToInt(info.Types[key].Value))
		return index
	}
	index := 0
	for fields.Field(index).Name() != key.(*ast.Ident).Name {
		index++
	}
	return int64(index)
}
