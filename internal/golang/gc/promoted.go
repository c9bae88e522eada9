package gc

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// AdmitPromotedFields completes what the [Checker] of Go 1.26 records of struct literals that set
// promoted fields, as they may from Go 1.27 on. It returns the positions of those keys, at each of
// which the checker has reported an error.
func AdmitPromotedFields(pkg *types.Package, info *types.Info, files []*ast.File, language string) map[token.Pos]bool {
	admitted := map[token.Pos]bool{}
	if Checker() != go126 || language != "" && Checkable(string(releaseOf(language))) == string(releaseOf(language)) {
		return admitted
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			lit, ok := node.(*ast.CompositeLit)
			if !ok || info.TypeOf(lit) == nil {
				continue
			}
			fields, isStruct := gosyntax.LiteralType(info, lit).Underlying().(*types.Struct)
			for _, element := range lit.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok && isStruct && admit(pkg, info, fields, pair) {
					admitted[pair.Key.Pos()] = true
				}
			}
		}
	}
	return admitted
}

func admit(pkg *types.Package, info *types.Info, fields *types.Struct, pair *ast.KeyValueExpr) bool {
	key, isName := pair.Key.(*ast.Ident)
	value, isKnown := info.Types[pair.Value]
	if !isName || !isKnown || info.Uses[key] != nil {
		return false
	}
	member, _, indirect := types.LookupFieldOrMethod(fields, false, pkg, key.Name)
	field, isField := member.(*types.Var)
	if !isField || indirect || !types.AssignableTo(value.Type, field.Type()) {
		return false
	}
	if basic, ok := value.Type.(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 && !value.IsNil() {
		if value.Value == nil && basic.Info()&types.IsBoolean == 0 {
			return false // a shift, whose operands would need the type too
		}
		if value.Type = field.Type(); types.IsInterface(value.Type) {
			value.Type = types.Default(basic)
		}
	}
	info.Uses[key], info.Types[pair.Value] = field, value
	return true
}
