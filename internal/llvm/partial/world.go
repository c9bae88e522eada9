package partial

import (
	"slices"
	"strings"
	"unicode"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/memory"
)

// settle draws the conclusions from what kept functions do, once all of it has been noted.
// Each conclusion can bring in more functions.
func (e *evaluator) settle() {
	for {
		switch deferred := e.deferred; {
		case e.wildMemory && e.indirects && !e.world:
			e.exposeWorld()
		case e.wildMemory && e.derefs && e.mayBeVisible():
			e.exposeVisibleData()
		case e.exits && len(deferred) > 0:
			set(e, &e.deferred, nil)
			e.escapeWords(deferred)
		default:
			return
		}
	}
}

// exposeSections accounts for a symbol that the linker or the module's assembly may define, such as
// the bound of a section.
func (e *evaluator) exposeSections() {
	if e.sections {
		return
	}
	set(e, &e.sections, true)
	for _, g := range e.module.Globals {
		if isInNamedSection(g) && e.isVisible(g) {
			e.escapeGlobal(g)
		}
	}
	e.escapeNamedIn(e.module.Asm)
}

func isInNamedSection(g *ir.Global) bool {
	return g.Section != "" && g.Kind == ir.Variable && !strings.HasPrefix(g.Section, ".data") && !strings.HasPrefix(g.Section, ".rodata")
}

// isLibraryVariable reports whether g is a system library's, and leads only to what has escaped.
func (e *evaluator) isLibraryVariable(g *ir.Global) bool {
	model := e.m.ModelOf(g, nil)
	return model != nil && model.Effects.Known
}

// isWildVariable reports whether another module may have put a pointer of its choosing in g.
func (e *evaluator) isWildVariable(g *ir.Global) bool {
	if e.options.Engine.WholeProgram {
		return false
	}
	isOurs := g.Defined && !g.ExternallyInitialized && !g.IsInterposable() && (g.Constant || !g.Linkage.IsODR())
	return !isOurs && e.mayHoldPointer(g.Content) || e.mayHoldOthersPointer(g)
}

// mayHoldOthersPointer reports whether another module's constructor may have left a pointer in one of
// this module's variables, where folded code has not overwritten it.
func (e *evaluator) mayHoldOthersPointer(g *ir.Global) bool {
	if !e.othersComeFirst() || !g.Defined || g == e.unit.variable || !holdsPointers(e.m.Layout, g.Content) || !e.reach.mayChange(g) {
		return false
	}
	const largestSearched = 4 << 10 // bytes
	live, l := e.m.Object(g), e.m.Layout
	o := e.objects[live.Pointer().Tag]
	if o == nil || o.original == nil || live.Size() > largestSearched {
		return true
	}
	now := e.snapshot(o.tag)
	for at := uint64(0); at < now.Size(); at += l.PointerSize() {
		if member := memberAt(l, g.Content, at); member != nil && holdsPointers(l, member) && now.At(at, 1).Kind() == memory.Undefined {
			return true
		}
	}
	return false
}

// throughPointer accounts for an access at a run-time address.
func (e *evaluator) throughPointer(words []engine.Value) {
	if e.isWild(words) && e.mayBeVisible() {
		e.exposeVisibleData()
	}
}

func (e *evaluator) mayBeVisible() bool { return !e.visibleData && !e.world }

func (e *evaluator) exposeVisibleData() {
	set(e, &e.visibleData, true)
	set(e, &e.wildMemory, true)
	e.raise(&e.isLate, e.othersComeFirst())
	for _, g := range e.module.Globals {
		if g.Kind != ir.Function && (e.isVisible(g) || e.reach != nil && e.reach.mayChange(g)) {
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
	e.raise(&e.errnoMoved, true)
	e.raise(&e.isLate, e.othersComeFirst())
	e.m.SetEnvironment(engine.Environment{LocaleUnknown: true, RoundingUnknown: true, Threads: true})
	e.escapeWords(e.visible())
	for _, g := range e.namedByAssembly() {
		e.escapeGlobal(g)
	}
	e.exposeExit()
}

// namedByAssembly returns the globals that the module's assembly names, and those that any may.
func (e *evaluator) namedByAssembly() []*ir.Global {
	named := e.namedIn(e.module.Asm)
	for _, name := range [...]string{"llvm.used", "llvm.compiler.used"} {
		if list := e.module.Lookup(name); list != nil {
			named = append(named, slices.DeleteFunc(slices.Clone(list.Refs()), isStartupTable)...)
		}
	}
	return named
}

// isVisible reports whether code outside the module can find g.
func (e *evaluator) isVisible(g *ir.Global) bool {
	switch {
	case !g.Defined || models.IsMain(e.module, g) || slices.Contains(e.options.Entries, g) || isStartupTable(g):
		return false
	case g.Linkage == ir.Appending || g.Section == "llvm.metadata":
		return false
	case isInNamedSection(g):
		return true // through the symbols that the linker gives a section's bounds
	case g.Linkage.IsLocal():
		return false
	}
	return !e.options.Engine.WholeProgram || e.isSystemHook(g)
}

// isSystemHook reports whether a system library may use g: it stands in for one of the library's
// functions, or has a name that C reserves, such as _write or __io_putchar.
func (e *evaluator) isSystemHook(g *ir.Global) bool {
	isOwn := slices.ContainsFunc([]string{"_Z", "_R", "_start", "_initialize", "__main_"},
		func(prefix string) bool { return strings.HasPrefix(g.Name, prefix) })
	modelOf := e.options.Engine.Models
	return strings.HasPrefix(g.Name, "_") && !isOwn || g.Kind != ir.Variable && modelOf != nil && modelOf(g) != nil
}

// visible returns the addresses of the globals that code outside the module can find.
func (e *evaluator) visible() (addresses []engine.Value) {
	for _, g := range e.module.Globals {
		if e.isVisible(g) {
			addresses = append(addresses, e.m.Object(g).Pointer())
		}
	}
	return addresses
}

// eachRef visits the globals that the definition of a global's object names.
func (e *evaluator) eachRef(tag memory.Tag, visit func(memory.Tag)) {
	if g := e.m.GlobalAt(engine.Value{Tag: tag}); g != nil {
		for _, ref := range g.Refs() {
			visit(e.m.Object(ref).Pointer().Tag)
		}
	}
}

func isStartupTable(g *ir.Global) bool { return strings.HasPrefix(g.Section, ".init_array") }

// escapeNamedIn hands over the globals whose names occur in assembly text.
func (e *evaluator) escapeNamedIn(code string) {
	for _, g := range e.namedIn(code) {
		e.escapeGlobal(g)
	}
}

func (e *evaluator) namedIn(code string) (named []*ir.Global) {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' }
	for word := range strings.FieldsFuncSeq(code, isSeparator) {
		for _, name := range [...]string{word, strings.TrimPrefix(word, "_"), strings.TrimPrefix(word, ".L")} {
			if g := e.module.Lookup(name); g != nil {
				named = append(named, g)
			}
		}
	}
	return named
}
