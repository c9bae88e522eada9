package regcode

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// maxRegisters keeps a register's byte offset within an op's fields.
const maxRegisters = 1 << 24

// allocate gives every value and operand its registers.
func (c *compiler) allocate() error {
	body := c.Graph.Body
	for _, param := range body.Params {
		c.Values[param.ID].Place = c.fresh(c.shapes.WordCount(param.Typ))
		c.CopiesArgs = c.CopiesArgs || param.Attrs.ByVal != nil
	}
	c.ParamWords = len(c.Template)
	c.temporary = c.fresh(1).Slot
	if !c.config.AllocasInMemory {
		c.promote(body.Blocks[0])
	}
	if c.optimize {
		for _, b := range body.Blocks {
			c.shareWithVariables(b)
			c.shareWithPhis(b)
		}
	}
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			if err := c.checkSize(in.Typ); err != nil {
				return err
			}
			c.placeOf(in)
		}
	}
	c.FirstConstant = len(c.Template)
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			if err := c.placeOperands(in); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *compiler) checkSize(t *ir.Type) error {
	switch {
	case (!t.IsScalar() || t.Bits > 64) && c.shapes.Shape(t).TooLarge || len(c.Template) > maxRegisters:
		return ErrValueTooLarge
	case uint64(len(c.Template))*ValueSize > c.config.MaxFrameBytes:
		return ErrFrameTooLarge
	}
	return nil
}

func (c *compiler) fresh(words int) Place {
	p := Place{Slot: int32(len(c.Template)), Words: int32(words)}
	c.Template = append(c.Template, make([]Value, words)...)
	return p
}

func (c *compiler) placeOf(in *ir.Inst) Place {
	info := &c.Values[in.ID]
	if !info.placed {
		info.Place, info.placed = c.fresh(c.shapes.WordCount(in.Typ)), true
	}
	return info.Place
}

func (c *compiler) share(in, owner *ir.Inst) {
	c.Values[in.ID].Place, c.Values[in.ID].placed = c.placeOf(owner), true
}

func (c *compiler) placeOperands(in *ir.Inst) error {
	c.Values[in.ID].Operands = int32(len(c.Operands))
	for _, arg := range in.Args {
		switch arg := arg.(type) {
		case *ir.Inst:
			c.Operands = append(c.Operands, c.Values[arg.ID].Place)
		case *ir.Param:
			c.Operands = append(c.Operands, c.Values[arg.ID].Place)
		default:
			if err := c.checkSize(arg.Type()); err != nil {
				return err
			}
			var buffer [2]Value
			words, err := c.config.Constant(buffer[:0], arg)
			if err != nil {
				return err
			}
			c.Operands = append(c.Operands, c.constant(words...))
		}
	}
	return nil
}

func (c *compiler) constant(words ...Value) Place {
	p := Place{Slot: int32(len(c.Template)), Words: int32(len(words))}
	if len(words) == 1 {
		if slot := c.internConstant(words[0], p.Slot); slot != p.Slot {
			return Place{Slot: slot, Words: 1}
		}
	}
	c.Template = append(c.Template, words...)
	return p
}

// internConstant returns the slot that holds a constant, which is fresh if there is none yet.
func (c *compiler) internConstant(v Value, fresh int32) int32 {
	for _, slot := range c.first[:c.firstCount] {
		if c.Template[slot] == v {
			return slot
		}
	}
	switch slot, ok := c.constants[v]; {
	case ok:
		return slot
	case c.firstCount < len(c.first):
		c.first[c.firstCount] = fresh
		c.firstCount++
	case c.constants == nil:
		c.constants = map[Value]int32{v: fresh}
	default:
		c.constants[v] = fresh
	}
	return fresh
}

