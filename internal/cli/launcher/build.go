package launcher

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/globalopt/globalopt/internal/cli/atomicfile"
	"github.com/globalopt/globalopt/internal/diag/render"
)

// A build is one compile in progress.
type build struct {
	stages
	Config
	original process
	name     string   // of the object, for the reports
	plain    *product // of the whole compile, once it has run
	said     outcome  // what the plain compiler would have printed
}

// errSource says that the compiler has found an error in the program.
var errSource = errors.New("the source does not compile")

// An obstacle is a cause of not folding that lies in the command, and so is no fault.
type obstacle string

func (o obstacle) Error() string { return string(o) }

// run makes the object, by the user's own command if the stages cannot.
func (b *build) run(ctx context.Context) (int, error) {
	err := b.stage(ctx)
	switch {
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case err == nil:
		b.show()
		return 0, nil
	case errors.Is(err, errSource), errors.Is(err, ErrRejected):
		b.show()
		return 1, b.removeObject()
	}
	return b.fallBack(ctx, err)
}

// stage makes the object in the scratch folder and puts it in its place.
func (b *build) stage(ctx context.Context) (err error) {
	if b.obstacle != "" {
		return obstacle(b.obstacle)
	}
	if b.scratch, err = makeScratch(); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }() // litter there is no reason to fail a build
	object, err := b.finalObject(ctx)
	if err != nil {
		return err
	}
	return b.deliver(ctx, object)
}

// deliver puts the object in its place, after the report that describes it.
func (b *build) deliver(ctx context.Context, object []byte) error {
	if err := b.Record(ctx, b.name, nil); err != nil {
		return err
	}
	return atomicfile.Write(ctx, b.object, func(w io.Writer) error {
		_, err := w.Write(object)
		return err
	})
}

func makeScratch() (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "globalopt-")
}

// finalObject returns the folded object or, if nothing folds, the plain compiler's.
func (b *build) finalObject(ctx context.Context) (_ []byte, err error) {
	command := b.colored(b.original.args)
	if !b.FoldAll && b.rarelyHasConstructors() && !slices.ContainsFunc(b.args, namesFileAfterObject) {
		if b.plain, err = b.wholeByDriver(ctx, command); err != nil {
			return nil, err
		}
	}
	if b.plain != nil {
		b.said = b.plain.outcome
		if object, err := b.plainObject(ctx); err != nil || !mayFold(object) {
			return object, err
		}
	}
	if b.recipe, err = askDriver(ctx, command, b.compile); err != nil {
		return nil, err
	}
	if b.plain != nil {
		b.warnings = nil // they are among what the driver has said
	}
	return b.followRecipe(ctx)
}

func (b *build) followRecipe(ctx context.Context) ([]byte, error) {
	if b.has(watchesUnmarked) {
		return nil, obstacle("the sanitizer must see start-up code run")
	}
	// Most C++ compiles give the same bytes in two halves as in one piece, and so parse only once.
	halvesAreExact := !b.has(reachesBackEndAsLanguageOption) && !b.has(showsInventedNames)
	if !b.FoldAll && (b.rarelyHasConstructors() || !halvesAreExact) {
		if object, err := b.plainObject(ctx); err != nil || !mayFold(object) {
			return object, err
		}
	}
	ir, err := b.sourceIR(ctx)
	if err != nil {
		return nil, err
	}
	folded, err := withoutPanic(func() ([]byte, error) {
		return b.Fold(ctx, Unit{Source: b.source, Object: b.name, IR: ir, stages: &b.stages})
	})
	switch {
	case err != nil:
		return nil, err
	case !bytes.Equal(folded, ir):
		return b.foldedObject(ctx, folded)
	case b.plain == nil && halvesAreExact && len(sparePhiFlags(ir)) == len(ir):
		back, err := b.backEnd(ctx, ir)
		if err == nil && back.code == 0 && onlyRepeats(back.stderr, b.said.stderr) && (ltoMode(b.cc1) == fullLTO || !hasNewNumberedLabel(back.file, ir)) {
			return back.file, nil
		}
	}
	return b.plainObject(ctx)
}

