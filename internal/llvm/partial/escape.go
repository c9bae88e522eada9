package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/summary"
	"github.com/globalopt/globalopt/memory"
)

// exposure records what kept code can reach, and hands objects over to run time accordingly.
//
// A pointer is foreign if another module supplied it. It may then point to any variable that
// another module can reach.
type exposure struct {
	*evaluation
	escaped          globalSet      // variables that kept code may hold the address of, and functions that it may call at any time
	called           globalSet      // functions that kept code calls
	readsNothingOpen globalSet      // those of them that read nothing that folded code can still change
	deferred         []engine.Value // what the exit handlers will be given
	handlers         []exitHandler  // those that folded code registers

	dormant      []*ir.Global         // escaped functions that nothing could call at the time
	pointerCalls summary.PointerCalls // how kept code may call those that have escaped

	ranUnknownCode bool
	visibleData    bool // all variables that other modules can reach have escaped
	sections       bool // so have those in named sections
	exits          bool // kept code may run the exit handlers
	walked         int  // how many calls and reads of kept functions have been followed
	lost           int  // how many heap blocks, and changed variables of more than a word, have escaped
	reveals        int  // how often other modules' exit handlers were shown memory

	holdsForeignPointers bool // a foreign pointer may lie in memory that kept code reads
	dereferences         bool // a kept function goes through pointers that it loads
	callsIndirectly      bool // or calls through them
	yields               bool // a kept function may let other modules' threads or hooks run
}

// escapeWords hands over what words point to, and all that it leads to.
func (x *exposure) escapeWords(words []engine.Value) {
	var work []memory.Tag
	add := func(tag memory.Tag) { work = append(work, tag) }
	for x.operands.eachObject(words, add); len(work) > 0; work = work[1:] {
		x.escapeOne(work[0], add)
	}
}

func (x *exposure) escapeGlobal(g *ir.Global) {
	x.escapeWords([]engine.Value{x.m.Object(g).Pointer()})
}

func (x *exposure) escapeRefs(g *ir.Global) {
	for _, ref := range g.Refs() {
		x.escapeGlobal(ref)
	}
}

func (x *exposure) escapeOne(tag memory.Tag, next func(memory.Tag)) {
	live := x.mem.Object(tag)
	if live == nil {
		return
	}
	g, isGlobal := live.Owner.(*ir.Global)
	if label, ok := live.Owner.(engine.Label); ok {
		next(x.m.Object(label.Func).Pointer().Tag)
		return
	}
	if isGlobal && x.escaped[g] || !isGlobal && live.Access() == memory.Shared {
		return
	}
	if isGlobal {
		put(x.mem, x.escaped, g, true)
		x.escapeSymbol(g, next)
	}
	if live.Access() == memory.Open || live.Access() == memory.Fixed && isGlobal && g.Defined {
		x.share(live, next)
	}
}

// escapeSymbol follows what the module says of a global, which saves reading an untouched initializer.
func (x *exposure) escapeSymbol(g *ir.Global, next func(memory.Tag)) {
	if g.Kind == ir.Function && !x.ranUnknownCode {
		x.escapeFunction(g, next)
		return
	}
	if g.Kind == ir.Variable && !x.analysis.IsLibraryVariable(g) {
		x.raise(&x.holdsForeignPointers, x.mayHoldForeignPointer(g))
		if g.Defined {
			x.outside.noteKeptStore(g)
		} else {
			x.exposeSections()
		}
	}
	for _, ref := range g.Refs() {
		next(x.m.Object(ref).Pointer().Tag)
	}
}

