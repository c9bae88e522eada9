package link

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// An index is the [image.Symbols] of a set of compiled packages.
type index struct {
	latest   map[string]int32 // in defined
	defined  []definition     // the first stands for none
	packages map[string]*compiled
	places   map[int]*compiled // the same, by [Definition.Package]
	closures map[place][]string

	found map[string][]Definition    // see [Basis]
	asked map[string]map[string]bool // the same
}

// A definition is a [Definition] that takes little room, since a plan looks for one in a hundred.
type definition struct {
	goobj.Ref
	place, earlier int32 // the one before it with the same name
}

type compiled struct {
	*goobj.Object
	symbols   map[string]goobj.Ref       // functions and variables
	constants map[string]goobj.Ref       // read-only parts of the variables' values
	mentioned map[*goobj.Symbol]bool     // by the code that initializes the variables
	mentions  map[string]map[string]bool // by some functions, in any package
	literals  map[place][]string
	closures  map[place][]string
	numbered  []*goobj.Symbol // the functions whose names end in a number
	values    []*goobj.Symbol // of functions without captures
}

type place struct {
	file string
	line int
}

func newIndex() *index {
	return &index{
		latest: map[string]int32{}, defined: make([]definition, 1),
		packages: map[string]*compiled{}, places: map[int]*compiled{}, closures: map[place][]string{},
		found: map[string][]Definition{}, asked: map[string]map[string]bool{},
	}
}

func (x *index) add(unit *source.Unit, at int, object *goobj.Object) {
	gc.MarkCopies(object, unit.Path)
	pkg := &compiled{
		Object: object, symbols: map[string]goobj.Ref{}, constants: map[string]goobj.Ref{},
		literals: map[place][]string{}, closures: map[place][]string{}, mentions: map[string]map[string]bool{},
	}
	x.packages[unit.ID], x.places[at] = pkg, pkg
	define := func(name string, ref goobj.Ref) {
		x.defined = append(x.defined, definition{ref, int32(at), x.latest[name]})
		x.latest[name] = int32(len(x.defined) - 1)
	}
	own := gc.Symbol(unit.Path, "")
	for ref, s := range object.Definitions() {
		switch {
		case s.Name == "":
		case s.Kind == goobj.Text && s.ABI == goobj.GoABI:
			if pkg.symbols[s.Name] = ref; s.Hash == nil || strings.HasPrefix(s.Name, own) || gc.HasShapes(s.Name) {
				define(s.Name, ref)
			}
			if last := s.Name[len(s.Name)-1]; '0' <= last && last <= '9' {
				x.addClosure(pkg, object.Resolve(ref))
			}
		case (s.Kind == goobj.Data || s.Kind == goobj.PlainData) && !strings.HasSuffix(s.Name, "..inittask"):
			pkg.symbols[s.Name] = ref
		case s.Kind == goobj.ReadOnly && strings.HasSuffix(s.Name, gc.FuncValue("")) && len(object.Resolve(ref).Relocs) == 1:
			pkg.values = append(pkg.values, object.Resolve(ref))
		case s.Kind == goobj.ReadOnly && strings.Contains(s.Name, "..stmp_"):
			pkg.constants[s.Name] = ref
		case s.ABI == 0 && (strings.HasPrefix(s.Name, "type:") || strings.HasPrefix(s.Name, "go:itab.") || gc.IsDictionary(s.Name) || strings.HasSuffix(s.Name, "..inittask")):
			define(s.Name, ref)
		}
	}
}

// definitions returns those of a name, in the order of the packages.
func (x *index) definitions(name string) (list []Definition) {
	for i := x.latest[name]; i != 0; i = x.defined[i].earlier {
		d := x.defined[i]
		s := x.places[int(d.place)].Resolve(d.Ref)
		list = append(list, Definition{int(d.place), image.Target{Name: name, Code: s.Kind == goobj.Text && s.ABI == goobj.GoABI, Hash: string(s.Hash)}})
	}
	slices.Reverse(list)
	return list
}

// symbol returns a function or a variable, or nil.
func (c *compiled) symbol(name string) *goobj.Symbol { return c.Resolve(c.symbols[name]) }

// addClosure notes a function that may be a closure, since its name ends in a number.
func (x *index) addClosure(pkg *compiled, s *goobj.Symbol) {
	at, name := pkg.start(s), gc.Unmarked(s.Name)
	pkg.numbered = append(pkg.numbered, s)
	if isLiteral(name) {
		pkg.literals[at] = append(pkg.literals[at], s.Name)
	}
	if !source.IsSplit(name) && isClosure(name) {
		x.closures[at], pkg.closures[at] = append(x.closures[at], name), append(pkg.closures[at], name)
	}
}

