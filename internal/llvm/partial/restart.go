package partial

import (
	"maps"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A restart asks for the whole module to be evaluated again, with options that it amends.
// Each takes something away, so there is an end to them.
type restart func(*Options)

func (restart) Error() string { return "evaluation must start over" }

var withoutLibraries restart = func(o *Options) { o.Engine.Libraries = nil }

var withoutAdoption restart = func(o *Options) { o.adoptsNothing = true }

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
		if c.Origin == plan.Entry && c.Guard == nil && c.Outcome != plan.Kept && e.exposure.called[c.Func] {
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
