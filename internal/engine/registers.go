package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// maxRegisters keeps a register's byte offset within an op's fields.
const maxRegisters = 1 << 24

// allocate gives every value and operand its registers.
func (c *compiler) allocate() error {
	body := c.graph.Body
	for _, param := range body.Params {
		c.values[param.ID].place = c.fresh(c.m.WordCount(param.Typ))
		c.copiesArgs = c.copiesArgs || param.Attrs.ByVal != nil
	}
	c.paramWords = len(c.template)
	c.temporary = c.fresh(1).slot
	c.promote(body.Blocks[0])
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
	c.firstConstant = len(c.template)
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
	if (!t.IsScalar() || t.Bits > 64) && c.m.Shape(t).TooLarge || len(c.template) > maxRegisters {
		return Refuse(Unsupported, "@%s has values of more than %d words", c.global.Name, maxWords)
	}
	// A function's registers exist several times over: as a template, in its frame and in checkpoints.
	const shareOfBudget, alwaysAllowed = 8, 4 << 20
	if uint64(len(c.template))*valueSize > max(c.m.Config.MaxMemory/shareOfBudget, alwaysAllowed) {
		return Refuse(MemoryLimit, "the values of @%s outgrow the memory budget", c.global.Name)
	}
	return nil
}

func (c *compiler) fresh(words int) place {
	p := place{slot: int32(len(c.template)), words: int32(words)}
	c.template = appendRepeated(c.template, Value{}, words)
	return p
}

func (c *compiler) placeOf(in *ir.Inst) place {
	info := &c.values[in.ID]
	if !info.placed {
		info.place, info.placed = c.fresh(c.m.WordCount(in.Typ)), true
	}
	return info.place
}

func (c *compiler) share(in, owner *ir.Inst) {
	c.values[in.ID].place, c.values[in.ID].placed = c.placeOf(owner), true
}

func (c *compiler) placeOperands(in *ir.Inst) error {
	c.values[in.ID].operands = int32(len(c.operands))
	for _, arg := range in.Args {
		switch arg := arg.(type) {
		case *ir.Inst:
			c.operands = append(c.operands, c.values[arg.ID].place)
		case *ir.Param:
			c.operands = append(c.operands, c.values[arg.ID].place)
		default:
			if err := c.checkSize(arg.Type()); err != nil {
				return err
			}
			var buffer [2]Value
			words, err := c.m.Constant(buffer[:0], arg)
			if err != nil {
				return err
			}
			c.operands = append(c.operands, c.constant(words...))
		}
	}
	return nil
}

func (c *compiler) constant(words ...Value) place {
	p := place{slot: int32(len(c.template)), words: int32(len(words))}
	if len(words) == 1 {
		if slot, ok := c.constants[words[0]]; ok {
			return place{slot: slot, words: 1}
		}
		c.constants[words[0]] = p.slot
	}
	c.template = append(c.template, words...)
	return p
}

// promote keeps in a register each scalar alloca that is only loaded and stored.
// That removes more than half of the instructions of unoptimized code.
func (c *compiler) promote(entry *ir.Block) {
	for _, in := range entry.Insts {
		if in.Op != ir.OpAlloca || len(in.Args) > 0 || !in.Elem.IsScalar() || in.Elem.Bits > 64 {
			continue
		}
		users := c.graph.Users(in)
		if slices.ContainsFunc(users, func(user *ir.Inst) bool { return !isPlainAccess(user, in) }) {
			continue
		}
		info := &c.values[in.ID]
		info.variable, info.setAt = true, int32(in.ID)
		info.place, info.placed = c.fresh(1), true
		if len(users) > 0 && users[0].Op == ir.OpStore && users[0].Block == entry {
			info.setAt, info.silent = int32(users[0].ID), c.optimize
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
		case in.Op == ir.OpStore && c.variable(in.Args[1]) != nil:
			variable := c.variable(in.Args[1])
			nextStore[variable] = in.ID
			if i > 0 && in.Args[0] == ir.Value(b.Insts[i-1]) && c.canComputeInPlace(b.Insts[i-1]) {
				c.share(b.Insts[i-1], variable)
				c.values[in.ID].silent = true
			}
		case in.Op == ir.OpLoad && c.variable(in.Args[0]) != nil && !c.values[in.ID].placed:
			variable := c.variable(in.Args[0])
			end, stored := nextStore[variable]
			if !stored {
				end = b.Terminator().ID
			}
			outlives := func(user *ir.Inst) bool { return user.Op == ir.OpPhi || user.ID < in.ID || user.ID > end }
			if !slices.ContainsFunc(c.graph.Users(in), outlives) {
				c.share(in, variable)
				c.values[in.ID].silent = true
			}
		}
	}
}

func (c *compiler) canComputeInPlace(in *ir.Inst) bool {
	return in.Op != ir.OpPhi && in.Op != ir.OpAlloca && in.Op != ir.OpLandingPad && len(c.graph.Users(in)) == 1
}

// shareWithPhis computes a phi's operand in the phi's own register when the two are never live together.
func (c *compiler) shareWithPhis(b *ir.Block) {
	const maxEdges = 8 // the check is quadratic in this
	for _, phi := range cfg.Phis(b) {
		if len(phi.Args) > maxEdges || c.m.WordCount(phi.Typ) != 1 {
			continue
		}
		group := []*ir.Inst{phi}
		for _, arg := range slices.Backward(phi.Args) {
			in, ok := arg.(*ir.Inst)
			if !ok || c.values[in.ID].placed || !in.Op.IsPure() && in.Op != ir.OpLoad || c.graph.LiveInto(in, b) {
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
	return c.graph.LiveBefore(def, in.Block.Insts[cfg.Position(in)+1])
}

// feedsOtherEdge reports whether in is an operand of phi's block on an edge where phi takes something else.
func (c *compiler) feedsOtherEdge(in, phi *ir.Inst) bool {
	return slices.ContainsFunc(c.graph.Users(in), func(user *ir.Inst) bool {
		return user != phi && user.Op == ir.OpPhi && user.Block == phi.Block
	})
}
