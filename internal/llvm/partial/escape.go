package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// exposure records what kept code can reach.
type exposure struct {
	escaped  map[*ir.Global]bool // functions that kept code may call at any time, and constants that it may follow
	called   map[*ir.Global]bool // functions that kept code calls
	settled  map[*ir.Global]bool // those of them that read nothing that folded code can still change
	deferred []engine.Value      // what the exit handlers will be given

	world       bool // unknown code has run
	visibleData bool // kept code has gone through a pointer that another module supplied
	sections    bool // or through a symbol that the linker may define
	exits       bool
	looks       int  // how many calls and reads of kept functions have been walked
	reveals     int  // how often other modules' exit handlers were shown memory
	errnoMoved  bool // errno may no longer be the zero that a program starts with
	wildMemory  bool // such a pointer may lie in memory that kept code reads
	derefs      bool // a kept function goes through pointers that it loads
	indirects   bool // or calls through them
	yields      bool // a kept function may let other modules' threads or hooks run
}

// eachObject visits the objects that words may point into, beyond those that have escaped.
func (e *evaluator) eachObject(words []engine.Value, visit func(memory.Tag)) {
	for _, w := range words {
		e.eachPart(w, func(part engine.Value) {
			if part.Kind() != memory.Runtime {
				e.m.Objects(part, visit)
			} else if base := e.runtime(part).base; base != 0 {
				visit(base)
			}
		})
	}
}

func (e *evaluator) isWild(words []engine.Value) (wild bool) {
	for _, w := range words {
		e.eachPart(w, func(part engine.Value) { wild = wild || part.Kind() == memory.Runtime && e.runtime(part).wild })
	}
	return wild
}

// escapeWords hands over what words point to, and all that it leads to.
func (e *evaluator) escapeWords(words []engine.Value) {
	var work []memory.Tag
	add := func(tag memory.Tag) { work = append(work, tag) }
	for e.eachObject(words, add); len(work) > 0; work = work[1:] {
		e.escapeOne(work[0], add)
	}
}

func (e *evaluator) escapeGlobal(g *ir.Global) {
	e.escapeWords([]engine.Value{e.m.Object(g).Pointer()})
}

func (e *evaluator) escapeRefs(g *ir.Global) {
	for _, ref := range g.Refs() {
		e.escapeGlobal(ref)
	}
}

func (e *evaluator) escapeOne(tag memory.Tag, next func(memory.Tag)) {
	live := e.mem.Object(tag)
	if live == nil {
		return
	}
	g, isGlobal := live.Owner.(*ir.Global)
	if label, ok := live.Owner.(engine.Label); ok {
		next(e.m.Object(label.Func).Pointer().Tag)
		return
	}
	if isGlobal && e.escaped[g] || !isGlobal && live.Access() == memory.Shared {
		return
	}
	if isGlobal {
		put(e, e.escaped, g, true)
		e.escapeSymbol(g, next)
	}
	if live.Access() == memory.Open || live.Access() == memory.Fixed && isGlobal && g.Defined {
		e.share(live, next)
	}
}

// escapeSymbol follows what the module says of a global, which saves reading an untouched initializer.
func (e *evaluator) escapeSymbol(g *ir.Global, next func(memory.Tag)) {
	if g.Kind == ir.Function && !e.world {
		e.mayCallBack(g, next)
		return
	}
	if g.Kind == ir.Variable && !e.isLibraryVariable(g) {
		e.raise(&e.wildMemory, e.isWildVariable(g))
		if g.Defined {
			e.noteKeptStore(g)
		}
		if !g.Defined {
			e.exposeSections()
		}
	}
	for _, ref := range g.Refs() {
		next(e.m.Object(ref).Pointer().Tag)
	}
}

// share publishes an object for the last time.
func (e *evaluator) share(live *memory.Object, next func(memory.Tag)) {
	tag := live.Pointer().Tag
	o := e.object(tag)
	if o.global == nil || o.original != nil {
		e.publish(tag)
		for cell := range e.snapshot(tag).Tagged() {
			words := []engine.Value{cell.Value}
			e.eachObject(words, next)
			e.raise(&e.wildMemory, e.isWild(words) && cell.Size >= e.m.Layout.PointerSize())
			if cell.Value.Kind() == memory.Runtime {
				e.tellKeptFor(o.global, e.runtime(cell.Value).cause)
			}
		}
	}
	e.mem.SetAccess(live, memory.Shared)
	set(e, &o.escaped, true)
	set(e, &o.cause, e.cause)
}

// storeEscapes accounts for words that kept code puts where it can find them again.
func (e *evaluator) storeEscapes(words []engine.Value) {
	e.raise(&e.wildMemory, e.isWild(words))
	e.escapeWords(words)
}

func (e *evaluator) mayHoldPointer(t *ir.Type) bool {
	return t.Kind != ir.VoidKind && t.Kind != ir.FloatKind && (t.Kind != ir.IntKind || t.Bits >= e.m.Layout.PointerBits(0))
}

// traverse visits, once each, the objects that words point to and those that visit adds.
func (e *evaluator) traverse(words []engine.Value, visit func(tag memory.Tag, add func(memory.Tag))) {
	seen := map[memory.Tag]bool{}
	var work []memory.Tag
	add := func(tag memory.Tag) {
		if !seen[tag] {
			seen[tag], work = true, append(work, tag)
		}
	}
	for e.eachObject(words, add); len(work) > 0; work = work[1:] {
		visit(work[0], add)
	}
}

// readDeep publishes what words point to and all that it leads to, for code that keeps none of it.
func (e *evaluator) readDeep(words []engine.Value) {
	e.traverse(words, func(tag memory.Tag, add func(memory.Tag)) {
		if !e.isOpen(tag) {
			e.escapeWords([]engine.Value{{Tag: tag}})
			return
		}
		e.publish(tag)
		if g := e.m.GlobalAt(engine.Value{Tag: tag}); g != nil && e.mayHoldOthersPointer(g) && e.mayBeVisible() {
			e.exposeVisibleData()
			return
		}
		for cell := range e.snapshot(tag).Tagged() {
			e.throughPointer([]engine.Value{cell.Value})
			e.eachObject([]engine.Value{cell.Value}, add)
		}
	})
}

// read publishes an object for kept code that may load the pointers in it.
func (e *evaluator) read(tag memory.Tag) {
	switch g := e.m.GlobalAt(engine.Value{Tag: tag}); {
	case e.isOpen(tag):
		e.publish(tag)
		for cell := range e.snapshot(tag).Tagged() {
			e.storeEscapes([]engine.Value{cell.Value})
		}
		if e.mem.Object(tag).IsForgotten() {
			e.raise(&e.wildMemory, e.isWildVariable(g))
			e.escapeRefs(g)
		}
	case g != nil && e.mem.Object(tag).Access() == memory.Fixed:
		e.raise(&e.wildMemory, e.mayHoldOthersPointer(g))
		e.escapeRefs(g)
	case g != nil:
		e.escapeGlobal(g)
	}
}

// readText publishes an object for kept code that takes no pointer from it.
func (e *evaluator) readText(tag memory.Tag) {
	if e.isOpen(tag) {
		e.publish(tag)
	} else if live := e.mem.Object(tag); live != nil && live.Access() == memory.Shared {
		e.read(tag) // the symbol may be another name for something of ours
	}
}
