// Package toolchain finds and runs the installed LLVM tools.
//
// Neither IR nor bitcode is readable by an older LLVM than the one that wrote it, so tools of the
// release that produced a module are preferred.
package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os/exec"
	"strconv"
	"strings"
)

// The releases whose versioned names, such as llvm-as-19, are looked for.
const oldestRelease, newestRelease = 14, 40

// candidates yields the installed copies of a tool, best first: that of the release, the one
// without a version, then the others from the newest down. A release of 0 is unknown.
func candidates(tool string, release int) iter.Seq[string] {
	names := []string{tool + "-" + strconv.Itoa(release), tool}
	for r := newestRelease; r >= oldestRelease; r-- {
		if r != release {
			names = append(names, tool+"-"+strconv.Itoa(r))
		}
	}
	return func(yield func(string) bool) {
		for _, name := range names {
			if path, err := exec.LookPath(name); err == nil && !yield(path) {
				return
			}
		}
	}
}

// Run runs the first copy of a tool that accepts the input, and returns its output and its path.
func Run(ctx context.Context, tool string, release int, input []byte, args ...string) ([]byte, string, error) {
	var first error
	for path := range candidates(tool, release) {
		output, err := Filter(ctx, path, input, args...)
		if err == nil || ctx.Err() != nil {
			return output, path, err
		}
		if first == nil {
			first = err
		}
	}
	if first == nil {
		first = fmt.Errorf("%s is not in PATH; install it, or add LLVM's bin directory to PATH", tool)
	}
	return nil, "", first
}

// Filter runs a program on input and returns its output. An error includes its diagnostics.
func Filter(ctx context.Context, path string, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && stderr.Len() > 0:
		return nil, fmt.Errorf("%s failed: %s", path, strings.TrimSpace(stderr.String()))
	case err != nil:
		return nil, fmt.Errorf("%s failed: %w", path, err)
	}
	return output, nil
}

// Release returns the major version of the LLVM that wrote a module, or 0 if it does not say.
func Release(module []byte) int {
	if IsBitcode(module) {
		return leadingNumber([]byte(strings.TrimPrefix(producer(module), "LLVM")))
	}
	const ident = "clang version "
	if at := bytes.LastIndex(module, []byte(ident)); at >= 0 {
		return leadingNumber(module[at+len(ident):])
	}
	return 0
}

func leadingNumber(text []byte) int {
	digits, _, _ := bytes.Cut(text[:min(len(text), 4)], []byte("."))
	n, _ := strconv.Atoi(string(digits)) // anything else is 0
	return n
}
