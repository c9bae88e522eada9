package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// An imager writes the plan's initializers once all constructors have been evaluated.
type imager struct{ *evaluation }

// finish turns memory into the plan's images.
func (im *imager) finish() {
	im.beginAttempt(&plan.Constructor{})
	im.cause = engine.Refuse(engine.NeedsAddress, "a variable is left with an address that an initializer cannot hold")
	constant := map[*ir.Global]bool{}
	for _, live := range im.m.Invariants() {
		o := im.objects.of(live.Pointer().Tag)
		constant[o.global] = (o.isFrozen || !o.escaped && im.objects.isOpen(o.tag)) && im.mayBeReadOnly(o.global)
	}
	guards := map[*ir.Global]bool{}
	for _, c := range im.plan.Constructors {
		guards[c.Guard] = true
	}
	for i := 0; i < len(im.objects.named); i++ { // an image names further blocks
		switch o := im.objects.named[i]; {
		case o.block != nil:
			im.finishBlock(o)
		case o.global != nil && !guards[o.global]:
			im.finishVariable(o, constant[o.global])
		}
	}
	im.code.appendToLatest()
	slices.SortFunc(im.plan.Data, func(a, b *plan.Datum) int { return a.Global.Index - b.Global.Index })
	if !im.options.forFirstUses { // which run behind their guards
		im.plan.Shielded = im.shielded()
	}
}

// mayBeReadOnly reports whether no code but this module's can come to initialize a variable. A shared
// library with its own definition does, since the loader binds that to ours.
func (im *imager) mayBeReadOnly(g *ir.Global) bool {
	hasLoader := im.outside.reach != nil && im.guesser.probes.Hosted
	switch {
	case g.Section != "":
		return false
	case g.Linkage.IsODR():
		return im.comdats.preset[g] && !im.guesser.probes.Hosted
	}
	return g.Linkage.IsLocal() || !hasLoader
}

// firstContents returns what an object holds before start-up, or nil if that is what the module says.
func (im *imager) firstContents(o *object) *memory.Snapshot {
	if o.synced == nil && im.mem.Object(o.tag) == nil {
		return o.early // an early pointer may still lead to the freed block
	}
	if o.synced != nil || !im.objects.isOpen(o.tag) || o.block == nil && o.original == nil {
		return o.image
	}
	final := im.objects.snapshot(o.tag)
	im.publisher.patch(o, final)
	return final
}

func (im *imager) finishBlock(o *object) {
	b := o.block
	b.Image = &plan.Image{Size: b.Symbol.Content.Len}
	if contents := im.firstContents(o); contents != nil {
		b.Image = im.imageOf(o, contents)
	}
	b.Exposed = o.escaped || o.predatesGuess && im.mem.Object(o.tag) == nil
	b.Static = im.mem.Object(o.tag) == nil && !o.predatesGuess || b.Allocator.Family == engine.Collected // its free, if any, has been folded
	im.plan.Blocks = append(im.plan.Blocks, b)
}

func (im *imager) finishVariable(o *object, isInvariant bool) {
	d := &plan.Datum{Global: o.global}
	im.noteCopied(o)
	contents, original := im.firstContents(o), o.original
	if initial := im.outside.initial[o.tag]; initial != nil && contents != nil {
		contents, original = contents.Over(initial), initial
	}
	// LLVM may read anything from an undefined initializer, even where folded code stored the zeros that it is emitted as.
	if contents != nil && (!contents.Equal(original) || hasUndefined(o.global)) {
		d.Image = im.imageOf(o, contents)
	}
	d.Constant = isInvariant && !o.patched && (d.Image == nil || !leadsToBlock(d.Image))
	if d.Image != nil || d.Constant {
		im.plan.Data = append(im.plan.Data, d)
	}
}

func (im *imager) imageOf(o *object, s *memory.Snapshot) *plan.Image {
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
		if r, ok := im.objects.relocation(o, cell); ok {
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
