// Package intrinsic models the llvm.* functions that front ends emit for portable code, and the
// va_arg instruction. The engine handles those that concern its own frames.
package intrinsic

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
	"github.com/globalopt/globalopt/internal/models/libm"
	"github.com/globalopt/globalopt/internal/models/varargs"
)

// Models returns the models of the intrinsics. Those that stand for <math.h> follow its options.
func Models(math libm.Options) engine.Models {
	return func(g *ir.Global) *engine.Model {
		if g.Name == "va_arg" && g.Module == nil {
			return &engine.Model{Eval: func(c *engine.Call) { c.Return(varargs.Next(c, c.Arg(0), c.ResultType())...) }}
		}
		name, ok := strings.CutPrefix(g.Name, "llvm.")
		if !ok || g.Kind != ir.Function {
			return nil
		}
		name = strings.TrimPrefix(withoutTypes(name), "experimental.")
		for _, family := range [...]func(string) *engine.Model{memoryModel, maskedModel, vectorModel, hintModel} {
			if model := family(name); model != nil {
				return model
			}
		}
		for _, kernel := range [...]lanewise.Kernel{integerKernel(name), floatKernel(name, math), reductionKernel(name)} {
			if kernel != nil && masks(name) {
				return lanewise.Masking(wellTyped(kernel))
			} else if kernel != nil {
				return lanewise.Model(wellTyped(kernel))
			}
		}
		return nil
	}
}

// withoutTypes drops the parts of a name that spell overloaded types, as in "ctpop.v4i32".
func withoutTypes(name string) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		letters := strings.IndexAny(part, "0123456789")
		if i == 0 || letters < 0 {
			continue
		}
		switch part[:letters] {
		case "i", "f", "bf", "ppcf", "p", "v", "nxv", "a":
			return strings.Join(parts[:i], ".")
		}
	}
	return name
}

// masks reports whether an intrinsic can give defined bits when an operand is undefined.
func masks(name string) bool {
	return slices.ContainsFunc([]string{"fsh", "copysign", "min", "max", ".sat", "reduce", "ptrmask"}, func(part string) bool {
		return strings.Contains(name, part)
	})
}

// wellTyped refuses operands that are not numbers, which no arithmetic intrinsic takes.
func wellTyped(kernel lanewise.Kernel) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		if !l.ArgType(0).Lane().IsScalar() {
			l.Mistyped()
		}
		kernel(l)
	}
}
