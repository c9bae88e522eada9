package link

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A likeness is what two compilations of one function literal have in common.
type likeness struct {
	place
	pattern string // the name without the numbers that the compiler has added
}

var addedNumber = regexp.MustCompile(`(\.|\.func|\.gowrap|\.deferwrap|-range)[0-9]+\b`)

func likenessOf(name string, at place) likeness {
	return likeness{at, addedNumber.ReplaceAllString(name, "$1")}
}

// byNumbers orders names that differ only in their numbers, none of which starts with 0.
func byNumbers(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
}

// Twins relies on the compiler to number alike closures in the order of their initializers.
func (x *index) Twins(pkg *source.Package) (twins map[string]string, unpaired map[*source.Initializer]bool) {
	object := x.packages[pkg.ID]
	theirs, byOwner := map[likeness][]string{}, map[string][]string{}
	places := map[string]place{} // copies that share a name count as one
	for _, s := range object.numbered {
		name := gc.Unmarked(s.Name)
		if _, seen := places[name]; seen {
			continue
		}
		places[name] = object.start(s)
		member, _, _ := strings.Cut(strings.TrimPrefix(name, gc.Symbol(pkg.Path, "")), ".")
		if member, _, _ = strings.Cut(member, "-"); member == "init" {
			like := likenessOf(name, places[name])
			theirs[like] = append(theirs[like], name)
		} else if source.IsSplit(member) {
			byOwner[member] = append(byOwner[member], name)
		}
	}
	ours, owners := map[likeness][]string{}, map[string]*source.Initializer{}
	for _, in := range pkg.Initializers {
		member := strings.TrimPrefix(in.Symbol, gc.Symbol(pkg.Path, ""))
		for _, name := range slices.SortedFunc(slices.Values(byOwner[member]), byNumbers) {
			like := likenessOf(strings.ReplaceAll(name, member, "init"), places[name])
			ours[like], owners[name] = append(ours[like], name), in
		}
	}
	twins, unpaired = map[string]string{}, map[*source.Initializer]bool{}
	for _, in := range pkg.Initializers {
		for _, part := range in.Parts { // their closures are never paired
			if byOwner[part.Func.Name()] != nil {
				unpaired[in] = true
			}
		}
	}
	for like, names := range ours {
		slices.SortFunc(theirs[like], byNumbers)
		for i, name := range names {
			if len(names) == len(theirs[like]) {
				twins[name] = theirs[like][i]
			} else {
				unpaired[owners[name]] = true
			}
		}
	}
	return twins, unpaired
}
