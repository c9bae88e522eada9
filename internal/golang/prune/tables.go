package prune

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/lower"
)

// A table is an array or a slice without pointers in a static value. A link is given its bytes, and
// a literal that has only the same length.
type table struct {
	Elements span
	StandIn  string
	Bytes    []byte
}

const (
	leastElements = 4
	// A sparse array takes less room as text.
	mostBytesPerCharacter = 8
)

// tablesIn returns the outermost tables in a static value, and adds them to a set.
func (x *indexer) tablesIn(value ast.Expr, found map[*ast.CompositeLit]bool) (list []table) {
	ast.Inspect(value, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit, *ast.ArrayType:
			return false
		case *ast.CompositeLit:
			t, ok := x.table(node)
			if ok {
				list, found[node] = append(list, t), true
			}
			return !ok
		case ast.Expr: // as in len([...]int{1, 2})
			return x.pkg.Info.Types[node].Value == nil
		}
		return true
	})
	return list
}

func (x *indexer) table(lit *ast.CompositeLit) (table, bool) {
	t := gosyntax.LiteralType(x.pkg.Info, lit).Underlying()
	if _, isStruct := t.(*types.Struct); isStruct || len(lit.Elts) < leastElements || x.module.HasPointers(lower.Elem(t)) ||
		len(x.between(lit.Lbrace, lit.Rbrace)) > 0 || x.in(lit, nil).isEntangled() || x.ordersVariables(lit) {
		return table{}, false
	}
	length := gosyntax.Length(gosyntax.Elements(x.pkg.Info, lit))
	// The size is negative for a type that is too large, which is for the compiler to say.
	if size := x.module.Size(lower.Elem(t)); size < 0 || size > mostBytesPerCharacter*int64(lit.Rbrace-lit.Lbrace)/max(length, 1) {
		return table{}, false
	}
	zero := "{}"
	if basic, ok := lower.Elem(t).Underlying().(*types.Basic); ok && basic.Info()&types.IsBoolean != 0 {
		zero = "0 != 0"
	} else if ok {
		zero = "0"
	}
	return table{x.span(lit.Lbrace+1, lit.Rbrace), fmt.Sprintf("%d: %s,", length-1, zero), x.module.TableBytes(x.pkg, lit)}, true
}

// isEntangled reports whether code counts for more than its value, as a constant's operand can.
func (f finding) isEntangled() bool { return f.telling || f.localTypes > 0 || len(f.values) > 0 }

// ordersVariables reports whether code leads to a variable or a function of its own package. Even in a
// constant such as len(array), that has a say in the order in which variables are set.
func (x *indexer) ordersVariables(code ast.Node) bool {
	for node := range ast.Preorder(code) {
		name, _ := node.(*ast.Ident)
		obj := x.pkg.Info.Uses[name]
		_, isFunction := obj.(*types.Func)
		v, isVariable := obj.(*types.Var)
		if x.tied[obj] || (isFunction || isVariable && !v.IsField()) && obj.Pkg() == x.pkg.Types {
			return true
		}
	}
	return false
}

// findTiedConstants takes each group as a whole, since a constant may repeat the value of another.
func (x *indexer) findTiedConstants() {
	x.tied = map[types.Object]bool{}
	for before := -1; before != len(x.tied); {
		before = len(x.tied)
		for _, file := range x.pkg.Syntax {
			for _, decl := range file.Decls {
				if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.CONST && x.ordersVariables(group) {
					for _, name := range declaredNames(group) {
						x.tied[x.pkg.Info.Defs[name]] = true
					}
				}
			}
		}
	}
}
