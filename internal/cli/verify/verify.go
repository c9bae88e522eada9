// Package verify checks a fold against the native run of the original program.
//
// Both programs are linked by the same compiler and run under the same name, so that any difference
// is the fold's or the program's own. A second run of the original tells those two apart.
package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/globalopt/globalopt/internal/cli/toolchain"
)

// A Setup says how to link and run a program.
type Setup struct {
	Compiler  string // if empty, the installed clang++ that suits the module
	LinkFlags []string
	Args      []string
	Stdin     []byte
	Timeout   time.Duration // of one run
}

// A Verdict is the outcome of a comparison.
type Verdict struct {
	Same bool
	Text string
}

// Compare links and runs two modules. It returns an error if the original gives nothing to compare
// with: it does not link, does not end, or behaves differently each time.
func Compare(ctx context.Context, original, folded []byte, setup Setup) (_ Verdict, err error) {
	dir, err := os.MkdirTemp("", "globalopt-verify-")
	if err != nil {
		return Verdict{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	b := bench{Setup: setup, program: filepath.Join(dir, "program.exe")}

	want, err := b.observe(ctx, original)
	if err != nil {
		return Verdict{}, fmt.Errorf("the original program: %w", err)
	}
	got, err := b.observe(ctx, folded)
	switch {
	case ctx.Err() != nil:
		return Verdict{}, ctx.Err()
	case err != nil:
		return Verdict{Text: "only the folded program fails: " + err.Error()}, nil
	case got == want:
		return Verdict{Same: true, Text: fmt.Sprintf("both programs behave alike (%s, %d bytes of output)",
			want.status, len(want.stdout)+len(want.stderr))}, nil
	}
	again, err := b.observe(ctx, original)
	if err != nil {
		return Verdict{}, fmt.Errorf("the original program: %w", err)
	}
	if again != want {
		return Verdict{}, fmt.Errorf("cannot compare, since two runs of the original program differ in %s",
			difference(want, again, "first: ", "second:"))
	}
	return Verdict{Text: "the programs differ in " + difference(want, got, "original:", "folded:  ")}, nil
}

// A behaviour is what a program shows to the outside.
type behaviour struct{ stdout, stderr, status string }

type bench struct {
	Setup
	program string
}

func (b *bench) observe(ctx context.Context, module []byte) (behaviour, error) {
	if err := b.link(ctx, module); err != nil {
		return behaviour{}, err
	}
	run, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(run, b.program, b.Args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(b.Stdin), &stdout, &stderr
	cmd.WaitDelay = time.Second // for children that hold the pipes open
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return behaviour{}, ctx.Err()
	case run.Err() != nil:
		return behaviour{}, fmt.Errorf("it is still running after %s; raise --timeout", b.Timeout)
	case cmd.ProcessState == nil:
		return behaviour{}, fmt.Errorf("it does not run on this machine: %w", err)
	}
	return behaviour{stdout.String(), stderr.String(), cmd.ProcessState.String()}, nil
}

// link builds the program, and settles on a compiler if there is none yet.
func (b *bench) link(ctx context.Context, module []byte) (err error) {
	args := append([]string{"-w", "-o", b.program, "-x", "ir", "-", "-x", "none"}, b.LinkFlags...)
	if b.Compiler == "" {
		_, b.Compiler, err = toolchain.Run(ctx, "clang++", toolchain.Release(module), module, args...)
	} else {
		_, err = toolchain.Filter(ctx, b.Compiler, module, args...)
	}
	return err
}

// difference shows the first thing in which two behaviours differ.
func difference(a, b behaviour, labelA, labelB string) string {
	what, shownA, shownB := "exit status", a.status, b.status
	switch {
	case a.status != b.status:
	case a.stdout != b.stdout:
		what, shownA, shownB = differingLine("standard output", a.stdout, b.stdout)
	default:
		what, shownA, shownB = differingLine("standard error", a.stderr, b.stderr)
	}
	return fmt.Sprintf("%s\n  %s %s\n  %s %s", what, labelA, shownA, labelB, shownB)
}

func differingLine(stream, a, b string) (what, shownA, shownB string) {
	const context = 60 // bytes on either side of the difference
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	start := max(strings.LastIndexByte(a[:same], '\n')+1, same-context)
	show := func(text string) string {
		if start == len(text) {
			return "(no more output)"
		}
		return fmt.Sprintf("%q", strings.SplitAfter(text[start:min(same+context, len(text))], "\n")[0])
	}
	return fmt.Sprintf("%s, line %d", stream, strings.Count(a[:same], "\n")+1), show(a), show(b)
}
