package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models"
)

// callsOutside accounts for a call to a function that the module does not define, its arguments apart.
// It reports whether the call may run other modules' exit handlers.
func (x *exposure) callsOutside(g *ir.Global, site *ir.Inst) (exits bool) {
	effects, known := x.analysis.EffectsOf(g, site)
	if !known {
		x.runUnknownCode()
		return false
	}
	env := x.m.Environment()
	x.m.SetEnvironment(engine.Environment{
		LocaleUnknown:   env.LocaleUnknown || effects.Locale,
		RoundingUnknown: env.RoundingUnknown || effects.Rounding,
		Threads:         env.Threads || effects.Threads,
	})
	if effects.Threads || effects.Yields {
		x.wake()
	}
	if effects.Exits {
		x.exposeExit()
	}
	switch model := x.m.ModelOf(g, site); {
	case strings.HasPrefix(g.Name, "llvm."):
		if followsPointers(g, effects) && effects.Bounds == nil {
			x.wake()
		}
	case model == nil || !model.Effects.Known: // only its attributes bound it, and it may return any address
		x.raise(&x.holdsForeignPointers, g.Content.Kind == ir.FuncKind && x.mayHoldPointer(g.Content.Elem))
	default:
		x.callsLibrary(g, effects)
	}
	return effects.Exits && !x.ranUnknownCode && !x.options.Engine.WholeProgram
}

func (x *exposure) callsLibrary(g *ir.Global, effects engine.Effects) {
	x.raise(&x.yields, x.outside.reach != nil && effects.Yields)
	x.raise(&x.publisher.errnoMoved, !effects.RegistersExitHandler() && !effects.SetsUpStreams)
	follows := followsPointers(g, effects)
	x.raise(&x.dereferences, follows)
	if follows && !effects.CallsNothing {
		x.raise(&x.callsIndirectly, true)
		x.wake()
	}
	for _, allocator := range x.analysis.OwnAllocators() {
		if _, byOperatorNew := models.IsCalledByLibraries(allocator); !byOperatorNew || effects.CallsOperatorNew {
			x.wake()
			x.escapeGlobal(allocator)
		}
	}
}

func followsPointers(g *ir.Global, effects engine.Effects) bool {
	takesPointers := slices.ContainsFunc(g.Content.Fields, func(t *ir.Type) bool { return t.Kind == ir.PointerKind })
	return takesPointers && !effects.BytesOnly && effects.Args.Include(engine.Escapes, engine.ReadsDeep)
}
