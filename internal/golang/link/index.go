package link

import (
	"cmp"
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
	packages map[string]*compiled
	ordered  []*compiled // in a plan, by [Definition.Package]

	// These are made when they are first needed, which is after the last package is added.
	latest   map[uint32]int32 // in defined, by the hash of a name
	defined  []definition     // the first stands for none
	closures map[place][]string

	found map[string][]Definition    // see [Basis]
	asked map[string]map[string]bool // the same
}

// A definition is a [Definition] that takes little room.
type definition struct {
	number       uint32
	pkg, earlier int32 // in [index.ordered], and the one before it with the same hash
}

type compiled struct {
	*goobj.Object
	directory
	place     int                        // see [Definition.Package]
	mentioned map[*goobj.Symbol]bool     // by the code that initializes the variables
	mentions  map[string]map[string]bool // by some functions, in any package
	literals  map[place][]string
}

func newIndex() *index {
	return &index{packages: map[string]*compiled{}, found: map[string][]Definition{}, asked: map[string]map[string]bool{}}
}

func (x *index) add(id string, at int, object *goobj.Object, d directory) {
	gc.MarkCopies(object, d.Copies)
	pkg := &compiled{Object: object, directory: d, place: at, mentions: map[string]map[string]bool{}}
	x.packages[id], x.ordered, x.latest, x.closures = pkg, append(x.ordered, pkg), nil, nil
}

func (x *index) mergeShared() {
	count := 0
	for _, pkg := range x.ordered {
		count += len(pkg.Shared)
	}
	x.latest, x.defined = make(map[uint32]int32, count), make([]definition, 1, 1+count)
	for i, pkg := range x.ordered {
		for _, entry := range pkg.Shared {
			hash := uint32(entry >> 32)
			x.defined = append(x.defined, definition{uint32(entry), int32(i), x.latest[hash]})
			x.latest[hash] = int32(len(x.defined) - 1)
		}
	}
}

// definitions returns those of a name, in the order of the packages.
func (x *index) definitions(name string) (list []Definition) {
	if x.latest == nil {
		x.mergeShared()
	}
	for i := x.latest[hashOf(name)]; i != 0; i = x.defined[i].earlier {
		pkg := x.ordered[x.defined[i].pkg]
		if s := pkg.ByNumber(x.defined[i].number); s.Name == name {
			list = append(list, Definition{pkg.place, image.Target{Name: name, Code: s.Kind == goobj.Text && s.ABI == goobj.GoABI, Hash: string(s.Hash)}})
		}
	}
	slices.Reverse(list)
	return list
}

// symbol returns a function or a variable, or nil.
func (c *compiled) symbol(name string) *goobj.Symbol { return lookUp(c.Object, c.Members, name) }

// values yields those of functions without captures.
func (c *compiled) values(yield func(*goobj.Symbol) bool) {
	for _, number := range c.Values {
		if !yield(c.ByNumber(number)) {
			return
		}
	}
}

// addClosures adds what [index.Closures] returns of one package.
func (c *compiled) addClosures(byPlace map[place][]string) {
	for _, function := range c.Numbered {
		if name := gc.Unmarked(function.Name); !source.IsSplit(name) && isClosure(name) {
			byPlace[function.At] = append(byPlace[function.At], name)
		}
	}
}

// isClosure tells a function literal, or a copy of one, from the wrappers that the compiler adds.
func isClosure(name string) bool {
	stem := strings.TrimRight(name, digits)
	return strings.HasSuffix(stem, ".") || strings.HasSuffix(stem, ".func")
}

const digits = "0123456789"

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
	c := x.packages[pkg.ID]
	if c.literals == nil {
		c.literals = map[place][]string{}
		for _, function := range c.Numbered {
			if isLiteral(gc.Unmarked(function.Name)) {
				c.literals[function.At] = append(c.literals[function.At], function.Name)
			}
		}
	}
	return c.literals[place{file, line}]
}

func (x *index) Closures(file string, line int) []string {
	if x.closures == nil {
		x.closures = map[place][]string{}
		for _, pkg := range x.ordered {
			pkg.addClosures(x.closures)
		}
	}
	return x.closures[place{file, line}]
}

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
	return x.ordered[x.found[function][0].Package].uses(function)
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
	if s := cmp.Or(object.symbol(symbol), lookUp(object.Object, object.Constants, symbol)); s != nil {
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
