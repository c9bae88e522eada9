package prune

import (
	"go/ast"
	"go/types"

	"github.com/globalopt/globalopt/internal/ir/graph"
)

// canWait is [declaration.CanWait], but for the order of variables. What a plan looks for in all of a
// package's code is in roots, in local types and in the functions that are used as values.
func (x *indexer) canWait(d *declaration, node ast.Node) bool {
	fn, ok := node.(*ast.FuncDecl)
	if !ok || d.Body == (span{}) || d.Root || d.LocalTypes > 0 || len(d.Follows) > 0 || fn.Name.Name == "_" || x.pkg.IsRuntime() {
		return false
	}
	signature := x.pkg.Info.Defs[fn.Name].(*types.Func).Signature()
	return signature.TypeParams().Len()+signature.RecvTypeParams().Len() == 0 && // an instance is made from the body
		!x.renumbered // closures are known by their lines
}

// findOrderingCode keeps from waiting the functions that variables lead to, which decide the order in which those are set.
func (x *indexer) findOrderingCode() {
	named := map[int32]*declaration{}
	var variables []*declaration
	for i := range x.Declarations {
		d := &x.Declarations[i]
		for _, name := range d.Names {
			named[name] = d
		}
		if d.Kind == variable {
			variables = append(variables, d)
		}
	}
	graph.Walk(variables, func(d *declaration, visit func(*declaration)) {
		d.CanWait = false
		for _, name := range d.Uses {
			if next := named[name]; next != nil && next.Kind != concreteType && next.Kind != interfaceType {
				visit(next)
			}
		}
	})
}
