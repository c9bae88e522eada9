package render

import (
	"fmt"
	"strings"

	"github.com/globalopt/globalopt/report"
)

// Listing returns a line for each initializer in the report of some Go packages, one for each
// first use, and rankings of what is left.
func Listing(r *report.Report) string {
	var out strings.Builder
	folded := 0
	for i, c := range r.Constructors {
		if i == 0 || c.Package != r.Constructors[i-1].Package {
			fmt.Fprintf(&out, "# %s\n", Printable(c.Package))
		}
		if c.State == report.Folded {
			folded++
		}
		line := fmt.Sprintf("%s: %s: %s", c.Declared, c.Name, c.State)
		if len(c.Causes) > 0 {
			line += ": " + causeWithPlace(&c.Causes[0], c.Declared)
		}
		out.WriteString(Printable(line) + "\n")
	}
	if len(r.FirstUses) > 0 {
		out.WriteString("# on first use\n")
	}
	for _, v := range r.FirstUses {
		line := fmt.Sprintf("%s: %s: %s", v.Declared, v.Name, v.State)
		if v.Cause != nil {
			line += ": " + causeWithPlace(v.Cause, v.Declared)
		} else if v.State == report.Kept {
			line += ": there is too little to save"
		}
		out.WriteString(Printable(line) + "\n")
	}
	ranking(&out, r)
	heapRanking(&out, r)
	fmt.Fprintf(&out, "%d of %d initializers fold\n", folded, len(r.Constructors))
	return out.String()
}

// causeWithPlace leaves out the place of the cause if it is on a line that is already shown.
func causeWithPlace(cause *report.Cause, shown report.Position) string {
	text := string(cause.Reason) + ": " + cause.Detail
	if len(cause.Stack) > 0 {
		if at := position(cause.Stack[0]); at.File != shown.File || at.Line != shown.Line {
			text += " (" + at.String() + ")"
		}
	}
	return text
}
