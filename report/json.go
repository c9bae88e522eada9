package report

import (
	"encoding/json"
	"fmt"
	"io"
)

// Format is the version of the JSON form that this package writes and reads.
const Format = 1

// WriteJSON writes the report as indented JSON.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// ReadJSON reads a report. It ignores fields that it does not know and refuses any other [Format].
func ReadJSON(r io.Reader) (*Report, error) {
	var report Report
	err := json.NewDecoder(r).Decode(&report)
	switch {
	case report.Format != 0 && report.Format != Format:
		// Another format may give a field another type, so this explains err as well.
		return nil, fmt.Errorf("the report has format %d; this version reads format %d", report.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("not a globalopt report: %w", err)
	case report.Format == 0:
		return nil, fmt.Errorf("not a globalopt report: it has no %q field", "format")
	}
	return &report, nil
}
