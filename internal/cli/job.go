package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/cli/atomicfile"
	"github.com/globalopt/globalopt/internal/cli/toolchain"
	"github.com/globalopt/globalopt/internal/diag/render"
	"github.com/globalopt/globalopt/report"
)

// placeholder stands for the output's path in the names of reports and profiles.
const placeholder = "{}"

// A job is one module that has been folded.
type job struct {
	*input
	options *options
	result  *globalopt.Result
	profile bytes.Buffer   // empty without --profile
	full    *report.Report // made on first use
}

// foldPath reads a module and evaluates its constructors.
func (o *options) foldPath(ctx context.Context, path string, keep *keepCheck) (*job, error) {
	in, err := read(ctx, path)
	if err != nil {
		return nil, err
	}
	j, err := o.fold(ctx, in)
	if err != nil {
		return nil, err
	}
	keep.see(j.result)
	return j, nil
}

// fold evaluates a module's constructors, with libraries in addition to those of --with.
func (o *options) fold(ctx context.Context, in *input, libraries ...globalopt.Source) (*job, error) {
	settings, err := o.forLibrary(ctx)
	if err != nil {
		return nil, err
	}
	settings.Libraries = append(settings.Libraries, libraries...)
	j := &job{input: in, options: o}
	if o.profile != "" {
		settings.Profile = &j.profile
	}
	if o.trace {
		trace := startTrace()
		defer trace.stop()
		settings.Trace = trace
	} else if isTerminal(os.Stderr) {
		meter := startMeter(in.name)
		defer meter.stop()
		settings.Progress = meter.update
	}
	settings.MaxMemory = affordableMemory(settings.MaxMemory)
	defer limitHeap(settings.MaxMemory, len(in.text))()
	j.result, err = globalopt.Evaluate(ctx, in.source(), settings)
	return j, explainSource(err)
}

// report returns the report with every detail.
func (j *job) report() *report.Report {
	if j.full == nil {
		j.full = j.result.Report()
	}
	return j.full
}

// brief returns a report that is enough for a summary.
func (j *job) brief() *report.Report {
	if j.full != nil || j.options.requireFirstUse { // which goes by the variables' causes
		return j.report()
	}
	return j.result.BriefReport()
}

// release keeps only the report, in full or in brief, and gives the rest of the fold's memory back to
// the system, since the linker is about to need as much.
func (j *job) release(needsFullReport bool) {
	if needsFullReport {
		j.report()
	}
	j.full, j.result = j.brief(), nil
	debug.FreeOSMemory()
}

// shortfall says which of --require-all and --require-first-use a fold does not meet, or returns "".
// A first use that is too small to be worth folding has no cause, and does not count.
func (j *job) shortfall(r *report.Report) string {
	switch o := j.options; {
	case o.requireAll && !r.Complete():
		return "--require-all: start-up work is left"
	case o.requireFirstUse && slices.ContainsFunc(r.FirstUses, func(v report.Variable) bool { return v.Cause != nil }):
		return "--require-first-use: a first use is left"
	}
	return ""
}

// require fails if there is a shortfall.
func (j *job) require(r *report.Report) error {
	if j.shortfall(r) == "" {
		return nil
	}
	note(fmt.Sprintf("globalopt: %s in %s\n", j.shortfall(r), render.Printable(j.name)))
	return unmet
}

// writeRecords writes the report and the profile, if they are asked for, for the given output.
func (j *job) writeRecords(ctx context.Context, output string) error {
	if name := j.options.report; name != "" {
		write := func(w io.Writer) error { return render.File(w, name, j.report(), j.lines()) }
		if err := writeFile(ctx, strings.ReplaceAll(name, placeholder, output), write); err != nil {
			return err
		}
	}
	if j.options.profile == "" {
		return nil
	}
	return writeBytes(ctx, strings.ReplaceAll(j.options.profile, placeholder, output), j.profile.Bytes())
}

// removeRecords removes any report and profile of an earlier output of that name.
func (o *options) removeRecords(output string) (err error) {
	for _, name := range []string{o.report, o.profile} {
		path := strings.ReplaceAll(name, placeholder, output)
		// A link such as /dev/stdout is not ours to remove.
		if info, missing := os.Lstat(path); missing == nil && info.Mode().IsRegular() && path != standardStream {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// folded returns the folded module as text.
func (j *job) folded() ([]byte, error) {
	if !j.result.Changed() {
		return j.text, nil
	}
	return j.result.Text()
}

// writeModule writes the folded module in the form that path's extension names, or else in that of
// the input. Standard output gets text.
func (j *job) writeModule(ctx context.Context, path string) error {
	wasBitcode := toolchain.IsBitcode(j.raw)
	extension := filepath.Ext(path)
	if extension != ".bc" && (extension == ".ll" || path == standardStream || !wasBitcode) {
		return writeFile(ctx, path, func(w io.Writer) error {
			_, err := j.result.WriteTo(w)
			return err
		})
	}
	bitcode := j.raw
	if !wasBitcode || j.result.Changed() {
		text, err := j.folded()
		if err != nil {
			return err
		}
		if bitcode, err = toolchain.Assemble(ctx, text, toolchain.Release(j.raw)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return writeBytes(ctx, path, bitcode)
}

func writeBytes(ctx context.Context, path string, data []byte) error {
	return writeFile(ctx, path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func writeFile(ctx context.Context, path string, write func(io.Writer) error) error {
	switch path {
	case standardStream, "/dev/stdout":
		return atomicfile.Buffered(os.Stdout, write)
	case "/dev/stderr":
		return atomicfile.Buffered(os.Stderr, write)
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	return atomicfile.Write(ctx, path, write)
}

// lines quotes from the module's text and from the source files that its debug information names.
func (j *job) lines() render.Lines { return render.SourceLines("", map[string][]byte{j.name: j.text}) }
