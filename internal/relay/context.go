package relay

import (
	"context"
	"errors"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// gracePeriod is how long a command may take to obey a signal before it is killed.
const gracePeriod = 2 * time.Second

// A signalError is the signal that ended a context.
type signalError struct{ signal syscall.Signal }

func (e signalError) Error() string { return e.signal.String() }

// UntilSignal returns a context that ends at the first signal that would end the process.
// A second one does end it.
func UntilSignal(parent context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := catchSignals()
	go func() {
		defer signal.Stop(signals)
		select {
		case s := <-signals:
			cancel(signalError{s.(syscall.Signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// SignalCode returns the exit code that a shell gives for the signal that ended a context of
// [UntilSignal], and false if none did.
func SignalCode(ctx context.Context) (int, bool) {
	e, ok := errors.AsType[signalError](context.Cause(ctx))
	return signalCode(e.signal), ok
}

// RunUntil is cmd.Run for a command that [exec.CommandContext] made with ctx. The command gets the
// signal that ends ctx, so that it can remove its own temporary files.
func RunUntil(ctx context.Context, cmd *exec.Cmd) error {
	cmd.WaitDelay = gracePeriod
	cmd.Cancel = func() error {
		if e, ok := errors.AsType[signalError](context.Cause(ctx)); ok && cmd.Process.Signal(e.signal) == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
	defer bind(cmd)()
	return cmd.Run()
}
