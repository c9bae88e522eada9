package regcode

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
		c.emit(Op{Code: Slow})
	case in.Op == ir.OpRet && len(in.Args) == 0:
		c.emit(Op{Code: Return})
	case in.Op == ir.OpRet && c.operand(0).Words > 0 && c.operand(0).Words <= MaxUnrolled:
		c.emit(Op{Code: Return, A: c.arg(0, 0), Size: uint8(c.operand(0).Words)})
	case jumpsForward(in.Block) != nil:
		c.emitEdge(in.Targets[0], 0, true)
	case in.Op == ir.OpBr && len(in.Targets) == 1:
		c.emitEdge(in.Targets[0], c.Blocks[in.Targets[0].Index].Cost, false)
	case in.Op == ir.OpBr:
		c.emitBranch(in)
	case in.Op == ir.OpSwitch && c.operand(0).Words == 1:
		c.emitSwitch(in)
	default:
		c.emit(Op{Code: Slow})
	}
}

// emitEdge emits the phi moves and the jump from the present block to another.
func (c *compiler) emitEdge(to *ir.Block, cost int, mayFall bool) {
	c.emitMoves(c.phiMoves(to))
	if !mayFall || to.Index != c.current.Block.Index+1 {
		c.branches = append(c.branches, branch{from: c.here(), to: to})
		c.emit(Op{Code: Jump, X: uint64(cost)})
	}
}

type registerMove struct{ dst, src Register }

func (c *compiler) phiMoves(to *ir.Block) (moves []registerMove) {
	for _, phi := range cfg.Phis(to) {
		info := c.Values[phi.ID]
		source := c.Operands[int(info.Operands)+cfg.Incoming(phi, c.current.Block)]
		for k := int32(0); k < source.Words && source != info.Place; k++ {
			moves = append(moves, registerMove{RegisterAt(info.Place.Slot + k), RegisterAt(source.Slot + k)})
		}
	}
	return moves
}

// emitMoves orders parallel moves so that none overwrites another's source.
func (c *compiler) emitMoves(moves []registerMove) {
	readers := map[Register]int{}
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
			m, temporary := &moves[0], RegisterAt(c.temporary)
			c.move(temporary, m.src)
			readers[m.src]--
			m.src = temporary
		}
	}
}

func (c *compiler) emitBranch(in *ir.Inst) {
	targets := in.Targets
	c.emit(Op{Code: Branch, A: c.arg(0, 0)})
	c.fuse(c.last)
	at := c.here() - 1
	if c.Code[at].Size != 0 {
		targets = []*ir.Block{targets[1], targets[0]}
	}
	for i, to := range targets {
		cost := c.Blocks[to.Index].Cost
		if cost <= math.MaxUint16 && len(c.phiMoves(to)) == 0 {
			c.Code[at].Dst |= Register(cost) << (16 * i)
			c.branches = append(c.branches, branch{from: at, to: to, second: i == 1})
			continue
		}
		c.Code[at].setTarget(i == 1, c.here()-at)
		c.emitEdge(to, cost, false)
	}
}

func (o *Op) setTarget(second bool, distance int32) {
	if second {
		o.F = distance * OpSize
	} else {
		o.T = distance * OpSize
	}
}

func (c *compiler) emitSwitch(in *ir.Inst) {
	c.emit(Op{Code: Switch, A: c.arg(0, 0), T: int32(len(c.Switches))})
	edges := map[*ir.Block]int32{}
	for _, to := range in.Targets {
		if _, ok := edges[to]; !ok {
			edges[to] = c.here()
			c.emitEdge(to, c.Blocks[to.Index].Cost, false)
		}
	}
	value := func(i int) uint64 { return c.Template[c.operand(i).Slot].Bits }
	order := make([]int, 0, len(in.Args))
	for i := 1; i < len(in.Args); i++ {
		order = append(order, i)
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(value(i), value(j)) })
	var table SwitchTable
	for _, i := range order {
		table.Cases, table.Targets = append(table.Cases, value(i)), append(table.Targets, edges[in.Targets[i]])
	}
	table.Targets = append(table.Targets, edges[in.Targets[0]])
	c.Switches = append(c.Switches, table)
}

func (c *compiler) link() {
	for _, b := range c.branches {
		c.Code[b.from].setTarget(b.second, c.Blocks[b.to.Index].Start-b.from)
	}
}
