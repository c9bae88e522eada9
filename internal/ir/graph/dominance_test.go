package graph_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/globalopt/globalopt/internal/ir/graph"
)

// TestDominators holds the tree against the definition: a dominates b if no path to b gets past a.
func TestDominators(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 9).Draw(t, "nodes")
		node := rapid.IntRange(0, n-1)
		successors, root := rapid.SliceOfN(rapid.SliceOfN(node, 0, 3), n, n).Draw(t, "edges"), node.Draw(t, "root")
		reachedUpTo := func(stop int) map[int]bool {
			return graph.Reach([]int{root}, func(from int) []int {
				if from == stop {
					return nil
				}
				return successors[from]
			})
		}
		tree, reached := graph.Dominators(successors, root), reachedUpTo(graph.None)
		for b := range n {
			if tree.Reachable(b) != reached[b] || (tree.Parent(b) == graph.None) != (b == root || !reached[b]) {
				t.Fatalf("node %d: reachable %t, with parent %d", b, tree.Reachable(b), tree.Parent(b))
			}
			for a := range n {
				if want := a == b || !reachedUpTo(a)[b]; reached[b] && tree.Dominates(a, b) != want {
					t.Fatalf("%d dominates %d: %t, want %t", a, b, !want, want)
				}
			}
		}
	})
}
