package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/globalopt/globalopt/internal/diag/overview"
	"github.com/globalopt/globalopt/report"
)

//go:embed overview.html
var overviewTemplate string

// shownPlaces is the number of places that the text lists for a root cause.
const shownPlaces = 3

// Overview returns the first root causes of a build's start-up work, and the constructors with the most left.
func (s Style) Overview(o *overview.Overview, top int, lines Lines) string {
	var out strings.Builder
	out.WriteString(overviewHeadline(o) + "\n")
	for i, cause := range o.Causes[:min(len(o.Causes), top)] {
		fmt.Fprintf(&out, "\n%d. %s keeps %s\n", i+1, s.paint(bold, describeRoot(cause)), keptBy(cause))
		items := rootItems(cause)
		for _, item := range items[:min(len(items), shownPlaces)] {
			fmt.Fprintf(&out, "  %s %s\n", s.place(item.At), quoted(item.Name))
			s.excerpt(&out, item.At, lines(item.At))
		}
		out.WriteString(s.hint(Printable(cause.Remedy)))
	}
	out.WriteString(andMore(len(o.Causes)-top, "\nand %s\n", "more cause"))
	if len(o.Constructors) > 0 {
		table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprint(table, "\nCONSTRUCTOR\tSTATE\tPLACES\tVARIABLES\tBLOCKS\tINPUT\n") // a builder takes any write
		for _, c := range o.Constructors[:min(len(o.Constructors), top)] {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%s\n",
				shorten(Printable(c.Name), nameWidth), Printable(string(c.State)), c.Places, c.Variables, c.RebuiltBlocks, Printable(c.Input))
		}
		_ = table.Flush()
	}
	out.WriteString(andMore(len(o.Constructors)-top, "and %s\n", "more constructor"))
	return out.String()
}

func andMore(n int, format, noun string) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(format, plural(n, noun))
}

// Additions returns a diagnostic for each piece of start-up work that a baseline lacks.
func (s Style) Additions(additions []overview.Addition, lines Lines) string {
	var out strings.Builder
	for _, a := range additions {
		text := quoted(a.Name) + " runs at start-up"
		switch a.Kind {
		case overview.NewPlace:
			text = "code in " + text
		case overview.NewVariable:
			text = quoted(a.Name) + " is set at run time"
		}
		if a.Cause != nil {
			text += ": " + describe(a.Cause)
		}
		fmt.Fprintf(&out, "%s %s %s\n", s.place(a.At), s.paint(red, "new:"), text)
		s.excerpt(&out, a.At, lines(a.At))
	}
	return out.String()
}

// OverviewFile is [File] for a whole build.
func OverviewFile(w io.Writer, name string, o *overview.Overview, lines Lines) error {
	if !isPage(name) {
		return o.WriteJSON(w)
	}
	page, err := parsePage(lines)
	if err != nil {
		return err
	}
	page.Funcs(map[string]any{"describeRoot": describeRoot, "keptBy": keptBy, "items": rootItems})
	if page, err = page.New("overview").Parse(overviewTemplate); err != nil {
		return err
	}
	var bars []bar
	for _, cause := range o.Causes {
		bars = append(bars, bar{Label: describeRoot(cause), Class: report.Kept, Value: uint64(cause.Items())})
	}
	return page.Execute(w, struct {
		*overview.Overview
		Headline string
		Chart    []bar
	}{o, overviewHeadline(o), chart(bars)})
}

// overviewHeadline sums up a build as [headline] does one module.
func overviewHeadline(o *overview.Overview) string {
	var sum report.Report
	for _, r := range o.Reports {
		sum.Language, sum.Changed = r.Language, sum.Changed || r.Changed
		sum.Steps, sum.BytesAdded = sum.Steps+r.Steps, sum.BytesAdded+r.BytesAdded
		sum.Constructors, sum.Variables = append(sum.Constructors, r.Constructors...), append(sum.Variables, r.Variables...)
		if f := r.Footprint; f != nil {
			sum.Footprint = cmp.Or(sum.Footprint, &report.Footprint{})
			sum.Footprint.Flash, sum.Footprint.RAM = sum.Footprint.Flash+f.Flash, sum.Footprint.RAM+f.RAM
		}
	}
	return plural(len(o.Reports), "report") + ": " + headline(&sum)
}

func describeRoot(c *overview.RootCause) string {
	return Printable(describe(&report.Cause{Reason: c.Reason, Detail: c.Detail}))
}

func keptBy(c *overview.RootCause) string {
	var parts []string
	if len(c.Places) > 0 {
		parts = append(parts, "code in "+plural(len(c.Places), "place"))
	}
	if len(c.Variables) > 0 {
		parts = append(parts, plural(len(c.Variables), "variable"))
	}
	return strings.Join(parts, " and ")
}

// rootItems returns where to look for a cause: at its code or, if it keeps none, at its variables.
func rootItems(c *overview.RootCause) []overview.Item {
	if len(c.Places) == 0 {
		return c.Variables
	}
	return c.Places
}
