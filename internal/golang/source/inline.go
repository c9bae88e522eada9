package source

import (
	"go/ast"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
)

// MayInline reports whether gc may inline one of the package's functions.
func (p *Package) MayInline(fn *ssa.Function) bool { return gc.MayInline(p.Info, fn, p.Profiled) }

// IsOneExpression reports whether all that gc compiles of fn may be the return of one value. Where a
// variable's initializer calls such a function, gc may put the expression in place of the call.
func (p *Program) IsOneExpression(fn *ssa.Function) bool {
	if fn.Signature.Results().Len() != 1 {
		return false
	}
	switch p.build(fn); syntax := fn.Syntax().(type) {
	case *ast.FuncDecl:
		return syntax.Body != nil && gc.OnlyReturns(p.DeclaringPackage(fn).Info, syntax.Body)
	case *ast.FuncLit:
		return gc.OnlyReturns(p.DeclaringPackage(fn).Info, syntax.Body)
	}
	return fn.Syntax() == nil && fn.Blocks != nil // a wrapper of a method
}

// expansion returns the functions whose expressions may take the place of a call, at any depth.
func (p *Program) expansion(call *ssa.Call, found []*ssa.Function) []*ssa.Function {
	callee := call.Call.StaticCallee()
	if callee == nil || slices.Contains(found, callee) || !p.IsOneExpression(callee) {
		return found
	}
	found = append(found, callee)
	for v := range values(p.Code(callee)) {
		if inner, ok := v.(*ssa.Call); ok {
			found = p.expansion(inner, found)
		}
	}
	return found
}

// MayExpand reports whether gc may put the expression of fn in the value of an initializer's variable.
func (p *Program) MayExpand(in *Initializer, fn *ssa.Function) bool {
	if in.Vars == nil {
		return false
	}
	for v := range values(p.Code(in.Func)) {
		if call, ok := v.(*ssa.Call); ok && slices.Contains(p.expansion(call, nil), fn) {
			return true
		}
	}
	return false
}

// InlinesLiteral reports whether gc may replace a call by a composite literal or an interface value,
// whose parts it then sets one by one, reading the arguments only where they are used. The functions
// that [Split] adds cannot have that order.
func (p *Program) InlinesLiteral(call *ssa.Call) bool {
	return p.MayBeLaidOut(call.Parent()) && slices.ContainsFunc(p.expansion(call, nil), returnsLiteral)
}

// MayBeLaidOut reports whether gc may compile the code of fn as part of a package-level variable's value.
func (p *Program) MayBeLaidOut(fn *ssa.Function) bool {
	return IsSynthetic(fn) || p.IsOneExpression(fn)
}

func returnsLiteral(fn *ssa.Function) bool {
	if fn.Syntax() == nil {
		return false
	}
	for node := range ast.Preorder(fn.Syntax()) {
		if _, isLiteral := node.(*ast.CompositeLit); isLiteral {
			return true
		}
	}
	for v := range values(fn) {
		if box, ok := v.(*ssa.MakeInterface); ok && isReturned(box) {
			return true
		}
	}
	return false
}

func isReturned(v ssa.Value) bool {
	return slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.ChangeInterface, *ssa.ChangeType:
			return isReturned(use.(ssa.Value))
		case *ssa.Return:
			return true
		}
		return false
	})
}

func values(fn *ssa.Function) iter.Seq[ssa.Value] {
	return func(yield func(ssa.Value) bool) {
		for _, block := range fn.Blocks {
			for _, in := range block.Instrs {
				if v, ok := in.(ssa.Value); ok && !yield(v) {
					return
				}
			}
		}
	}
}
