package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// effectsOf bounds what a call to a function outside the module does, or reports false.
func (e *evaluator) effectsOf(g *ir.Global, site *ir.Inst) (engine.Effects, bool) {
	if g == nil || e.isOwnCode(g) {
		return engine.Effects{}, false
	}
	if model := e.m.ModelOf(g, site); model != nil && model.Effects.Known {
		return model.Effects, true
	}
	bound := g.Attrs.Memory
	if site != nil {
		bound |= site.CallAttrs().Memory
	}
	if strings.HasPrefix(g.Name, "llvm.") { // a target's own may write the floating-point control word
		return engine.Effects{Known: true, Rounding: bound&ir.OnlyReads == 0 && !isPortableIntrinsic(g.Name)}, true
	}
	return engine.Effects{Known: true}, bound&ir.OnlyArgMem != 0 && bound&ir.OnlyReads != 0
}

// isOwnCode reports whether the effects of a call to g are those of its body in the module.
func (e *evaluator) isOwnCode(g *ir.Global) bool {
	model := e.m.ModelOf(g, nil)
	return g.Defined && g.Module == e.module && (model == nil || !model.Effects.Known)
}

// mayBeReplaced reports whether the linker or the loader may pick other code for a defined function.
func (e *evaluator) mayBeReplaced(g *ir.Global) bool {
	return !e.m.HasBody(g) && e.m.ModelOf(g, nil) == nil
}

func isPortableIntrinsic(name string) bool {
	return !slices.ContainsFunc([]string{"rounding", "fpenv", "fpmode", "mxcsr", "xrstor", "fpscr", "fpcr", "write_register", "mtfs", "setrnd", "sfpc"},
		func(part string) bool { return strings.Contains(name, part) })
}

// callsOutside accounts for a call to a function that the module does not define, its arguments apart.
// It reports whether the call may run other modules' exit handlers.
func (e *evaluator) callsOutside(g *ir.Global, site *ir.Inst) (exits bool) {
	effects, known := e.effectsOf(g, site)
	if !known {
		e.exposeWorld()
		return false
	}
	env := e.m.Environment()
	e.m.SetEnvironment(engine.Environment{
		LocaleUnknown:   env.LocaleUnknown || effects.Locale,
		RoundingUnknown: env.RoundingUnknown || effects.Rounding,
		Threads:         env.Threads || effects.Threads,
	})
	if effects.Exits {
		e.exposeExit()
	}
	switch model := e.m.ModelOf(g, site); {
	case strings.HasPrefix(g.Name, "llvm."):
	case model == nil || !model.Effects.Known: // only its attributes bound it, and it may return any address
		e.raise(&e.wildMemory, g.Content.Kind == ir.FuncKind && e.mayHoldPointer(g.Content.Elem))
	default:
		e.callsLibrary(g, effects)
	}
	return effects.Exits && !e.world && !e.options.Engine.WholeProgram
}

func (e *evaluator) callsLibrary(g *ir.Global, effects engine.Effects) {
	isStreamSetup := setsUpStreams(g)
	e.raise(&e.yields, e.reach != nil && !e.yields && yieldsToOthers(g))
	e.raise(&e.errnoMoved, letter(effects, 0) != 'd' && !isStreamSetup)
	takesPointers := slices.ContainsFunc(g.Content.Fields, func(t *ir.Type) bool { return t.Kind == ir.PointerKind })
	follows := takesPointers && !handlesBytes(g.Name) && (effects.Args == "" || strings.ContainsAny(effects.Args, "eR"))
	e.raise(&e.derefs, follows)
	e.raise(&e.indirects, follows)
	for _, allocator := range e.ownAllocators() {
		if !strings.HasPrefix(allocator.Name, "_Z") || strings.HasPrefix(g.Name, "_Z") && !isStreamSetup {
			e.escapeGlobal(allocator)
		}
	}
}

func setsUpStreams(g *ir.Global) bool {
	return g != nil && strings.HasPrefix(g.Name, "_ZNSt8ios_base4Init")
}

// handlesBytes reports whether a library function neither follows nor calls the pointers that it finds.
func handlesBytes(name string) bool {
	return isAllocatorName(name) || slices.ContainsFunc([]string{"mem", "str", "stp", "wcs", "wmem"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// ownAllocators returns the functions that the program supplies for a library to call.
func (e *evaluator) ownAllocators() []*ir.Global {
	if e.allocators == nil {
		e.allocators = []*ir.Global{}
		for _, g := range e.module.Globals {
			if g.Defined && g.Kind != ir.Variable && !g.Linkage.IsLocal() && isAllocatorName(g.Name) {
				e.allocators = append(e.allocators, g)
			}
		}
	}
	return e.allocators
}

func isAllocatorName(name string) bool {
	switch name {
	case "malloc", "calloc", "realloc", "free", "aligned_alloc", "memalign", "posix_memalign", "_sbrk", "sbrk", "_write", "_read":
		return true
	}
	isOperator := len(name) > 4 && slices.Contains([]string{"_Znw", "_Zna", "_Zdl", "_Zda"}, name[:4])
	return isOperator && !strings.HasSuffix(name, "mPv") && !strings.HasSuffix(name, "PvS_") ||
		strings.Contains(name, "__rust_") && strings.HasSuffix(name, "alloc")
}
