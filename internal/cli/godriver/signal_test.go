//go:build unix

package godriver_test

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

// waiter stands for the go command or one of its tools. It writes its output if it outlives its input.
const waiter = `#!/bin/sh
if [ "$1" = env ]; then echo '{"GOVERSION": "go1.26.0"}'; exit; fi
echo started
read -r line
echo output
`

func TestSignalReachesChild(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"go": waiter, "compile": waiter, "link": waiter} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	signals := []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT}
	if runtime.GOOS == "linux" {
		signals = append(signals, syscall.SIGKILL)
	}
	for name, args := range map[string][]string{
		"driver":   {"go", "build"},
		"compiler": {"go", "toolexec", filepath.Join(dir, "compile")},
		"linker":   {"go", "toolexec", filepath.Join(dir, "link"), "main.a"},
	} {
		for _, s := range signals {
			t.Run(name+"/"+s.String(), func(t *testing.T) {
				if signal.Ignored(s) {
					t.Skip("the test was started with this signal ignored")
				}
				cmd := exec.Command("globalopt", args...)
				cmd.Env = append(os.Environ(), "PATH="+dir)
				if rest := interrupt(t, cmd, s); rest != "" {
					t.Errorf("after the signal the child wrote %q", rest)
				}
				if code := cmd.ProcessState.ExitCode(); s != syscall.SIGKILL && code != 128+int(s) {
					t.Errorf("exit code %d, want %d", code, 128+int(s))
				}
			})
		}
	}
}

// interrupt signals a command once its child has started, and ends the input once the command has
// ended. It returns what is written after that.
func interrupt(t *testing.T, cmd *exec.Cmd, s os.Signal) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	stdin, feed, err := os.Pipe()
	check(err)
	drain, stdout, err := os.Pipe()
	check(err)
	cmd.Stdin, cmd.Stdout = stdin, stdout
	check(cmd.Start())
	check(errors.Join(stdin.Close(), stdout.Close()))
	output := bufio.NewReader(drain)
	_, err = output.ReadString('\n')
	check(err)
	check(cmd.Process.Signal(s))
	if cmd.Wait() == nil {
		t.Error("the command succeeded")
	}
	check(feed.Close())
	rest, err := io.ReadAll(output)
	check(errors.Join(err, drain.Close()))
	return string(rest)
}