// isClosure tells a function literal, or a copy of one, from the wrappers that the compiler adds.
func isClosure(name string) bool {
	stem := strings.TrimRight(name, digits)
	return strings.HasSuffix(stem, ".") || strings.HasSuffix(stem, ".func")
}

const digits = "0123456789"

func (c *compiled) start(function *goobj.Symbol) place {
	file, line := c.Start(function)
	return place{path.Base(file), line}
}

// isLiteral recognizes names such as f.func1 and f.func1.2, outside generic code.
func isLiteral(name string) bool {
	stem := strings.TrimRight(name, digits+".")
	return stem != name && strings.HasSuffix(stem, ".func") && strings.Count(stem[strings.LastIndexByte(stem, '/')+1:], ".") > 1 &&
		!strings.Contains(name, "[")
}

func (x *index) Find(name string) (image.Target, bool) {
	if _, ok := x.found[name]; !ok {
		x.found[name] = x.definitions(name)
	}
	return last(x.found[name])
}

func last(list []Definition) (target image.Target, ok bool) {
	if len(list) == 0 {
		return target, false
	}
	return list[len(list)-1].Target, true
}

// ask returns a compiled package, and notes that one of its symbols is looked into.
func (x *index) ask(pkg *source.Package, symbol string) *compiled {
	if x.asked[pkg.ID] == nil {
		x.asked[pkg.ID] = map[string]bool{}
	}
	x.asked[pkg.ID][symbol] = true
	return x.packages[pkg.ID]
}

func (x *index) Literals(pkg *source.Package, file string, line int) []string {
	return x.packages[pkg.ID].literals[place{file, line}]
}

func (x *index) Closures(file string, line int) []string { return x.closures[place{file, line}] }

func (x *index) Uses(pkg *source.Package, function string) []string {
	return x.ask(pkg, function).uses(function)
}

// Calls needs no note in the [Basis]. It is asked of code that is evaluated, and an edit elsewhere
// that changes what is inlined there also changes which closures the package has.
func (x *index) Calls(pkg *source.Package, function, callee string) bool {
	c := x.packages[pkg.ID]
	if c.mentions[function] == nil {
		c.mentions[function] = map[string]bool{}
		if s := c.symbol(function); s != nil {
			for _, reloc := range s.Relocs {
				c.mentions[function][c.NameOf(reloc.Target)] = true
			}
		}
	}
	return c.mentions[function][callee]
}

// InstanceUses needs no note in the [Basis] but that of Find: the same source gives the same instance.
func (x *index) InstanceUses(function string) []string {
	if _, ok := x.Find(function); !ok {
		return nil
	}
	return x.places[x.found[function][0].Package].uses(function)
}

func (c *compiled) uses(function string) (names []string) {
	if s := c.symbol(function); s != nil {
		for _, reloc := range s.Relocs {
			if target := c.Resolve(reloc.Target); target != nil {
				names = append(names, target.Name)
			}
		}
	}
	return names
}

func (x *index) LaidOut(pkg *source.Package, variable string) (partly, wholly bool) {
	object := x.ask(pkg, variable)
	if object.symbol(variable) == nil {
		return false, false
	}
	if object.mentioned == nil {
		object.mentioned = object.reach(object.symbol(gc.Symbol(pkg.Path, "init")), gc.Symbol(pkg.Path, gc.MapSetterPrefix))
	}
	for s := range object.reach(object.symbol(variable), gc.Symbol(pkg.Path, ".stmp_")) {
		if object.mentioned[s] && s.Kind != goobj.ReadOnly {
			return true, false
		}
	}
	return true, true
}

func (x *index) Pointers(pkg *source.Package, symbol string) map[int64]string {
	object, targets := x.ask(pkg, symbol), map[int64]string{}
	if s := cmp.Or(object.symbol(symbol), object.Resolve(object.constants[symbol])); s != nil {
		for _, reloc := range s.Relocs {
			if target := object.Resolve(reloc.Target); target != nil && reloc.Type == goobj.Address {
				targets[int64(reloc.Offset)] = target.Name
			}
		}
	}
	return targets
}

// reach returns a symbol and those that it refers to, directly or through symbols with a prefix.
func (c *compiled) reach(start *goobj.Symbol, prefix string) map[*goobj.Symbol]bool {
	if start == nil {
		return map[*goobj.Symbol]bool{}
	}
	return graph.Walk([]*goobj.Symbol{start}, func(s *goobj.Symbol, visit func(*goobj.Symbol)) {
		if s != start && !strings.HasPrefix(s.Name, prefix) {
			return
		}
		for _, reloc := range s.Relocs {
			if target := c.Resolve(reloc.Target); target != nil {
				visit(target)
			}
		}
	})
}
