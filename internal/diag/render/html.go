package render

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/globalopt/globalopt/report"
)

//go:embed page.html
var pageTemplate string

// chartBars is the number of bars in a chart; the rest are summed in one more.
const chartBars = 15

// A bar is one row of a chart.
type bar struct {
	Label   string
	Class   report.State // chooses the colour
	Value   uint64
	Percent float64 // of the longest bar
}

// HTML writes the report as one page that needs no other file and runs no script.
func HTML(w io.Writer, r *report.Report, lines Lines) error {
	page, err := parsePage(lines)
	if err != nil {
		return err
	}
	var hint string
	if rebuiltBlocks(r) > 0 {
		hint = rebuildHint
	}
	return page.Execute(w, struct {
		*report.Report
		Variables   []report.Variable // with the first uses
		Headline    string
		RebuildHint string // empty if no block is rebuilt
		Saved, Left []bar
		Findings    []*finding
	}{r, allVariables(r), headline(r), hint, savedChart(r), leftChart(r), findings(r)})
}

func parsePage(lines Lines) (*template.Template, error) {
	return template.New("page").Funcs(template.FuncMap{
		"text":     Printable,
		"number":   Number,
		"bytes":    byteSize,
		"describe": describe,
		"chain":    callChain,
		"line":     func(pos report.Position) string { return shorten(PrintableLines(lines(pos)), 2*excerptWidth) },
	}).Parse(pageTemplate)
}

// savedChart shows the steps saved by variable or, if no variable has any, by constructor.
func savedChart(r *report.Report) []bar {
	var bars []bar
	for _, v := range allVariables(r) {
		if v.Steps > 0 {
			bars = append(bars, bar{Label: v.Name, Class: v.State, Value: v.Steps})
		}
	}
	if len(bars) > 0 {
		return chart(bars)
	}
	for _, c := range r.Constructors {
		if c.Steps > 0 {
			bars = append(bars, bar{Label: c.Name, Class: c.State, Value: c.Steps})
		}
	}
	return chart(bars)
}

// leftChart counts the places where code stays, by reason, and the heap blocks that are rebuilt.
func leftChart(r *report.Report) []bar {
	var bars []bar
	add := func(label string, class report.State, n int) {
		if i := slices.IndexFunc(bars, func(b bar) bool { return b.Label == label }); i >= 0 {
			bars[i].Value += uint64(n)
		} else if n > 0 {
			bars = append(bars, bar{Label: label, Class: class, Value: uint64(n)})
		}
	}
	for _, c := range r.Constructors {
		for _, cause := range c.Causes {
			add(string(cause.Reason), report.Kept, 1)
		}
		add("heap blocks rebuilt", report.Rebuilt, c.RebuiltBlocks)
	}
	return chart(bars)
}

func chart(bars []bar) []bar {
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.Value, a.Value) })
	if len(bars) > chartBars {
		rest := bar{Label: plural(len(bars)-chartBars, "other"), Class: "other"}
		for _, b := range bars[chartBars:] {
			rest.Value += b.Value
		}
		bars = append(bars[:chartBars], rest)
	}
	var longest uint64
	for _, b := range bars {
		longest = max(longest, b.Value)
	}
	for i := range bars {
		bars[i].Percent = 100 * float64(bars[i].Value) / float64(longest)
	}
	return bars
}
