package source

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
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
func (p *Program) WithClosures(fn *ssa.Function) []*ssa.Function {
	list := []*ssa.Function{fn}
	if len(p.Code(fn).AnonFuncs) == 0 {
		return list
	}
	seen := map[*ssa.Function]bool{}
	for i := 0; i < len(list); i++ {
		for inner := range p.Mentions(list[i]) {
			if inner.Parent() != nil && !seen[inner] {
				seen[inner], list = true, append(list, inner)
			}
		}
	}
	return list
}
