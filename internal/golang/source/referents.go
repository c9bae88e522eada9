package source

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/ir/graph"
)

// Referents are what the numbers in a summary of a function stand for.
type Referents struct {
	Types     Numbering[types.Type]
	Functions Numbering[*ssa.Function] // none is a closure
	Variables Numbering[*types.Var]
}

// A Numbering counts from 0.
type Numbering[T comparable] struct {
	List    []T
	numbers map[T]int32
}

// Number adds an item if it is new.
func (n *Numbering[T]) Number(item T) int32 {
	number, ok := n.numbers[item]
	if !ok {
		if n.numbers == nil {
			n.numbers = map[T]int32{}
		}
		number, n.List = int32(len(n.List)), append(n.List, item)
		n.numbers[item] = number
	}
	return number
}

// WithClosures returns a function, and the closures in it that its code mentions at any depth.
func (p *Program) WithClosures(fn *ssa.Function) (list []*ssa.Function) {
	if len(p.Code(fn).AnonFuncs) == 0 {
		return []*ssa.Function{fn}
	}
	graph.Walk([]*ssa.Function{fn}, func(fn *ssa.Function, visit func(*ssa.Function)) {
		list = append(list, fn)
		for inner := range p.Mentions(fn) {
			if inner.Parent() != nil {
				visit(inner)
			}
		}
	})
	return list
}
