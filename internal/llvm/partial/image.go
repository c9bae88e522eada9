package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// finish turns memory into the plan's images.
func (e *evaluator) finish() {
	e.attempt = newAttempt(&plan.Constructor{})
	e.cause = engine.Refuse(engine.NeedsAddress, "a variable is left with an address that an initializer cannot hold")
	constant := map[*ir.Global]bool{}
	for _, live := range e.m.Invariants() {
		o := e.object(live.Pointer().Tag)
		constant[o.global] = !o.escaped && e.isOpen(o.tag) && !o.global.Linkage.IsODR() && o.global.Section == ""
	}
	guards := map[*ir.Global]bool{}
	for _, c := range e.plan.Constructors {
		guards[c.Guard] = true
	}
	for i := 0; i < len(e.named); i++ { // an image names further blocks
		switch o := e.named[i]; {
		case o.block != nil:
			e.finishBlock(o)
		case o.global != nil && !guards[o.global]:
			e.finishVariable(o, constant[o.global])
		}
	}
	e.appendToLatest()
	slices.SortFunc(e.plan.Data, func(a, b *plan.Datum) int { return a.Global.Index - b.Global.Index })
	e.plan.Shielded = e.shielded()
}

// firstContents returns what an object holds before start-up, or nil if that is what the module says.
func (e *evaluator) firstContents(o *object) *memory.Snapshot {
	if o.synced == nil && e.mem.Object(o.tag) == nil {
		return o.early // an early pointer may still lead to the freed block
	}
	if o.synced != nil || !e.isOpen(o.tag) || o.block == nil && o.original == nil {
		return o.image
	}
	final := e.snapshot(o.tag)
	e.patch(o, final)
	return final
}

func (e *evaluator) finishBlock(o *object) {
	b := o.block
	b.Image = &plan.Image{Size: b.Symbol.Content.Len}
	if contents := e.firstContents(o); contents != nil {
		b.Image = e.imageOf(o, contents)
	}
	b.Exposed = o.escaped || o.predatesGuess && e.mem.Object(o.tag) == nil
	b.Static = e.mem.Object(o.tag) == nil && !o.predatesGuess || b.Allocator.Family == engine.Collected // its free, if any, has been folded
	e.plan.Blocks = append(e.plan.Blocks, b)
}

func (e *evaluator) finishVariable(o *object, isInvariant bool) {
	d := &plan.Datum{Global: o.global}
	contents, original := e.firstContents(o), o.original
	if initial := e.initial[o.tag]; initial != nil && contents != nil {
		contents, original = contents.Over(initial), initial
	}
	// LLVM may read anything from an undefined initializer, even where folded code stored the zeros that it is emitted as.
	if contents != nil && (!contents.Equal(original) || hasUndefined(o.global)) {
		d.Image = e.imageOf(o, contents)
	}
	d.Constant = isInvariant && !o.patched && (d.Image == nil || !slices.ContainsFunc(d.Image.Relocs, func(r plan.Reloc) bool {
		return r.Target.Module == nil && r.Target.Defined
	}))
	if d.Image != nil || d.Constant {
		e.plan.Data = append(e.plan.Data, d)
	}
}

func (e *evaluator) imageOf(o *object, s *memory.Snapshot) *plan.Image {
	image := &plan.Image{Size: s.Size()}
	for offset, data := range s.Data() {
		image.Chunks = append(image.Chunks, plan.Chunk{Offset: offset, Bytes: data})
	}
	cells := 0
	for range s.Tagged() { // counting costs less than growing a long list
		cells++
	}
	image.Relocs = slices.Grow(image.Relocs, cells)
	for cell := range s.Tagged() {
		if r, ok := e.relocation(o, cell); ok {
			image.Relocs = append(image.Relocs, r)
		}
	}
	return image
}

func hasUndefined(g *ir.Global) bool {
	var isUndefined func(ir.Value) bool
	isUndefined = func(v ir.Value) bool {
		aggregate, ok := v.(*ir.Aggregate)
		return ir.IsUndef(v) || ok && slices.ContainsFunc(aggregate.Elems, isUndefined)
	}
	init, err := g.Init()
	return err == nil && isUndefined(init)
}
