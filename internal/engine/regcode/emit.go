package regcode

import (
	"math"
	"math/bits"
	"slices"

	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/memory"
)

// MaxUnrolled is how many words an instruction may have and still get an op for each.
const MaxUnrolled = 64

func (c *compiler) emitBody() {
	blocks := c.Graph.Body.Blocks
	c.Blocks = make([]BlockInfo, len(blocks))
	for i, b := range slices.Backward(blocks) {
		for _, in := range b.Insts {
			info := &c.Values[in.ID]
			info.Steps, info.Before = c.stepsOf(in), int32(c.Blocks[i].Cost)
			info.Effort = effortOf(in, info.Steps)
			c.Blocks[i].Cost += int(info.Steps)
		}
		if to := jumpsForward(b); to != nil {
			c.Blocks[i].Cost += c.Blocks[to.Index].Cost
		}
	}
	for i, b := range blocks {
		c.Blocks[i].Start, c.last = c.here(), nil
		for _, in := range b.Insts[len(cfg.Phis(b)):] {
			c.emitInst(in)
		}
	}
	for _, f := range c.fused {
		c.Values[f.first.ID].Next, c.current = c.here(), f.second
		c.emit(Op{Code: Slow})
	}
	c.emit(Op{Code: Slow})
	c.link()
	c.accessByBase()
	c.tightenLoops()
}

func jumpsForward(b *ir.Block) *ir.Block {
	if end := b.Terminator(); end.Op == ir.OpBr && len(end.Targets) == 1 && end.Targets[0].Index > b.Index {
		return end.Targets[0]
	}
	return nil
}

func (c *compiler) here() int32 { return int32(len(c.Code)) }

func (c *compiler) emit(o Op) {
	c.Code, c.Insts = append(c.Code, o), append(c.Insts, c.current)
}

func (c *compiler) operand(i int) Place { return c.Operands[int(c.Values[c.current.ID].Operands)+i] }

// arg returns the register of word k of operand i. A scalar operand serves every lane.
func (c *compiler) arg(i, k int) Register {
	p := c.operand(i)
	return RegisterAt(p.Slot + min(int32(k), p.Words-1))
}

func (c *compiler) result(k int) Register {
	return RegisterAt(c.Values[c.current.ID].Place.Slot + int32(k))
}

func (c *compiler) move(dst, src Register) {
	if dst != src {
		c.emit(Op{Code: Move, Dst: dst, A: src})
	}
}

func (c *compiler) emitInst(in *ir.Inst) {
	c.current = in
	info, previous := &c.Values[in.ID], c.last
	switch start := c.here(); {
	case info.silent:
	case in.Op.IsCall() || in.Op == ir.OpVAArg:
		c.emitCall(in)
		return
	case in.Op.IsTerminator():
		c.emitTerminator(in)
	case !c.optimize || !c.emitFast(in):
		c.Code, c.Insts, c.last = c.Code[:start], c.Insts[:start], nil
		c.emit(Op{Code: Slow})
	case c.here() == start+1:
		c.last = in
		c.fuse(previous)
	case c.here() > start:
		c.last = nil
	}
	info.Next = c.here()
}

