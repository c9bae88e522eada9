package load

import (
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/globalopt/globalopt/internal/golang/source"
)

// embed adds a package's embedded files. The go command lists them, but not by pattern.
func embed(unit *source.Unit, pkg *packages.Package) error {
	relative := func(name string) string {
		return filepath.ToSlash(strings.TrimPrefix(name, pkg.Dir+string(filepath.Separator)))
	}
	for _, text := range pkg.EmbedPatterns {
		pattern := source.Pattern{Text: relative(text)}
		for _, file := range pkg.EmbedFiles {
			if embeds(pattern.Text, relative(file)) {
				pattern.Files = append(pattern.Files, relative(file))
			}
		}
		unit.Patterns = append(unit.Patterns, pattern)
	}
	for _, file := range pkg.EmbedFiles {
		if err := unit.Embed(relative(file), file); err != nil {
			return err
		}
	}
	return nil
}

// embeds reports whether a pattern matches a file, or a directory below which the file is not hidden.
func embeds(pattern, file string) bool {
	glob, all := strings.CutPrefix(pattern, "all:")
	for name := file; name != "." && name != "/"; name = path.Dir(name) {
		if matched, _ := path.Match(glob, name); matched {
			return true
		}
		if !all && strings.ContainsAny(path.Base(name)[:1], "._") {
			break
		}
	}
	return false
}
