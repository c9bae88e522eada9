package launcher

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An archive is a magic string, and then a header and the contents for each member. A thin one has
// only the headers, whose names are paths.
const (
	archiveMagic     = "!<arch>\n"
	thinArchiveMagic = "!<thin>\n"
	memberHeaderSize = 60
)

var errArchive = errors.New("the archive has an unknown form")

// A member is a file in an archive.
type member struct {
	name     string
	offset   int    // of its header
	contents []byte // nil in a thin archive
}

// read returns the contents of a member of the archive at a path.
func (m member) read(archive string) ([]byte, error) {
	switch {
	case m.contents != nil:
		return m.contents, nil
	case filepath.IsAbs(m.name):
		return os.ReadFile(m.name)
	}
	return os.ReadFile(filepath.Dir(archive) + string(filepath.Separator) + m.name) // Join would resolve ".." past a link
}

// archiveWithout returns an archive with all but the members at some offsets. It has no index, which lld does not read.
func archiveWithout(path string, offsets []int) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	members, err := readArchive(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	archive := []byte(archiveMagic)
	for _, m := range members {
		if slices.Contains(offsets, m.offset) {
			continue
		}
		contents, err := m.read(path)
		if err != nil {
			return nil, err
		}
		archive = appendMember(archive, filepath.Base(m.name), contents)
	}
	return archive, nil
}

// appendMember writes the name as BSD does, ahead of the contents, which needs no table of names.
func appendMember(archive []byte, name string, contents []byte) []byte {
	name += strings.Repeat("\x00", len(name)%2)
	archive = fmt.Appendf(archive, "#1/%-13d%-12d%-6d%-6d%-8d%-10d`\n%s", len(name), 0, 0, 0, 644, len(name)+len(contents), name)
	return append(append(archive, contents...), "\n"[:len(contents)%2]...)
}

// readArchive lists the members of an archive in GNU's or BSD's form, but for its tables.
func readArchive(data []byte) (members []member, err error) {
	isThin := bytes.HasPrefix(data, []byte(thinArchiveMagic))
	if !isThin && !bytes.HasPrefix(data, []byte(archiveMagic)) {
		return nil, errArchive
	}
	var longNames []byte
	for at := len(archiveMagic); at+memberHeaderSize <= len(data); at += at % 2 {
		header := string(data[at : at+memberHeaderSize])
		m := member{name: strings.TrimSpace(header[:16]), offset: at}
		isTable := m.name == "/" || m.name == "//" || m.name == "/SYM64/"
		if at += memberHeaderSize; isTable || !isThin {
			size, err := strconv.Atoi(strings.TrimSpace(header[48:58]))
			if err != nil || size < 0 || size > len(data)-at {
				return nil, errArchive
			}
			m.contents, at = data[at:at+size], at+size
		}
		if m.name == "//" {
			longNames = m.contents
		}
		if isTable {
			continue
		}
		if err := m.resolveName(longNames); err != nil {
			return nil, err
		}
		if !strings.HasPrefix(m.name, "__.SYMDEF") { // BSD's index
			members = append(members, m)
		}
	}
	return members, nil
}

// resolveName replaces a header's name by the one that it stands for.
func (m *member) resolveName(longNames []byte) error {
	prefix, number, _ := strings.Cut(m.name, "/")
	n, err := strconv.Atoi(strings.TrimRight(number, " /"))
	switch {
	case prefix == "#1" && err == nil && n >= 0 && n <= len(m.contents):
		m.name, m.contents = strings.TrimRight(string(m.contents[:n]), "\x00"), m.contents[n:]
	case prefix == "" && err == nil && n >= 0 && n < len(longNames):
		name, _, _ := bytes.Cut(longNames[n:], []byte("/\n"))
		m.name = string(name)
	case number == "":
		m.name = prefix
	default:
		return errArchive
	}
	return nil
}
