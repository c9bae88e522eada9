package link

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A likeness is what two compilations of one function literal have in common.
type likeness struct {
	place
	pattern string // the name without the numbers that the compiler has added
}

var addedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\.|\.func|\.gowrap|\.deferwrap|-range)[0-9]+\b`)
})

func likenessOf(name string, at place) likeness {
	return likeness{at, addedNumber().ReplaceAllString(name, "$1")}
}

// byNumbers orders names that differ only in their numbers, none of which starts with 0.
func byNumbers(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
}

// orderOfUse numbers the symbols that the code which sets a package's variables refers to, in the order of that code.
func (c *compiled) orderOfUse(path string) map[string]int {
	order := map[string]int{}
	var add func(function string)
	add = func(function string) {
		for _, name := range c.uses(function) {
			name = gc.Unmarked(strings.TrimSuffix(name, gc.FuncValue("")))
			if _, seen := order[name]; seen {
				continue
			}
			if order[name] = len(order); strings.HasPrefix(name, gc.Symbol(path, gc.MapSetterPrefix)) {
				add(name)
			}
		}
	}
	add(gc.Symbol(path, "init"))
	return order
}

// usedInOrder reports whether the code uses the closures that would go to each initializer after those
// that would go to the ones before it.
func usedInOrder(names []string, uses map[string]int, owner func(int) *source.Initializer) bool {
	earlier, latest := -1, -1
	for i, name := range names {
		if i > 0 && owner(i) != owner(i-1) {
			earlier = latest
		}
		if at, isUsed := uses[name]; isUsed && at < earlier {
			return false
		} else if isUsed {
			latest = max(latest, at)
		}
	}
	return true
}

// Twins relies on the compiler to number alike closures in the order of their initializers. It does not
// if it finds the target of a call only by inlining others, as in Default().Rule(), which the code
// mostly shows. Since the compiler also moves blocks, only mayBeLate can rule that out.
func (x *index) Twins(pkg *source.Package, mayBeLate func(*source.Initializer, string) bool) (twins map[string]string, unpaired map[*source.Initializer]bool) {
	object := x.packages[pkg.ID]
	theirs, byOwner := map[likeness][]string{}, map[string][]string{}
	places := map[string]place{} // copies that share a name count as one
	for _, function := range object.Numbered {
		name := gc.Unmarked(function.Name)
		if _, seen := places[name]; seen {
			continue
		}
		places[name] = function.At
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
	if len(ours) == 0 {
		return twins, unpaired
	}
	uses := object.orderOfUse(pkg.Path)
	for like, names := range ours {
		slices.SortFunc(theirs[like], byNumbers)
		paired := len(names) == len(theirs[like]) && usedInOrder(theirs[like], uses, func(i int) *source.Initializer { return owners[names[i]] })
		if paired && mayBeLate != nil && owners[names[0]] != owners[names[len(names)-1]] {
			paired = !slices.ContainsFunc(names, func(name string) bool { return mayBeLate(owners[name], like.pattern) })
		}
		for i, name := range names {
			if paired {
				twins[name] = theirs[like][i]
			} else {
				unpaired[owners[name]] = true
			}
		}
	}
	return twins, unpaired
}
