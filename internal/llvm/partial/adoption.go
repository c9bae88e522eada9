package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// An adoption is a set of objects that become early together. What their pointers lead to comes
// within other modules' reach with them, so it must be whole too.
type adoption struct {
	*units
	seen    map[memory.Tag]bool
	members []*object
}

// admit adds an object that the unit wrote, and reports whether it may be early.
func (a *adoption) admit(o *object) bool {
	if a.guess.isActive || a.ctor.Use != nil || !a.isSetOutright(o) {
		return false
	}
	if a.seen == nil {
		a.seen = map[memory.Tag]bool{}
	}
	// A block stays data if it is never freed, which can only be shown for a private variable.
	blocksAreData := a.options.Blocks == AllStatic ||
		a.options.Blocks == MaybeStatic && !a.unit.hasHandler && (o.global == nil || o.global.Linkage.IsLocal())
	work := []*object{o}
	add := func(tag memory.Tag) {
		if !a.seen[tag] && a.isHidden(tag) {
			a.seen[tag], work = true, append(work, a.objects.of(tag))
		}
	}
	for a.seen[o.tag] = true; len(work) > 0; work = work[1:] {
		next := work[0]
		if next.block != nil && !blocksAreData && next.block.Allocator.Family != engine.Collected || !a.isWhole(next, add) {
			return false
		}
		if next != o && a.options.adoptsNothing && a.comdat == nil && (next.global == nil || next.global.Kind == ir.Variable && !next.global.Constant) {
			return false
		}
		a.members = append(a.members, next)
	}
	return true
}

// isSetOutright reports whether the language lets an object hold its value from the start.
func (a *adoption) isSetOutright(o *object) bool {
	if o.global != nil && (o.global == a.unit.variable || a.comdat != nil) {
		return true
	}
	// LLVM allows it for any store. A setter shows that the program counts on their order all the same.
	return !a.options.FromSource && (o.global == nil || !a.outside.reach.HasSetter(o.global))
}

// isHidden reports whether other modules can get at an object only through a pointer that folded code made.
func (a *adoption) isHidden(tag memory.Tag) bool {
	if o := a.objects.byTag.get(tag); a.mem.Object(tag) == nil || o != nil && o.isAdopted {
		return false
	}
	if g := a.m.GlobalAt(engine.Value{Tag: tag}); g != nil {
		return a.comdat == nil && g.Defined && g.Module == a.module && !a.outside.reach.IsReachable(g)
	}
	return tag.Region() == memory.Heap
}

// isWhole reports whether an initializer can hold all of an object, and visits what it leads to.
func (a *adoption) isWhole(o *object, visit func(memory.Tag)) bool {
	if o.global != nil {
		a.objects.eachRef(o.tag, visit)
		if o.global.Kind != ir.Variable || o.global.Constant {
			return true
		}
	}
	if !a.objects.isOpen(o.tag) || o.patched || o.synced != nil && !a.objects.snapshot(o.tag).Equal(o.synced) {
		return false
	}
	if o.global != nil && o.original == nil {
		return true
	}
	for cell := range a.objects.snapshot(o.tag).Tagged() {
		if _, ok := a.objects.relocation(o, cell); !ok {
			return false
		}
		a.operands.eachObject([]engine.Value{cell.Value}, visit)
	}
	return true
}

// complete lets the members' initializers hold what they hold now.
func (a *adoption) complete() {
	for _, o := range a.members {
		if !a.outside.isObservable(o) && a.comdat == nil {
			set(a.mem, &o.isAdopted, true)
		}
		if o.block != nil {
			set(a.mem, &o.block.Early, true)
		}
		if o.synced == nil && (o.block != nil || o.original != nil) {
			set(a.mem, &o.early, a.objects.snapshot(o.tag))
			a.mem.Watch(a.mem.Object(o.tag))
		}
	}
}
