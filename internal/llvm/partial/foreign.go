package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/summary"
	"github.com/globalopt/globalopt/memory"
)

// propagate draws the conclusions from what kept functions do, once all of it has been noted.
// Each conclusion can bring in more functions.
func (x *exposure) propagate() {
	for {
		switch deferred := x.deferred; {
		case x.holdsForeignPointers && x.callsIndirectly && !x.ranUnknownCode:
			x.runUnknownCode()
		case x.holdsForeignPointers && x.dereferences && x.mayBeVisible():
			x.exposeVisibleData()
		case x.exits && len(deferred) > 0:
			set(x.mem, &x.deferred, nil)
			x.escapeWords(deferred)
		default:
			return
		}
	}
}

// exposeSections accounts for a symbol that the linker or the module's assembly may define, such as
// the bound of a section.
func (x *exposure) exposeSections() {
	if x.sections {
		return
	}
	set(x.mem, &x.sections, true)
	for _, g := range x.module.Globals {
		if summary.IsInNamedSection(g) && x.analysis.IsVisible(g) {
			x.escapeGlobal(g)
		}
	}
	x.escapeNamedIn(x.module.Asm)
}

// mayHoldForeignPointer reports whether another module may have put a pointer of its choosing in g.
func (x *exposure) mayHoldForeignPointer(g *ir.Global) bool {
	if x.options.Engine.WholeProgram {
		return false
	}
	isOurs := g.Defined && !g.ExternallyInitialized && !g.IsInterposable() && (g.Constant || !g.Linkage.IsODR())
	return !isOurs && x.mayHoldPointer(g.Content) || x.mayHoldEarlierPointer(g)
}

// mayHoldEarlierPointer reports whether another module's constructor may have left a pointer in one of
// this module's variables, where folded code has not overwritten it.
func (x *exposure) mayHoldEarlierPointer(g *ir.Global) bool {
	if !x.outside.comesFirst() || !g.Defined || g == x.unit.variable || !holdsPointers(x.m.Layout, g.Content) || !x.outside.reach.MayChange(g) {
		return false
	}
	const largestSearched = 4 << 10 // bytes
	live, l := x.m.Object(g), x.m.Layout
	o := x.objects.byTag.get(live.Pointer().Tag)
	if o == nil || o.original == nil || live.Size() > largestSearched {
		return true
	}
	now := x.objects.snapshot(o.tag)
	for at := uint64(0); at < now.Size(); at += l.PointerSize() {
		if member := memberAt(l, g.Content, at); member != nil && holdsPointers(l, member) && now.At(at, 1).Kind() == memory.Undefined {
			return true
		}
	}
	return false
}

// throughPointer accounts for an access at a run-time address.
func (x *exposure) throughPointer(words []engine.Value) {
	if x.operands.mayBeForeign(words) && x.mayBeVisible() {
		x.exposeVisibleData()
	}
}

func (x *exposure) mayBeVisible() bool { return !x.visibleData && !x.ranUnknownCode }

func (x *exposure) exposeVisibleData() {
	set(x.mem, &x.visibleData, true)
	set(x.mem, &x.holdsForeignPointers, true)
	x.raise(&x.outside.isLate, x.outside.comesFirst())
	for _, g := range x.module.Globals {
		if g.Kind != ir.Function && (x.analysis.IsVisible(g) || x.outside.reach != nil && x.outside.reach.MayChange(g)) {
			x.escapeGlobal(g)
		}
	}
}

// runUnknownCode accounts for unknown code. It may call any function that it can name, now or from a
// thread or signal handler later, and it may exit.
func (x *exposure) runUnknownCode() {
	if x.ranUnknownCode {
		return
	}
	set(x.mem, &x.ranUnknownCode, true)
	x.wake()
	x.raise(&x.publisher.errnoMoved, true)
	x.raise(&x.outside.isLate, x.outside.comesFirst())
	x.m.SetEnvironment(engine.Environment{LocaleUnknown: true, RoundingUnknown: true, Threads: true})
	x.escapeWords(x.visible())
	for _, g := range x.analysis.NamedByAssembly() {
		x.escapeGlobal(g)
	}
	x.exposeExit()
}

// visible returns the addresses of the globals that code outside the module can find.
func (x *exposure) visible() (addresses []engine.Value) {
	for _, g := range x.module.Globals {
		if x.analysis.IsVisible(g) {
			addresses = append(addresses, x.m.Object(g).Pointer())
		}
	}
	return addresses
}

// escapeNamedIn hands over the globals whose names occur in assembly text.
func (x *exposure) escapeNamedIn(code string) {
	for _, g := range x.analysis.NamedIn(code) {
		x.escapeGlobal(g)
	}
}
