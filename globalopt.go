package globalopt

import (
	"bytes"
	"context"
	"slices"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/diag/profile"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/internal/models/host"
	"github.com/globalopt/globalopt/report"
)

// A Source is an LLVM module as text.
type Source struct {
	Name string // for positions in errors and reports
	Text []byte // only read
}

func (s Source) parse() (*irtext.File, error) { return irtext.Parse(s.Name, s.Text) }

// An InputError reports text that is not valid IR, or is past a stated limit.
type InputError = report.InputError

// Fold returns the folded text of a module, in the same dialect. Every byte that folding does not
// change comes out as it went in, except a byte order mark, which LLVM rejects. No text is kept once
// the call returns.
func Fold(ctx context.Context, source Source, options Options) ([]byte, *report.Report, error) {
	// Names in a report are slices of the texts, and outlast the caller's buffers.
	source.Text = bytes.Clone(source.Text)
	options.Libraries = slices.Clone(options.Libraries)
	for i, library := range options.Libraries {
		options.Libraries[i].Text = bytes.Clone(library.Text)
	}
	result, err := Evaluate(ctx, source, options)
	if err != nil {
		return nil, nil, err
	}
	folded, err := result.Text()
	if err != nil {
		return nil, nil, err
	}
	return folded, result.Report(), nil
}

// Evaluate is [Fold] for a tool that handles large modules or many: it copies no text, and the
// caller takes from the result only what it needs. The texts of the source and of the libraries
// must not change while the result, or anything that came from it, is in use.
func Evaluate(ctx context.Context, source Source, options Options) (_ *Result, err error) {
	defer host.ResumePanic()
	defer func() { err = explain.Exported(err) }()
	if err := options.check(); err != nil {
		return nil, err
	}
	f, err := source.parse()
	if err != nil {
		return nil, err
	}
	options.Build.correctTriple(f.Module)
	passOptions, err := options.forPass(f.Module)
	if err != nil {
		return nil, err
	}
	var recorder *profile.Recorder
	if options.Profile != nil {
		recorder = profile.New(source.Name)
		passOptions.Sample = recorder.Sample
	}
	folded, err := pass.Run(ctx, f, passOptions)
	if err == nil && recorder != nil {
		err = recorder.Write(options.Profile)
	}
	if err != nil {
		return nil, err
	}
	return &Result{source: source, keep: options.Keep, file: f, folded: folded}, nil
}
