// Package goobj reads, edits and writes the package archives of the gc compiler.
//
// An [Archive] is a list of members, of which some are [Object] files: tables of symbols with
// their bytes and relocations. Other archives refer to a symbol by its index, so an edit may
// replace a symbol's contents or append symbols, and never removes or reorders any.
package goobj

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	archiveMagic = "!<arch>\n"
	headerSize   = 60
	nameSize     = 16
)

// CompiledMember names the member that holds the compiler's output.
const CompiledMember = "_go_.o"

var errArchive = errors.New("not a Go package archive")

// A Member is one file of an archive.
type Member struct {
	Name string
	Data []byte
}

// An Archive is a compiled package.
type Archive []Member

// ParseArchive splits an archive into members, which share its bytes.
func ParseArchive(data []byte) (Archive, error) {
	rest, ok := bytes.CutPrefix(data, []byte(archiveMagic))
	if !ok {
		return nil, errArchive
	}
	var archive Archive
	for len(rest) > 0 {
		if len(rest) < headerSize {
			return nil, errArchive
		}
		header, body := string(rest[:headerSize]), rest[headerSize:]
		size, err := strconv.Atoi(strings.TrimSpace(header[48:58]))
		if err != nil || size < 0 || size > len(body) {
			return nil, errArchive
		}
		archive = append(archive, Member{strings.TrimRight(header[:nameSize], " "), body[:size:size]})
		rest = body[min(size+size&1, len(body)):]
	}
	return archive, nil
}

// Member returns the first member of a name, or nil.
func (a Archive) Member(name string) *Member {
	for i := range a {
		if a[i].Name == name {
			return &a[i]
		}
	}
	return nil
}

// Bytes returns the archive as a file.
func (a Archive) Bytes() []byte {
	out := []byte(archiveMagic)
	for _, m := range a {
		out = append(out, m.Name...)
		out = append(out, strings.Repeat(" ", nameSize-len(m.Name))...)
		out = fmt.Appendf(out, "%-12d%-6d%-6d%-8o%-10d`\n", 0, 0, 0, 0o644, len(m.Data))
		out = append(out, m.Data...)
		if len(m.Data)%2 == 1 {
			out = append(out, 0)
		}
	}
	return out
}
