// Package graph has the algorithms on directed graphs that several analyses need. A graph is given
// by a function that returns or visits the successors of a node.
package graph

// Walk calls step once for each of the starts, and once for each node that a step passes to visit,
// breadth first. It returns the set of all those nodes.
func Walk[T comparable](starts []T, step func(node T, visit func(T))) map[T]bool {
	seen, queue := map[T]bool{}, []T(nil)
	visit := func(node T) {
		if !seen[node] {
			seen[node], queue = true, append(queue, node)
		}
	}
	for _, node := range starts {
		visit(node)
	}
	for i := 0; i < len(queue); i++ {
		step(queue[i], visit)
	}
	return seen
}

// Reach returns the starts and every node that a path from one of them leads to.
func Reach[T comparable](starts []T, successors func(T) []T) map[T]bool {
	return Walk(starts, func(node T, visit func(T)) {
		for _, next := range successors(node) {
			visit(next)
		}
	})
}
