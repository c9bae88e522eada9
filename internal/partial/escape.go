package partial

import (
	"slices"
	"strings"
	"unicode"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// exposure records what kept code can reach.
type exposure struct {
	escaped  map[*ir.Global]bool // functions that kept code may call at any time, and constants that it may follow
	called   map[*ir.Global]bool // functions that kept code calls
	watched  []*object
	deferred []engine.Value // what the exit handlers will be given

	world       bool // unknown code has run
	visibleData bool // kept code has gone through a pointer that another module supplied
	exits       bool
	errnoMoved  bool
	wildMemory  bool // such a pointer may lie in memory that kept code reads
	derefs      bool // a kept function goes through pointers that it loads
	indirects   bool // or calls through them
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

// storeEscapes accounts for words that kept code puts where it can find them again.
func (e *evaluator) storeEscapes(words []engine.Value) {
	if e.isWild(words) && !e.wildMemory {
		set(e, &e.wildMemory, true)
	}
	e.escapeWords(words)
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
	if g.Kind == ir.Variable && e.isWildVariable(g) && !e.wildMemory {
		set(e, &e.wildMemory, true)
	}
	for _, ref := range g.Refs() {
		next(e.m.Object(ref).Pointer().Tag)
	}
}

// isWildVariable reports whether another module may have put a pointer of its choosing in g.
func (e *evaluator) isWildVariable(g *ir.Global) bool {
	if model := e.m.ModelOf(g, nil); model != nil && model.Effects.Known || e.options.Engine.WholeProgram {
		return false
	}
	isOurs := g.Defined && !g.ExternallyInitialized && !g.Linkage.IsInterposable() && (g.Constant || !g.Linkage.IsODR())
	return !isOurs && e.mayHoldPointer(g.Content)
}

func (e *evaluator) mayHoldPointer(t *ir.Type) bool {
	return t.Kind != ir.FloatKind && (t.Kind != ir.IntKind || t.Bits >= e.m.Layout.PointerBits(0))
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
			if e.isWild(words) && cell.Size >= e.m.Layout.PointerSize() && !e.wildMemory {
				set(e, &e.wildMemory, true)
			}
			if cell.Value.Kind() == memory.Runtime {
				e.tellKeptFor(o.global, e.runtime(cell.Value).cause)
			}
		}
	}
	e.mem.SetAccess(live, memory.Shared)
	set(e, &o.escaped, true)
	set(e, &o.cause, e.cause)
}

// readDeep publishes what words point to and all that it leads to, for code that keeps none of it.
func (e *evaluator) readDeep(words []engine.Value) {
	seen := map[memory.Tag]bool{}
	var work []memory.Tag
	add := func(tag memory.Tag) {
		if !seen[tag] {
			seen[tag], work = true, append(work, tag)
		}
	}
	for e.eachObject(words, add); len(work) > 0; work = work[1:] {
		if !e.isOpen(work[0]) {
			e.escapeWords([]engine.Value{{Tag: work[0]}})
			continue
		}
		e.publish(work[0])
		for cell := range e.snapshot(work[0]).Tagged() {
			e.throughPointer([]engine.Value{cell.Value})
			e.eachObject([]engine.Value{cell.Value}, add)
		}
	}
}

// read publishes an object for kept code that may load the pointers in it.
func (e *evaluator) read(tag memory.Tag) {
	if !e.isOpen(tag) {
		if g := e.m.GlobalAt(engine.Value{Tag: tag}); g != nil && e.mem.Object(tag).Access() != memory.Fixed {
			e.escapeGlobal(g)
		} else if g != nil {
			e.escapeRefs(g)
			e.watch(tag)
		}
		return
	}
	e.publish(tag)
	for cell := range e.snapshot(tag).Tagged() {
		e.storeEscapes([]engine.Value{cell.Value})
	}
}

// watch has an object read now and before each later piece of kept code.
func (e *evaluator) watch(tag memory.Tag) {
	if o := e.object(tag); !o.watched {
		set(e, &o.watched, true)
		push(e, &e.watched, o)
	}
}

// throughPointer accounts for an access at a run-time address.
func (e *evaluator) throughPointer(words []engine.Value) {
	if e.isWild(words) && e.mayBeVisible() {
		e.exposeVisibleData()
	}
}

