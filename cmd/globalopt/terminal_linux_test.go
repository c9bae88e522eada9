package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal starts the command with its output on a new terminal, and returns the other end.
func onTerminal(t *testing.T, cmd *exec.Cmd, env ...string) io.Reader {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	t.Cleanup(func() { check(screen.Close()) })
	check(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	check(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	cmd.Env = append(append(os.Environ(), "TERM=xterm", "NO_COLOR="), env...)
	cmd.Stdout, cmd.Stderr = terminal, terminal
	check(cmd.Start())
	check(terminal.Close())
	return screen
}

func TestColorOnATerminal(t *testing.T) {
	for setting, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		cmd := exec.Command("globalopt", "explain", filepath.Join(root, "examples/tables/tables.ll"))
		shown, _ := io.ReadAll(onTerminal(t, cmd, setting)) // a terminal ends with an error
		if err := cmd.Wait(); err != nil || strings.Contains(string(shown), "\x1b[32mfolded") != want {
			t.Errorf("with %s: %v, %q", setting, err, shown)
		}
	}
}

func TestProgressThenInterrupt(t *testing.T) {
	const endless = `@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @spin, ptr null }]
define void @spin() {
  br label %again
again:
  br label %again
}`
	dir := t.TempDir()
	path := filepath.Join(dir, "spin.ll")
	if err := os.WriteFile(path, []byte(endless), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "globalopt", "--max-steps=100G", "-w", path)
	screen := bufio.NewScanner(onTerminal(t, cmd))
	screen.Split(bufio.ScanWords)
	for screen.Text() != "spin" {
		if !screen.Scan() {
			t.Fatal("no progress was shown")
		}
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v, want exit code 130", err)
	}
	text, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); string(text) != endless || len(entries) != 1 {
		t.Errorf("the folder has %d files, and the module is now %q", len(entries), text)
	}
}
