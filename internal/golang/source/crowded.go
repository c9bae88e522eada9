package source

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// MayBeCrowded reports whether the function in which gc sets the package's variables may be so big
// that it inlines less there. That function has the static values too, which a link prunes.
func (p *Package) MayBeCrowded() bool {
	var values []ast.Node
	for _, in := range p.Info.InitOrder {
		values = append(values, in.Rhs)
	}
	return gc.MayBeBig(values...)
}

// InlinesMoreApart reports whether a slice may get another capacity if an initializer runs in the small
// functions that [Split] adds, and not in a big one.
func (p *Program) InlinesMoreApart(in *Initializer) (found bool) {
	crowded := in.Package.Crowded
	if in.Vars == nil {
		crowded = gc.MayBeBig(in.Func.Syntax())
		for _, part := range in.Parts {
			for _, f := range part.Frames[1:] {
				crowded = crowded || gc.MayBeBig(p.SSA.FuncValue(f.Func).Syntax())
			}
		}
	}
	if !crowded {
		return false
	}
	roots := []*ssa.Function{in.Func}
	for _, part := range in.Parts {
		roots = append(roots, part.Func)
	}
	graph.Walk(roots, func(fn *ssa.Function, visit func(*ssa.Function)) {
		for v := range values(p.Code(fn)) {
			if call, ok := v.(*ssa.Call); ok {
				for _, code := range p.inlinedBy(call) {
					found = found || mayBuffer(code)
					visit(code)
				}
			}
		}
	})
	return found
}

// inlinedBy returns what gc may inline for a call: its function, and those that it passes to that.
func (p *Program) inlinedBy(call *ssa.Call) (list []*ssa.Function) {
	if callee := call.Call.StaticCallee(); callee != nil && !p.MayInline(p.Code(callee)) {
		return nil
	}
	for _, operand := range call.Operands(nil) {
		v := *operand
		if closure, ok := v.(*ssa.MakeClosure); ok {
			v = closure.Fn
		}
		if fn, ok := v.(*ssa.Function); ok && p.MayInline(p.Code(fn)) && !p.hidesSlices(fn) {
			list = append(list, p.Code(fn))
		}
	}
	return list
}

// hidesSlices reports whether a function is the standard library's, which computes the same with any
// capacity, and returns nothing that may be or hold a slice of its own.
func (p *Program) hidesSlices(fn *ssa.Function) bool {
	if pkg := p.DeclaringPackage(fn); pkg == nil || !pkg.Standard || fn.Parent() != nil {
		return false
	}
	for result := range fn.Signature.Results().Variables() {
		if _, isBasic := result.Type().Underlying().(*types.Basic); !isBasic && result.Type().String() != "error" {
			return false
		}
	}
	return true
}

// mayBuffer reports whether a function makes a slice for which gc may find room on the stack.
func mayBuffer(fn *ssa.Function) bool {
	for v := range values(fn) {
		switch v := v.(type) {
		case *ssa.Convert:
			if _, toSlice := v.Type().Underlying().(*types.Slice); toSlice {
				return true
			}
		case *ssa.Call:
			if builtin, ok := v.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "append" {
				return true
			}
		}
	}
	return false
}
