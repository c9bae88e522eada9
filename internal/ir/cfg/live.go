package cfg

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// LiveBefore reports whether the value that def has just before the instruction at may still be used.
// A phi uses its operand at the end of the block that it comes from.
func (g *Graph) LiveBefore(def, at *ir.Inst) bool {
	b := at.Block
	end := b.Terminator().ID
	if def.Block == b && def.ID >= at.ID {
		return false // it is defined again before any use
	}
	for _, user := range g.Users(def) {
		if user.Op != ir.OpPhi && at.ID <= user.ID && user.ID <= end || user.Op == ir.OpPhi && comesFrom(user, def, b) {
			return true
		}
	}
	liveIn := g.liveBlocks(def)
	return slices.ContainsFunc(b.Successors(), func(next *ir.Block) bool { return liveIn[next] })
}

// LiveInto reports whether def is live at the start of b, leaving aside b's own phis.
func (g *Graph) LiveInto(def *ir.Inst, b *ir.Block) bool { return g.liveBlocks(def)[b] }

func comesFrom(phi, def *ir.Inst, from *ir.Block) bool {
	for i, arg := range phi.Args {
		if arg == ir.Value(def) && phi.Targets[i] == from {
			return true
		}
	}
	return false
}

// liveBlocks walks back from each use to the definition.
func (g *Graph) liveBlocks(def *ir.Inst) map[*ir.Block]bool {
	if live, ok := g.liveIn[def]; ok {
		return live
	}
	var work []*ir.Block
	for _, user := range g.Users(def) {
		if user.Op != ir.OpPhi {
			work = append(work, user.Block)
			continue
		}
		for i, arg := range user.Args {
			if arg == ir.Value(def) {
				work = append(work, user.Targets[i])
			}
		}
	}
	live := graph.Reach(work, except(def.Block, g.Predecessors))
	delete(live, def.Block)
	if g.liveIn == nil {
		g.liveIn = map[*ir.Inst]map[*ir.Block]bool{}
	}
	g.liveIn[def] = live
	return live
}

// FirstNonPhi returns the first instruction of b that is not a phi.
func FirstNonPhi(b *ir.Block) *ir.Inst { return b.Insts[len(Phis(b))] }

// Phis returns the phis at the start of b.
func Phis(b *ir.Block) []*ir.Inst {
	n := 0
	for b.Insts[n].Op == ir.OpPhi {
		n++
	}
	return b.Insts[:n]
}

// Position returns the index of in within its block.
func Position(in *ir.Inst) int { return in.ID - in.Block.Insts[0].ID }

// Incoming returns the index of the operand that a phi takes on the edge from a block.
func Incoming(phi *ir.Inst, from *ir.Block) int { return slices.Index(phi.Targets, from) }