// share publishes an object for the last time.
func (x *exposure) share(live *memory.Object, next func(memory.Tag)) {
	tag := live.Pointer().Tag
	x.checkUnlocked(tag)
	o := x.objects.of(tag)
	if o.global == nil || o.original != nil {
		x.publisher.publish(tag)
		for cell := range x.objects.snapshot(tag).Tagged() {
			words := []engine.Value{cell.Value}
			x.operands.eachObject(words, next)
			x.raise(&x.holdsForeignPointers, x.operands.mayBeForeign(words) && cell.Size >= x.m.Layout.PointerSize())
			if cell.Value.Kind() == memory.Runtime {
				x.reporter.recordKeptFor(o.global, x.operands.runtime(cell.Value).cause)
			}
		}
	}
	if live.Access() == memory.Open && (o.block != nil || o.original != nil && live.Size() > x.m.Layout.PointerSize()) {
		set(x.mem, &x.lost, x.lost+1)
	}
	// On a guess, the original code may yet be the one to initialize it.
	x.raise(&o.isFrozen, live.Access() == memory.Open && x.objects.isInvariant(o) && !x.guess.isActive)
	x.mem.SetAccess(live, memory.Shared)
	set(x.mem, &o.escaped, true)
	set(x.mem, &o.cause, x.cause)
}

// reclaim takes back a C++ variable that has escaped before its initializer, when kept code may not
// use it yet. It reports whether it did.
func (x *exposure) reclaim(g *ir.Global) bool {
	live := x.m.Object(g)
	o := x.objects.byTag.get(live.Pointer().Tag)
	if o == nil || !o.escaped || o.original != nil || o.synced != nil || g.Section != "" || g.Linkage.IsODR() {
		return false
	}
	x.mem.SetAccess(live, memory.Open)
	set(x.mem, &o.escaped, false)
	set(x.mem, &o.cause, nil)
	put(x.mem, x.escaped, g, false)
	return true
}

// storeEscapes accounts for words that kept code puts where it can find them again.
func (x *exposure) storeEscapes(words []engine.Value) {
	x.raise(&x.holdsForeignPointers, x.operands.mayBeForeign(words))
	x.escapeWords(words)
}

// readDeep publishes what words point to and all that it leads to, for code that keeps none of it.
func (x *exposure) readDeep(words []engine.Value) {
	x.objects.traverse(words, func(tag memory.Tag, add func(memory.Tag)) {
		if !x.objects.isOpen(tag) {
			x.escapeWords([]engine.Value{{Tag: tag}})
			return
		}
		x.publisher.publish(tag)
		if g := x.m.GlobalAt(engine.Value{Tag: tag}); g != nil && x.mayHoldEarlierPointer(g) && x.mayBeVisible() {
			x.exposeVisibleData()
			return
		}
		for cell := range x.objects.snapshot(tag).Tagged() {
			x.throughPointer([]engine.Value{cell.Value})
			x.operands.eachObject([]engine.Value{cell.Value}, add)
		}
	})
}

// read publishes an object for kept code that may load the pointers in it.
func (x *exposure) read(tag memory.Tag) {
	switch g, o := x.m.GlobalAt(engine.Value{Tag: tag}), x.objects.byTag.get(tag); {
	case o != nil && o.ownAddresses != nil:
		x.escapeWords([]engine.Value{{Tag: tag}})
	case x.objects.isOpen(tag):
		x.publisher.publish(tag)
		x.noteSpans(x.objects.of(tag), []span{{end: x.mem.Object(tag).Size(), kind: summary.Load}})
		for cell := range x.objects.snapshot(tag).Tagged() {
			x.storeEscapes([]engine.Value{cell.Value})
		}
		if x.mem.Object(tag).IsForgotten() {
			x.raise(&x.holdsForeignPointers, x.mayHoldForeignPointer(g))
			x.escapeRefs(g)
		}
	case g != nil && x.mem.Object(tag).Access() == memory.Fixed:
		x.raise(&x.holdsForeignPointers, x.mayHoldEarlierPointer(g))
		x.escapeRefs(g)
	case g != nil:
		x.escapeGlobal(g)
	}
}

// readText publishes an object for kept code that takes no pointer from it.
func (x *exposure) readText(tag memory.Tag) {
	if x.objects.isOpen(tag) {
		x.publisher.publish(tag)
	} else if live := x.mem.Object(tag); live != nil && live.Access() == memory.Shared {
		x.read(tag) // the symbol may be another name for something of ours
	}
}
