package link

import (
	"path"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/goobj"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// An index is the [image.Symbols] of a set of compiled packages.
type index struct {
	targets  map[string]image.Target
	packages map[string]*compiled
}

type compiled struct {
	*goobj.Object
	functions map[string]*goobj.Symbol
	literals  map[place][]string
}

type place struct {
	file string
	line int
}

func newIndex() *index {
	return &index{targets: map[string]image.Target{}, packages: map[string]*compiled{}}
}

func (x *index) add(id string, object *goobj.Object) {
	pkg := &compiled{Object: object, functions: map[string]*goobj.Symbol{}, literals: map[place][]string{}}
	x.packages[id] = pkg
	object.Definitions(func(s *goobj.Symbol) {
		switch {
		case s.Kind == goobj.Text && s.ABI == goobj.GoABI:
			x.targets[s.Name], pkg.functions[s.Name] = image.Target{Name: s.Name, Code: true}, s
			if isLiteral(s.Name) {
				file, line := object.Start(s)
				at := place{path.Base(file), line}
				pkg.literals[at] = append(pkg.literals[at], s.Name)
			}
		case s.ABI == 0 && (strings.HasPrefix(s.Name, "type:") || strings.HasPrefix(s.Name, "go:itab.") || strings.HasSuffix(s.Name, "..inittask")):
			x.targets[s.Name] = image.Target{Name: s.Name, Hash: string(s.Hash)}
		}
	})
}

// isLiteral recognizes names such as f.func1 and f.func1.2, outside generic code.
func isLiteral(name string) bool {
	stem := strings.TrimRight(name, "0123456789.")
	return stem != name && strings.HasSuffix(stem, ".func") && strings.Count(stem[strings.LastIndexByte(stem, '/')+1:], ".") > 1 &&
		!strings.Contains(name, "[")
}

func (x *index) Find(name string) (image.Target, bool) {
	target, ok := x.targets[name]
	return target, ok
}

func (x *index) Literals(pkg *source.Package, file string, line int) []string {
	return x.packages[pkg.ID].literals[place{file, line}]
}

func (x *index) Uses(pkg *source.Package, function string) (names []string) {
	object := x.packages[pkg.ID]
	if s := object.functions[function]; s != nil {
		for _, reloc := range s.Relocs {
			if target := object.Resolve(reloc.Target); target != nil {
				names = append(names, target.Name)
			}
		}
	}
	return names
}
