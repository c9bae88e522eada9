package render

import (
	"fmt"
	"strings"

	"github.com/globalopt/globalopt/report"
)

const diffWidth = 100

// Diff shows each change, shortened to the part where the two sides first differ.
func (s Style) Diff(changes []report.Change) string {
	var out strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&out, "%s\n", s.paint(bold, Printable(c.Name)))
		start := windowStart(c.Before, c.After)
		if c.Before != "" {
			fmt.Fprintf(&out, "%s\n", s.paint(red, "- "+window(c.Before, start)))
		}
		fmt.Fprintf(&out, "%s\n", s.paint(green, "+ "+window(c.After, start)))
	}
	return out.String()
}

// windowStart returns an offset shortly before the first difference, or 0 if that is in view anyway.
func windowStart(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < diffWidth/2 {
		return 0
	}
	return same - diffWidth/4
}

func window(text string, start int) string {
	end := min(start+diffWidth, len(text))
	shown := Printable(text[start:end])
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "… (" + plural(len(text)-end, "more character") + ")"
	}
	return shown
}
