// Package models assembles what is known of the code that a module only declares. Each
// subdirectory models one library.
package models

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/compilerrt"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/goruntime"
	"github.com/globalopt/globalopt/internal/models/intrinsic"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/internal/models/libcxx"
	"github.com/globalopt/globalopt/internal/models/libm"
	"github.com/globalopt/globalopt/internal/models/libstdcxx"
	"github.com/globalopt/globalopt/internal/models/mangled"
	"github.com/globalopt/globalopt/internal/models/rust"
)

// Options are the user's choices that models depend on.
type Options struct {
	// RoundedMath evaluates sin, exp, pow and their kin, correctly rounded.
	RoundedMath bool
}

// ForFolding returns the models for evaluating m's start-up code ahead of time.
func ForFolding(m *ir.Module, o Options) engine.Models {
	return remembered(libc.WithErrnoVariable(m, withLibc(m, libc.Models(m), libm.Options{Rounded: o.RoundedMath})))
}

// remembered asks once for each symbol, however many machines and analyses share the models. A C++
// name takes long to decode.
func remembered(models engine.Models) engine.Models {
	known := map[*ir.Global]*engine.Model{}
	return func(g *ir.Global) *engine.Model {
		if !strings.HasPrefix(g.Name, "_Z") {
			return models(g)
		}
		model, isKnown := known[g]
		if !isKnown {
			model = models(g)
			known[g] = model
		}
		return model
	}
}

// ForRun returns the models for running m as a whole program. There is no run time to leave a
// transcendental to, so they are always evaluated.
func ForRun(m *ir.Module, process *libc.Process) engine.Models {
	return withLibc(m, process.Models(), libm.Options{Rounded: true})
}

func withLibc(m *ir.Module, c engine.Models, math libm.Options) engine.Models {
	return engine.FirstOf(
		intrinsic.Models(math),
		c,
		libm.Models(math),
		compilerrt.Models,
		mangled.WithEffects(cxxabi.Models(m)),
		goruntime.Models(m),
		mangled.WithEffects(engine.FirstOf(libstdcxx.Models(m), libcxx.Models(m), rust.Models(m))),
	)
}
