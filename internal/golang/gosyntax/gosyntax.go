// Package gosyntax answers small questions about type-checked Go syntax and its SSA form.
package gosyntax

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"
)

// FileIndex returns which of the files has a position.
func FileIndex(files []*ast.File, pos token.Pos) int {
	return slices.IndexFunc(files, func(f *ast.File) bool { return f.FileStart <= pos && pos < f.FileEnd })
}

// Enclosing returns what an address is a field or an element of, and whether a field named _ is on the way.
func Enclosing(address ssa.Value) (base ssa.Value, blank bool) {
	switch part := address.(type) {
	case *ssa.IndexAddr:
		return Enclosing(part.X)
	case *ssa.FieldAddr:
		fields := part.X.Type().Underlying().(*types.Pointer).Elem().Underlying().(*types.Struct)
		base, blank = Enclosing(part.X)
		return base, blank || fields.Field(part.Field).Name() == "_"
	}
	return address, false
}

// RangesOverFunction reports whether the body of a loop is compiled as a function.
func RangesOverFunction(info *types.Info, loop *ast.RangeStmt) bool {
	return MayBe[*types.Signature](info.TypeOf(loop.X))
}

// MayBe reports whether a K underlies t or, for a type parameter, one of the terms of its constraint.
func MayBe[K types.Type](t types.Type) bool {
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		return hasTerm[K](parameter.Constraint())
	}
	_, ok := t.Underlying().(K)
	return ok
}

func hasTerm[K types.Type](constraint types.Type) bool {
	switch t := constraint.Underlying().(type) {
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(t.EmbeddedTypes()), hasTerm[K])
	case *types.Union:
		return slices.ContainsFunc(slices.Collect(t.Terms()), func(term *types.Term) bool { return hasTerm[K](term.Type()) })
	}
	return MayBe[K](constraint)
}

// BuiltinName returns the name of the built-in function that a call is of, or "".
func BuiltinName(info *types.Info, call *ast.CallExpr) string {
	if builtin, ok := Named(info, call.Fun).(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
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
	Embedded []int // the fields on the way to a promoted one
	Index    int64 // of the field, or in the array
	Type     types.Type
	Value    ast.Expr
}

// Elements returns the values of a struct, array or slice literal.
func Elements(info *types.Info, lit *ast.CompositeLit) []Element {
	t := LiteralType(info, lit).Underlying()
	fields, isStruct := t.(*types.Struct)
	elements := make([]Element, len(lit.Elts))
	var index int64
	for i, value := range lit.Elts {
		pair, keyed := value.(*ast.KeyValueExpr)
		switch {
		case isStruct && keyed:
			field := info.Uses[pair.Key.(*ast.Ident)]
			_, path, _ := types.LookupFieldOrMethod(fields, true, field.Pkg(), field.Name())
			elements[i] = Element{path[:len(path)-1], int64(path[len(path)-1]), field.Type(), pair.Value}
		case isStruct:
			elements[i] = Element{nil, index, fields.Field(i).Type(), value}
		default:
			if keyed {
				index, _ = constant.Int64Val(constant.ToInt(info.Types[pair.Key].Value))
				value = pair.Value
			}
			elements[i] = Element{nil, index, t.(interface{ Elem() types.Type }).Elem(), value}
		}
		index++
	}
	return elements
}

// Length returns that of a slice literal.
func Length(elements []Element) (length int64) {
	for _, e := range elements {
		length = max(length, e.Index+1)
	}
	return length
}

// IsGenericMethod reports whether a method has type parameters of its own. No descriptor lists such a method.
func IsGenericMethod(m *types.Selection) bool {
	return m.Obj().(*types.Func).Signature().TypeParams().Len() > 0
}

// IsMapLiteral reports whether a literal makes a map.
func IsMapLiteral(info *types.Info, lit *ast.CompositeLit) bool {
	_, isMap := LiteralType(info, lit).Underlying().(*types.Map)
	return isMap
}

// Record returns a struct with fields of the given types.
func Record(fields ...types.Type) *types.Struct {
	vars := make([]*types.Var, len(fields))
	for i, t := range fields {
		vars[i] = types.NewField(token.NoPos, nil, "F"+strconv.Itoa(i), types.Default(t), false)
	}
	return types.NewStruct(vars, nil)
}

// FieldIndex returns which of a struct's fields has a name, or -1.
func FieldIndex(s *types.Struct, name string) int {
	return slices.IndexFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return f.Name() == name })
}

// CalleeName returns a name such as "slices.Sort" for a plain call of a declared function, or "".
func CalleeName(in any) string {
	if call, ok := in.(*ssa.Call); ok {
		if fn, ok := call.Call.Value.(*ssa.Function); ok && fn.Object() != nil && fn.Object().Pkg() != nil && fn.Signature.Recv() == nil {
			return fn.Object().Pkg().Path() + "." + fn.Object().Name()
		}
	}
	return ""
}
