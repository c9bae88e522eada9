package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/diag/overview"
	"github.com/globalopt/globalopt/report"
)

// summaryCauses is the number of causes that a summary lists, besides the warnings.
const summaryCauses = 5

const rebuildHint = "heap blocks that may be freed are allocated and copied at start-up; --heap=static makes them data"

// Summary returns a few lines on what was folded and on the first causes of what was not.
func (s Style) Summary(r *report.Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n", Printable(r.Input), headline(r))
	out.WriteString(s.Warnings(r))
	shown, hidden := mainCauses(r)
	var hinted []string
	for _, cause := range shown {
		fmt.Fprintf(&out, "%s %s\n", s.place(overview.Blame(r, cause)), describe(cause))
		if !slices.Contains(hinted, cause.Remedy) {
			hinted = append(hinted, cause.Remedy)
			out.WriteString(s.hint(cause.Remedy))
		}
	}
	if hidden > 0 {
		fmt.Fprintf(&out, "and %d more; globalopt explain lists them by variable\n", hidden)
	}
	out.WriteString(s.rebuildNote(r))
	return out.String()
}

// Warnings returns the causes that point to a bug.
func (s Style) Warnings(r *report.Report) string {
	var out strings.Builder
	for i := range r.Warnings {
		cause := &r.Warnings[i]
		fmt.Fprintf(&out, "%s %s %s\n", s.place(overview.Blame(r, cause)), s.paint(magenta, "warning:"), describe(cause))
		out.WriteString(s.hint(cause.Remedy))
	}
	return out.String()
}

// Warning returns a warning about the command itself, which has no place in a file.
func (s Style) Warning(text string) string {
	return "globalopt: " + s.paint(magenta, "warning:") + " " + Printable(text) + "\n"
}

// mainCauses picks the causes to show, so that one common reason does not crowd out the others.
func mainCauses(r *report.Report) (shown []*report.Cause, hidden int) {
	var first, repeated []*report.Cause
	met := map[report.Reason]bool{}
	for _, c := range r.Constructors {
		for i := range c.Causes {
			switch cause := &c.Causes[i]; {
			case cause.Reason.IsBug():
			case met[cause.Reason]:
				repeated = append(repeated, cause)
			default:
				met[cause.Reason] = true
				first = append(first, cause)
			}
		}
	}
	extra := min(max(summaryCauses-len(first), 0), len(repeated))
	return append(first, repeated[:extra]...), len(repeated) - extra
}

func rebuiltBlocks(r *report.Report) (blocks int) {
	for _, c := range r.Constructors {
		blocks += c.RebuiltBlocks
	}
	return blocks
}

func (s Style) rebuildNote(r *report.Report) string {
	blocks := rebuiltBlocks(r)
	if blocks == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s rebuilt\n%s", s.place(report.Position{File: r.Input}), plural(blocks, "heap block"), s.hint(rebuildHint))
}

func (s Style) place(pos report.Position) string { return s.paint(bold, Printable(pos.String())+":") }

func (s Style) hint(remedy string) string {
	if remedy == "" {
		return ""
	}
	return "  " + s.paint(cyan, "hint:") + " " + remedy + "\n"
}

// headline sums up a report in one line.
func headline(r *report.Report) string {
	constructors := map[report.State]int{}
	for _, c := range r.Constructors {
		constructors[c.State]++
	}
	parts := []string{"no " + constructorNoun(r) + "s"}
	if len(r.Constructors) > 0 {
		parts[0] = tally(constructorNoun(r), len(r.Constructors), constructors)
	}
	if len(r.Variables) > 0 {
		parts = append(parts, tallyVariables("variable", r.Variables))
	}
	steps := r.Steps
	for _, v := range r.FirstUses {
		steps += v.Steps
	}
	if steps > r.Steps { // those that stay are mostly small, and in headers
		parts = append(parts, tallyVariables("first use", r.FirstUses))
	}
	if r.Changed {
		parts = append(parts, plural(steps, "step")+" saved, "+byteSize(r.BytesAdded)+" of data added")
	}
	if f := r.Footprint; r.Changed && f != nil {
		parts = append(parts, "flash "+byteChange(f.Flash)+", RAM "+byteChange(f.RAM))
	}
	return strings.Join(parts, "; ")
}

func byteChange(n int64) string {
	if n < 0 {
		return byteSize(n)
	}
	return "+" + byteSize(n)
}

// constructorNoun returns the language's own word for a piece of start-up code.
func constructorNoun(r *report.Report) string {
	if r.Language == report.Go {
		return "initializer"
	}
	return "constructor"
}

func tallyVariables(noun string, variables []report.Variable) string {
	counts := map[report.State]int{}
	for _, v := range variables {
		counts[v.State]++
	}
	return tally(noun, len(variables), counts)
}

// tally returns "3 variables folded" or "3 variables (2 folded, 1 kept)".
func tally(noun string, total int, counts map[report.State]int) string {
	var parts []string
	for _, state := range []report.State{report.Folded, report.Rebuilt, report.Copied, report.Split, report.Kept} {
		switch n := counts[state]; {
		case n == total:
			return plural(total, noun) + " " + string(state)
		case n > 0:
			parts = append(parts, Number(uint64(n))+" "+string(state))
		}
	}
	return plural(total, noun) + " (" + strings.Join(parts, ", ") + ")"
}
