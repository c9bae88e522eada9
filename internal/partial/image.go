package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/plan"
	"github.com/globalopt/globalopt/memory"
)

// home returns the first constructor that was evaluated and is sure to run. Work that belongs to no
// particular moment goes there, ahead of all that could observe it.
func (e *evaluator) home() *plan.Constructor {
	for _, c := range e.plan.Constructors {
		if c.Outcome != plan.Kept && (c.Key == nil || e.options.Engine.WholeProgram) {
			return c
		}
	}
	return nil
}

// finish turns memory into the plan's images.
func (e *evaluator) finish() {
	e.attempt = newAttempt(&plan.Constructor{})
	e.cause = engine.Refuse(engine.NeedsAddress, "a variable is left with an address that an initializer cannot hold")
	home, constant := e.home(), map[*ir.Global]bool{}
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
			e.finishBlock(o, home)
		case o.global != nil && !guards[o.global]:
			e.finishVariable(o, constant[o.global])
		}
	}
	if len(e.code) > 0 {
		e.prepend(home)
	}
	slices.SortFunc(e.plan.Data, func(a, b *plan.Datum) int { return a.Global.Index - b.Global.Index })
}

// firstContents returns what an object holds before start-up, or nil if that is what the module says.
func (e *evaluator) firstContents(o *object) *memory.Snapshot {
	if o.synced != nil || !e.isOpen(o.tag) || o.block == nil && o.original == nil {
		return o.image
	}
	final := e.snapshot(o.tag)
	e.patch(o, final)
	return final
}

func (e *evaluator) finishBlock(o *object, home *plan.Constructor) {
	b := o.block
	b.Image = &plan.Image{Size: b.Symbol.Content.Len}
	if contents := e.firstContents(o); contents != nil {
		b.Image = e.imageOf(o, contents)
	}
	if b.Home == nil {
		b.Home = home
	}
	b.Exposed = o.escaped
	b.Static = e.mem.Object(o.tag) == nil || b.Allocator.Family == engine.Collected // its free, if any, has been folded
	e.plan.Blocks = append(e.plan.Blocks, b)
}

func (e *evaluator) finishVariable(o *object, isInvariant bool) {
	d := &plan.Datum{Global: o.global}
	if contents := e.firstContents(o); contents != nil && !contents.Equal(o.original) {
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
