package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// replacements maps the changed elements of a list of constructors to their new functions, or to nil.
type replacements map[int]*ir.Global

func (r *rewriter) replaceConstructors() error {
	// A later stage adds to an earlier one's code when it asks for a block's slot.
	for _, c := range r.plan.Constructors {
		for _, stage := range c.Stages {
			r.stages[stage].rebuild()
		}
		r.bindBlocks(c)
	}
	var firsts []*plan.Constructor
	lists, hasAnchor := map[*ir.Global]replacements{}, r.options.StaysListed == nil
	for _, c := range r.plan.Constructors {
		isOrdinary := c.Origin == plan.CtorList && c.Key == nil && c.Priority == startup.DefaultPriority
		switch {
		case c.Outcome == plan.Kept:
			hasAnchor = hasAnchor || isOrdinary
		case c.Origin == plan.FirstUse:
			if err := r.replaceFirstUse(c, r.join(c)); err != nil {
				return err
			}
		case c.Origin == plan.Entry:
			if err := r.replaceEntry(c, r.join(c)); err != nil {
				return err
			}
		default:
			if lists[c.Holder] == nil {
				lists[c.Holder], firsts = replacements{}, append(firsts, c)
			}
			body := r.join(c)
			if body == nil && isOrdinary && !hasAnchor && r.options.StaysListed(c.Func.Name) {
				body = r.anchor()
			}
			lists[c.Holder][c.Index], hasAnchor = r.addConstructor(c, body), hasAnchor || isOrdinary && body != nil
		}
	}
	return r.editLists(firsts, lists)
}

// bindBlocks replaces the block symbols in residual code by the blocks' addresses.
func (r *rewriter) bindBlocks(c *plan.Constructor) {
	if c.Residual == nil {
		return
	}
	for _, b := range c.Residual.Blocks {
		for _, in := range b.Insts {
			for i, arg := range in.Args {
				a, ok := arg.(*ir.Address)
				if g, isGlobal := arg.(*ir.Global); isGlobal {
					a, ok = &ir.Address{Typ: g.Typ, Base: g}, true
				}
				if !ok || r.blocks.Get(a.Base) == nil {
					continue
				}
				s := r.blocks.Get(a.Base).rebuiltBy // its code comes before every use within its constructor
				if s == nil || s.stage.Constructor != c {
					s = r.stages[c.Stages[0]]
				}
				in.Args[i] = s.at(s.addressOf(a.Base), a.Offset, a.Typ)
			}
		}
	}
}

// join returns a constructor's residual code with each stage's code in its place, or nil if there is none of either.
func (r *rewriter) join(c *plan.Constructor) *ir.Body {
	body := c.Residual
	if body == nil {
		body = emptyBody()
	}
	before := map[*ir.Inst][]*stageCode{}
	for _, stage := range c.Stages {
		if s := r.stages[stage]; len(s.code.Blocks) > 0 {
			first := cmp.Or(stage.First, body.Blocks[0].Terminator())
			before[first] = append(before[first], s)
		}
	}
	if len(before) == 0 {
		return c.Residual
	}
	joined := &ir.Body{Params: body.Params}
	for _, b := range body.Blocks {
		insts, end := b.Insts, b
		b.Insts, joined.Blocks = nil, append(joined.Blocks, b)
		for _, in := range insts {
			for _, s := range before[in] {
				end = appendCode(joined, end, s.code.Blocks)
			}
			end.Append(in)
		}
		if end != b {
			renamePredecessor(end.Successors(), b, end)
		}
	}
	return joined
}

// appendCode continues the last block of a body with code whose own last block is unfinished, and returns that.
func appendCode(body *ir.Body, last *ir.Block, code []*ir.Block) *ir.Block {
	last.Insts = append(last.Insts, code[0].Insts...)
	renamePredecessor(code[1:], code[0], last)
	body.Blocks = append(body.Blocks, code[1:]...)
	return body.Blocks[len(body.Blocks)-1]
}

func renamePredecessor(blocks []*ir.Block, from, to *ir.Block) {
	for _, b := range blocks {
		for _, in := range b.Insts {
			for i, predecessor := range in.Targets {
				if in.Op == ir.OpPhi && predecessor == from {
					in.Targets[i] = to
				}
			}
		}
	}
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

// anchor returns a constructor that does nothing, but that LLVM leaves in the list. A merged program runs
// all of its ordinary constructors at the place of the first, so to drop that would change their order
// against those of inline variables; see [startup.AsEmitted].
func (r *rewriter) anchor() *ir.Body {
	body := emptyBody()
	r.stopEvaluation(body)
	return body
}

// addConstructor returns the function that takes c's place, or nil if there is no code.
func (r *rewriter) addConstructor(c *plan.Constructor, body *ir.Body) *ir.Global {
	if body == nil {
		return nil
	}
	if mayChangeVariables(body) {
		r.stopEvaluation(body)
	}
	g := r.addFunction(strings.TrimPrefix(c.Func.Name, prefix), irtext.Function{Body: body, Personality: c.Personality, Like: c.Func})
	if c.Key != nil {
		g.Comdat = c.Key.Comdat
	}
	if c.Func.Comdat == g.Comdat {
		g.Section = c.Func.Section
	}
	return g
}

// mayChangeVariables reports whether code does more than compute and call library functions.
func mayChangeVariables(body *ir.Body) bool {
	return slices.ContainsFunc(body.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Insts, func(in *ir.Inst) bool {
			if !in.Op.IsCall() {
				return in.Op == ir.OpStore || in.Op == ir.OpAtomicRMW || in.Op == ir.OpCmpXchg
			}
			isLibrarys := false
			ir.VisitGlobals(in.Callee(), func(g *ir.Global) { isLibrarys = !g.Defined && !strings.HasPrefix(g.Name, "llvm.") })
			return !isLibrarys
		})
	})
}

// stopEvaluation starts a constructor with a volatile store to a local. LLVM's optimizer would
// otherwise evaluate the code that was left for run time on purpose, now that it is simple.
func (r *rewriter) stopEvaluation(body *ir.Body) {
	local := &ir.Inst{Op: ir.OpAlloca, Typ: r.module.PointerTo(ir.I8, r.module.Layout.AllocaSpace), Elem: ir.I8}
	store := &ir.Inst{Op: ir.OpStore, Flags: ir.Volatile, Typ: ir.Void, Args: []ir.Value{ir.ConstInt(ir.I8, 0), local}}
	body.Blocks[0].Insts = slices.Insert(body.Blocks[0].Insts, 0, local, store)
}

func (r *rewriter) addFunction(stem string, code irtext.Function) *ir.Global {
	t := ir.FuncOf(ir.Void)
	for _, param := range code.Body.Params {
		t.Fields = append(t.Fields, param.Typ)
	}
	g := r.newFunction(prefix+stem, t)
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
		return &ir.Error{Pos: r.file.DefinitionPos(c.Func), Message: fmt.Sprintf("cannot replace %s: %s", irtext.GlobalName(c.Func), why)}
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
	r.edit.SetBody(c.Func, irtext.Function{Body: body, Personality: c.Personality})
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
