package render

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/globalopt/globalopt/report"
)

const (
	nameWidth    = 56
	excerptWidth = 120
	detailWidth  = 200
	shownFrames  = 8
)

// Lines returns the text of the line at a position, or "" if it cannot be read.
type Lines func(report.Position) string

// Explanation returns a table of the variables, then a diagnostic for each cause of kept code.
func (s Style) Explanation(r *report.Report, lines Lines) string {
	var out strings.Builder
	if variables := allVariables(r); len(variables) > 0 {
		s.table(&out, variables)
		out.WriteByte('\n')
	}
	for _, finding := range findings(r) {
		s.diagnostic(&out, finding, lines)
		out.WriteByte('\n')
	}
	out.WriteString(s.rebuildNote(r))
	fmt.Fprintf(&out, "%s: %s\n", Printable(r.Input), headline(r))
	return out.String()
}

// allVariables returns those that start-up sets, and then those that are set on first use.
func allVariables(r *report.Report) []report.Variable {
	all := slices.Concat(r.Variables, r.FirstUses)
	for i := range all[len(r.Variables):] {
		all[len(r.Variables)+i].Name += " (first use)"
	}
	return all
}

func (s Style) table(out *strings.Builder, variables []report.Variable) {
	rows := [][4]string{{"VARIABLE", "STATE", "STEPS SAVED", "BYTES ADDED"}}
	for _, v := range variables {
		rows = append(rows, [4]string{shorten(Printable(v.Name), nameWidth), string(v.State), Number(v.Steps), byteSize(v.BytesAdded)})
	}
	var widths [4]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		state := fmt.Sprintf("%-*s", widths[1], row[1])
		if color := stateColor(report.State(row[1])); color != "" {
			state = s.paint(color, state)
		}
		fmt.Fprintf(out, "%-*s  %s  %*s  %*s\n", widths[0], row[0], state, widths[2], row[2], widths[3], row[3])
	}
}

func stateColor(state report.State) string {
	switch state {
	case report.Folded:
		return green
	case report.Rebuilt, report.Copied, report.Split:
		return yellow
	case report.Kept:
		return red
	}
	return ""
}

func (s Style) diagnostic(out *strings.Builder, f *finding, lines Lines) {
	severity := s.paint(yellow, "remark:")
	if f.Cause.Reason.IsBug() {
		severity = s.paint(magenta, "warning:")
	}
	fmt.Fprintf(out, "%s %s %s: %s\n", s.place(f.At), severity, f.Subject(), describe(f.Cause))
	s.excerpt(out, f.At, lines(f.At))
	for _, line := range callChain(f.Cause) {
		fmt.Fprintf(out, "  %s\n", line)
	}
	out.WriteString(s.hint(f.Cause.Remedy))
}

// excerpt shows a line with a caret under the position's column.
func (s Style) excerpt(out *strings.Builder, pos report.Position, line string) {
	if line == "" {
		return
	}
	show := func(text string) string { return Printable(strings.ReplaceAll(text, "\t", "    ")) }
	column := min(max(pos.Column-1, 0), len(line))
	before := shorten(show(line[:column]), excerptWidth*2/3)
	indent := utf8.RuneCountInString(before)
	fmt.Fprintf(out, "%6d | %s%s\n", pos.Line, before, shorten(show(line[column:]), excerptWidth-indent))
	fmt.Fprintf(out, "%6s | %*s%s\n", "", indent, "", s.paint(green, "^"))
}

// callChain describes a cause's stack, innermost first, without the middle of a long one.
func callChain(cause *report.Cause) []string {
	var lines []string
	skipped := max(len(cause.Stack)-shownFrames, 0)
	for i, frame := range cause.Stack {
		switch {
		case i == shownFrames/2 && skipped > 0:
			lines = append(lines, "… "+plural(skipped+cause.Omitted, "more call"))
		case i < shownFrames/2 || i >= shownFrames/2+skipped:
			lines = append(lines, describeFrame(frame, i == 0))
		}
	}
	return lines
}

func describeFrame(frame report.Frame, innermost bool) string {
	text := "called from "
	if innermost {
		text = "in "
	}
	text += shorten(frame.Function, excerptWidth)
	if pos := position(frame); pos.Line > 0 {
		pos.File = path.Clean(pos.File) // compilers reach their headers through many a ".."
		text += " at " + pos.String()
	}
	return Printable(text)
}
