package engine

import (
	"math"
	"math/bits"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/memory"
)

// maxUnrolled is how many words an instruction may have and still get an op for each.
const maxUnrolled = 64

func (c *compiler) emitBody() {
	blocks := c.graph.Body.Blocks
	c.blocks = make([]blockInfo, len(blocks))
	for i, b := range slices.Backward(blocks) {
		for _, in := range b.Insts {
			info := &c.values[in.ID]
			info.steps, info.before = c.stepsOf(in), int32(c.blocks[i].cost)
			info.effort = effortOf(in, info.steps)
			c.blocks[i].cost += int(info.steps)
		}
		if to := jumpsForward(b); to != nil {
			c.blocks[i].cost += c.blocks[to.Index].cost
		}
	}
	for i, b := range blocks {
		c.blocks[i].start, c.last = c.here(), nil
		for _, in := range b.Insts[len(cfg.Phis(b)):] {
			c.emitInst(in)
		}
	}
	for _, f := range c.fused {
		c.values[f.first.ID].next, c.current = c.here(), f.second
		c.emit(op{code: opSlow})
	}
	c.emit(op{code: opSlow})
	c.link()
	c.tightenLoops()
}

func jumpsForward(b *ir.Block) *ir.Block {
	if end := b.Terminator(); end.Op == ir.OpBr && len(end.Targets) == 1 && end.Targets[0].Index > b.Index {
		return end.Targets[0]
	}
	return nil
}

func (c *compiler) here() int32 { return int32(len(c.code)) }

func (c *compiler) emit(o op) {
	c.code, c.insts = append(c.code, o), append(c.insts, c.current)
}

func (c *compiler) operand(i int) place { return c.operands[int(c.values[c.current.ID].operands)+i] }

// arg returns the register of word k of operand i. A scalar operand serves every lane.
func (c *compiler) arg(i, k int) register {
	p := c.operand(i)
	return registerAt(p.slot + min(int32(k), p.words-1))
}

func (c *compiler) result(k int) register {
	return registerAt(c.values[c.current.ID].place.slot + int32(k))
}

func (c *compiler) move(dst, src register) {
	if dst != src {
		c.emit(op{code: opMove, dst: dst, a: src})
	}
}

func (c *compiler) emitInst(in *ir.Inst) {
	c.current = in
	info, previous := &c.values[in.ID], c.last
	switch start := c.here(); {
	case info.silent:
	case in.Op.IsCall() || in.Op == ir.OpVAArg:
		c.emitCall(in)
		return
	case in.Op.IsTerminator():
		c.emitTerminator(in)
	case !c.optimize || !c.emitFast(in):
		c.code, c.insts, c.last = c.code[:start], c.insts[:start], nil
		c.emit(op{code: opSlow})
	case c.here() == start+1:
		c.last = in
		c.fuse(previous)
	case c.here() > start:
		c.last = nil
	}
	info.next = c.here()
}

// emitFast emits ops for the common forms of an instruction, and reports false for the others.
func (c *compiler) emitFast(in *ir.Inst) bool {
	switch {
	case c.values[in.ID].place.words > maxUnrolled:
		return false
	case in.Op == ir.OpAlloca && c.variable(in) != nil:
		c.move(c.result(0), registerAt(c.constant(memory.Undef()).slot))
		return true
	case in.Op == ir.OpAlloca:
		align := c.m.alignOf(in)
		c.emit(op{code: opAlloca, dst: c.result(0), x: c.m.Layout.Size(in.Elem), size: uint8(bits.TrailingZeros64(align))})
		return len(in.Args) == 0 && isSized(in.Elem)
	case in.Op == ir.OpLoad || in.Op == ir.OpStore:
		return c.emitAccess(in)
	case in.Op == ir.OpGEP:
		return c.emitGEP(in)
	case in.Op == ir.OpSelect:
		for k := range int(c.values[in.ID].place.words) {
			c.emit(op{code: opSelect, dst: c.result(k), a: c.arg(0, k), t: int32(c.arg(1, k)), f: int32(c.arg(2, k))})
		}
		return c.operand(0).words == 1 || c.operand(0).words == c.operand(1).words
	case !in.Op.IsPure():
		return false
	case in.Op <= ir.OpSExt && (isWide(in.Typ) || isWide(in.Args[0].Type())):
		return c.emitWide(in)
	}
	if picks, ok := c.m.rearrangement(in); ok {
		for k, pick := range picks {
			if pick.operand < 0 {
				c.move(c.result(k), registerAt(c.constant(memory.Undef()).slot))
			} else {
				c.move(c.result(k), c.arg(pick.operand, pick.word))
			}
		}
		return true
	}
	o, swap := c.laneOp(in)
	first, second := 0, len(in.Args)-1
	if swap {
		first, second = second, first
	}
	for k := range in.Typ.Lanes() {
		o.dst, o.a, o.b = c.result(k), c.arg(first, k), c.arg(second, k)
		if in.Op == ir.OpFNeg {
			o.b = c.minusOne(in.Typ.Lane())
		}
		c.emit(o)
	}
	return o.code != opSlow
}

