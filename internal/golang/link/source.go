package link

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shamaton/msgpack/v3"

	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/prune"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// These names are short and have no extension, which tells the linker to pass over the members.
const (
	sourceMember = "globalopt"
	textMember   = "globalopttext" // the files end to end, of which a link reads few
)

// A Source is what a package is compiled from.
type Source struct {
	*source.Unit
	Index *prune.Index // nil if the type checker has failed
}

// A listing is a Source without the text of its files, and what it has been compiled to.
type listing struct {
	Source
	Sizes     []int
	Directory directory
}

func (l listing) files() (list []*source.File) {
	for _, files := range [][]source.File{l.Files, l.Embedded} {
		for i := range files {
			list = append(list, &files[i])
		}
	}
	return list
}

// Attach returns the archive with its source.
func Attach(archive goobj.Archive, s Source) (goobj.Archive, error) {
	object, err := compiledIn(archive, s.Path)
	if err != nil {
		return nil, err
	}
	unit := *s.Unit
	unit.Files, unit.Embedded = slices.Clone(unit.Files), slices.Clone(unit.Embedded)
	l, text := listing{Source: Source{&unit, s.Index}, Directory: newDirectory(object, s.Path)}, []byte(nil)
	for _, f := range l.files() {
		l.Sizes, text, f.Text = append(l.Sizes, len(f.Text)), append(text, f.Text...), nil
	}
	data, err := msgpack.MarshalAsArray(l)
	return append(archive, goobj.Member{Name: sourceMember, Data: data}, goobj.Member{Name: textMember, Data: text}), err
}

// compiledIn returns the compiler's own object in the archive of a package.
func compiledIn(archive goobj.Archive, id string) (*goobj.Object, error) {
	member := archive.Member(goobj.CompiledMember)
	if member == nil {
		return nil, fmt.Errorf("%s has no compiled code", id)
	}
	return goobj.ParseObject(member.Data)
}

func isAttached(m goobj.Member) bool { return m.Name == sourceMember || m.Name == textMember }

func attachedTo(archive goobj.Archive) (Source, directory, error) {
	member, texts := archive.Member(sourceMember), archive.Member(textMember)
	if member == nil || texts == nil {
		return Source{}, directory{}, errors.New("it was compiled without its source attached")
	}
	var l listing
	if err := msgpack.UnmarshalAsArray(member.Data, &l); err != nil {
		return Source{}, directory{}, err
	}
	text := texts.Data
	for i, f := range l.files() {
		f.Text, text = slices.Clip(text[:l.Sizes[i]]), text[l.Sizes[i]:]
	}
	return l.Source, l.Directory, nil
}
