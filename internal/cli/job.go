package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/globalopt/globalopt/internal/cli/atomicfile"
	"github.com/globalopt/globalopt/internal/cli/toolchain"
	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/diag/profile"
	"github.com/globalopt/globalopt/internal/diag/render"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/report"
)

// placeholder stands for the output's path in the names of reports and profiles.
const placeholder = "{}"

// A job is one module that has been folded.
type job struct {
	*input
	options *options
	result  *pass.Result
	profile *profile.Recorder // nil without --profile
	full    *report.Report    // made on first use
}

// foldPath reads a module and evaluates its constructors.
func (o *options) foldPath(ctx context.Context, path string, keep *keepCheck) (*job, error) {
	in, err := load(ctx, path)
	if err != nil {
		return nil, err
	}
	keep.see(in.file.Module)
	return o.fold(ctx, in)
}

// fold evaluates a module's constructors, with libraries in addition to those of --with.
func (o *options) fold(ctx context.Context, in *input, libraries ...*ir.Module) (*job, error) {
	passOptions, err := o.forPass(ctx)
	if err != nil {
		return nil, err
	}
	passOptions.Libraries = append(passOptions.Libraries, libraries...)
	j := &job{input: in, options: o}
	if o.profile != "" {
		j.profile = profile.New(in.name)
		passOptions.Sample = j.profile.Sample
	}
	if o.trace {
		trace := startTrace()
		defer trace.stop()
		passOptions.Trace = trace
	} else if isTerminal(os.Stderr) {
		meter := startMeter(in.name)
		defer meter.stop()
		passOptions.Progress = meter.update
	}
	passOptions.MaxMemory = affordableMemory(passOptions.MaxMemory)
	defer limitHeap(passOptions.MaxMemory, len(in.text))()
	j.result, err = pass.Run(ctx, in.file, passOptions)
	return j, err
}

// report returns the report with every detail.
func (j *job) report() *report.Report {
	if j.full == nil {
		j.full = explain.Full(j.name, j.file, j.result)
	}
	return j.full
}

// brief returns a report that is enough for a summary.
func (j *job) brief() *report.Report {
	if j.full != nil {
		return j.full
	}
	return explain.Brief(j.name, j.file, j.result)
}

// require applies --require-all.
func (j *job) require(r *report.Report) error {
	if !j.options.requireAll || r.Complete() {
		return nil
	}
	note(fmt.Sprintf("globalopt: --require-all: start-up work is left in %s\n", render.Printable(j.name)))
	return unmet
}

// writeRecords writes the report and the profile, if they are asked for, for the given output.
func (j *job) writeRecords(ctx context.Context, output string) error {
	if name := j.options.report; name != "" {
		write := j.report().WriteJSON
		if extension := strings.ToLower(filepath.Ext(name)); extension == ".html" || extension == ".htm" {
			write = func(w io.Writer) error { return render.HTML(w, j.report(), j.lines()) }
		}
		if err := writeFile(ctx, strings.ReplaceAll(name, placeholder, output), write); err != nil {
			return err
		}
	}
	if j.profile == nil {
		return nil
	}
	return writeFile(ctx, strings.ReplaceAll(j.options.profile, placeholder, output), j.profile.Write)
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
	if !j.result.Output.Changed {
		return j.text, nil
	}
	text := bytes.NewBuffer(make([]byte, 0, len(j.text)))
	_, err := j.result.Output.WriteTo(text)
	return text.Bytes(), err
}

// writeModule writes the folded module in the form that path's extension names, or else in that of
// the input. Standard output gets text.
func (j *job) writeModule(ctx context.Context, path string) error {
	wasBitcode := toolchain.IsBitcode(j.raw)
	extension := filepath.Ext(path)
	if extension != ".bc" && (extension == ".ll" || path == standardStream || !wasBitcode) {
		return writeFile(ctx, path, func(w io.Writer) error {
			_, err := j.result.Output.WriteTo(w)
			return err
		})
	}
	bitcode := j.raw
	if !wasBitcode || j.result.Output.Changed {
		text, err := j.folded()
		if err != nil {
			return err
		}
		if bitcode, err = toolchain.Assemble(ctx, text, toolchain.Release(j.raw)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return writeFile(ctx, path, func(w io.Writer) error {
		_, err := w.Write(bitcode)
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

// maxSourceSize bounds the files that lines are quoted from.
const maxSourceSize = 64 << 20

// lines quotes from the module's text and from the source files that its debug information names.
func (j *job) lines() render.Lines {
	files := map[string][][]byte{}
	return func(pos report.Position) string {
		lines, ok := files[pos.File]
		if !ok {
			text := j.text
			if pos.File != j.name {
				text = readSource(pos.File)
			}
			lines = bytes.Split(bytes.TrimPrefix(text, []byte("\xef\xbb\xbf")), []byte("\n"))
			files[pos.File] = lines
		}
		if pos.Line < 1 || pos.Line > len(lines) {
			return ""
		}
		return strings.TrimRight(string(lines[pos.Line-1]), "\r")
	}
}

// readSource returns nil for what cannot be a source file: a diagnostic does without its line.
func readSource(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return nil
	}
	text, _ := os.ReadFile(path)
	return text
}
