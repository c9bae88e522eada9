package overview

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/report"
)

// Blame returns the place to send the user to: the innermost frame outside the system's libraries.
func Blame(r *report.Report, cause *report.Cause) report.Position {
	own := slices.IndexFunc(cause.Stack, func(f report.Frame) bool {
		return f.Source.Line > 0 && !isSystemFile(f.Source.File)
	})
	if own >= 0 {
		return cause.Stack[own].Source
	}
	for _, frame := range cause.Stack {
		if frame.IR.Line > 0 && frame.IR.File == r.Input {
			return frame.IR
		}
	}
	return report.Position{File: r.Input}
}

func isSystemFile(path string) bool {
	return strings.HasPrefix(path, "/rustc/") || strings.Contains(path, "/usr/include/") ||
		strings.Contains(path, "/include/c++/")
}
