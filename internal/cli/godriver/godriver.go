// Package godriver is the `globalopt go` command.
package godriver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/globalopt/globalopt/gopass"
	"github.com/globalopt/globalopt/internal/golang/toolexec"
	"github.com/globalopt/globalopt/internal/relay"
)

const usage = `Usage:
  globalopt go build|run|test|install [FLAG...] [the go command's arguments]
  globalopt go report [FLAG...] [-deps] [-json] [--report FILE] [build flags] [packages]

build, run, test and install are the go command's own, except that package
initializers run at build time and leave their results as data.

  --max-steps N    instructions to evaluate for each initializer (default 3G)
  --max-memory N   bytes of memory to evaluate with (default 2G)
  --keep PATTERN   leave alone the variables and functions that match (repeatable)
  --no-first-use   leave what a sync.Once guards to be computed on first use
  --require-all    exit 1 if an initializer of the main module is left; for report,
                   one that it lists

report lists each initializer as folded, or as kept and why, and ranks what is left.
  -deps           also list those of imported packages, the standard library included
  -json           print the list as JSON
  --report FILE   write the full report as JSON, or as a page if FILE ends in .html
`

// Main runs the command with the arguments that follow "go", and returns its exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		_, _ = io.WriteString(stderr, usage)
		return 2
	}
	var err error
	switch verb := args[0]; {
	case verb == "build" || verb == "run" || verb == "test" || verb == "install":
		err = runGo(ctx, args, stdin, stdout, stderr)
	case verb == "report":
		err = runReport(ctx, args[1:], stdout)
	case verb == "toolexec":
		err = runTool(ctx, args[1:], stdin, stdout, stderr)
	case isHelp(verb) || verb == "help":
		_, err = io.WriteString(stdout, usage)
	default:
		err = fmt.Errorf("unknown subcommand %q\n\n%s", verb, usage)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return relay.ExitCode(exit)
	} else if err != nil {
		_, _ = fmt.Fprintln(stderr, "globalopt go:", strings.TrimSpace(err.Error()))
		if errors.Is(err, toolexec.ErrUnmet) {
			return 1
		}
		return 2
	}
	return 0
}

func runTool(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	tool, err := toolexec.Parse(args)
	if err != nil {
		return err
	}
	tool.Stdin, tool.Stdout, tool.Stderr = stdin, stdout, stderr
	return tool.Run(ctx)
}

func isHelp(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

func runGo(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var options gopass.Options
	rest, err := takeFlags(args[1:], &options)
	if err != nil {
		return err
	}
	args = append(args[:1:1], rest...)
	cmd, err := gopass.Command(ctx, self, options, args...)
	if errors.Is(err, gopass.ErrUnsupported) {
		if options.RequireAll {
			return fmt.Errorf("%w: %w", toolexec.ErrUnmet, err)
		}
		_, _ = fmt.Fprintln(stderr, "globalopt:", err)
		cmd = exec.CommandContext(ctx, "go", args...)
	} else if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := relay.Run(cmd); cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return err
	}
	return nil
}