// promote keeps in a register each scalar alloca that is only loaded and stored.
// That removes more than half of the instructions of unoptimized code.
func (c *compiler) promote(entry *ir.Block) {
	for _, in := range entry.Insts {
		if in.Op != ir.OpAlloca || len(in.Args) > 0 || !in.Elem.IsScalar() || in.Elem.Bits > 64 {
			continue
		}
		users := c.Graph.Users(in)
		if slices.ContainsFunc(users, func(user *ir.Inst) bool { return !isPlainAccess(user, in) }) {
			continue
		}
		info := &c.Values[in.ID]
		info.variable, info.SetAt = true, int32(in.ID)
		info.Place, info.placed = c.fresh(1), true
		if len(users) > 0 && users[0].Op == ir.OpStore && users[0].Block == entry {
			info.SetAt, info.silent = int32(users[0].ID), c.optimize
		}
	}
}

func isPlainAccess(user, alloca *ir.Inst) bool {
	switch {
	case user.Flags&(ir.Volatile|ir.Atomic) != 0:
		return false
	case user.Op == ir.OpLoad:
		return user.Typ.Equal(alloca.Elem)
	case user.Op == ir.OpStore:
		return user.Args[0] != ir.Value(alloca) && user.Args[0].Type().Equal(alloca.Elem)
	}
	return isLifetimeMarker(user)
}

// shareWithVariables lets a load read a variable's own register while no store intervenes,
// and lets a result that is stored at once be computed there.
func (c *compiler) shareWithVariables(b *ir.Block) {
	nextStore := map[*ir.Inst]int{}
	for i, in := range slices.Backward(b.Insts) {
		switch {
		case in.Op == ir.OpStore && c.Variable(in.Args[1]) != nil:
			variable := c.Variable(in.Args[1])
			nextStore[variable] = in.ID
			if i > 0 && in.Args[0] == ir.Value(b.Insts[i-1]) && c.canComputeInPlace(b.Insts[i-1]) {
				c.share(b.Insts[i-1], variable)
				c.Values[in.ID].silent = true
			}
		case in.Op == ir.OpLoad && c.Variable(in.Args[0]) != nil && !c.Values[in.ID].placed:
			variable := c.Variable(in.Args[0])
			end, stored := nextStore[variable]
			if !stored {
				end = b.Terminator().ID
			}
			outlives := func(user *ir.Inst) bool { return user.Op == ir.OpPhi || user.ID < in.ID || user.ID > end }
			if !slices.ContainsFunc(c.Graph.Users(in), outlives) {
				c.share(in, variable)
				c.Values[in.ID].silent = true
			}
		}
	}
}

func (c *compiler) canComputeInPlace(in *ir.Inst) bool {
	return in.Op != ir.OpPhi && in.Op != ir.OpAlloca && in.Op != ir.OpLandingPad && len(c.Graph.Users(in)) == 1
}

// shareWithPhis computes a phi's operand in the phi's own register when the two are never live together.
func (c *compiler) shareWithPhis(b *ir.Block) {
	const maxEdges = 8 // the check is quadratic in this
	for _, phi := range cfg.Phis(b) {
		if len(phi.Args) > maxEdges || c.shapes.WordCount(phi.Typ) != 1 {
			continue
		}
		group := []*ir.Inst{phi}
		for _, arg := range slices.Backward(phi.Args) {
			in, ok := arg.(*ir.Inst)
			if !ok || c.Values[in.ID].placed || !in.Op.IsPure() && in.Op != ir.OpLoad || c.Graph.LiveInto(in, b) {
				continue
			}
			clashes := func(other *ir.Inst) bool { return c.liveAfter(other, in) || other != phi && c.liveAfter(in, other) }
			if !slices.ContainsFunc(group, clashes) && !c.feedsOtherEdge(in, phi) {
				c.share(in, phi)
				group = append(group, in)
			}
		}
	}
}

func (c *compiler) liveAfter(def, in *ir.Inst) bool {
	return c.Graph.LiveBefore(def, in.Block.Insts[cfg.Position(in)+1])
}

// feedsOtherEdge reports whether in is an operand of phi's block on an edge where phi takes something else.
func (c *compiler) feedsOtherEdge(in, phi *ir.Inst) bool {
	return slices.ContainsFunc(c.Graph.Users(in), func(user *ir.Inst) bool {
		return user != phi && user.Op == ir.OpPhi && user.Block == phi.Block
	})
}
