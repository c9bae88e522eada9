package rewrite

import (
	"fmt"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ll"
	"github.com/globalopt/globalopt/internal/plan"
)

// replacements maps the changed elements of a list of constructors to their new functions, or to nil.
type replacements map[int]*ir.Global

func (r *rewriter) replaceConstructors() error {
	if r.early.startup != nil {
		r.early.rebuild()
	}
	// A later constructor adds to an earlier one's code when it asks for a block's slot.
	for _, c := range r.plan.Constructors {
		if s := r.startups[c]; s != nil {
			s.rebuild()
			s.bindBlocks(c.Residual)
		}
	}
	var firsts []*plan.Constructor
	lists := map[*ir.Global]replacements{}
	for _, c := range r.plan.Constructors {
		switch s := r.startups[c]; {
		case s == nil:
		case c.Origin == plan.Entry:
			if err := r.replaceEntry(c, s.join(c)); err != nil {
				return err
			}
		default:
			if lists[c.Holder] == nil {
				lists[c.Holder], firsts = replacements{}, append(firsts, c)
			}
			lists[c.Holder][c.Index] = r.addConstructor(c, s.join(c))
		}
	}
	return r.editLists(firsts, lists)
}

// bindBlocks replaces the block symbols in residual code by the blocks' addresses.
func (s *startup) bindBlocks(body *ir.Body) {
	if body == nil {
		return
	}
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			for i, arg := range in.Args {
				a, ok := arg.(*ir.Address)
				if g, isGlobal := arg.(*ir.Global); isGlobal {
					a, ok = &ir.Address{Typ: g.Typ, Base: g}, true
				}
				if ok && s.rewriter.blocks[a.Base] != nil {
					in.Args[i] = s.at(s.addressOf(a.Base), a.Offset, a.Typ)
				}
			}
		}
	}
}

// join returns the start-up code followed by the residual code, or nil if there is neither.
func (s *startup) join(c *plan.Constructor) *ir.Body {
	switch {
	case len(s.code.Blocks) == 0:
		return c.Residual
	case c.Residual == nil:
		s.emit(ir.OpRet, ir.Void)
		return &s.code
	}
	s.emit(ir.OpBr, ir.Void).Targets = []*ir.Block{c.Residual.Blocks[0]}
	return prepend(s.code.Blocks, c.Residual)
}

// prepend puts blocks ahead of a body. Its fixed allocas stay in the entry block, where they are cheap.
func prepend(blocks []*ir.Block, body *ir.Body) *ir.Body {
	var allocas, others []*ir.Inst
	for _, in := range body.Blocks[0].Insts {
		if in.Op == ir.OpAlloca && (len(in.Args) == 0 || isScalar(in.Args[0])) {
			allocas = append(allocas, in)
		} else {
			others = append(others, in)
		}
	}
	body.Blocks[0].Insts, blocks[0].Insts = others, slices.Concat(allocas, blocks[0].Insts)
	return &ir.Body{Params: body.Params, Blocks: slices.Concat(blocks, body.Blocks)}
}

func isScalar(v ir.Value) bool {
	_, ok := v.(*ir.Scalar)
	return ok
}

// addConstructor returns the function that takes c's place, or nil if there is no code.
func (r *rewriter) addConstructor(c *plan.Constructor, body *ir.Body) *ir.Global {
	if body == nil {
		return nil
	}
	g := r.addFunction(c.Func.Name, ll.Function{Body: body, Personality: c.Personality, Like: c.Func})
	if c.Key != nil {
		g.Comdat = c.Key.Comdat
	}
	if c.Func.Comdat == g.Comdat {
		g.Section = c.Func.Section
	}
	return g
}

func (r *rewriter) addFunction(stem string, code ll.Function) *ir.Global {
	g := r.newFunction(prefix+stem, ir.FuncOf(ir.Void))
	g.Linkage = ir.Internal
	r.edit.SetBody(r.edit.Add(g), code)
	return g
}

func emptyBody() *ir.Body {
	body := &ir.Body{}
	body.NewBlock().Append(&ir.Inst{Op: ir.OpRet, Typ: ir.Void})
	return body
}

func (r *rewriter) replaceEntry(c *plan.Constructor, body *ir.Body) error {
	refuse := func(why string) error {
		return &ir.Error{Pos: r.file.DefinitionPos(c.Func), Message: fmt.Sprintf("cannot replace %s: %s", ll.GlobalName(c.Func), why)}
	}
	switch {
	case r.file.HasAddressedBlocks(c.Func):
		return refuse("the addresses of its blocks are taken")
	case c.Func.Content.Elem.Kind != ir.VoidKind && (c.Residual == nil || c.Guard != nil):
		return refuse("it returns a value")
	case body == nil:
		body = emptyBody()
	case c.Guard != nil:
		body = prepend(once(c.Guard, body.Blocks[0]), body)
	}
	r.edit.SetBody(c.Func, ll.Function{Body: body, Personality: c.Personality})
	return nil
}

// once returns blocks that go on to next only the first time that they run.
func once(guard *ir.Global, next *ir.Block) []*ir.Block {
	test, first, again := &ir.Block{}, &ir.Block{}, emptyBody().Blocks[0]
	done := test.Append(&ir.Inst{Op: ir.OpLoad, Typ: ir.I1, Args: []ir.Value{guard}})
	test.Append(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Args: []ir.Value{done}, Targets: []*ir.Block{again, first}})
	first.Append(&ir.Inst{Op: ir.OpStore, Typ: ir.Void, Args: []ir.Value{ir.ConstInt(ir.I1, 1), guard}})
	first.Append(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Targets: []*ir.Block{next}})
	return []*ir.Block{test, again, first}
}
