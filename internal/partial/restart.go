package partial

import (
	"maps"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/plan"
	"github.com/globalopt/globalopt/memory"
)

// A restart asks for the whole module to be evaluated again, with options that it amends.
// Each takes something away, so there is an end to them.
type restart func(*Options)

func (restart) Error() string { return "evaluation must start over" }

var withoutLibraries restart = func(o *Options) { o.Engine.Libraries = nil }

// withoutModel leaves calls to g for run time, since kept code cannot be given its model's state.
func withoutModel(g *ir.Global) restart {
	return func(o *Options) {
		models := o.Engine.Models
		o.Engine.Models = func(other *ir.Global) *engine.Model {
			model := models(other)
			if model != nil && other.Name == g.Name {
				return &engine.Model{Effects: model.Effects}
			}
			return model
		}
	}
}

// checkEntries starts over if kept code calls an entry whose body is about to be replaced.
func (e *evaluator) checkEntries() error {
	for _, c := range e.plan.Constructors {
		if c.Origin == plan.Entry && c.Guard == nil && c.Outcome != plan.Kept && e.called[c.Func] {
			return restart(func(o *Options) {
				keep := map[*ir.Global]*engine.Refusal{
					c.Func: engine.Refuse(engine.SharedState, "start-up code calls the entry @%s too", c.Func.Name),
				}
				maps.Copy(keep, o.Keep)
				o.Keep = keep
			})
		}
	}
	return nil
}

// haltEarlier turns a refusal to write the images into a restart that folds half as far.
func (e *evaluator) haltEarlier(err error) error {
	refusal, last := asRefusal(err), -1
	for i, c := range e.plan.Constructors {
		if c.Outcome != plan.Kept {
			last = i
		}
	}
	if refusal == nil || last < 0 {
		return err
	}
	return restart(func(o *Options) { o.halt = halt{after: (last + 1) / 2, why: refusal} })
}

// checkFirstUses starts over if a local static that another module can reach was folded in part.
// Such a variable exists so that any constructor may be the first to use it, which it cannot be if
// the guard's data says that the work has begun and our residual code has yet to finish it.
func (e *evaluator) checkFirstUses() error {
	halfDone := map[memory.Tag]*ir.Global{}
	for _, o := range e.named {
		if o.original != nil && o.global.Linkage.IsLocal() && strings.HasPrefix(o.global.Name, "_ZGVZ") && e.isHalfDone(o) {
			halfDone[o.tag] = o.global
		}
	}
	if len(halfDone) == 0 {
		return nil
	}
	var guards []*ir.Global
	e.traverse(e.visible(), func(tag memory.Tag, add func(memory.Tag)) {
		if e.eachRef(tag, add); halfDone[tag] != nil && !slices.Contains(e.options.firstUses, halfDone[tag]) {
			guards = append(guards, halfDone[tag])
		}
	})
	if len(guards) == 0 {
		return nil
	}
	return restart(func(o *Options) { o.firstUses = append(o.firstUses, guards...) })
}

func (e *evaluator) isHalfDone(guard *object) bool {
	isPending := guard.image != nil && guard.image.Size() > 1 && !guard.image.At(1, 1).IsNull()
	variable := e.module.Lookup("_Z" + strings.TrimPrefix(guard.global.Name, "_ZGV"))
	if isPending || variable == nil {
		return isPending
	}
	o, story := e.objects[e.m.Object(variable).Pointer().Tag], e.stories.Get(variable)
	return o != nil && (o.patched || story != nil && story.State == plan.VariableKept)
}
