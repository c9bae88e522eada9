// Package launcher runs a clang command with folding between the front end and the optimizer.
//
// The first stage emits IR with LLVM's passes switched off, and the second compiles the folded IR
// with the user's flags, so code is optimized and instrumented once. IR travels through pipes: no
// temporary name can reach the object, and a call depends on nothing but its arguments.
//
// Whenever anything is unusual, the user's own command runs and has the last word.
package launcher

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/globalopt/globalopt/internal/render"
)

// FlagsVariable names the environment variable that holds the launcher's flags.
const FlagsVariable = "GLOBALOPT_FLAGS"

// ErrRejected, from [Config.Fold], fails the compile. Its cause has been shown.
var ErrRejected = errors.New("the file is rejected")

// A Config says how to fold.
type Config struct {
	// Fold returns a unit's folded IR. After any error but [ErrRejected], the original is compiled.
	Fold    func(context.Context, Unit) ([]byte, error)
	FoldAll bool     // call Fold even for a C file without constructors
	Verbose bool     // warn of a compile that passes through
	Flags   []string // the launcher's flags, for a cache's key or another machine
	Inputs  []string // the files that they name
	Color   bool     // standard error shows colours
}

// A Unit is one source file on its way to an object file.
type Unit struct {
	Source, Object string
	IR             []byte
	compile        *compile
}

// Run runs a compiler command and returns its exit code.
func Run(ctx context.Context, command []string, config Config) (int, error) {
	if wrapped, ok := wrap(ctx, command, config); ok {
		return wrapped.passThrough()
	}
	original := process{args: command}
	c := parseCompile(command)
	if c == nil || c.obstacle != "" && !config.Verbose {
		return original.passThrough()
	}
	b := build{compile: c, Config: config, original: original}
	switch {
	case c.obstacle != "":
		return b.fallBack(ctx, errors.New(c.obstacle))
	case c.rarelyHasConstructors() && !config.FoldAll:
		return b.objectFirst(ctx)
	}
	return b.irFirst(ctx)
}

// A build is one compile in progress.
type build struct {
	*compile
	Config
	original process
	compiled bool // the original has run, so its diagnostics are out and its object is there
}

// objectFirst runs the user's command, and does no more if the object has no constructors.
func (b *build) objectFirst(ctx context.Context) (int, error) {
	if code, err := b.runOriginal(ctx); code != 0 || err != nil {
		return code, err
	}
	if object, err := os.ReadFile(b.object); err == nil && !mayHaveConstructors(object) {
		return 0, nil
	}
	return b.irFirst(ctx)
}

func (b *build) irFirst(ctx context.Context) (int, error) {
	front, err := b.frontEnd(b.Color).capture(ctx)
	switch {
	case err != nil:
		return 0, err
	case front.code != 0 && !b.compiled && blamesSource(front.stderr):
		b.show(front.stderr)
		return front.code, b.removeObject()
	case front.code != 0:
		// Perhaps the flags that ask for IR do not go with the user's.
		return b.fallBack(ctx, fmt.Errorf("the compiler does not emit IR: %s", firstLine(front.stderr)))
	}
	folded, err := b.fold(ctx, front.stdout)
	switch {
	case errors.Is(err, ErrRejected):
		b.show(front.stderr)
		return 1, b.removeObject()
	case err != nil:
		return b.fallBack(ctx, err)
	case b.compiled && bytes.Equal(folded, front.stdout):
		return 0, nil
	}
	return b.finish(ctx, folded, front.stderr)
}

// fold turns a panic into an error, so that a bug here does not stop a build.
func (b *build) fold(ctx context.Context, ir []byte) (folded []byte, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v; please report it with the preprocessed source", r)
		}
	}()
	return b.Fold(ctx, Unit{Source: b.source, Object: b.object, IR: ir, compile: b.compile})
}

// finish compiles the folded IR to the object.
func (b *build) finish(ctx context.Context, folded, diagnostics []byte) (int, error) {
	back, err := b.backEnd(folded).capture(ctx)
	switch {
	case err != nil:
		return 0, err
	case back.code != 0:
		return b.fallBackAgain(ctx, fmt.Errorf("the folded IR does not compile: %s", firstLine(back.stderr)))
	case b.compiled || onlyRepeats(back.stderr, diagnostics):
		b.show(diagnostics)
		return 0, nil
	}
	// Without the source, the back end's warnings lack their places. The original has them.
	if code, err := b.runOriginal(ctx); code != 0 || err != nil {
		return code, err
	}
	return b.finish(ctx, folded, nil)
}

// fallBack leaves the original's object in place, and warns unless the original fails too.
func (b *build) fallBack(ctx context.Context, cause error) (int, error) {
	if !b.compiled {
		if code, err := b.runOriginal(ctx); code != 0 || err != nil {
			return code, err
		}
	}
	warning := fmt.Sprintf("globalopt: warning: %s is compiled without folding: %v\n", b.source, cause)
	_, err := os.Stderr.WriteString(render.PrintableLines(warning))
	return 0, err
}

// fallBackAgain is fallBack after the second stage has failed, and removed any object.
func (b *build) fallBackAgain(ctx context.Context, cause error) (int, error) {
	if b.compiled {
		if again, err := b.original.capture(ctx); again.code != 0 || err != nil {
			return again.code, err
		}
	}
	return b.fallBack(ctx, cause)
}

func (b *build) runOriginal(ctx context.Context) (int, error) {
	b.compiled = true
	return b.original.run(ctx)
}

// show prints the front end's diagnostics, unless the original has printed them already.
func (b *build) show(diagnostics []byte) {
	if !b.compiled {
		_, _ = os.Stderr.Write(diagnostics) // a failure there has nowhere to be reported
	}
}

// removeObject does as clang does after an error, so that no stale object looks up to date.
func (b *build) removeObject() error {
	if !isRegularFile(b.object) {
		return nil
	}
	return os.Remove(b.object)
}

// blamesSource reports whether diagnostics end in clang's count of errors in the program.
func blamesSource(diagnostics []byte) bool {
	diagnostics = bytes.TrimSpace(diagnostics)
	return bytes.HasSuffix(diagnostics, []byte("error generated.")) || bytes.HasSuffix(diagnostics, []byte("errors generated."))
}

// onlyRepeats reports whether the back end said nothing new, as when both stages warn of one flag.
func onlyRepeats(back, front []byte) bool {
	for line := range bytes.Lines(back) {
		if !bytes.Contains(front, line) {
			return false
		}
	}
	return true
}

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.TrimSpace(line)
}

// mayHaveConstructors looks for the names by which an object file lists them. WebAssembly has none.
func mayHaveConstructors(object []byte) bool {
	if bytes.HasPrefix(object, []byte("\x00asm")) {
		return true
	}
	for _, name := range []string{".init_array", ".ctors", "__mod_init_func", ".CRT$X", "llvm.global_ctors"} {
		if bytes.Contains(object, []byte(name)) {
			return true
		}
	}
	return false
}
