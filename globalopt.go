package globalopt

import (
	"bytes"
	"context"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/diag/profile"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/report"
)

// A Source is an LLVM module as text.
type Source struct {
	Name string // for positions in errors and reports
	Text []byte // only read, and not kept once the call returns
}

// parse copies the text, since names in a report are slices of it and outlast the caller's buffer.
func (s Source) parse() (*irtext.File, error) { return irtext.Parse(s.Name, bytes.Clone(s.Text)) }

// An InputError reports text that is not valid IR, or is past a stated limit.
type InputError = report.InputError

// Fold returns the folded text of a module, in the same dialect. Every byte that folding does not
// change comes out as it went in, except a byte order mark, which LLVM rejects.
func Fold(ctx context.Context, source Source, options Options) ([]byte, *report.Report, error) {
	f, result, err := run(ctx, source, options)
	if err != nil {
		return nil, nil, explain.Exported(err)
	}
	folded := bytes.NewBuffer(make([]byte, 0, len(source.Text)))
	if _, err := result.Output.WriteTo(folded); err != nil {
		return nil, nil, explain.Exported(err)
	}
	return folded.Bytes(), explain.Full(source.Name, f, result), nil
}

func run(ctx context.Context, source Source, options Options) (*irtext.File, *pass.Result, error) {
	passOptions, err := options.forPass()
	if err != nil {
		return nil, nil, err
	}
	f, err := source.parse()
	if err != nil {
		return nil, nil, err
	}
	recorder := profile.New(source.Name)
	if options.Profile != nil {
		passOptions.Sample = recorder.Sample
	}
	result, err := pass.Run(ctx, f, passOptions)
	if err == nil && options.Profile != nil {
		err = recorder.Write(options.Profile)
	}
	return f, result, err
}