func (c *compiler) emitAccess(in *ir.Inst) bool {
	address, t := len(in.Args)-1, in.Typ
	if in.Op == ir.OpStore {
		t = in.Args[0].Type()
	}
	if c.variable(in.Args[address]) != nil {
		if in.Op == ir.OpLoad {
			c.move(c.result(0), c.arg(0, 0))
		} else {
			c.move(c.arg(1, 0), c.arg(0, 0))
		}
		return true
	}
	if in.Op == ir.OpStore && IsAtomic(in) && c.m.Config.Outside != nil {
		return false
	}
	shape := c.m.Shape(t)
	if c.m.Layout.BigEndian || shape.Packed || len(shape.Words) > maxUnrolled || in.Flags&ir.Volatile != 0 && !c.m.Config.Process {
		return false
	}
	for k, w := range shape.Words {
		if w.Bits == 0 || w.Bits%8 != 0 || w.Offset > math.MaxInt32 {
			return false
		}
		o := op{code: opLoad, dst: c.result(k), a: c.arg(address, 0), t: int32(w.Offset), size: uint8(w.Size)}
		if in.Op == ir.OpStore {
			o.code, o.dst = opStore, c.arg(0, k)
		}
		c.emit(o)
	}
	return true
}

func (c *compiler) emitGEP(in *ir.Inst) bool {
	l := c.m.Layout
	if in.Typ.Kind != ir.PointerKind || l.Bits(in.Typ) > 64 || l.Bits(in.Typ) != l.IndexBits(in.Typ.AddrSpace) {
		return false
	}
	var offset int64
	var steps []op
	for step := range c.m.gepSteps(in) {
		index := in.Args[step.operand]
		if n, ok := index.(*ir.Scalar); ok || step.scale == 0 {
			offset += int64(step.offset)
			if ok {
				offset += n.Int64() * int64(step.scale)
			}
			continue
		}
		if step.scale > math.MaxInt32 || index.Type().Bits > 64 {
			return false
		}
		steps = append(steps, op{code: opIndex, b: c.arg(step.operand, 0), f: int32(step.scale), shift: uint8(64 - index.Type().Bits)})
	}
	if len(steps) == 0 {
		steps = append(steps, op{code: opOffset})
	}
	base := c.arg(0, 0)
	for i, o := range steps {
		o.a, o.dst, o.x = base, registerAt(c.temporary), lowBits(l.Bits(in.Typ))
		if i == len(steps)-1 {
			o.dst, o.t = c.result(0), int32(offset)
		}
		c.emit(o)
		base = o.dst
	}
	return offset == int64(int32(offset)) && isSized(in.Elem)
}

func (c *compiler) emitCall(in *ir.Inst) {
	info := &c.values[in.ID]
	site := callSite{builtin: builtinOf(in)}
	if site.builtin == ignored && in.Op == ir.OpCall && c.optimize {
		info.next = c.here()
		return
	}
	args, first := in.Args, 0
	if in.Op != ir.OpVAArg {
		args, first = in.CallArgs(), 1
		if c.optimize {
			site.shortcut = c.m.Target.ShortcutFor(in, c.global.Attrs)
		}
	}
	for i, arg := range args {
		site.types = append(site.types, arg.Type())
		for p, k := c.operand(first+i), int32(0); k < p.words; k++ {
			site.args = append(site.args, p.slot+k)
		}
	}
	o := op{code: opCall, a: c.arg(0, 0), dst: registerAt(c.temporary), t: int32(len(c.sites))}
	if site.shortcut != nil {
		o.code, o.size = opShortcut, uint8(info.place.words)
	}
	if info.place.words > 0 {
		o.dst = c.result(0)
	}
	if c.optimize && isPlainCopy(in) && len(site.args) == len(args) {
		o.code, o.a, o.b, o.dst = opCopy, c.arg(1, 0), c.arg(2, 0), c.arg(3, 0)
	}
	c.emit(o)
	info.site, info.next = o.t, c.here()
	c.sites, c.last = append(c.sites, site), nil
	if in.Op == ir.OpInvoke {
		c.emitEdge(in.Targets[0], c.blocks[in.Targets[0].Index].cost, false)
	}
}
