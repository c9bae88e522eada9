package launcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A batch is a command for which the driver runs several jobs, or a link. The launcher runs the
// jobs in the driver's stead, and folds in those that it can.
type batch struct {
	Config
	original process
	args     []string // with response files expanded
	output   string   // of the link; empty if there is none
	obstacle string   // why nothing can be folded, if so

	scratch  string
	said     outcome           // what the jobs have printed so far
	recorded []string          // the outputs that Config.Record has been told of
	names    map[string]string // under which each object is reported
}

// parseBatch returns nil for a command in which there is nothing to fold, or that is one compile.
func parseBatch(command []string) *batch {
	args, ok := expand(command[1:], 0)
	if !ok {
		return nil
	}
	line, ok := readCommandLine(command[0], args)
	if !ok || line.compilesOnly && len(line.inputs) < 2 || slices.ContainsFunc(line.inputs, input.isStream) {
		return nil
	}
	linksBitcode := !line.compilesOnly && len(line.inputs) > 0 && ltoMode(args) != noLTO
	if !linksBitcode && !slices.ContainsFunc(line.inputs, input.isSource) {
		return nil
	}
	b := &batch{original: process{args: command}, args: args, obstacle: line.obstacle, names: map[string]string{}}
	if !line.compilesOnly {
		b.output = line.outputOr("a.out")
	}
	return b
}

// run makes the outputs. After any failure the user's own command runs, so that the diagnostics
// and the exit code are its own.
func (b *batch) run(ctx context.Context) (int, error) {
	cause := b.runJobs(ctx)
	switch {
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case cause == nil:
		b.said.show()
		return 0, nil
	case errors.Is(cause, ErrRejected):
		b.said.show()
		return 1, nil
	}
	for _, output := range b.recorded {
		if err := b.Forget(output); err != nil {
			return 0, err
		}
	}
	if code, err := b.original.run(ctx); code != 0 || err != nil {
		return code, err
	}
	_, expected := errors.AsType[obstacle](cause)
	if b.RequireAll && !expected {
		say("globalopt: --require-all: the command cannot be folded: %v\n", cause)
		return 1, b.removeOutputs()
	}
	if b.Verbose || b.RequireAll || !expected {
		say("globalopt: warning: the command is run without folding: %v\n", cause)
	}
	return 0, nil
}

func (b *batch) removeOutputs() (err error) {
	for _, output := range append(b.recorded, b.output) {
		err = errors.Join(err, removeRegularFile(output))
	}
	return err
}

func (b *batch) runJobs(ctx context.Context) (err error) {
	if b.obstacle != "" {
		return obstacle(b.obstacle)
	}
	if b.scratch, err = makeScratch(); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }() // litter there is no reason to fail a build
	// The driver names the files between its jobs, and so puts them in the scratch folder.
	env := environment("TMPDIR="+b.scratch, "TMP="+b.scratch, "TEMP="+b.scratch)
	jobs, warnings, err := listJobs(ctx, process{args: b.colored(b.original.args), env: env})
	if err != nil {
		return err
	}
	b.said.stderr = warnings
	last := len(jobs) - 1
	if last > 0 && programName(jobs[last][0]) == "wasm-opt" { // the driver runs it on the linked program
		last--
	}
	for i, job := range jobs {
		if c, r := asCompile(job); c != nil {
			err = b.compile(ctx, c, r)
		} else if i == last && b.output != "" && ltoMode(b.args) != noLTO {
			err = b.link(ctx, job)
		} else {
			err = b.runAsIs(ctx, job)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) runAsIs(ctx context.Context, job []string) error {
	o, err := process{args: job}.capture(ctx)
	if b.said.add(o); err == nil && o.code != 0 {
		err = fmt.Errorf("%s fails: %s", filepath.Base(job[0]), firstLine(o.stderr))
	}
	return err
}

// asCompile returns nil unless a job makes code from a C or C++ file.
func asCompile(job []string) (*compile, recipe) {
	output := slices.Index(job, "-o")
	if !isCC1(job) || output < 0 || len(job) != output+5 || job[output+2] != "-x" || !slices.ContainsFunc(job, emitsCode) {
		return nil, recipe{}
	}
	c := &compile{compiler: job[0], object: job[output+1], source: job[output+4]}
	if c.language = languageOf(c.source, job[output+3], c.compiler); c.language == "" {
		return nil, recipe{}
	}
	return c, recipe{cc1: job[:output], output: c.object}
}

func (b *batch) compile(ctx context.Context, c *compile, r recipe) (err error) {
	one := build{stages: stages{compile: c, recipe: r}, Config: b.Config, name: b.nameOf(c)}
	if one.scratch, err = os.MkdirTemp(b.scratch, "compile-"); err != nil {
		return err
	}
	b.recorded, b.names[c.object] = append(b.recorded, one.name), one.name
	object, err := one.followRecipe(ctx)
	if b.said.add(one.said); err != nil {
		return err
	}
	return one.deliver(ctx, object)
}

// nameOf returns the name under which a compile is reported. An object that lasts only until the
// link is named as clang names its side files, as in app-main.o.
func (b *batch) nameOf(c *compile) string {
	if !strings.HasPrefix(c.object, b.scratch) {
		return c.object
	}
	stem := replaceExtension(filepath.Base(c.source), "")
	if b.output != "" {
		stem = b.output + "-" + stem
	}
	name := stem + ".o"
	for n := 2; slices.Contains(b.recorded, name); n++ {
		name = fmt.Sprintf("%s-%d.o", stem, n)
	}
	return name
}

// link runs the linker, on the folded program if it can.
func (b *batch) link(ctx context.Context, job []string) error {
	l := link{Config: b.Config, command: job, driverArgs: b.args, output: b.output, scratch: b.scratch, names: b.names}
	b.recorded = append(b.recorded, b.output)
	said, cause := l.foldAndLink(ctx)
	if cause == nil || ctx.Err() != nil {
		b.said.add(said)
		return cause
	}
	if errors.Is(cause, errNothingFolds) {
		return b.runAsIs(ctx, job)
	}
	if err := errors.Join(b.Record(ctx, b.output, cause), b.runAsIs(ctx, job)); err != nil {
		return err
	}
	if _, expected := errors.AsType[obstacle](cause); b.Verbose || !expected {
		b.said.add(message("globalopt: warning: %s is linked without folding: %v\n", b.output, cause))
	}
	return nil
}
