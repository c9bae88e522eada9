package render

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/globalopt/globalopt/report"
)

// maxSourceSize bounds the files that lines are quoted from.
const maxSourceSize = 64 << 20

// File writes a report in the form that a file's name asks for: a page for .html, and otherwise JSON.
func File(w io.Writer, name string, r *report.Report, lines Lines) error {
	if isPage(name) {
		return HTML(w, r, lines)
	}
	return r.WriteJSON(w)
}

func isPage(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".html" || extension == ".htm"
}

// SourceLines quotes from the texts that are given by name, and from files. A relative name is
// looked for in dir.
func SourceLines(dir string, texts map[string][]byte) Lines {
	files := map[string][][]byte{}
	return func(pos report.Position) string {
		lines, ok := files[pos.File]
		if !ok {
			text, given := texts[pos.File]
			if !given {
				text = readSource(dir, pos.File)
			}
			lines = bytes.Split(bytes.TrimPrefix(text, []byte("\xef\xbb\xbf")), []byte("\n"))
			files[pos.File] = lines
		}
		if pos.Line < 1 || pos.Line > len(lines) {
			return ""
		}
		return strings.TrimRight(string(lines[pos.Line-1]), "\r")
	}
}

// readSource returns nil for what cannot be a source file: a diagnostic does without its line.
func readSource(dir, name string) []byte {
	if dir != "" && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return nil
	}
	text, _ := os.ReadFile(name)
	return text
}
