// Package oracle finds and runs the independent tools that tests take expected values from.
//
// A missing tool skips the test on a developer's machine and fails it in CI.
package oracle

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"testing"
)

// llvmVersion is the release that tests use unless they name another.
const llvmVersion = "22"

// Tool returns the path of a program, such as "clang", "llvm-as-14" or "cmake".
// For an LLVM tool without a version it prefers the release that the tests are written against.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name + "-" + llvmVersion, name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", name)
	}
	t.Skipf("%s is not installed", name)
	return ""
}

// Run runs a tool that must succeed and returns its standard output.
func Run(t testing.TB, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(Tool(t, name), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, &stderr)
	}
	return out
}

// Behaviour is what a program shows to the outside.
type Behaviour struct {
	Stdout   string
	ExitCode int // -1 if a signal ended it
}

// Observe runs a program that may fail.
func Observe(t testing.TB, path string, args ...string) Behaviour {
	t.Helper()
	cmd := exec.Command(path, args...)
	out, err := cmd.Output()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatalf("%s: %v", path, err)
	}
	return Behaviour{Stdout: string(out), ExitCode: cmd.ProcessState.ExitCode()}
}
