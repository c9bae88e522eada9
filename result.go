package globalopt

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/report"
)

// A Result is a folded module. Its text and its report are made only when asked for.
// It is not safe for concurrent use.
type Result struct {
	source Source
	keep   []string
	file   *irtext.File
	folded *pass.Result
}

// Changed reports whether folding changed the module.
func (r *Result) Changed() bool { return r.folded.Output.Changed }

// WriteTo writes the folded text, without holding all of it in memory.
func (r *Result) WriteTo(w io.Writer) (int64, error) {
	n, err := r.folded.Output.WriteTo(w)
	return n, explain.Exported(err)
}

// Text returns the folded text.
func (r *Result) Text() ([]byte, error) {
	text := bytes.NewBuffer(make([]byte, 0, len(r.source.Text)))
	if _, err := r.WriteTo(text); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}

// Report returns the report with every detail.
func (r *Result) Report() *report.Report { return explain.Full(r.source.Name, r.file, r.folded) }

// BriefReport returns a report that is enough for a summary, and cheap however large the module.
// Symbols have linkage names only, variables have no causes, and only warnings and the first few
// causes of each reason have stacks.
func (r *Result) BriefReport() *report.Report { return explain.Brief(r.source.Name, r.file, r.folded) }

// Changes lists the variables whose definitions folding changed or added.
func (r *Result) Changes() ([]report.Change, error) {
	text, err := r.Text()
	if err != nil {
		return nil, err
	}
	changes, err := explain.Changes(r.file, r.folded.Plan, text)
	return changes, explain.Exported(err)
}

// MissingFunctions returns, sorted, the linkage names of the declared functions whose calls kept
// code from folding. [Options.Libraries] can supply their bodies for another try.
func (r *Result) MissingFunctions() []string {
	var names []string
	for _, c := range r.folded.Plan.Constructors {
		for _, refusal := range c.Refusals {
			if detail, named := strings.CutPrefix(refusal.Detail, "@"); named && refusal.Reason == report.ExternalCall {
				name, _, _ := strings.Cut(detail, " ")
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// UnmatchedKeep returns the patterns of [Options.Keep] that match nothing in the module.
func (r *Result) UnmatchedKeep() []string {
	return slices.DeleteFunc(slices.Clone(r.keep), func(pattern string) bool { return pass.Matches(pattern, r.file.Module) })
}
