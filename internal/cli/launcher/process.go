package launcher

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/globalopt/globalopt/internal/relay"
)

// maxCommandLine is how many bytes of arguments every system takes. Windows allows the fewest.
const maxCommandLine = 30_000

// A process is a command to run.
type process struct {
	args  []string
	env   []string // nil for this process's
	stdin []byte   // for capture
}

// An outcome is what a process left behind.
type outcome struct {
	stdout, stderr []byte
	code           int
}

// show passes on what the process printed. A failure there has nowhere to be reported.
func (o outcome) show() {
	_, _ = os.Stdout.Write(o.stdout)
	_, _ = os.Stderr.Write(o.stderr)
}

// add appends what a later process printed.
func (o *outcome) add(later outcome) {
	*o = outcome{append(o.stdout, later.stdout...), append(o.stderr, later.stderr...), later.code}
}

// run runs the process on the standard streams.
func (p process) run(ctx context.Context) (int, error) {
	cmd := exec.CommandContext(ctx, p.args[0], p.args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.env, os.Stdin, os.Stdout, os.Stderr
	return wait(ctx, cmd)
}

// capture runs the process and collects its output.
func (p process) capture(ctx context.Context) (_ outcome, err error) {
	args := p.args[1:]
	if len(join(args)) > maxCommandLine {
		var name string
		if name, err = writeResponseFile(args); err != nil {
			return outcome{}, err
		}
		defer func() { err = errors.Join(err, os.Remove(name)) }()
		args = []string{"@" + name}
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.args[0], args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.env, bytes.NewReader(p.stdin), &stdout, &stderr
	code, err := wait(ctx, cmd)
	return outcome{stdout.Bytes(), stderr.Bytes(), code}, err
}

func writeResponseFile(args []string) (string, error) {
	f, err := os.CreateTemp("", "globalopt-*.rsp")
	if err != nil {
		return "", err
	}
	_, err = f.WriteString(join(args))
	return f.Name(), errors.Join(err, f.Close())
}

// wait runs cmd and returns its exit code as a shell would. The error is for one that cannot start,
// or is the context's.
func wait(ctx context.Context, cmd *exec.Cmd) (int, error) {
	err := relay.RunUntil(ctx, cmd)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if cmd.ProcessState == nil {
		return 0, cannotRun(cmd.Args[0], err)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return relay.ExitCode(exit), nil
	}
	return 0, nil
}

func cannotRun(program string, err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		err = inner // the outer error names the program once more
	}
	return fmt.Errorf("cannot run %s: %w", program, err)
}
