package mangled

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
)

// WithEffects adds to a library's models the effects that show in a function's mangled name.
// They are the same in every C++ library, and in Rust's under its older mangling.
func WithEffects(models engine.Models) engine.Models {
	return func(g *ir.Global) *engine.Model {
		model := models(g)
		if model == nil || !model.Effects.Known || g.Kind == ir.Variable || !strings.HasPrefix(g.Name, "_Z") {
			return model
		}
		effects := &model.Effects
		effects.CallsOperatorNew = !effects.SetsUpStreams
		effects.CopiesPointers = containsAny(g.Name, "mem", "copy", "write")
		effects.Yields = containsAny(symbol.Short(g.Name),
			"ostream", "istream", "operator<<", "operator>>", "endl", "flush", "getline", // any module may replace a stream's buffer
			"thread", "mutex", "condition_variable", "futex")
		return model
	}
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
