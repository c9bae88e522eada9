// Package cli is the globalopt command: flags, files, messages and exit codes.
//
// Results go to standard output and everything else to standard error. A command that fails leaves
// its output files as they were.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/globalopt/globalopt/internal/cli/cargodriver"
	"github.com/globalopt/globalopt/internal/cli/launcher"
	"github.com/globalopt/globalopt/internal/diag/render"
)

// An exitCode is an error whose cause has been shown already.
type exitCode int

// The exit codes, besides 0 and those of programs that a command runs.
const (
	unmet       exitCode = 1 // --require-all, --baseline or verify
	badInput    exitCode = 2 // or bad usage
	interrupted exitCode = 130
)

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

// exitWith passes on the exit code of a program that a command ran.
func exitWith(code int) error {
	if code == 0 {
		return nil
	}
	return exitCode(code)
}

// Main runs the command on the process's standard streams and returns its exit code.
func Main(args []string) int {
	if cargodriver.IsTool(args) {
		return int(conclude(guarded(func() error { return asExitCode(cargodriver.RunTool(context.Background(), args, foldRust)) })))
	}
	if len(args) > 1 && launcher.IsCommand(args[0]) {
		// ccache takes the name of one program as a prefix, without arguments.
		args = append([]string{"cc"}, args...)
	}
	root := foldCommand()
	root.AddCommand(explainCommand(), reportCommand(), verifyCommand(), ccCommand(), goCommand(), cargoCommand(), runCommand(), callCommand())
	root.SetArgs(args)
	root.SetFlagErrorFunc(usageError)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.Version = versionText()
	return int(conclude(guarded(root.Execute)))
}

// guarded turns a panic, which is a bug here and not in the input, into an error that says so.
func guarded(work func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v\n%s\nPlease report this bug with the input, the flags and the version, %s",
				r, debug.Stack(), versionText())
		}
	}()
	return work()
}

// conclude shows err and returns the exit code that it calls for.
func conclude(err error) exitCode {
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return code
	}
	if errors.Is(err, context.Canceled) {
		note("globalopt: interrupted\n")
		return interrupted
	}
	note("globalopt: " + render.PrintableLines(err.Error()) + "\n")
	return badInput
}

// note writes to standard error. A failure there has nowhere to be reported.
func note(text string) { _, _ = io.WriteString(os.Stderr, text) }

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
}

// needArgs accepts at least n arguments and otherwise says what is missing.
func needArgs(n int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < n {
			return usageError(cmd, fmt.Errorf("%s needs %s", cmd.Name(), what))
		}
		return nil
	}
}

// interruptible turns Ctrl-C into the end of a context, for work that has files to clean up.
// Elsewhere the signal just ends the process. So does a second one here.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// version is set when a release is linked.
var version string

func versionText() string {
	v := version
	if info, ok := debug.ReadBuildInfo(); ok && v == "" {
		v = info.Main.Version
	}
	return fmt.Sprintf("%s (%s %s/%s)", v, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
