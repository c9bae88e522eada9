package libm

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// toNearest is FE_TONEAREST in every C library for the targets of LLVM.
const toNearest = 0

// environment finds a function of <fenv.h>. Exception flags are not tracked, so all that read or
// write them stay.
func environment(name string) *engine.Model {
	switch name {
	case "fegetround":
		return &engine.Model{Effects: lanewise.Pure, Eval: func(c *engine.Call) {
			c.NeedRoundingMode()
			c.ReturnInt(toNearest)
		}}
	case "fesetround":
		effects := lanewise.Pure
		effects.Rounding = true
		return &engine.Model{Effects: effects, Eval: setRounding}
	case "fesetenv", "feupdateenv", "fesetmode":
		return &engine.Model{Effects: engine.Effects{Known: true, Args: engine.Uses{engine.Reads}, Rounding: true}}
	case "fegetenv", "feholdexcept", "fegetmode", "fegetexceptflag", "fesetexceptflag":
		return &engine.Model{Effects: engine.Effects{Known: true, Args: engine.Uses{engine.Writes, engine.Ignores}}}
	case "feclearexcept", "feraiseexcept", "fetestexcept", "fesetexcept", "fegetexcept", "fedisableexcept":
		return &engine.Model{Effects: lanewise.Pure}
	case "feenableexcept": // an inexact result may trap from here on
		return &engine.Model{Effects: engine.Effects{Known: true, Args: engine.AllIgnored, Rounding: true}}
	}
	return nil
}

func setRounding(c *engine.Call) {
	c.NeedRoundingMode()
	if c.Int(0) != toNearest {
		c.Refuse(engine.Rounding, "@%s sets a mode other than to nearest", c.Func.Name)
	}
	c.ReturnInt(0)
}
