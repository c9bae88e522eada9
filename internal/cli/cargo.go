package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/globalopt/globalopt/internal/cli/cargodriver"
	"github.com/globalopt/globalopt/internal/diag/render"
	"github.com/globalopt/globalopt/internal/relay"
	"github.com/globalopt/globalopt/report"
)

func cargoCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "cargo [+TOOLCHAIN] build|run|test|bench|report [flags] [ARG...]",
		Short: "Run cargo with lazy statics computed at build time",
		Long: `build, run, test and bench are cargo's own, except that each program is linked
with fat link-time optimization, and folded on the way. That takes opt and llc
of an LLVM as new as rustc's: rustup component add llvm-tools.

report builds with debug information, and lists each LazyLock, OnceLock and Once
as folded, or as kept and why.

The flags below come before cargo's own arguments.`,
		Example: `  globalopt cargo run --release
  globalopt cargo test --keep 'app::cache::*' --workspace
  globalopt cargo report --report {}.html --release`,
		ValidArgs:             []string{"build", "run", "test", "bench", "report"},
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  func(cmd *cobra.Command, args []string) error { return asExitCode(o.runCargo(cmd, args)) },
	}
	o.registerForCargo(cmd.Flags())
	return cmd
}

// registerForCargo registers the flags that mean something for Rust, and that are not cargo's too.
func (o *options) registerForCargo(flags *pflag.FlagSet) {
	var all cobra.Command
	o.register(&all)
	flags.SortFlags = false
	for _, name := range []string{"math", "no-first-use", "keep", "max-steps", "max-memory", "max-growth", "require-all", "require-first-use", "report"} {
		flags.AddFlag(all.Flags().Lookup(name))
	}
}

// takeFlags reads the flags at the start of args. It returns them, and the arguments after them.
func takeFlags(flags *pflag.FlagSet, args []string) (taken, rest []string, _ error) {
	n := 0
	for ; n < len(args) && strings.HasPrefix(args[n], "--"); n++ {
		name, _, hasValue := strings.Cut(args[n][2:], "=")
		flag := flags.Lookup(name)
		if flag == nil || name == "help" {
			break
		}
		if !hasValue && flag.NoOptDefVal == "" && n+1 < len(args) {
			n++
		}
	}
	return args[:n], args[n:], flags.Parse(args[:n])
}

func (o *options) runCargo(cmd *cobra.Command, args []string) error {
	var toolchain []string
	if len(args) > 0 && strings.HasPrefix(args[0], "+") {
		toolchain, args = args[:1], args[1:]
	}
	switch {
	case len(args) == 0:
		return usageError(cmd, errors.New("cargo needs a subcommand"))
	case args[0] == "-h" || args[0] == "--help" || args[0] == "help":
		return cmd.Help()
	case !slices.Contains(cmd.ValidArgs, args[0]):
		return usageError(cmd, fmt.Errorf("unknown subcommand %q", args[0]))
	}
	flags, rest, err := takeFlags(cmd.Flags(), args[1:])
	if err = errors.Join(err, o.check()); err != nil {
		return usageError(cmd, err)
	}
	build := cargodriver.Build{Flags: flags, IsStrict: o.requireAll}
	switch {
	case args[0] == "report":
		reports, err := build.Reports(cmd.Context(), slices.Concat(toolchain, []string{"build"}, rest))
		if err != nil {
			return err
		}
		return o.showReports(cmd.Context(), reports)
	case o.report != "":
		return usageError(cmd, errors.New("--report goes with cargo report"))
	}
	return build.Run(cmd.Context(), slices.Concat(toolchain, args[:1], rest))
}

func (o *options) showReports(ctx context.Context, reports []*report.Report) error {
	if len(reports) == 0 {
		return errors.New("no program was folded; for a library, pass --tests or --examples")
	}
	if len(reports) > 1 && o.report != "" && o.report != standardStream && !strings.Contains(o.report, placeholder) {
		return fmt.Errorf("there are %d programs; put %s in --report for the name of each", len(reports), placeholder)
	}
	lines := render.SourceLines("", nil)
	for _, r := range reports {
		if o.report != standardStream {
			if _, err := io.WriteString(os.Stdout, styleFor(os.Stdout).Explanation(r, lines)); err != nil {
				return err
			}
		}
		write := func(w io.Writer) error { return render.File(w, o.report, r, lines) }
		if o.report != "" {
			if err := writeFile(ctx, strings.ReplaceAll(o.report, placeholder, r.Input), write); err != nil {
				return err
			}
		}
	}
	return nil
}

// foldRust is the [cargodriver.Folder].
func foldRust(ctx context.Context, flags []string, program string, text []byte) ([]byte, *report.Report, error) {
	var o options
	var set pflag.FlagSet
	o.registerForCargo(&set)
	if err := set.Parse(flags); err != nil {
		return nil, nil, err
	}
	j, err := o.fold(ctx, &input{name: program, raw: text, text: text})
	if err != nil {
		return nil, nil, err
	}
	r := j.report()
	if cargodriver.Tidy(r); j.shortfall(r) != "" {
		explanation := render.Style{}.Explanation(r, render.SourceLines("", nil))
		return nil, r, fmt.Errorf("%w: %s\n%s", cargodriver.ErrRejected, j.shortfall(r), strings.TrimSpace(explanation))
	}
	folded, err := j.folded()
	return folded, r, err
}

// asExitCode passes on the exit code of a command that has failed, and has said why.
func asExitCode(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitCode(relay.ExitCode(exit))
	}
	return err
}
