// Package launcher runs a clang command with folding between the front end and the optimizer.
//
// The front end emits IR with LLVM's passes switched off, and the back end compiles the folded IR,
// so code is optimized and instrumented once. Both are the command that clang's driver would have
// run, with another input or output. They work in a scratch folder whose name cannot reach the
// object, and the object takes its place in one step, once it is known to be the final one.
//
// A command that names several files, or that links, is run job by job as the driver lists them. Under
// -flto the link folds the program once more, as a whole.
//
// Whenever anything is unusual, the user's own command runs and has the last word.
package launcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/relay"
)

// FlagsVariable names the environment variable that holds the launcher's flags.
const FlagsVariable = "GLOBALOPT_FLAGS"

// ErrRejected, from [Config.Fold], fails the compile. Its cause has been shown.
var ErrRejected = errors.New("the file is rejected")

// A Config says how to fold.
type Config struct {
	// Fold returns a unit's folded IR. After any error but [ErrRejected], the original is compiled.
	Fold func(context.Context, Unit) ([]byte, error)
	// FoldProgram is Fold for the merged bitcode of a link, which it never rejects.
	FoldProgram func(context.Context, Program) ([]byte, error)
	// Record is told of an object or a program just before it appears. With a failure, it is not
	// made from what Fold returned, and Fold may not have been called. That can follow a call without
	// one, if the folded output could not be written.
	Record func(ctx context.Context, object string, failure error) error
	// Forget takes back what Record was told of an output.
	Forget func(output string) error

	FoldAll    bool     // call Fold even for a file that is known to have no constructors
	Collects   bool     // every output needs its report, so none may come from a cache
	RequireAll bool     // fail a compile that cannot be folded
	Verbose    bool     // warn of a compile that passes through
	Flags      []string // the launcher's flags, for a cache's key or another machine
	Inputs     []string // the files that they name
	Color      bool     // standard error shows colours
}

// A Unit is one source file on its way to an object file.
type Unit struct {
	Source, Object string
	IR             []byte
	stages         *stages
}

// FusesAnywhere reports whether the back end fuses multiplications and additions whatever the IR says.
func (u Unit) FusesAnywhere() bool { return slices.Contains(u.stages.cc1, "-ffp-contract=fast") }

// IsBitcode reports whether the object is left for a link to optimize.
func (u Unit) IsBitcode() bool { return ltoMode(u.stages.cc1) != noLTO }

// UsesMusl reports whether the C library's headers are musl's. Wrappers such as musl-clang supply
// them and leave the triple at the system's, which names glibc.
func (u Unit) UsesMusl() bool {
	flags := u.stages.cc1
	for i, flag := range flags[:len(flags)-1] {
		if (flag == "-I" || strings.HasSuffix(flag, "-isystem")) && isRegularFile(filepath.Join(flags[i+1], "bits", "alltypes.h")) {
			return true
		}
	}
	return false
}

// Run runs a compiler command and returns its exit code.
func Run(ctx context.Context, command []string, config Config) (int, error) {
	if wrapped, ok := wrap(ctx, command, config); ok {
		return wrapped.passThrough()
	}
	original := process{args: command}
	// An obstacle that nobody asks about needs no further look.
	isAskedAbout := config.Verbose || config.RequireAll || config.FoldAll
	var work func(context.Context) (int, error)
	if c := parseCompile(command); c != nil && (c.obstacle == "" || isAskedAbout) {
		work = (&build{stages: stages{compile: c}, Config: config, original: original, name: c.object}).run
	} else if b := parseBatch(command); b != nil && (b.obstacle == "" || isAskedAbout) {
		b.Config, work = config, b.run
	} else {
		if programName(command[0]) == "rustc" {
			fmt.Fprintln(os.Stderr, "globalopt: warning: rustc runs as it is; to fold a Rust program, use globalopt cargo build")
		}
		return original.passThrough()
	}
	ctx, stop := relay.UntilSignal(ctx)
	defer stop()
	code, err := work(ctx)
	if signalled, ok := relay.SignalCode(ctx); ok {
		return signalled, nil
	}
	return code, err
}

// colored makes a command, whose diagnostics will be captured, write them as it would to the terminal.
func (c *Config) colored(command []string) []string {
	if !c.Color {
		return command
	}
	return slices.Insert(slices.Clone(command), 1, "-fcolor-diagnostics")
}
