package cli

import (
	"bufio"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/globalopt/globalopt/internal/diag/render"
)

// isTerminal reports whether f is a terminal that understands escape sequences.
func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func styleFor(f *os.File) render.Style {
	return render.Style{Color: isTerminal(f) && os.Getenv("NO_COLOR") == ""}
}

// A tracer passes the lines of a trace, which hold the module's names, to standard error.
type tracer struct{ out *bufio.Writer }

func startTrace() tracer { return tracer{bufio.NewWriter(os.Stderr)} }

func (t tracer) Write(lines []byte) (int, error) {
	if _, err := t.out.WriteString(render.PrintableLines(string(lines))); err != nil {
		return 0, err
	}
	return len(lines), nil
}

func (t tracer) stop() { _ = t.out.Flush() } // as in note

const (
	meterDelay    = time.Second
	meterInterval = 100 * time.Millisecond
	eraseLine     = "\r\x1b[K"
)

// A meter shows the progress of a long evaluation on the terminal's current line. It leaves the
// cursor at the start of the line, so that jobs running together overwrite each other's meters.
type meter struct {
	name  string
	next  time.Time
	shown bool
}

func startMeter(name string) *meter { return &meter{name: name, next: time.Now().Add(meterDelay)} }

func (m *meter) update(constructor string, steps uint64) {
	now := time.Now()
	if now.Before(m.next) {
		return
	}
	m.next, m.shown = now.Add(meterInterval), true
	line := render.Printable(fmt.Sprintf("%s: %s steps, in %s", m.name, render.Number(steps), constructor))
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		line = fmt.Sprintf("%.*s", width-1, line)
	}
	note(eraseLine + line + "\r")
}

func (m *meter) stop() {
	if m.shown {
		note(eraseLine)
	}
}