// plainObject compiles the source in one piece, unless that has been done.
func (b *build) plainObject(ctx context.Context) ([]byte, error) {
	if b.plain == nil {
		plain, err := b.whole(ctx)
		if err != nil {
			return nil, err
		}
		b.plain, b.said = &plain, plain.outcome
	}
	return b.plain.file, failureOf(b.plain.outcome, "the compiler fails")
}

func (b *build) sourceIR(ctx context.Context) ([]byte, error) {
	front, err := b.frontEnd(ctx)
	if err != nil {
		return nil, err
	}
	if b.plain == nil || front.code != 0 {
		b.said = front.outcome
	}
	return front.file, failureOf(front.outcome, "the compiler does not emit IR")
}

// withoutPanic turns a panic into an error, so that a bug here does not stop a build.
func withoutPanic(fold func() ([]byte, error)) (folded []byte, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v; please report it with the preprocessed source", r)
		}
	}()
	return fold()
}

func (b *build) foldedObject(ctx context.Context, folded []byte) ([]byte, error) {
	back, err := b.backEnd(ctx, folded)
	switch {
	case err != nil:
		return nil, err
	case back.code != 0:
		return nil, fmt.Errorf("the folded IR does not compile: %s", firstLine(back.stderr))
	case b.plain != nil || onlyRepeats(back.stderr, b.said.stderr):
		return back.file, nil
	}
	// Without the source, the back end's warnings lack their places. The plain compile has them,
	// but it replaces files such as the split debug information, so the back end runs once more.
	if _, err := b.plainObject(ctx); err != nil {
		return nil, err
	}
	return b.foldedObject(ctx, folded)
}

// fallBack runs the user's command, and says why the file is not folded unless that fails too.
func (b *build) fallBack(ctx context.Context, cause error) (int, error) {
	if err := b.Record(ctx, b.object, cause); err != nil {
		return 0, errors.Join(err, b.removeObject())
	}
	_, expected := errors.AsType[obstacle](cause)
	if b.RequireAll && !expected {
		b.show()
		return b.reject(cause)
	}
	if code, err := b.original.run(ctx); code != 0 || err != nil {
		return code, err
	}
	if b.RequireAll {
		if object, err := os.ReadFile(b.object); err != nil || mayHaveConstructors(object) {
			return b.reject(cause)
		}
	}
	if b.Verbose || !expected {
		say("globalopt: warning: %s is compiled without folding: %v\n", b.source, cause)
	}
	return 0, nil
}

func (b *build) reject(cause error) (int, error) {
	say("globalopt: --require-all: %s cannot be folded: %v\n", b.source, cause)
	return 1, b.removeObject()
}

// show prints what the plain compiler would have.
func (b *build) show() {
	outcome{stderr: b.warnings}.show()
	b.said.show()
}

func say(format string, args ...any) { message(format, args...).show() }

func message(format string, args ...any) outcome {
	return outcome{stderr: []byte(render.PrintableLines(fmt.Sprintf(format, args...)))}
}

// removeObject does as clang does after an error, so that no stale object looks up to date.
func (b *build) removeObject() error { return removeRegularFile(b.object) }

func removeRegularFile(path string) error {
	if !isRegularFile(path) {
		return nil
	}
	return os.Remove(path)
}

// failureOf returns nil for a stage that succeeded, and [errSource] for one whose diagnostics end
// in clang's count of errors in the program.
func failureOf(o outcome, otherwise string) error {
	diagnostics := bytes.TrimSpace(o.stderr)
	switch {
	case o.code == 0:
		return nil
	case bytes.HasSuffix(diagnostics, []byte("error generated.")), bytes.HasSuffix(diagnostics, []byte("errors generated.")):
		return errSource
	}
	return fmt.Errorf("%s: %s", otherwise, firstLine(diagnostics))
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
