package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/internal/diag/render"
)

// evaluating holds the flags of run and call.
type evaluating struct {
	evaluator.Options
	trace bool
}

func (e *evaluating) register(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	addBudgets(cmd.Flags(), &e.MaxSteps, &e.MaxMemory, 0, 0)
	addNoMachineCode(cmd.Flags(), &e.NoMachineCode)
	addTrace(cmd.Flags(), &e.trace)
}

// evaluate reads a program and hands it to work.
func (e *evaluating) evaluate(ctx context.Context, path string, work func(*evaluator.Program) error) error {
	in, err := read(ctx, path)
	if err != nil {
		return err
	}
	program, err := evaluator.Parse(in.name, in.text)
	if err != nil {
		return explainSource(err)
	}
	if e.trace {
		trace := startTrace()
		defer trace.stop()
		e.Trace = trace
	}
	return work(program)
}

func runCommand() *cobra.Command {
	var e evaluating
	cmd := &cobra.Command{
		Use:   "run [flags] IN.ll [ARG...]",
		Short: "Interpret a program",
		Long: `run interprets the constructors, main and the exit handlers. The program has the
standard streams and no other file. Undefined behaviour stops it, with the cause
and the call stack. main's result is the exit code.

Flags stand before the module; all that follows it goes to the program.`,
		Example: `  globalopt run hello.ll
  globalopt run --max-steps 1G wc.ll -l < words.txt`,
		Args:                  needArgs(1, "a module"),
		ValidArgsFunction:     completeModules,
		DisableFlagsInUseLine: true,
		RunE:                  e.run,
	}
	cmd.Flags().SetInterspersed(false)
	e.register(cmd)
	return cmd
}

func (e *evaluating) run(cmd *cobra.Command, args []string) error {
	var code int
	err := e.evaluate(cmd.Context(), args[0], func(program *evaluator.Program) (err error) {
		process := evaluator.Process{Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
		code, err = program.Run(cmd.Context(), process, e.Options)
		return err
	})
	if err != nil {
		return stopped(err, code)
	}
	return exitWith(code)
}

// stopped shows why an evaluation did not reach its end. Bad input is left to the caller.
func stopped(err error, code int) error {
	stop, ok := errors.AsType[*evaluator.Error](err)
	if !ok {
		return err
	}
	note(render.PrintableLines(strings.TrimSuffix(stop.Report(), "\n")) + "\n")
	return exitCode(max(code, 1))
}

func callCommand() *cobra.Command {
	var e evaluating
	cmd := &cobra.Command{
		Use:   "call IN.ll FUNC [ARG...]",
		Short: "Evaluate one function on constants",
		Long: `call evaluates a function and prints its result as an LLVM constant, then each
global that changed. An argument is an LLVM constant, with or without its type.
The exit code is 1 if the function cannot be evaluated.`,
		Example: `  globalopt call prog.ll fib 30
  globalopt call prog.ll scale "double 0.5" -3`,
		ValidArgsFunction:  completeModules,
		DisableFlagParsing: true, // or -3 would be a flag
		RunE:               e.call,
	}
	addMath(cmd, &e.RoundedMath, true)
	e.register(cmd)
	return cmd
}

func (e *evaluating) call(cmd *cobra.Command, args []string) error {
	args, err := parseAroundNumbers(cmd.Flags(), args)
	if err != nil {
		return usageError(cmd, err)
	}
	if cmd.Flags().Changed("help") {
		return cmd.Help()
	}
	if err := needArgs(2, "a module and a function")(cmd, args); err != nil {
		return err
	}
	var constants []fmt.Stringer
	for _, arg := range args[2:] {
		constants = append(constants, evaluator.Text(arg))
	}
	var result *evaluator.Result
	err = e.evaluate(cmd.Context(), args[0], func(program *evaluator.Program) (err error) {
		result, err = program.Call(cmd.Context(), strings.TrimPrefix(args[1], "@"), e.Options, constants...)
		return err
	})
	if err != nil {
		return stopped(err, 1)
	}
	text := result.Value.String() + "\n"
	for _, v := range result.Changed {
		text += fmt.Sprintf("@%s = %s\n", render.Printable(v.Name), v.Value)
	}
	_, err = os.Stdout.WriteString(text)
	return err
}

// parseAroundNumbers parses flags and returns the other arguments, negative numbers among them.
func parseAroundNumbers(flags *pflag.FlagSet, args []string) (operands []string, err error) {
	start := 0
	for i := 0; i <= len(args); i++ {
		if i < len(args) && !isNegativeNumber(args[i]) {
			continue
		}
		if err := flags.Parse(args[start:i]); err != nil {
			return nil, err
		}
		if i > start { // with nothing to parse, Args is stale
			operands = append(operands, flags.Args()...)
		}
		operands, start = append(operands, args[i:min(i+1, len(args))]...), i+1
	}
	return operands, nil
}

func isNegativeNumber(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && (arg[1] == '.' || '0' <= arg[1] && arg[1] <= '9')
}
