package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// A branch is a jump to a block whose place is not known yet.
type branch struct {
	from   int32
	to     *ir.Block
	second bool // the op's f, not its t
}

func (c *compiler) emitTerminator(in *ir.Inst) {
	switch {
	case !c.optimize:
		c.emit(op{code: opSlow})
	case in.Op == ir.OpRet && len(in.Args) == 0:
		c.emit(op{code: opReturn})
	case in.Op == ir.OpRet && c.operand(0).words == 1:
		c.emit(op{code: opReturn, a: c.arg(0, 0)})
	case jumpsForward(in.Block) != nil:
		c.emitEdge(in.Targets[0], 0, true)
	case in.Op == ir.OpBr && len(in.Targets) == 1:
		c.emitEdge(in.Targets[0], c.blocks[in.Targets[0].Index].cost, false)
	case in.Op == ir.OpBr:
		c.emitBranch(in)
	case in.Op == ir.OpSwitch && c.operand(0).words == 1:
		c.emitSwitch(in)
	default:
		c.emit(op{code: opSlow})
	}
}

// emitEdge emits the phi moves and the jump from the present block to another.
func (c *compiler) emitEdge(to *ir.Block, cost int, mayFall bool) {
	c.emitMoves(c.phiMoves(to))
	if !mayFall || to.Index != c.current.Block.Index+1 {
		c.branches = append(c.branches, branch{from: c.here(), to: to})
		c.emit(op{code: opJump, x: uint64(cost)})
	}
}

type registerMove struct{ dst, src register }

func (c *compiler) phiMoves(to *ir.Block) (moves []registerMove) {
	for _, phi := range cfg.Phis(to) {
		info := c.values[phi.ID]
		source := c.operands[int(info.operands)+cfg.Incoming(phi, c.current.Block)]
		for k := int32(0); k < source.words && source != info.place; k++ {
			moves = append(moves, registerMove{registerAt(info.place.slot + k), registerAt(source.slot + k)})
		}
	}
	return moves
}

// emitMoves orders parallel moves so that none overwrites another's source.
func (c *compiler) emitMoves(moves []registerMove) {
	readers := map[register]int{}
	for _, m := range moves {
		readers[m.src]++
	}
	for len(moves) > 0 {
		before := len(moves)
		moves = slices.DeleteFunc(moves, func(m registerMove) bool {
			if readers[m.dst] > 0 {
				return false
			}
			c.move(m.dst, m.src)
			readers[m.src]--
			return true
		})
		if len(moves) == before { // only cycles are left: break one
			m, temporary := &moves[0], registerAt(c.temporary)
			c.move(temporary, m.src)
			readers[m.src]--
			m.src = temporary
		}
	}
}

func (c *compiler) emitBranch(in *ir.Inst) {
	targets := in.Targets
	c.emit(op{code: opBranch, a: c.arg(0, 0)})
	c.fuse(c.last)
	at := c.here() - 1
	if c.code[at].size != 0 {
		targets = []*ir.Block{targets[1], targets[0]}
	}
	for i, to := range targets {
		cost := c.blocks[to.Index].cost
		if cost <= math.MaxUint16 && len(c.phiMoves(to)) == 0 {
			c.code[at].dst |= register(cost) << (16 * i)
			c.branches = append(c.branches, branch{from: at, to: to, second: i == 1})
			continue
		}
		c.code[at].setTarget(i == 1, c.here()-at)
		c.emitEdge(to, cost, false)
	}
}

func (o *op) setTarget(second bool, distance int32) {
	if second {
		o.f = distance * opSize
	} else {
		o.t = distance * opSize
	}
}

func (c *compiler) emitSwitch(in *ir.Inst) {
	c.emit(op{code: opSwitch, a: c.arg(0, 0), t: int32(len(c.switches))})
	edges := map[*ir.Block]int32{}
	for _, to := range in.Targets {
		if _, ok := edges[to]; !ok {
			edges[to] = c.here()
			c.emitEdge(to, c.blocks[to.Index].cost, false)
		}
	}
	value := func(i int) uint64 { return c.template[c.operand(i).slot].Bits }
	order := make([]int, 0, len(in.Args))
	for i := 1; i < len(in.Args); i++ {
		order = append(order, i)
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(value(i), value(j)) })
	var table switchTable
	for _, i := range order {
		table.cases, table.targets = append(table.cases, value(i)), append(table.targets, edges[in.Targets[i]])
	}
	table.targets = append(table.targets, edges[in.Targets[0]])
	c.switches = append(c.switches, table)
}

func (c *compiler) link() {
	for _, b := range c.branches {
		c.code[b.from].setTarget(b.second, c.blocks[b.to.Index].start-b.from)
	}
}
