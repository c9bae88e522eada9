package irtext

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// A dominatorTree numbers blocks so that those a block dominates follow it without a gap.
// Both slices go by Block.Index; an unreachable block has size 0.
type dominatorTree struct{ first, size []int }

func (t dominatorTree) reachable(b *ir.Block) bool { return t.size[b.Index] > 0 }

func (t dominatorTree) dominates(a, b *ir.Block) bool {
	distance := t.first[b.Index] - t.first[a.Index]
	return 0 <= distance && distance < t.size[a.Index]
}

func dominators(body *ir.Body, preds [][]int) dominatorTree {
	order := reversePostorder(body)
	parent := immediateDominators(order, preds)
	n := len(body.Blocks)
	t := dominatorTree{first: make([]int, n), size: make([]int, n)}
	for _, b := range slices.Backward(order) {
		if t.size[b]++; b != 0 {
			t.size[parent[b]] += t.size[b]
		}
	}
	taken := make([]int, n)
	for _, b := range order[1:] {
		t.first[b] = t.first[parent[b]] + 1 + taken[parent[b]]
		taken[parent[b]] += t.size[b]
	}
	return t
}

// immediateDominators iterates to a fixed point, as Cooper, Harvey and Kennedy describe.
func immediateDominators(order []int, preds [][]int) []int {
	const none = -1
	rank, parent := make([]int, len(preds)), slices.Repeat([]int{none}, len(preds))
	for i, b := range order {
		rank[b] = i
	}
	parent[0] = 0
	for changed := true; changed; {
		changed = false
		for _, b := range order[1:] {
			common := none
			// Last to first, a chain of blocks that share an exit costs one step each.
			for _, pred := range slices.Backward(preds[b]) {
				if parent[pred] == none {
					continue
				}
				for common != none && pred != common {
					if rank[pred] > rank[common] {
						pred = parent[pred]
					} else {
						common = parent[common]
					}
				}
				common = pred
			}
			changed = changed || parent[b] != common
			parent[b] = common
		}
	}
	return parent
}

func reversePostorder(body *ir.Body) []int {
	var order []int
	seen, edges := make([]bool, len(body.Blocks)), make([]int, len(body.Blocks))
	for stack := []int{0}; len(stack) > 0; {
		b := stack[len(stack)-1]
		successors := body.Blocks[b].Successors()
		if edges[b] == len(successors) {
			order, stack = append(order, b), stack[:len(stack)-1]
			continue
		}
		next := successors[edges[b]].Index
		if edges[b]++; !seen[next] {
			seen[next], stack = true, append(stack, next)
		}
	}
	slices.Reverse(order)
	return order
}
