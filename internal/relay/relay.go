// Package relay runs a command in the stead of this process: a signal that would end this process
// goes to the command, which therefore cannot run on, unseen, and write its output later.
//
// [Run] is for a command that decides for itself what a signal means. [UntilSignal] and [RunUntil]
// are for work of several steps, which ends at the first signal.
package relay

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// An interruption is the failure of a command to which a signal was passed on.
type interruption struct{ error }

func (i interruption) Unwrap() error { return i.error }

// WasInterrupted reports whether an error of [Run] came after a signal, so that the work must not be tried again.
func WasInterrupted(err error) bool {
	_, ok := errors.AsType[interruption](err)
	return ok
}

// catchSignals returns a channel of the signals that would end this process.
func catchSignals() chan os.Signal {
	signals := make(chan os.Signal, 4)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) { // as under nohup; the command then ignores it too
			signal.Notify(signals, s)
		}
	}
	return signals
}

// Run is cmd.Run, with signals passed on.
func Run(cmd *exec.Cmd) error {
	signals := catchSignals()
	defer signal.Stop(signals)
	defer bind(cmd)()
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for interrupted := false; ; {
		select {
		case s := <-signals:
			// This fails if the command has ended, and on Windows, where the console tells it.
			_ = cmd.Process.Signal(s)
			interrupted = true
		case err := <-done:
			if err != nil && (interrupted || len(signals) > 0) {
				return interruption{err}
			}
			return err
		}
	}
}

// ExitCode returns the code of a command that failed, or the one that a shell gives for its signal.
func ExitCode(exit *exec.ExitError) int {
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalCode(status.Signal())
	}
	return max(exit.ExitCode(), 1)
}

func signalCode(s syscall.Signal) int { return 128 + int(s) }
