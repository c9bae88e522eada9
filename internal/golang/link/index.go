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
	symbols   map[string]*goobj.Symbol // functions and variables
	mentioned map[*goobj.Symbol]bool   // by the code that initializes the variables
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
	pkg := &compiled{Object: object, symbols: map[string]*goobj.Symbol{}, literals: map[place][]string{}}
	x.packages[id] = pkg
	object.Definitions(func(s *goobj.Symbol) {
		switch {
		case s.Kind == goobj.Text && s.ABI == goobj.GoABI:
			x.targets[s.Name], pkg.symbols[s.Name] = image.Target{Name: s.Name, Code: true}, s
			if isLiteral(s.Name) {
				file, line := object.Start(s)
				at := place{path.Base(file), line}
				pkg.literals[at] = append(pkg.literals[at], s.Name)
			}
		case (s.Kind == goobj.Data || s.Kind == goobj.PlainData) && !strings.HasSuffix(s.Name, "..inittask"):
			pkg.symbols[s.Name] = s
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
	if s := object.symbols[function]; s != nil {
		for _, reloc := range s.Relocs {
			if target := object.Resolve(reloc.Target); target != nil {
				names = append(names, target.Name)
			}
		}
	}
	return names
}

func (x *index) LaidOut(pkg *source.Package, variable string) (partly, wholly bool) {
	object := x.packages[pkg.ID]
	if object.symbols[variable] == nil {
		return false, false
	}
	if object.mentioned == nil {
		object.mentioned = object.reach(object.symbols[source.Symbol(pkg.Path, "init")], source.Symbol(pkg.Path, "map.init."))
	}
	for s := range object.reach(object.symbols[variable], source.Symbol(pkg.Path, ".stmp_")) {
		if object.mentioned[s] && s.Kind != goobj.ReadOnly {
			return true, false
		}
	}
	return true, true
}

// reach returns a symbol and those that it refers to, directly or through symbols with a prefix.
func (c *compiled) reach(start *goobj.Symbol, prefix string) map[*goobj.Symbol]bool {
	found := map[*goobj.Symbol]bool{}
	var visit func(*goobj.Symbol)
	visit = func(s *goobj.Symbol) {
		if s == nil || found[s] {
			return
		}
		if found[s] = true; s == start || strings.HasPrefix(s.Name, prefix) {
			for _, reloc := range s.Relocs {
				visit(c.Resolve(reloc.Target))
			}
		}
	}
	visit(start)
	return found
}
