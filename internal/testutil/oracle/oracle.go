// Package oracle finds and runs the independent tools that tests take expected values from.
//
// A missing tool, header or library skips the test on a developer's machine and fails it in CI.
package oracle

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

// llvmVersion is the release that tests use unless they name another.
const llvmVersion = 22

// Missing ends a test that cannot run because something is not installed, and names that.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", what)
	}
	t.Skipf("%s is not installed", what)
}

// Tool returns the path of a program, such as "clang", "llvm-as-14" or "cmake".
// An LLVM tool without a version is of the release that the tests are written against, or a later one.
func Tool(t testing.TB, name string) string {
	t.Helper()
	versioned := name + "-" + strconv.Itoa(llvmVersion)
	if path, err := exec.LookPath(versioned); err == nil {
		return path
	}
	path, err := exec.LookPath(name)
	switch {
	case err != nil:
		Missing(t, name)
	case unversionedLLVM.MatchString(name) && isOlder(path):
		Missing(t, versioned)
	}
	return path
}

var (
	unversionedLLVM = regexp.MustCompile(`^(clang|clang\+\+|opt|llc|lli|ld\.lld|llvm-[a-z]+)$`)
	majorVersion    = regexp.MustCompile(`(?:version|LLD) (\d+)\.`)
)

func isOlder(path string) bool {
	text, _ := exec.Command(path, "--version").Output()
	match := majorVersion.FindSubmatch(text)
	if match == nil {
		return false
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major < llvmVersion
}

// Run runs a tool that must succeed and returns its standard output.
func Run(t testing.TB, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(Tool(t, name), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		skipIfLacking(t, stderr.String(), args)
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
