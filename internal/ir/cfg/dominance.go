package cfg

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// Dominators returns the dominator tree of the body, whose nodes are the indices of the blocks.
func (g *Graph) Dominators() graph.DominatorTree {
	successors := make([][]int, len(g.Body.Blocks))
	for i, b := range g.Body.Blocks {
		successors[i] = indices(b.Successors())
	}
	return graph.Dominators(successors, 0)
}

// Join returns the first block that every path from the end of b to a return passes through,
// or nil if there is none. Paths that never return, as by abort or by unwinding, do not count.
func (g *Graph) Join(b *ir.Block) *ir.Block {
	if g.joins == nil {
		g.joins = g.postDominators()
	}
	return g.joins[b.Index]
}

// postDominators finds the dominators of the reversed graph, whose root is a made-up exit.
func (g *Graph) postDominators() []*ir.Block {
	blocks := g.Body.Blocks
	exit := len(blocks)
	reversed := make([][]int, exit+1)
	for i, b := range blocks {
		if reversed[i] = indices(g.Predecessors(b)); b.Terminator().Op == ir.OpRet {
			reversed[exit] = append(reversed[exit], i)
		}
	}
	tree, joins := graph.Dominators(reversed, exit), make([]*ir.Block, exit)
	for i := range joins {
		if parent := tree.Parent(i); parent != graph.None && parent != exit {
			joins[i] = blocks[parent]
		}
	}
	return joins
}

func indices(blocks []*ir.Block) []int {
	list := make([]int, len(blocks))
	for i, b := range blocks {
		list[i] = b.Index
	}
	return list
}