func (e *evaluator) mayBeVisible() bool { return !e.visibleData && !e.world }

// settle draws the conclusions from what kept functions do, once all of it has been noted.
func (e *evaluator) settle() {
	for i := 0; i < len(e.watched); i++ {
		if tag := e.watched[i].tag; e.m.Environment().Threads {
			e.escapeWords([]engine.Value{{Tag: tag}})
		} else if e.isOpen(tag) {
			e.read(tag)
		}
	}
	if e.wildMemory && e.derefs && e.mayBeVisible() {
		e.exposeVisibleData()
	}
	if e.wildMemory && e.indirects {
		e.exposeWorld()
	}
	if e.exits {
		e.escapeWords(e.deferred)
		set(e, &e.deferred, nil)
	}
}

func (e *evaluator) exposeVisibleData() {
	set(e, &e.visibleData, true)
	set(e, &e.wildMemory, true)
	for _, g := range e.module.Globals {
		if g.Kind != ir.Function && e.isVisible(g) {
			e.escapeGlobal(g)
		}
	}
}

// exposeWorld accounts for unknown code. It may call any function that it can name, now or from a
// thread or signal handler later, and it may exit.
func (e *evaluator) exposeWorld() {
	if e.world {
		return
	}
	set(e, &e.world, true)
	e.moveErrno()
	e.m.SetEnvironment(engine.Environment{LocaleUnknown: true, RoundingUnknown: true, Threads: true})
	for _, g := range e.module.Globals {
		if e.isVisible(g) {
			e.escapeGlobal(g)
		}
	}
	e.escapeNamedIn(e.module.Asm)
	for _, name := range [...]string{"llvm.used", "llvm.compiler.used"} { // assembly may name their members
		if list := e.module.Lookup(name); list != nil {
			for _, g := range slices.DeleteFunc(slices.Clone(list.Refs()), isStartupTable) {
				e.escapeGlobal(g)
			}
		}
	}
	for _, o := range e.watched {
		e.escapeWords([]engine.Value{{Tag: o.tag}})
	}
	e.exposeExit()
}

// isVisible reports whether code outside the module can find g.
func (e *evaluator) isVisible(g *ir.Global) bool {
	switch {
	case !g.Defined || g.Name == "main" || slices.Contains(e.options.Entries, g) || isStartupTable(g):
		return false
	case g.Linkage == ir.Appending || g.Section == "llvm.metadata":
		return false
	case g.Section != "" && g.Kind == ir.Variable && !strings.HasPrefix(g.Section, ".data") && !strings.HasPrefix(g.Section, ".rodata"):
		return true // through the symbols that the linker gives a section's bounds
	case g.Linkage.IsLocal():
		return false
	}
	// A system library calls only what stands in for a function of its own.
	return !e.options.Engine.WholeProgram || g.Kind != ir.Variable && e.options.Engine.Models != nil && e.options.Engine.Models(g) != nil
}

func isStartupTable(g *ir.Global) bool { return strings.HasPrefix(g.Section, ".init_array") }

// escapeNamedIn hands over the globals whose names occur in assembly text.
func (e *evaluator) escapeNamedIn(code string) {
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' }) {
		for _, name := range [...]string{word, strings.TrimPrefix(word, "_"), strings.TrimPrefix(word, ".L")} {
			if g := e.module.Lookup(name); g != nil {
				e.escapeGlobal(g)
			}
		}
	}
}

// exposeExit accounts for code that may run the exit handlers.
func (e *evaluator) exposeExit() {
	if !e.exits {
		set(e, &e.exits, true)
		for _, g := range e.module.Globals {
			if g.Name == "llvm.global_dtors" || strings.HasPrefix(g.Section, ".fini_array") {
				e.escapeRefs(g)
			}
		}
	}
	e.escapeWords(e.deferred)
}

// deferWords records the arguments of an exit handler's registration.
func (e *evaluator) deferWords(words []engine.Value) {
	for _, w := range words {
		if e.exits && e.m.Environment().Threads || w.Kind() != memory.Pointer || w.Tag.Region() == memory.Stack {
			e.storeEscapes([]engine.Value{w})
		} else {
			push(e, &e.deferred, w)
		}
	}
}
