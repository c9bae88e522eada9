package gopass

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/load"
	"github.com/globalopt/globalopt/internal/golang/toolexec"
)

// ErrUnsupported is wrapped by the errors of [Command] and [Analyze] when the build can only be a plain one.
var ErrUnsupported = load.ErrUnsupported

// Command returns the go command for args, such as "build", "-o", "app", with start-up folded in
// every program that it links. globalopt is the path of that executable, which the go command will
// run. The options' flags come before the rest of args. The caller sets the command's input and
// output, and runs it.
func Command(ctx context.Context, globalopt string, options Options, args ...string) (*exec.Cmd, error) {
	if len(args) == 0 {
		return nil, errors.New("no go subcommand is given")
	}
	if err := options.schedule().Check(); err != nil {
		return nil, err
	}
	lead := args[:1+chdirLength(args[1:])] // -C must be the first flag
	rest := slices.Concat(options.Flags, args[len(lead):])
	env, err := options.config().Settings(ctx, lead[1:]...)
	if err != nil {
		return nil, err
	}
	if _, err := env.Target(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Concat(strings.Fields(env.GOFLAGS), rest), isToolexec) {
		return nil, fmt.Errorf("%w: another -toolexec program may change the code", ErrUnsupported)
	}
	tool := append([]string{toolFlag(globalopt)}, toolexec.Options{Options: options.schedule(), RequireAll: options.RequireAll}.Args()...)
	cmd := exec.CommandContext(ctx, "go", slices.Concat(lead, []string{"-toolexec=" + strings.Join(tool, " ")}, rest)...)
	cmd.Dir, cmd.Env = options.Dir, options.Env
	return cmd, nil
}

// toolFlag returns the value of -toolexec that runs an executable of globalopt.
func toolFlag(globalopt string) string {
	quote := `'` // the go command splits the flag's value at spaces, and knows no escapes
	if strings.Contains(globalopt, quote) {
		quote = `"`
	}
	return quote + globalopt + quote + " go toolexec"
}

func flagName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return strings.Replace(name, "--", "-", 1)
}

func isToolexec(arg string) bool { return flagName(arg) == "-toolexec" }

// chdirLength returns how many of the first arguments are a -C flag.
func chdirLength(args []string) int {
	switch {
	case len(args) == 0 || flagName(args[0]) != "-C":
		return 0
	case strings.Contains(args[0], "="):
		return 1
	}
	return min(2, len(args))
}
