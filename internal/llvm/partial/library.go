package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/internal/models/intrinsic"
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
	if strings.HasPrefix(g.Name, "llvm.") {
		return intrinsic.DefaultEffects(g.Name, bound), true
	}
	return engine.Effects{Known: true}, bound&ir.OnlyArgMem != 0 && bound&ir.OnlyReads != 0
}

// calleeEffects returns the effects of the function that an instruction calls by name, or the zero Effects.
func (e *evaluator) calleeEffects(in *ir.Inst) (effects engine.Effects) {
	if in.Op.IsCall() {
		effects, _ = e.effectsOf(directCallee(in), in)
	}
	return effects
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
	e.raise(&e.yields, e.reach != nil && effects.Yields)
	e.raise(&e.errnoMoved, !effects.RegistersExitHandler() && !effects.SetsUpStreams)
	takesPointers := slices.ContainsFunc(g.Content.Fields, func(t *ir.Type) bool { return t.Kind == ir.PointerKind })
	follows := takesPointers && !effects.BytesOnly && effects.Args.Include(engine.Escapes, engine.ReadsDeep)
	e.raise(&e.derefs, follows)
	e.raise(&e.indirects, follows)
	for _, allocator := range e.ownAllocators() {
		if _, byOperatorNew := models.IsCalledByLibraries(allocator); !byOperatorNew || effects.CallsOperatorNew {
			e.escapeGlobal(allocator)
		}
	}
}

// ownAllocators returns the functions that the program supplies for a library to call.
func (e *evaluator) ownAllocators() []*ir.Global {
	if e.allocators == nil {
		e.allocators = []*ir.Global{}
		for _, g := range e.module.Globals {
			if called, _ := models.IsCalledByLibraries(g); called {
				e.allocators = append(e.allocators, g)
			}
		}
	}
	return e.allocators
}