// emitFast emits ops for the common forms of an instruction, and reports false for the others.
func (c *compiler) emitFast(in *ir.Inst) bool {
	switch {
	case c.Values[in.ID].Place.Words > MaxUnrolled:
		return false
	case in.Op == ir.OpAlloca && c.Variable(in) != nil:
		c.move(c.result(0), RegisterAt(c.constant(memory.Undef()).Slot))
		return true
	case in.Op == ir.OpAlloca:
		align := c.shapes.AlignOf(in)
		c.emit(Op{Code: Alloca, Dst: c.result(0), X: c.config.Layout.Size(in.Elem), Size: uint8(bits.TrailingZeros64(align))})
		return len(in.Args) == 0 && shape.IsSized(in.Elem)
	case in.Op == ir.OpLoad || in.Op == ir.OpStore:
		return c.emitAccess(in)
	case in.Op == ir.OpGEP:
		return c.emitGEP(in)
	case in.Op == ir.OpSelect:
		for k := range int(c.Values[in.ID].Place.Words) {
			c.emit(Op{Code: Select, Dst: c.result(k), A: c.arg(0, k), T: int32(c.arg(1, k)), F: int32(c.arg(2, k))})
		}
		return c.operand(0).Words == 1 || c.operand(0).Words == c.operand(1).Words
	case !in.Op.IsPure():
		return false
	case in.Op <= ir.OpSExt && (isWide(in.Typ) || isWide(in.Args[0].Type())):
		return c.emitWide(in)
	}
	if picks, ok := c.shapes.Rearrangement(in); ok {
		for k, pick := range picks {
			if pick.Operand < 0 {
				c.move(c.result(k), RegisterAt(c.constant(memory.Undef()).Slot))
			} else {
				c.move(c.result(k), c.arg(pick.Operand, pick.Word))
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
		o.Dst, o.A, o.B = c.result(k), c.arg(first, k), c.arg(second, k)
		if in.Op == ir.OpFNeg {
			o.B = c.minusOne(in.Typ.Lane())
		}
		c.emit(o)
	}
	return o.Code != Slow
}

func (c *compiler) emitAccess(in *ir.Inst) bool {
	address, t := len(in.Args)-1, in.Typ
	if in.Op == ir.OpStore {
		t = in.Args[0].Type()
	}
	if c.Variable(in.Args[address]) != nil {
		if in.Op == ir.OpLoad {
			c.move(c.result(0), c.arg(0, 0))
		} else {
			c.move(c.arg(1, 0), c.arg(0, 0))
		}
		return true
	}
	if in.Op == ir.OpStore && IsAtomic(in) && c.config.SlowAtomicStores {
		return false
	}
	stored := c.shapes.Shape(t)
	if c.config.Layout.BigEndian || stored.Packed || len(stored.Words) > MaxUnrolled || in.Flags&ir.Volatile != 0 && c.config.SlowVolatile {
		return false
	}
	for k, w := range stored.Words {
		if w.Bits == 0 || w.Bits%8 != 0 || w.Offset > math.MaxInt32 {
			return false
		}
		o := Op{Code: Load, Dst: c.result(k), A: c.arg(address, 0), T: int32(w.Offset), Size: uint8(w.Size)}
		if in.Op == ir.OpStore {
			o.Code, o.Dst = Store, c.arg(0, k)
		}
		c.emit(o)
	}
	return true
}

func (c *compiler) emitGEP(in *ir.Inst) bool {
	l := c.config.Layout
	if in.Typ.Kind != ir.PointerKind || l.Bits(in.Typ) > 64 || l.Bits(in.Typ) != l.IndexBits(in.Typ.AddrSpace) {
		return false
	}
	var offset int64
	var steps []Op
	for step := range c.shapes.GEPSteps(in) {
		index := in.Args[step.Operand]
		if n, ok := index.(*ir.Scalar); ok || step.Scale == 0 {
			offset += int64(step.Offset)
			if ok {
				offset += n.Int64() * int64(step.Scale)
			}
			continue
		}
		if step.Scale > math.MaxInt32 || index.Type().Bits > 64 {
			return false
		}
		steps = append(steps, Op{Code: Index, B: c.arg(step.Operand, 0), F: int32(step.Scale), Shift: uint8(64 - index.Type().Bits)})
	}
	if len(steps) == 0 {
		steps = append(steps, Op{Code: Offset})
	}
	base := c.arg(0, 0)
	for i, o := range steps {
		o.A, o.Dst, o.X = base, RegisterAt(c.temporary), shape.Mask(l.Bits(in.Typ))
		if i == len(steps)-1 {
			o.Dst, o.T = c.result(0), int32(offset)
		}
		c.emit(o)
		base = o.Dst
	}
	return offset == int64(int32(offset)) && shape.IsSized(in.Elem)
}

func (c *compiler) emitCall(in *ir.Inst) {
	info := &c.Values[in.ID]
	site := CallSite{Builtin: builtinOf(in)}
	if site.Builtin == Ignored && in.Op == ir.OpCall && c.optimize {
		info.Next = c.here()
		return
	}
	args, first := in.Args, 0
	if in.Op != ir.OpVAArg {
		args, first = in.CallArgs(), 1
		if c.optimize {
			site.Shortcut = c.config.Target.ShortcutFor(in, c.Global.Attrs)
		}
	}
	for i, arg := range args {
		site.Types = append(site.Types, arg.Type())
		for p, k := c.operand(first+i), int32(0); k < p.Words; k++ {
			site.Args = append(site.Args, p.Slot+k)
		}
	}
	o := Op{Code: Call, A: c.arg(0, 0), Dst: RegisterAt(c.temporary), T: int32(len(c.Sites))}
	if words := info.Place.Words; words > 0 && words <= MaxUnrolled { // a larger result is returned on the general path
		o.Dst, o.Size = c.result(0), uint8(words)
	}
	if in.Typ.IsScalar() {
		o.X = shape.Mask(c.config.Layout.Bits(in.Typ))
	}
	switch last := len(in.Args) - 1; {
	case !c.optimize:
		o.Code = Slow
	case site.Shortcut != nil:
		o.Code = Shortcut
	case site.Builtin == LifetimeStart && c.Variable(in.Args[last]) != nil:
		o.Code, o.Dst, o.A = Move, c.arg(last, 0), RegisterAt(c.constant(memory.Undef()).Slot)
	}
	c.emit(o)
	info.Site, info.Next = o.T, c.here()
	c.Sites, c.last = append(c.Sites, site), nil
	if in.Op == ir.OpInvoke {
		c.emitEdge(in.Targets[0], c.Blocks[in.Targets[0].Index].Cost, false)
	}
}
