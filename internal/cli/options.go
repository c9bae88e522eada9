package cli

import (
	"context"
	"fmt"
	"path"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/cli/quantity"
)

// options are the flags of every command that folds.
type options struct {
	globalopt.Options
	libraries       []string
	maxGrowth       uint64
	trace           bool
	requireAll      bool
	requireFirstUse bool // implies requireAll
	report          string
	profile         string
}

func (o *options) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	addChoice(cmd, &o.Heap, globalopt.HeapStatic, "heap", "rebuild", "static", "how heap blocks that outlive start-up are kept")
	addMath(cmd, &o.Math, globalopt.MathRounded)
	flags.BoolVar(&o.WholeProgram, "whole-program", false, "the module is all of the program but for system libraries")
	flags.BoolVar(&o.RunsFirst, "runs-first", false, "no other module's constructor runs before this module's")
	flags.BoolVar(&o.StrictOrder, "strict-order", false, "fold only what no other module can reach, even before it is initialized")
	flags.BoolVar(&o.NoExit, "no-exit", false, "the program never exits, so drop exit handlers")
	flags.BoolVar(&o.NoFirstUse, "no-first-use", false, "leave local statics, call_once and LazyLock to be computed on first use")
	flags.StringArrayVar(&o.Entries, "entry", nil, "also fold the initializer function `NAME` (repeatable)")
	flags.StringArrayVar(&o.Keep, "keep", nil, "leave alone the variables and functions that match `PATTERN` (repeatable)")
	flags.StringArrayVar(&o.libraries, "with", nil, "take the bodies of declared functions from `FILE` (repeatable)")
	addBudgets(flags, &o.MaxSteps, &o.MaxMemory, globalopt.DefaultMaxSteps, globalopt.DefaultMaxMemory)
	flags.Var(quantity.Bytes(&o.maxGrowth), "max-growth", "bytes of data that one constructor may add (default in proportion to its steps)")
	addNoMachineCode(flags, &o.NoMachineCode)
	flags.BoolVar(&o.requireAll, "require-all", false, "exit 1 if any start-up work is left")
	flags.BoolFunc("require-first-use", "like --require-all, and also if a first use cannot be folded", func(text string) (err error) {
		o.requireFirstUse, err = strconv.ParseBool(text)
		o.requireAll = o.requireAll || o.requireFirstUse
		return err
	})
	flags.StringVar(&o.report, "report", "", "write the report to `FILE`: JSON, or a page if it ends in .html")
	flags.StringVar(&o.profile, "profile", "", "write a pprof profile of the evaluated steps to `FILE`")
	addTrace(flags, &o.trace)
}

// check finds the mistakes that no single flag's parser sees.
func (o *options) check() error {
	for _, pattern := range o.Keep {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("--keep %q: %w", pattern, err)
		}
	}
	return nil
}

// forLibrary completes the options, with the files of --with.
func (o *options) forLibrary(ctx context.Context) (globalopt.Options, error) {
	settings := o.Options
	if settings.MaxGrowth = int64(o.maxGrowth); o.maxGrowth == quantity.Unlimited {
		settings.MaxGrowth = -1
	}
	for _, path := range o.libraries {
		library, err := read(ctx, path)
		if err != nil {
			return settings, err
		}
		settings.Libraries = append(settings.Libraries, library.source())
	}
	return settings, nil
}

func addMath[T comparable](cmd *cobra.Command, math *T, rounded T) {
	addChoice(cmd, math, rounded, "math", "keep", "rounded", "leave sin, exp, pow and their kin to libm, or fold them correctly rounded")
}

func addTrace(flags *pflag.FlagSet, trace *bool) {
	flags.BoolVar(trace, "trace", false, "print each block and instruction with its value to standard error")
}

func addNoMachineCode(flags *pflag.FlagSet, off *bool) {
	flags.BoolVar(off, "no-machine-code", false, "evaluate without generating machine code: slower, with the same result")
}

// addBudgets registers the budgets. A default of 0 leaves the choice to the evaluator.
func addBudgets(flags *pflag.FlagSet, steps, memory *uint64, defaultSteps, defaultMemory uint64) {
	*steps, *memory = defaultSteps, defaultMemory
	flags.Var(quantity.Count(steps), "max-steps", "instructions to evaluate; takes k, M and G, or unlimited")
	flags.Var(quantity.Bytes(memory), "max-memory", "bytes of memory to evaluate with; takes k, M and G, or unlimited")
}

// A choice is a flag with two values, of which the default is its type's zero.
type choice[T comparable] struct {
	value   *T
	other   T
	off, on string
}

func addChoice[T comparable](cmd *cobra.Command, value *T, other T, name, off, on, usage string) {
	cmd.Flags().Var(&choice[T]{value, other, off, on}, name, usage)
	// This fails only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions([]string{off, on}, cobra.ShellCompDirectiveNoFileComp))
}

func (c *choice[T]) Type() string { return c.off + "|" + c.on }

func (c *choice[T]) String() string {
	if *c.value == c.other {
		return c.on
	}
	return c.off
}

func (c *choice[T]) Set(text string) error {
	var zero T
	switch text {
	case c.off:
		*c.value = zero
	case c.on:
		*c.value = c.other
	default:
		return fmt.Errorf("choose %s or %s", c.off, c.on)
	}
	return nil
}
