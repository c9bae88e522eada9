package graph

import "slices"

// None is the parent of the root, and of a node that cannot be reached.
const None = -1

// A DominatorTree says which nodes lie on every path from the root of a graph to a given node.
type DominatorTree struct {
	parent []int
	// The nodes are numbered so that those which a node dominates follow it without a gap. A node
	// that cannot be reached has size 0.
	first, size []int
}

// Dominators returns the tree of a graph whose nodes are the indices of successors.
func Dominators(successors [][]int, root int) DominatorTree {
	order, n := reversePostorder(successors, root), len(successors)
	t := DominatorTree{parent: immediateDominators(successors, order), first: make([]int, n), size: make([]int, n)}
	t.parent[root] = None
	for _, node := range slices.Backward(order) {
		if t.size[node]++; node != root {
			t.size[t.parent[node]] += t.size[node]
		}
	}
	taken := make([]int, n)
	for _, node := range order[1:] {
		parent := t.parent[node]
		t.first[node] = t.first[parent] + 1 + taken[parent]
		taken[parent] += t.size[node]
	}
	return t
}

// Parent returns the immediate dominator of a node, or [None].
func (t DominatorTree) Parent(node int) int { return t.parent[node] }

// Reachable reports whether a path leads from the root to a node.
func (t DominatorTree) Reachable(node int) bool { return t.size[node] > 0 }

// Dominates reports whether every path from the root to b, which must be reachable, passes through a.
func (t DominatorTree) Dominates(a, b int) bool {
	distance := t.first[b] - t.first[a]
	return 0 <= distance && distance < t.size[a]
}

// immediateDominators iterates to a fixed point, as Cooper, Harvey and Kennedy describe. The root,
// which is first in the order, is given itself.
func immediateDominators(successors [][]int, order []int) []int {
	n := len(successors)
	rank, parent, predecessors := make([]int, n), slices.Repeat([]int{None}, n), make([][]int, n)
	for i, node := range order {
		rank[node] = i
		for _, next := range successors[node] {
			predecessors[next] = append(predecessors[next], node)
		}
	}
	parent[order[0]] = order[0]
	for changed := true; changed; {
		changed = false
		for _, node := range order[1:] {
			common := None
			// Last to first, a chain of nodes that share an exit costs one step each.
			for _, from := range slices.Backward(predecessors[node]) {
				if parent[from] == None {
					continue
				}
				for common != None && from != common {
					if rank[from] > rank[common] {
						from = parent[from]
					} else {
						common = parent[common]
					}
				}
				common = from
			}
			changed = changed || parent[node] != common
			parent[node] = common
		}
	}
	return parent
}

func reversePostorder(successors [][]int, root int) []int {
	var order []int
	seen, edges := make([]bool, len(successors)), make([]int, len(successors))
	seen[root] = true
	for stack := []int{root}; len(stack) > 0; {
		node := stack[len(stack)-1]
		if edges[node] == len(successors[node]) {
			order, stack = append(order, node), stack[:len(stack)-1]
			continue
		}
		next := successors[node][edges[node]]
		if edges[node]++; !seen[next] {
			seen[next], stack = true, append(stack, next)
		}
	}
	slices.Reverse(order)
	return order
}
