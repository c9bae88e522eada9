// Package cfg answers questions about a function's control-flow graph: who uses a value,
// where it is live, which blocks loop, and where paths join. Each answer is computed on first use.
package cfg

import (
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// A Graph is one function's body and what has been worked out about it.
type Graph struct {
	Body *ir.Body

	preds  [][]*ir.Block
	users  [][]*ir.Inst
	liveIn map[*ir.Inst]map[*ir.Block]bool
	joins  []*ir.Block
}

// New returns the graph of a numbered body.
func New(body *ir.Body) *Graph { return &Graph{Body: body} }

// Predecessors returns the blocks that branch to b, once for each edge.
func (g *Graph) Predecessors(b *ir.Block) []*ir.Block {
	if g.preds == nil {
		g.preds = make([][]*ir.Block, len(g.Body.Blocks))
		for _, from := range g.Body.Blocks {
			for _, to := range from.Successors() {
				g.preds[to.Index] = append(g.preds[to.Index], from)
			}
		}
	}
	return g.preds[b.Index]
}

// Users returns the instructions that have def as an operand, in order, once for each use.
func (g *Graph) Users(def *ir.Inst) []*ir.Inst {
	if g.users == nil {
		g.users = make([][]*ir.Inst, g.Body.Values)
		for _, b := range g.Body.Blocks {
			for _, in := range b.Insts {
				for _, arg := range in.Args {
					if used, ok := arg.(*ir.Inst); ok {
						g.users[used.ID] = append(g.users[used.ID], in)
					}
				}
			}
		}
	}
	return g.users[def.ID]
}

// Reach returns the blocks that some edges lead to from the end of start without entering stop,
// in the order of the body. It includes start only if start lies on such a cycle.
func Reach(start, stop *ir.Block, edges func(*ir.Block) []*ir.Block) []*ir.Block {
	found := graph.Reach(edges(start), except(stop, edges))
	delete(found, stop)
	return slices.SortedFunc(maps.Keys(found), func(a, b *ir.Block) int { return a.Index - b.Index })
}

// except returns edges, but with none that leave stop.
func except(stop *ir.Block, edges func(*ir.Block) []*ir.Block) func(*ir.Block) []*ir.Block {
	return func(b *ir.Block) []*ir.Block {
		if b == stop {
			return nil
		}
		return edges(b)
	}
}

// Cycle returns the blocks that lie on a path from b back to b.
func (g *Graph) Cycle(b *ir.Block) map[*ir.Block]bool {
	ahead, cycle := graph.Reach(b.Successors(), (*ir.Block).Successors), graph.Reach(g.Predecessors(b), g.Predecessors)
	maps.DeleteFunc(cycle, func(behind *ir.Block, _ bool) bool { return !ahead[behind] })
	return cycle
}
