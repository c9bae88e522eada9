package summary

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/internal/models/intrinsic"
)

// EffectsOf bounds what a call to a function outside the module does, or reports false.
func (a *Analysis) EffectsOf(g *ir.Global, site *ir.Inst) (engine.Effects, bool) {
	if g == nil || a.IsOwnCode(g) {
		return engine.Effects{}, false
	}
	if model := a.m.ModelOf(g, site); model != nil && model.Effects.Known {
		effects := model.Effects
		effects.Locale = effects.Locale && !endsInNull(site)
		return effects, true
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

func endsInNull(call *ir.Inst) bool {
	if call == nil || len(call.CallArgs()) == 0 {
		return false
	}
	_, isNull := call.CallArgs()[len(call.CallArgs())-1].(*ir.Zero)
	return isNull
}

// CalleeEffects returns the effects of the function that an instruction calls by name, or the zero Effects.
func (a *Analysis) CalleeEffects(in *ir.Inst) (effects engine.Effects) {
	if in.Op.IsCall() {
		effects, _ = a.EffectsOf(in.DirectCallee(), in)
	}
	return effects
}

// IsOwnCode reports whether the effects of a call to g are those of its body in the module.
func (a *Analysis) IsOwnCode(g *ir.Global) bool {
	model := a.m.ModelOf(g, nil)
	return g.Defined && g.Module == a.module && (model == nil || !model.Effects.Known)
}

// mayBeReplaced reports whether the linker or the loader may pick other code for a defined function.
func (a *Analysis) mayBeReplaced(g *ir.Global) bool {
	return !a.m.HasBody(g) && a.m.ModelOf(g, nil) == nil
}

// OwnAllocators returns the functions that the program supplies for a library to call.
func (a *Analysis) OwnAllocators() []*ir.Global {
	if a.allocators == nil {
		a.allocators = []*ir.Global{}
		for _, g := range a.module.Globals {
			if called, _ := models.IsCalledByLibraries(g); called {
				a.allocators = append(a.allocators, g)
			}
		}
	}
	return a.allocators
}

// IsLibraryVariable reports whether g is a system library's, and leads only to what has escaped.
func (a *Analysis) IsLibraryVariable(g *ir.Global) bool {
	model := a.m.ModelOf(g, nil)
	return model != nil && model.Effects.Known
}

// DoesNothing recognizes an empty destructor, optimized or not.
func (a *Analysis) DoesNothing(g *ir.Global) bool {
	if empty, known := a.empty[g]; known || g == nil || g.Kind != ir.Function || !g.Defined || !a.m.HasBody(g) {
		return empty
	}
	body, err := g.Body()
	if err != nil {
		return false
	}
	a.empty[g] = false // if it calls itself
	a.empty[g] = !slices.ContainsFunc(body.Blocks[0].Insts, func(in *ir.Inst) bool {
		switch in.Op {
		case ir.OpRet, ir.OpAlloca, ir.OpGEP, ir.OpBitCast:
			return false
		case ir.OpLoad, ir.OpStore:
			slot, ok := in.Args[engine.AddressOperand(in)].(*ir.Inst)
			return !ok || slot.Op != ir.OpAlloca || in.Flags&ir.Volatile != 0
		case ir.OpCall:
			return !engine.IsHint(in) && !a.DoesNothing(in.DirectCallee())
		}
		return true
	})
	return a.empty[g]
}
