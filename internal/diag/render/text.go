// Package render shows a report to people: as a summary, a table with diagnostics, or a page.
//
// Names and source lines come from the user's files. They are shown as text: control characters
// never reach a terminal, and markup never reaches a page.
package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/globalopt/globalopt/report"
)

// A Style says whether text may carry ANSI colours.
type Style struct{ Color bool }

// The parameters of the ANSI sequences in use.
const (
	bold    = "1"
	red     = "31"
	green   = "32"
	yellow  = "33"
	cyan    = "36"
	magenta = "1;35"
)

func (s Style) paint(color, text string) string {
	if !s.Color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// Printable replaces control characters, those that reorder text among them, and invalid UTF-8
// with \XX, as LLVM spells them.
func Printable(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) || r == utf8.RuneError && size == 1 {
			for _, b := range []byte(text[:size]) {
				fmt.Fprintf(&out, `\%02X`, b)
			}
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// PrintableLines is [Printable] for text whose tabs and line ends are its own layout.
func PrintableLines(text string) string {
	var out strings.Builder
	for text = strings.ReplaceAll(text, "\r\n", "\n"); ; {
		i := strings.IndexAny(text, "\t\n")
		if i < 0 {
			return out.String() + Printable(text)
		}
		out.WriteString(Printable(text[:i]))
		out.WriteByte(text[i])
		text = text[i+1:]
	}
}

// shorten cuts the middle out of text that is longer than width characters.
func shorten(text string, width int) string {
	runes := []rune(text)
	if len(runes) <= width {
		return text
	}
	tail := width / 3
	return string(runes[:width-tail-1]) + "…" + string(runes[len(runes)-tail:])
}

// Number groups the digits of n in threes.
func Number(n uint64) string {
	digits := strconv.FormatUint(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func byteSize(n int64) string {
	switch {
	case n < 0:
		return "-" + byteSize(-n)
	case n < 1<<10:
		return fmt.Sprintf("%d B", n)
	case n < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(n)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
}

func plural[N int | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(uint64(n)) + " " + noun
}

// position returns the place that a frame is shown at: in the source program if that is known.
func position(frame report.Frame) report.Position { return cmp.Or(frame.Source, frame.IR) }

// describe returns "reason: detail".
func describe(cause *report.Cause) string {
	if cause.Detail == "" {
		return string(cause.Reason)
	}
	return string(cause.Reason) + ": " + shorten(Printable(cause.Detail), detailWidth)
}
