package cfg

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// Join returns the first block that every path from the end of b to a return passes through,
// or nil if there is none. Paths that never return, as by abort or by unwinding, do not count.
func (g *Graph) Join(b *ir.Block) *ir.Block {
	if g.joins == nil {
		g.joins = g.postDominators()
	}
	return g.joins[b.Index]
}

// postDominators iterates to a fixed point over the reversed graph, whose root is a made-up exit.
func (g *Graph) postDominators() []*ir.Block {
	blocks := g.Body.Blocks
	exit := len(blocks)
	order := g.postorderFromReturns()
	rank, parent := make([]int, exit+1), slices.Repeat([]int{-1}, exit+1)
	for i, b := range order {
		rank[b.Index] = i
	}
	rank[exit], parent[exit] = len(order), exit
	meet := func(a, b int) int {
		for a >= 0 && a != b {
			if rank[a] < rank[b] {
				a = parent[a]
			} else {
				b = parent[b]
			}
		}
		return b
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(order) {
			best := -1
			if b.Terminator().Op == ir.OpRet {
				best = exit
			}
			for _, next := range b.Successors() {
				if parent[next.Index] >= 0 {
					best = meet(best, next.Index)
				}
			}
			changed = changed || parent[b.Index] != best
			parent[b.Index] = best
		}
	}
	joins := make([]*ir.Block, exit)
	for i, p := range parent[:exit] {
		if 0 <= p && p < exit {
			joins[i] = blocks[p]
		}
	}
	return joins
}

func (g *Graph) postorderFromReturns() []*ir.Block {
	var order []*ir.Block
	seen := make([]bool, len(g.Body.Blocks))
	var visit func(*ir.Block)
	visit = func(b *ir.Block) {
		if seen[b.Index] {
			return
		}
		seen[b.Index] = true
		for _, pred := range g.Predecessors(b) {
			visit(pred)
		}
		order = append(order, b)
	}
	for _, b := range g.Body.Blocks {
		if b.Terminator().Op == ir.OpRet {
			visit(b)
		}
	}
	return order
}

func sortedBlocks(blocks []*ir.Block) []*ir.Block {
	slices.SortFunc(blocks, func(a, b *ir.Block) int { return a.Index - b.Index })
	return blocks
}
