package source

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
)

// TypeNames returns what spells the program's types.
func (p *Program) TypeNames() gc.TypeNames {
	return gc.TypeNames{LocalNumber: func(obj *types.TypeName) int { return p.PackageOf(obj).localTypes()[obj] }}
}

// LocalType returns the type that is declared in a function and has a number, or nil.
func (p *Package) LocalType(number int) types.Object {
	for obj, n := range p.localTypes() {
		if n == number {
			return obj
		}
	}
	return nil
}

// localTypes numbers the types that are declared in functions, as gc does. It leaves out those in
// variables' initializers, which are compiled twice.
func (p *Package) localTypes() map[types.Object]int {
	if p.locals != nil {
		return p.locals
	}
	numbers, count := map[types.Object]int{}, 0
	for _, file := range p.Syntax {
		for _, decl := range file.Decls {
			fn, isFunc := decl.(*ast.FuncDecl)
			if isFunc && !fn.Type.Func.IsValid() {
				continue
			}
			ast.PreorderStack(decl, nil, func(node ast.Node, stack []ast.Node) bool {
				if spec, ok := node.(*ast.TypeSpec); ok && len(stack) > 1 && !spec.Assign.IsValid() {
					if count++; isFunc {
						numbers[p.Info.Defs[spec.Name]] = count
					}
				}
				return true
			})
		}
	}
	p.locals = numbers
	return numbers
}

// numbersTypes is [Initializer.NumbersTypes]. A type argument counts if its text has the name of such a type.
func numbersTypes(info *types.Info, value ast.Expr) bool {
	var declared []string
	for node := range ast.Preorder(value) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			declared = append(declared, "."+node.Name.Name)
		case *ast.Ident:
			for argument := range info.Instances[node].TypeArgs.Types() {
				if slices.ContainsFunc(declared, func(name string) bool { return strings.Contains(argument.String(), name) }) {
					return true
				}
			}
		}
	}
	return false
}
