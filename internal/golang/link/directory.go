package link

import (
	"hash/crc32"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
)

// A directory says where a compiled package has the symbols that a plan may look for. It is made
// along with the package, since a plan looks for one in a hundred.
type directory struct {
	// These have entries, in order; see [entryOf].
	Members   []uint64 // functions and variables
	Constants []uint64 // read-only parts of the variables' values
	Shared    []uint64 // functions, types, itabs, dictionaries and the init task, which other packages may have too

	Values   []uint32 // the numbers of those of functions without captures
	Copies   []goobj.Ref
	Numbered []numbered
}

// A numbered is a function that may be a closure, since its name ends in a number.
type numbered struct {
	Name string
	At   place
}

// A place is where a function starts.
type place struct {
	File string
	Line int
}

// entryOf has the hash of a symbol's name in its upper half, and the symbol's number in its lower.
func entryOf(name string, number uint32) uint64 { return uint64(hashOf(name))<<32 | uint64(number) }

func hashOf(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// newDirectory marks the copies in the object of the package at path.
func newDirectory(object *goobj.Object, path string) (d directory) {
	d.Copies = gc.Copies(object, path)
	gc.MarkCopies(object, d.Copies)
	own := gc.Symbol(path, "")
	for ref, s := range object.Definitions() {
		entry := entryOf(s.Name, object.Number(ref))
		switch {
		case s.Name == "":
		case s.Kind == goobj.Text && s.ABI == goobj.GoABI:
			if d.Members = append(d.Members, entry); s.Hash == nil || strings.HasPrefix(s.Name, own) || gc.HasShapes(s.Name) {
				d.Shared = append(d.Shared, entry)
			}
			if last := s.Name[len(s.Name)-1]; '0' <= last && last <= '9' {
				d.Numbered = append(d.Numbered, numbered{s.Name, startOf(object, object.Resolve(ref))})
			}
		case (s.Kind == goobj.Data || s.Kind == goobj.PlainData) && !strings.HasSuffix(s.Name, "..inittask"):
			d.Members = append(d.Members, entry)
		case s.Kind == goobj.ReadOnly && strings.HasSuffix(s.Name, gc.FuncValue("")) && len(object.Resolve(ref).Relocs) == 1:
			d.Values = append(d.Values, object.Number(ref))
		case s.Kind == goobj.ReadOnly && strings.Contains(s.Name, "..stmp_"):
			d.Constants = append(d.Constants, entry)
		case s.ABI == 0 && (strings.HasPrefix(s.Name, "type:") || strings.HasPrefix(s.Name, "go:itab.") || gc.IsDictionary(s.Name) || strings.HasSuffix(s.Name, "..inittask")):
			d.Shared = append(d.Shared, entry)
		}
	}
	for _, entries := range [][]uint64{d.Members, d.Constants, d.Shared} {
		slices.Sort(entries)
	}
	return d
}

func startOf(object *goobj.Object, function *goobj.Symbol) place {
	file, line := object.Start(function)
	return place{path.Base(file), line}
}

// lookUp returns the last symbol of a name among some entries, or nil.
func lookUp(object *goobj.Object, entries []uint64, name string) *goobj.Symbol {
	last := entryOf(name, math.MaxUint32)
	end, _ := slices.BinarySearch(entries, last)
	for i := end - 1; i >= 0 && entries[i]>>32 == last>>32; i-- {
		if s := object.ByNumber(uint32(entries[i])); s.Name == name {
			return s
		}
	}
	return nil
}
