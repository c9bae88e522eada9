package launcher

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// gracePeriod is how long a child may take to obey a signal before it is killed.
const gracePeriod = 2 * time.Second

// An interruption is the signal that ended a context.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string { return i.signal.String() }

// exitCode is what a shell reports for a process that the signal has ended.
func (i interruption) exitCode() int { return 128 + int(i.signal) }

// untilSignal returns a context that ends, with an [interruption] as its cause, at the first signal
// that would end the process. A second one does end it.
func untilSignal(parent context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	for _, s := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		defer signal.Stop(signals)
		select {
		case s := <-signals:
			cancel(interruption{s.(syscall.Signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// forwardSignal arranges for cmd to get the signal that ends its context, so that it can remove
// its own temporary files.
func forwardSignal(ctx context.Context, cmd *exec.Cmd) {
	cmd.WaitDelay = gracePeriod
	cmd.Cancel = func() error {
		if i, ok := errors.AsType[interruption](context.Cause(ctx)); ok && cmd.Process.Signal(i.signal) == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}
