package evaluator

import (
	"cmp"
	"context"
	"fmt"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// A Result is the outcome of [Program.Call].
type Result struct {
	// Value is what the function returned.
	Value Value
	// Changed lists the module's variables whose contents differ from their initializers, in the
	// module's order. The heap blocks and string arguments that they or Value lead to follow, under
	// made-up names.
	Changed []Variable
	// Steps counts the instructions evaluated. One on a wide value or on many bytes counts as several.
	Steps uint64
}

// A Variable is a global and its contents, or a function's local value.
type Variable struct {
	Name  string // without the @ or %
	Value Value
}

// Call evaluates the function of a name, without its @, on the module's initializers.
// Constructors do not run. Each argument is [Text], an llir constant, a [Value],
// a [fold.Int] or a [fold.Float].
//
// The function has no outside world: it fails where it would print, or where its result would
// depend on an address. The error is an [*Error], an [*InputError] or the context's.
func (p *Program) Call(ctx context.Context, name string, o Options, args ...fmt.Stringer) (result *Result, err error) {
	err = p.with(func(f *irtext.File) error {
		m := o.newMachine(f.Module)
		m.SetBudget(cmp.Or(o.MaxSteps, engine.DefaultMaxSteps))
		texts := make([]any, len(args))
		for i, arg := range args {
			texts[i] = Text(fmt.Sprint(arg))
		}
		m.Memory.Begin()
		t, words, err := callFunction(ctx, m, name, texts)
		if err != nil {
			return err
		}
		result, err = describe(m, t, words)
		return err
	})
	return result, err
}
